# Copy this file to .github/actions/pyrobench/action.yml. workflow.yml, beside it, shows its use.
name: pyrobench
description: Gates GPU performance. A pull request is compared with its merge base, and any other run with a stored baseline.

inputs:
  scenarios:
    description: Files or patterns, separated by spaces or lines
    required: true
  flags:
    description: More flags for `ab` and `nightly`, separated by spaces or lines. They cannot be quoted.
    default: --require-gpu
  filter:
    description: A regular expression. Only the cases in whose names it is found run, or are accepted.
    default: ""
  accept:
    description: With `true`, a night starts a new baseline
    default: "false"
  store:
    description: The folder on the runner that lasts from night to night. By default, it is ~/pyrobench-nightly.
    default: ""
  build:
    description: A shell command that builds your program. For a pull request, it runs in a copy of each side.
    default: ""
  name:
    description: The name of the artifact. Jobs with different names keep a comment each.
    default: pyrobench
  token:
    description: It posts the comment, and needs `pull-requests` to be `write`. If it is empty, none is posted.
    default: ${{ github.token }}

outputs:
  folder:
    description: The folder with the runs and the pages
    value: ${{ steps.measure.outputs.folder }}

runs:
  using: composite
  steps:
    - id: measure
      name: Measure and compare
      shell: bash
      # The inputs reach the shell as variables, so that no text in them is run.
      env:
        SCENARIOS: ${{ inputs.scenarios }}
        MORE_FLAGS: ${{ inputs.flags }}
        FILTER: ${{ inputs.filter }}
        ACCEPT: ${{ inputs.accept }}
        STORE: ${{ inputs.store }}
        BUILD: ${{ inputs.build }}
      run: |
        out=$(mktemp -d "$RUNNER_TEMP/pyrobench.XXXXXX")
        echo "folder=$out" >>"$GITHUB_OUTPUT"
        read -ra flags <<<"${MORE_FLAGS//$'\n'/ }"
        # shellcheck disable=SC2206  # The patterns are meant to be expanded.
        arguments=($SCENARIOS "${flags[@]}" ${FILTER:+"--filter=$FILTER"})
        if [ -n "${GITHUB_BASE_REF:-}" ]; then
          pyrobench ab --base "origin/$GITHUB_BASE_REF" "${arguments[@]}" ${BUILD:+"--build=$BUILD"} --out "$out"
        else
          sh -c "$BUILD"
          [ "$ACCEPT" != true ] || arguments+=(--accept)
          pyrobench nightly "${STORE:-$HOME/pyrobench-nightly}" "$out" "${arguments[@]}"
        fi

    - name: Comment on the pull request
      if: ${{ !cancelled() && github.base_ref != '' && inputs.token != '' }}
      shell: bash
      env:
        PYROBENCH_TOKEN: ${{ inputs.token }}
        NAME: ${{ inputs.name }}
        FOLDER: ${{ steps.measure.outputs.folder }}
      run: |
        pyrobench-comment github "$NAME" "$FOLDER/comment.md" ||
          echo "::warning title=pyrobench::The comment could not be posted. The job's summary has it."

    - name: Keep the runs and the pages
      if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.measure.outputs.folder }}

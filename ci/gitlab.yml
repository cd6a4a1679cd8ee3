# Copy this file to ci/pyrobench.yml, and name it under `include` in your .gitlab-ci.yml. Then change the
# variables and the tag. The runner needs pyrobench, git, curl and jq.
.pyrobench:
  # Give each GPU one runner that takes one job at a time, since two would disturb each other.
  tags: [gpu]
  variables:
    # Files or patterns, and more flags for `ab` and `nightly`. Both are separated by spaces.
    PYROBENCH_SCENARIOS: bench/*.json
    PYROBENCH_FLAGS: --require-gpu
    # A shell command that builds your program. For a merge request, it runs in a copy of each side.
    PYROBENCH_BUILD_COMMAND: ""
    # The folder that lasts from night to night. In a container, it must be a volume.
    PYROBENCH_STORE: /var/lib/pyrobench
    # The merge base must be there.
    GIT_DEPTH: "0"
  before_script:
    - read -ra flags <<<"$PYROBENCH_FLAGS"
    - |
      # shellcheck disable=SC2206  # The patterns are meant to be expanded.
      arguments=($PYROBENCH_SCENARIOS "${flags[@]}" ${PYROBENCH_FILTER:+"--filter=$PYROBENCH_FILTER"})

# To accept a night, run a pipeline by hand with PYROBENCH_ACCEPT set to true. With PYROBENCH_FILTER, only those cases are accepted.
pyrobench-nightly:
  extends: .pyrobench
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  script:
    - sh -c "$PYROBENCH_BUILD_COMMAND"
    - if [ "${PYROBENCH_ACCEPT:-}" = true ]; then arguments+=(--accept); fi
    - pyrobench nightly "$PYROBENCH_STORE" pyrobench-results "${arguments[@]}"
  artifacts:
    when: always
    paths: [pyrobench-results/]
    reports:
      junit: pyrobench-results/gate/junit.xml

# For a comment, give the project a masked variable PYROBENCH_TOKEN with an access token that has the scope `api`.
pyrobench-merge-request:
  extends: .pyrobench
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    # Only a pipeline on the merged result has the first of these.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - if [ -n "$PYROBENCH_BUILD_COMMAND" ]; then arguments+=("--build=$PYROBENCH_BUILD_COMMAND"); fi
    - pyrobench ab --base "$base" "${arguments[@]}" --out pyrobench-results --force
  after_script:
    - if [ -n "${PYROBENCH_TOKEN:-}" ]; then pyrobench-comment gitlab "$CI_JOB_NAME" pyrobench-results/comment.md; fi
  artifacts:
    when: always
    expose_as: pyrobench
    paths: [pyrobench-results/]
    reports:
      junit: pyrobench-results/junit.xml

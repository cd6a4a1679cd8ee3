# The nightly of pyrobench's own kernels. ci/ has the templates for other repositories.
name: Nightly performance

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Start a new baseline from this run
        type: boolean
        default: false

permissions:
  contents: read

# Two runs at once would disturb each other.
concurrency:
  group: nightly-performance
  cancel-in-progress: false

jobs:
  gate:
    runs-on: [self-hosted, linux, x64]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Build and verify
        run: |
          scripts/run verify --require-gpu
          echo "$PWD/build" >>"$GITHUB_PATH"
      - uses: ./ci/github
        with:
          scenarios: matrix
          flags: --grid 192,256 --require-gpu
          accept: ${{ inputs.accept }}
          store: ${{ vars.PYROBENCH_STORE }}
          name: pyrobench-${{ github.run_number }}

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

# Two runs at once would disturb each other, and share one store.
concurrency:
  group: nightly-performance
  cancel-in-progress: false

jobs:
  gate:
    # Add your own label here, so that the job always lands on one model of GPU.
    runs-on: [self-hosted, linux, x64]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Build and verify
        run: scripts/run verify --require-gpu
      - name: Measure and compare
        env:
          ACCEPT: ${{ inputs.accept && '--accept' || '' }}
          STORE: ${{ vars.PYROBENCH_STORE }}
        # It annotates an inconclusive night, and labels the run with the commit.
        run: >-
          build/pyrobench nightly ${ACCEPT:+"$ACCEPT"} "${STORE:-$HOME/pyrobench-nightly}" results/tonight
          matrix --grid 192,256 --require-gpu
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: pyrobench-${{ github.run_number }}
          path: results/tonight

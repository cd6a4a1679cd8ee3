# Copy this file to .github/workflows/gpu.yml. The runner needs pyrobench, git, curl and jq.
name: GPU performance

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Start a new baseline from this run
        type: boolean
        default: false
      filter:
        description: Only the cases that this regular expression finds
        type: string
        default: ""

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    # A pull request runs its own code on your machine, so one from a fork is left out.
    if: github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository
    # Add your runner's own label. Give each GPU one runner, since two jobs at once would disturb each other.
    runs-on: [self-hosted, linux, x64]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The merge base must be there.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/pyrobench
        with:
          scenarios: bench/*.json
          accept: ${{ inputs.accept }}
          filter: ${{ inputs.filter }}

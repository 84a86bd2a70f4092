# A GitHub Actions workflow that runs cases.json in four shards every night, and gates the merged run.
# It installs the .deb that the repository variable TILEBENCH_DEB_URL names. The history lives in the
# Actions cache, which forgets an entry after a week without use. To accept the last night, start the
# workflow by hand with a regular expression for `accept`; "." takes every case.
name: kernels
on:
  schedule: [{cron: "0 2 * * *"}]
  workflow_dispatch:
    inputs:
      accept: {description: Cases of the last night to accept first (a regular expression)}
concurrency: kernels
env:
  DEB_URL: ${{ vars.TILEBENCH_DEB_URL }}
  ACCEPT: ${{ inputs.accept }}
  # In a container, git must be told to trust the checkout, or no commit is recorded.
  INSTALL: |
    apt-get update && apt-get install -y curl git
    curl -fsSL -o /tmp/tilebench.deb "$DEB_URL" && apt-get install -y /tmp/tilebench.deb
    git config --system --add safe.directory "$GITHUB_WORKSPACE"

jobs:
  shard:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix: {index: [0, 1, 2, 3]}
    steps:
      - run: sh -ec "$INSTALL"
      - uses: actions/checkout@v4
      # Exit 1 is a failed case, which the gate reports.
      - run: tilebench run cases.json --shard ${{ matrix.index }}/4 --out shard || test $? -eq 1
      - uses: actions/upload-artifact@v4
        with: {name: "shard-${{ matrix.index }}", path: shard}

  gate:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: sh -ec "$INSTALL"
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}  # the report names the commits between two nights
      - uses: actions/download-artifact@v4
        with: {pattern: "shard-*", path: shards}
      - uses: actions/cache/restore@v4
        with: {path: history, key: "history-${{ github.run_id }}", restore-keys: history-}
      - if: env.ACCEPT != ''
        run: tilebench accept --history history --filter "$ACCEPT" || test $? -eq 1
      - run: tilebench merge shards/* --out merged || test $? -eq 1
      - run: |
          tilebench nightly cases.json --run merged --history history || status=$?
          if [ "${status:-0}" -le 1 ]; then
            cat history/latest/summary.md >> "$GITHUB_STEP_SUMMARY"
            cp history/latest/report.html history/latest/junit.xml .
          fi
          exit "${status:-0}"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: {name: report, path: "report.html\njunit.xml"}
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with: {path: history, key: "history-${{ github.run_id }}-${{ github.run_attempt }}"}

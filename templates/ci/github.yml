[[- define "setup" -]]
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - name: Build bamltest from source
        env:
          GIT_URL: ${{ secrets.BAMLTEST_GIT_URL }}
        run: |
          git clone --depth 1 -- "${GIT_URL:?set the secret BAMLTEST_GIT_URL to the git URL of your copy of bamltest}" "$RUNNER_TEMP/bamltest"
          go -C "$RUNNER_TEMP/bamltest" install ./cmd/bamltest
[[- end -]]
# Runs the BAML tests in shards, and merges their reports into one verdict.
#
# bamltest is not published, so each job builds it from source. Before the first run, push a clone of it
# to a place that the runner can read, and put that git URL in the repository secret BAMLTEST_GIT_URL.
name: bamltest

on:
  pull_request:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

env:
  BAMLTEST_REQUIRE_HUMAN_EVAL: "true" # a test that needs review fails the run

defaults:
  run:
    working-directory: [[ .Dir ]]

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4] # from 1, with no gap
    steps:
      [[ template "setup" ]]
[[- if .Go ]]
      - name: Build Go hooks against that source
        run: go mod edit -replace "[[ .Module ]]=$RUNNER_TEMP/bamltest"
[[- end ]]
      - name: Run the shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
[[- range .Variables ]]
          [[ . ]]: ${{ secrets.[[ . ]] }}
[[- end ]]
        # The merge job gives the verdict. This step fails only on exit code 5: the tests could not run.
        run: |
          mkdir -p "$RUNNER_TEMP/reports"
          bamltest test --shard "$SHARD/$SHARDS" --output-format json > "$RUNNER_TEMP/reports/shard-$SHARD.json" || [ $? -ne 5 ]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/reports
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }} # a skipped job would count as a pass
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      [[ template "setup" ]]
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/reports
          merge-multiple: true
      - name: Merge the reports
        run: bamltest merge --output-format github "$RUNNER_TEMP"/reports/*.json

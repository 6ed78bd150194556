# Copy to .github/workflows/kbench.yml, and set LIBRARY and KBENCH_REPOSITORY below.
# A pull request is verified and gated against its base, on x86 and on ARM. A push to main is
# verified and timed, and joins the dashboard's history.
name: kbench

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

# Pushes take turns, so that each adds to the history that the one before it saved. Of several
# that wait, GitHub runs only the newest. To run them all, add `queue: max`, which actionlint 1.7
# does not know.
concurrency:
  group: kbench-${{ github.event_name == 'push' && 'history' || github.run_id }}

env:
  LIBRARY: build/libmine.so # the plug-in, as "Build the kernels" leaves it
  KBENCH_REPOSITORY: OWNER/kbench
  KBENCH_REF: main # better, a tag or a commit
  UNDECIDED_GATE: fail # or warn, to let a pull request through when the gate could not tell

defaults:
  run:
    shell: bash

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      REPORT: reports/${{ github.run_id }}-${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          path: head
          fetch-depth: 2
          persist-credentials: false
      # The head is the pull request merged into its first parent, so the two differ by that alone.
      # The event's own base.sha can be hours older.
      - if: github.event_name == 'pull_request'
        run: git -C head worktree add --detach ../base 'HEAD^1'
      - uses: actions/checkout@v6
        with:
          repository: ${{ env.KBENCH_REPOSITORY }}
          ref: ${{ env.KBENCH_REF }}
          path: kbench
          persist-credentials: false

      - name: Build kbench
        run: |
          kbench/scripts/kbench --version
          echo "$PWD/kbench/build" >>"$GITHUB_PATH"
          mkdir reports

      - name: Build the kernels
        run: |
          for tree in head base; do
            [[ -d $tree ]] || continue
            cmake -S "$tree" -B "$tree/build" -DCMAKE_BUILD_TYPE=Release
            cmake --build "$tree/build" --parallel "$(nproc)"
          done

      - name: Verify
        run: |
          kbench verify --plugin "head/$LIBRARY" --commit "$GITHUB_SHA" --json "$REPORT-verify.json"

      - name: Gate
        if: github.event_name == 'pull_request'
        run: |
          if [[ ! -e base/$LIBRARY ]]; then
            echo "::warning::The base has no $LIBRARY yet, so nothing was gated."
            exit 0
          fi
          status=0
          kbench gate --base "base/$LIBRARY" --head "head/$LIBRARY" \
            --commit "$GITHUB_SHA" --json "$REPORT-gate.json" || status=$?
          if ((status == 3)) && [[ $UNDECIDED_GATE == warn ]]; then
            echo "::warning::The gate could not tell. The job summary says why."
          else
            exit "$status"
          fi

      - name: Time
        if: github.event_name == 'push'
        run: |
          kbench run --plugin "head/$LIBRARY" --commit "$GITHUB_SHA" --json "$REPORT-run.json"

      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('reports/*.json') != '' }}
        run: kbench report reports/*.json --format markdown >>"$GITHUB_STEP_SUMMARY"

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports-${{ matrix.runner }}
          path: reports
          overwrite: true

  dashboard:
    needs: check
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ env.KBENCH_REPOSITORY }}
          ref: ${{ env.KBENCH_REF }}
          path: kbench
          persist-credentials: false
      # GitHub drops a cache that goes unused for a week. To keep the history, store it elsewhere.
      - name: Fetch the history
        if: github.event_name == 'push'
        uses: actions/cache@v5
        with:
          path: reports
          key: kbench-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: kbench-history-
      - uses: actions/download-artifact@v8
        with:
          pattern: reports-*
          path: reports
          merge-multiple: true

      - name: Make the dashboard
        run: |
          # Four reports a push: keep those of the last 200.
          find reports -name '*.json' | sort --version-sort | head -n -800 | xargs -r rm
          kbench/scripts/kbench report reports/*.json --format html --output index.html

      - uses: actions/upload-artifact@v7
        with:
          name: dashboard
          path: index.html
          overwrite: true

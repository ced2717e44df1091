# Runs `jess test` on lavapipe, a Vulkan driver that needs no GPU, and keeps the report.
name: test

on: [push, pull_request]

permissions:
  contents: read

env:
  # Set this to the git repository that you installed jess from. End it in #TAG or #COMMIT to keep to one version.
  JESS_SOURCE: ""

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Fetch jess
        id: fetch
        run: |
          if [ -z "$JESS_SOURCE" ]; then
            echo "::error::Set JESS_SOURCE, in .github/workflows/test.yml, to the git repository that jess comes from."
            exit 1
          fi
          git clone --quiet -- "${JESS_SOURCE%%#*}" "$RUNNER_TEMP/jess-source"
          cd "$RUNNER_TEMP/jess-source"
          if [[ $JESS_SOURCE == *"#"* ]]; then
            git checkout --quiet "${JESS_SOURCE#*#}" --
          fi
          echo "commit=$(git rev-parse HEAD)" >>"$GITHUB_OUTPUT"

      - name: Look for an earlier build of jess
        id: cache
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/jess
          key: jess-ubuntu-24.04-${{ steps.fetch.outputs.commit }}

      - name: Build jess
        if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --path "$RUNNER_TEMP/jess-source" --root "$RUNNER_TEMP/jess"

      # The build is saved here, and not at the end, so that a failing test does not lose it.
      - name: Keep the build
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/jess
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Install lavapipe
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends libvulkan1 mesa-vulkan-drivers

      - name: Test
        env:
          WGPU_ADAPTER_NAME: llvmpipe
        run: |
          mkdir -p "$RUNNER_TEMP/results"
          "$RUNNER_TEMP/jess/bin/jess" test --report "$RUNNER_TEMP/results/report" \
            --junit "$RUNNER_TEMP/results/junit.xml" --coverage "$RUNNER_TEMP/results/lcov.info"

      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: jess-report
          path: ${{ runner.temp }}/results
          if-no-files-found: ignore

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      # The oldest that we support. The checkout brings its own Node for the tools.
      - uses: actions/setup-node@v5
        with:
          node-version: 20.19.0
          package-manager-cache: false

      - name: Install the CLI from its tarball, and call an agent
        run: |
          npm run tarball
          npm install --global ./out/proto-cli-*.tgz
          cd "$(mktemp -d)"
          echo 'agents: { echo: { module: ./echo.mjs } }' > proto.yaml
          cat > echo.mjs <<'END'
          export default {
            describe: () => ({ name: "echo" }),
            async *run({ parts }) {
              yield { type: "text", text: parts[0].text };
              yield { type: "end", outcome: "completed" };
            },
          };
          END
          test "$(proto call echo hello)" = hello

      # Some tests need sh, ps, signals or Unix sockets, so on Windows the result is only reported.
      - run: npm test
        continue-on-error: ${{ runner.os == 'Windows' }}

  interop:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20.19.0
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let the tests make network namespaces
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run test:interop

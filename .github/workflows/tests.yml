name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    # The runner's image has Chrome, which the report's tests use.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: lint
          create-args: -c conda-forge actionlint
      - name: Put actionlint on PATH
        run: echo "$MAMBA_ROOT_PREFIX/envs/lint/bin" >> "$GITHUB_PATH"
      - run: make test
        env:
          DSE_TEST_SLOW: 1

# Runs the tests that are too slow for every change.
name: Long tests

on:
  schedule:
    - cron: "17 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup update stable --no-self-update
      # Only root can make the hosts that the tests of the remote providers use.
      - run: sudo env CI=true PATH="$PATH" JAVA_HOME="$JAVA_HOME" RUSTUP_HOME="$HOME/.rustup" scripts/test --long

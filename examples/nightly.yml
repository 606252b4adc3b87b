# Benchmarks a platform every night, and fails on a regression. Copy it to .github/workflows/.
# It needs a self-hosted runner with bakeoff on its path, since hosted runners differ from night to
# night, and the repository variables NIGHTS (an s3:// prefix) and AWS_ROLE.
name: Nightly benchmark

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

concurrency: nightly-benchmark

jobs:
  benchmark:
    runs-on: self-hosted
    timeout-minutes: 120
    env:
      NIGHTS: ${{ vars.NIGHTS }}
    steps:
      - uses: actions/checkout@v4

      # A role's session lasts one hour unless its MaxSessionDuration was raised, and the run must
      # end within the session. For a longer run raise that, role-duration-seconds and --ttl.
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          role-duration-seconds: 3600
          aws-region: us-east-1

      - name: Measure
        run: bakeoff run cluster.yaml --suite quick --out tonight --ttl 50min --budget 10 --yes

      - name: Start a new session for the remaining steps
        if: always()
        uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          aws-region: us-east-1
          unset-current-credentials: true

      - name: Publish
        run: bakeoff publish tonight "$NIGHTS"

      - name: Judge
        run: |
          status=0
          bakeoff check tonight --baseline "$NIGHTS" \
            --junit check.xml --markdown "$GITHUB_STEP_SUMMARY" --bencher bencher.json || status=$?
          if [ "$status" -eq 4 ]; then
            echo "::warning::Tonight's run is inconclusive; see the summary."
            status=0
          fi
          exit "$status"

      - name: Release what is left
        if: always()
        run: bakeoff gc

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: nightly-benchmark
          path: |
            check.xml
            bencher.json
            tonight/logs

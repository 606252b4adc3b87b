# A short check of the lines on a suite without variations, in both directions.
version: 1
benchmarks: benchmarks.yaml
applications: applications.yaml
source_runs: 1
target_runs: 1
pairs:
  - { source: ../accuracy/platforms/slow-cpu.yaml, target: ../accuracy/platforms/fast.yaml }
  - { source: ../accuracy/platforms/fast.yaml, target: ../accuracy/platforms/slow-cpu.yaml }

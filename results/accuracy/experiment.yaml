# `bakeoff validate results/accuracy` analyses this; with --measure, it first runs what is missing.
version: 1
benchmarks: varied
applications: applications
source_runs: 4
target_runs: 6
samples:
  - { name: kmeans, sample: 25% }
pairs:
  # The model's design was chosen on this pair,
  - source: platforms/slow-cpu.yaml
    target: platforms/fast.yaml
    spark: { input_size: 80 MB, runs: 3 }
    larger: &larger
      benchmarks: quick
      benchmark_runs: 1
      cluster: platforms/fast-3-slots.yaml
      applications: [sort, wordcount, histmovies]
      scale_data: 4
      runs: 3
  # and was fixed before any prediction for these two was made.
  - source: platforms/slow-cpu.yaml
    target: platforms/slow-memory.yaml
  - source: platforms/slow-memory.yaml
    target: platforms/fast.yaml
    tailored: true
    larger: *larger

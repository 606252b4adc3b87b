# `bakeoff validate results/spark` analyses this; with --measure, it first runs what is missing.
version: 1
benchmarks: benchmarks.yaml
applications: applications.yaml
source_runs: 1
target_runs: 2
pairs:
  - source: platforms/slow-cpu.yaml
    target: platforms/fast.yaml
    larger: &larger
      cluster: platforms/fast.yaml
      applications: [sort, wordcount, selfjoin, histratings, invindex, kmeans]
      scale_data: 4
      runs: 1
  - source: platforms/small.yaml
    target: platforms/fast.yaml
    larger: *larger
  - source: platforms/single.yaml
    target: platforms/double.yaml
    larger:
      cluster: platforms/double.yaml
      applications: [sort, wordcount, selfjoin, histratings, invindex, kmeans]
      scale_data: 4
      runs: 1

# yaml-language-server: $schema=../schema/suite.json
# Each kind of Spark's work in an application of its own, with two tasks for every vCPU.
version: 1
name: spark-standard
engine: spark
fill_cluster: true
tasks: 2
repeats: 2
benchmarks:
  - { kinds: [text_scan], input_size: 128 MB }
  - { kinds: [parquet_scan], input_size: 128 MB }
  - { kinds: [compute], input_size: 128 MB }
  - { kinds: [shuffle], input_size: 128 MB }
  - { kinds: [sort], input_size: 128 MB }
  - { kinds: [spilling_sort], input_size: 128 MB }
  - { kinds: [aggregate], input_size: 128 MB }
  - { kinds: [spilling_aggregate], input_size: 128 MB }
  - { kinds: [join], input_size: 128 MB }
  - { kinds: [cache], input_size: 128 MB }
  - { kinds: [python], input_size: 128 MB }
  - { kinds: [write], input_size: 128 MB }

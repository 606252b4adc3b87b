# yaml-language-server: $schema=../schema/suite.json
# Spark's kinds of work, but for Python, in three short applications.
version: 1
name: spark-quick
engine: spark
tasks: 4
benchmarks:
  - { kinds: [text_scan, parquet_scan, compute, cache], input_size: 25 MB }
  - { kinds: [shuffle, sort, aggregate, join], input_size: 25 MB }
  - { kinds: [spilling_sort, spilling_aggregate, write], input_size: 25 MB }

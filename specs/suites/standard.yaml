# yaml-language-server: $schema=../schema/suite.json
# A small grid, and benchmarks on text that let the model treat unlike jobs differently. Each
# benchmark runs as many copies of its tasks as it takes to keep every worker busy.
version: 1
name: standard
fill_cluster: true
maps: 2
reduces: 2
repeats: 2
slow_start: 1
input_sizes: [60 MB, 100 MB]
map_computations: [3000, 1000]
map_selectivities: [0.2, 1.2]
reduce_computations: [300, 1000]
reduce_selectivities: [1]
variations:
  - { kernel: parsing, input_size: 24 MB, record_size: 14 B, map_selectivity: 1.5, reduce_selectivity: 1, combiner: true }
  - { kernel: hashing, passes: 4, input_size: 24 MB, record_size: 24 B, map_selectivity: 1.5, reduce_selectivity: 0.5 }
  - { kernel: parsing, input_size: 24 MB, record_size: 60 B, map_selectivity: 2, reduce_selectivity: 1 }
  - { kernel: floating, passes: 20, input_size: 24 MB, record_size: 40 B, map_selectivity: 0.5, reduce_selectivity: 1 }
  - { kernel: parsing, passes: 6, input_size: 24 MB, record_size: 14 B, map_selectivity: 0.02, reduce_selectivity: 1, combiner: true }

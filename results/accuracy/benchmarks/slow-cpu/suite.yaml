version: 1
name: varied
maps: 2
reduces: 2
repeats: 2
input_sizes:
- 60 MB
- 100 MB
map_computations:
- 3000
- 1000
map_selectivities:
- 0.2
- 1.2
reduce_computations:
- 300
- 1000
reduce_selectivities:
- 1.0
slow_start: 1.0
job_timeout: 2 h
variations:
- kernel: parsing
  passes: 1
  input_size: 24 MB
  record_size: 14 B
  map_selectivity: 1.5
  reduce_selectivity: 1.0
  combiner: true
- kernel: hashing
  passes: 4
  input_size: 24 MB
  record_size: 24 B
  map_selectivity: 1.5
  reduce_selectivity: 0.5
- kernel: parsing
  passes: 1
  input_size: 24 MB
  record_size: 60 B
  map_selectivity: 2.0
  reduce_selectivity: 1.0
- kernel: floating
  passes: 20
  input_size: 24 MB
  record_size: 40 B
  map_selectivity: 0.5
  reduce_selectivity: 1.0
  compression: snappy
- kernel: parsing
  passes: 6
  input_size: 24 MB
  record_size: 14 B
  map_selectivity: 0.02
  reduce_selectivity: 1.0
  combiner: true
applications:
- name: kmeans
  maps: 2
  reduces: 2
  input_size: 140 MB
  sample: '0.25'

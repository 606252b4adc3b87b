version: 1
name: benchmarks
engine: both
benchmarks:
- kinds:
  - text_scan
  - parquet_scan
  - compute
  - cache
  input_size: 20 MB
- kinds:
  - shuffle
  - sort
  - aggregate
  input_size: 20 MB
- kinds:
  - join
  - write
  input_size: 20 MB
- kinds:
  - spilling_sort
  - spilling_aggregate
  input_size: 20 MB
- kinds:
  - python
  input_size: 40 MB
tasks: 4
maps: 2
reduces: 2
repeats: 1
input_sizes:
- 16 MB
- 24 MB
map_computations:
- 200
- 1000
map_selectivities:
- 0.3
- 0.8
- 1.3
reduce_computations:
- 400
reduce_selectivities:
- 0.8
slow_start: 1.0
job_timeout: 2 h

version: 1
name: quick
maps: 6
reduces: 3
repeats: 1
input_sizes:
- 8 MB
- 64 MB
- 160 MB
map_computations:
- 100
- 3000
map_selectivities:
- 0.1
- 1.5
reduce_computations:
- 100
- 1000
reduce_selectivities:
- 0.3
- 1.0
slow_start: 0.5
job_timeout: 2 h

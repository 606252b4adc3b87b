version: 1
name: grid
maps: 2
reduces: 2
repeats: 1
input_sizes:
- 20 MB
- 50 MB
map_computations:
- 2000
- 500
map_selectivities:
- 0.3
- 0.8
- 1.1
reduce_computations:
- 400
- 1000
reduce_selectivities:
- 0.8
slow_start: 1.0
job_timeout: 2 h

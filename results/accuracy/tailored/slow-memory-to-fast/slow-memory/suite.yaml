version: 1
name: tailored
maps: 2
reduces: 2
repeats: 1
input_sizes:
- 24 MB
- 140 MB
map_computations:
- 110
- 16000
map_selectivities:
- 0.023
- 1.7
reduce_computations:
- 720
- 11000
reduce_selectivities:
- 0.035
- 0.68
slow_start: 1.0
job_timeout: 2 h

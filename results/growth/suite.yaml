version: 1
name: recommender
maps: 1
reduces: 1
repeats: 1
input_sizes:
- 1 MB
map_computations:
- 0
map_selectivities:
- 1.0
reduce_computations:
- 0
reduce_selectivities:
- 1.0
slow_start: 1.0
job_timeout: 2 h
recommender:
  users: 4000
  maps: 2
  reduces: 2
  scales:
  - 0.5
  - 1.0
  - 3.0
  - 6.0

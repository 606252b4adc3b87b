# yaml-language-server: $schema=../schema/suite.json
# The movie recommender at two sizes to calibrate on, and two to judge by (docs/lqn.md).
# A suite needs a benchmark, so this has the smallest.
version: 1
name: recommender
maps: 1
reduces: 1
input_sizes: [1 MB]
map_computations: [0]
map_selectivities: [1]
reduce_computations: [0]
reduce_selectivities: [1]
slow_start: 1
recommender: { users: 4000, maps: 2, reduces: 2, scales: [0.5, 1, 3, 6] }

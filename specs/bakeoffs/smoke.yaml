# yaml-language-server: $schema=../schema/suite.json
# One small job: enough to see a bake-off work, and too little to buy anything on.
version: 1
maps: 2
reduces: 2
input_sizes: [16 MB, 24 MB]
map_computations: [200, 1000]
map_selectivities: [1]
reduce_computations: [400]
reduce_selectivities: [1]
slow_start: 1

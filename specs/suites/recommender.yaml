# yaml-language-server: $schema=../schema/suite.json
# The movie recommender at two sizes to calibrate on, and two to judge by (docs/reference/lqn.md).
version: 1
name: recommender
slow_start: 1
recommender: { users: 4000, maps: 2, reduces: 2, scales: [0.5, 1, 3, 6] }

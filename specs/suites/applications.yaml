# yaml-language-server: $schema=../schema/suite.json
# The twelve standard applications, each with about as much work. docs/reference/applications.md has them.
version: 1
name: applications
slow_start: 1
applications:
  - { name: sort, maps: 2, reduces: 2, input_size: 130 MB }
  - { name: selfjoin, maps: 2, reduces: 2, input_size: 52 MB }
  - { name: adjlist, maps: 2, reduces: 2, input_size: 21 MB }
  - { name: wordcount, maps: 2, reduces: 2, input_size: 28 MB }
  - { name: grep, maps: 2, reduces: 2, input_size: 140 MB }
  - { name: invindex, maps: 2, reduces: 2, input_size: 18 MB }
  - { name: rankinvindex, maps: 2, reduces: 2, input_size: 52 MB }
  - { name: termvector, maps: 2, reduces: 2, input_size: 18 MB }
  - { name: seqcount, maps: 2, reduces: 2, input_size: 11 MB }
  - { name: histmovies, maps: 2, reduces: 2, input_size: 260 MB }
  - { name: histratings, maps: 2, reduces: 2, input_size: 70 MB }
  - { name: kmeans, maps: 2, reduces: 2, input_size: 140 MB }

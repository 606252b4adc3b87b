# yaml-language-server: $schema=../schema/suite.json
version: 1
name: demo
engine: spark
tasks: 4
benchmarks:
  - { kinds: [text_scan, compute, cache], input_size: 12 MB }
  - { kinds: [shuffle, sort, aggregate], input_size: 12 MB }
  - { kinds: [join, write], input_size: 12 MB }
applications:
  - { name: sort, maps: 4, reduces: 4, input_size: 30 MB }
  - { name: wordcount, maps: 4, reduces: 4, input_size: 12 MB }

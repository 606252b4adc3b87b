# Real HDFS and YARN on this machine. docs/reference/specs.md lists every key.
version: 1
provider: local
workers: 1
slots: 2 # tasks that a worker runs at once; keep it the same for each core on every platform

containers:
  map: 1 GiB
  reduce: 1 GiB

hadoop:
  version: 3.4.2
  compression: none # of map output: none, snappy, lz4 or deflate
  # properties:
  #   mapreduce.task.io.sort.mb: 200

# Any of these makes a different platform on the same machine.
# jvm:
#   home: /path/to/jdk
#   options: [-XX:+UseParallelGC]
# local:
#   cpus: [0, 1]
#   directory: /path/to/other/disk

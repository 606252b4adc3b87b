version: 1
name: slow-memory
provider: local
workers: 1
slots: 2
storage: hdfs
jvm:
  options:
  - -XX:TieredStopAtLevel=1
  - -XX:+UseSerialGC
  - -Xmn1m
hadoop:
  properties:
    dfs.bytes-per-checksum: '32'
    dfs.client-write-packet-size: '8192'
    io.file.buffer.size: '1024'
    mapreduce.task.io.sort.mb: '48'
local:
  cpus:
  - 0
  - 1

version: 1
name: fast-3-slots
provider: local
workers: 1
slots: 3
storage: hdfs
jvm:
  options:
  - -Xverify:none
  - -XX:TieredStopAtLevel=1
  - -XX:+UseSerialGC
hadoop:
  properties:
    mapreduce.task.io.sort.mb: '48'
local:
  cpus:
  - 0
  - 1

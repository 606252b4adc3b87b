version: 1
name: old
provider: local
workers: 1
slots: 1
storage: hdfs
jvm:
  options:
  - -Xverify:none
  - -XX:TieredStopAtLevel=1
  - -XX:+UseSerialGC
  - -XX:-Inline
hadoop:
  properties:
    mapreduce.task.io.sort.mb: '16'
local:
  cpus:
  - 0

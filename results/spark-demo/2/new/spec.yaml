version: 1
name: new
provider: local
workers: 1
slots: 2
storage: hdfs
jvm:
  options:
  - -Xverify:none
  - -XX:TieredStopAtLevel=1
  - -XX:+UseSerialGC
hadoop:
  properties:
    mapreduce.task.io.sort.mb: '16'
local:
  cpus:
  - 0
  - 1

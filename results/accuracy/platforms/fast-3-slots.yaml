# The nodes of `fast`, with another number of containers.
version: 1
provider: local
slots: 3
local: { cpus: [0, 1] }
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC]
hadoop:
  properties:
    mapreduce.task.io.sort.mb: 48

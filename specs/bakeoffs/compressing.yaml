# yaml-language-server: $schema=../schema/cluster.json
# The demo's target, with its map output compressed.
version: 1
provider: local
slots: 2
local:
  cpus: [0, 1]
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC]
hadoop:
  compression: deflate
  properties:
    mapreduce.task.io.sort.mb: 16

version: 1
name: double
provider: local
workers: 1
slots: 2
storage: hdfs
jvm:
  options:
  - -Xverify:none
  - -XX:TieredStopAtLevel=1
  - -XX:+UseSerialGC
local:
  cpus:
  - 0
  - 1

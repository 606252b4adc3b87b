version: 1
name: single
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
local:
  cpus:
  - 0

version: 1
name: small
provider: local
workers: 1
slots: 1
storage: hdfs
jvm:
  options:
  - -Xverify:none
  - -XX:TieredStopAtLevel=1
  - -XX:+UseSerialGC
  - -Xmn24m
local:
  cpus:
  - 0

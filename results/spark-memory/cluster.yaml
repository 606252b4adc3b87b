# Two slots of 1 GiB, and room for the application master.
version: 1
provider: local
slots: 2
local: { cpus: [0, 1] }
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC]

# The target of two pairs. No platform has the optimising compiler, which would take a CPU.
version: 1
provider: local
slots: 2
local: { cpus: [0, 1] }
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC]

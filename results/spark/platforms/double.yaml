# The settings of `fast`, measured in turns with `single`.
version: 1
provider: local
slots: 2
local: { cpus: [0, 1] }
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC]

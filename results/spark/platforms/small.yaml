# Half the CPUs, and dearer allocation, since the young generation is small.
version: 1
provider: local
slots: 1
local: { cpus: [0] }
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -Xmn24m]

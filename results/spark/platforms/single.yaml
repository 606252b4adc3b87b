# Half the CPUs and slower code. It and `double` ran on another processor than the other platforms.
version: 1
provider: local
slots: 1
local: { cpus: [0] }
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -XX:-Inline]

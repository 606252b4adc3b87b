# Slower code, since the JVM may not inline, and slower local storage, since it deflates.
version: 1
provider: local
slots: 2
local: { cpus: [0, 1] }
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -XX:-Inline]
hadoop:
  compression: deflate
  properties:
    mapreduce.task.io.sort.mb: 48

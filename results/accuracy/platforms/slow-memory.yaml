# Dearer allocation, since the young generation is tiny; a slower HDFS, since it sends small packets
# with a checksum for every 32 bytes; and a slower start-up, since the JVM verifies classes.
version: 1
provider: local
slots: 2
local: { cpus: [0, 1] }
jvm:
  options: [-XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -Xmn1m]
hadoop:
  properties:
    mapreduce.task.io.sort.mb: 48
    dfs.bytes-per-checksum: 32
    dfs.client-write-packet-size: 8192
    io.file.buffer.size: 1024

# Dearer allocation, since the young generation is tiny, and a slower HDFS, since it sends small
# packets with a checksum for every 32 bytes.
version: 1
provider: local
slots: 2
local: { cpus: [0, 1] }
jvm:
  options: [-Xverify:none, -XX:TieredStopAtLevel=1, -XX:+UseSerialGC, -Xmn1m]
hadoop:
  properties:
    mapreduce.task.io.sort.mb: 48
    dfs.bytes-per-checksum: 32
    dfs.client-write-packet-size: 8192

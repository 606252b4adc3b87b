version: 1
name: local
provider: local
workers: 1
slots: 2
storage: hdfs
containers:
  map: 1 GiB
  reduce: 1 GiB
hadoop:
  version: 3.4.2
  compression: none

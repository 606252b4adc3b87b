version: 1
name: tuned
engine: spark
repeats: 1
slow_start: 0.5
job_timeout: 2 h
jobs:
- name: ranking-10-1664m-8-one-core
  sql: ../programs/ranking.sql
  conf:
    spark.executor.cores: '1'
    spark.executor.instances: '2'
    spark.executor.memory: 640m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '8'
    spark.test.splits: '10'
  time: 10 min
- name: joining-5-1664m-3000
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '5'
  time: 10 min
- name: iterating-28-700m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '28'
  time: 10 min

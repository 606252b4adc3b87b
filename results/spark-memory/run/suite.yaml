version: 1
name: suite
engine: spark
repeats: 1
slow_start: 0.5
job_timeout: 2 h
jobs:
- name: ranking-4-1664m-4
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '4'
  time: 10 min
- name: ranking-4-640m-2
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 640m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '4'
  time: 10 min
- name: ranking-4-640m-16
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 640m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '16'
    spark.test.splits: '4'
  time: 10 min
- name: ranking-12-1664m-4
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '12'
  time: 10 min
- name: ranking-12-640m-4
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 640m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '12'
  time: 10 min
- name: ranking-12-900m-40
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 900m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '40'
    spark.test.splits: '12'
  time: 10 min
- name: ranking-8-1000m-2
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 1000m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '8'
  time: 10 min
- name: joining-4-1664m-4
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '4'
  time: 10 min
- name: joining-4-600m-2
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 600m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '4'
  time: 10 min
- name: joining-12-640m-4
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 640m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '12'
  time: 10 min
- name: joining-12-1664m-8
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '8'
    spark.test.splits: '12'
  time: 10 min
- name: joining-12-640m-48
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 640m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '48'
    spark.test.splits: '12'
  time: 10 min
- name: joining-8-1664m-400
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '400'
    spark.test.splits: '8'
  time: 10 min
- name: counting-4-1664m-4
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '4'
  time: 10 min
- name: counting-4-600m-2
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 600m
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '4'
  time: 10 min
- name: counting-12-640m-4
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 640m
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '12'
  time: 10 min
- name: counting-12-1664m-12
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.shuffle.partitions: '12'
    spark.test.splits: '12'
  time: 10 min
- name: counting-8-900m-100
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 900m
    spark.sql.shuffle.partitions: '100'
    spark.test.splits: '8'
  time: 10 min
- name: iterating-8-1664m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '8'
  time: 10 min
- name: iterating-8-500m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 500m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '8'
  time: 10 min
- name: iterating-24-1664m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '24'
  time: 10 min
- name: iterating-24-640m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 640m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '24'
  time: 10 min
- name: iterating-16-640m-disk
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 640m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_AND_DISK
    spark.test.splits: '16'
  time: 10 min
- name: iterating-16-1200m-disk
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 1200m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_AND_DISK
    spark.test.splits: '16'
  time: 10 min
- name: iterating-32-900m-disk
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 900m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_AND_DISK
    spark.test.splits: '32'
  time: 10 min

version: 1
name: suite
engine: spark
repeats: 1
slow_start: 0.5
job_timeout: 2 h
jobs:
- name: ranking-3-1500m-6
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 1500m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '6'
    spark.test.splits: '3'
  time: 10 min
- name: ranking-3-550m-2
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 550m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '3'
  time: 10 min
- name: ranking-10-1500m-6
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 1500m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '6'
    spark.test.splits: '10'
  time: 10 min
- name: ranking-10-700m-3
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 700m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '3'
    spark.test.splits: '10'
  time: 10 min
- name: ranking-10-700m-60
  sql: ../programs/ranking.sql
  conf:
    spark.executor.memory: 700m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '60'
    spark.test.splits: '10'
  time: 10 min
- name: joining-5-1400m-6
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 1400m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '6'
    spark.test.splits: '5'
  time: 10 min
- name: joining-5-550m-2
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 550m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '5'
  time: 10 min
- name: joining-15-800m-3
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 800m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '3'
    spark.test.splits: '15'
  time: 10 min
- name: joining-15-1400m-30
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 1400m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '30'
    spark.test.splits: '15'
  time: 10 min
- name: counting-3-1500m-6
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 1500m
    spark.sql.shuffle.partitions: '6'
    spark.test.splits: '3'
  time: 10 min
- name: counting-3-550m-2
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 550m
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '3'
  time: 10 min
- name: counting-9-700m-3
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 700m
    spark.sql.shuffle.partitions: '3'
    spark.test.splits: '9'
  time: 10 min
- name: counting-9-1500m-24
  sql: ../programs/counting.sql
  conf:
    spark.executor.memory: 1500m
    spark.sql.shuffle.partitions: '24'
    spark.test.splits: '9'
  time: 10 min
- name: iterating-8-1664m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '8'
  time: 10 min
- name: iterating-8-480m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 480m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '8'
  time: 10 min
- name: iterating-20-1400m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 1400m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '20'
  time: 10 min
- name: iterating-28-700m-memory
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 700m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_ONLY
    spark.test.splits: '28'
  time: 10 min
- name: iterating-12-560m-disk
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 560m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_AND_DISK
    spark.test.splits: '12'
  time: 10 min
- name: iterating-12-1300m-disk
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 1300m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_AND_DISK
    spark.test.splits: '12'
  time: 10 min
- name: iterating-30-800m-disk
  sql: ../programs/iterating.sql
  conf:
    spark.executor.memory: 800m
    spark.sql.adaptive.enabled: 'false'
    spark.test.level: MEMORY_AND_DISK
    spark.test.splits: '30'
  time: 10 min
- name: deduplicating-4-1664m-4
  sql: ../programs/deduplicating.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '4'
  time: 10 min
- name: deduplicating-4-600m-2
  sql: ../programs/deduplicating.sql
  conf:
    spark.executor.memory: 600m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '4'
  time: 10 min
- name: deduplicating-12-1664m-16
  sql: ../programs/deduplicating.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '16'
    spark.test.splits: '12'
  time: 10 min
- name: deduplicating-12-750m-4
  sql: ../programs/deduplicating.sql
  conf:
    spark.executor.memory: 750m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '12'
  time: 10 min
- name: ordering-4-1664m-4
  sql: ../programs/ordering.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '4'
  time: 10 min
- name: ordering-4-600m-2
  sql: ../programs/ordering.sql
  conf:
    spark.executor.memory: 600m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '4'
  time: 10 min
- name: ordering-12-1664m-4
  sql: ../programs/ordering.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '4'
    spark.test.splits: '12'
  time: 10 min
- name: ordering-12-750m-32
  sql: ../programs/ordering.sql
  conf:
    spark.executor.memory: 750m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '32'
    spark.test.splits: '12'
  time: 10 min
- name: ordering-8-900m-2
  sql: ../programs/ordering.sql
  conf:
    spark.executor.memory: 900m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '2'
    spark.test.splits: '8'
  time: 10 min
- name: ranking-10-1664m-8-one-core
  sql: ../programs/ranking.sql
  conf:
    spark.executor.cores: '1'
    spark.executor.instances: '1'
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '8'
    spark.test.splits: '10'
  time: 10 min
- name: joining-5-1664m-3000
  sql: ../programs/joining.sql
  conf:
    spark.executor.memory: 1664m
    spark.sql.adaptive.enabled: 'false'
    spark.sql.shuffle.partitions: '3000'
    spark.test.splits: '5'
  time: 10 min

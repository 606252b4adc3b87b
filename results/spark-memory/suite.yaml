# A name gives the program, its splits, the executor's heap, and its partitions or storage level.
version: 1
engine: spark
jobs:
  - name: ranking-4-1664m-4
    sql: programs/ranking.sql
    conf: { spark.test.splits: 4, spark.executor.memory: 1664m, spark.sql.shuffle.partitions: 4, spark.sql.adaptive.enabled: false }
  - name: ranking-4-640m-2
    sql: programs/ranking.sql
    conf: { spark.test.splits: 4, spark.executor.memory: 640m, spark.sql.shuffle.partitions: 2, spark.sql.adaptive.enabled: false }
  - name: ranking-4-640m-16
    sql: programs/ranking.sql
    conf: { spark.test.splits: 4, spark.executor.memory: 640m, spark.sql.shuffle.partitions: 16, spark.sql.adaptive.enabled: false }
  - name: ranking-12-1664m-4
    sql: programs/ranking.sql
    conf: { spark.test.splits: 12, spark.executor.memory: 1664m, spark.sql.shuffle.partitions: 4, spark.sql.adaptive.enabled: false }
  - name: ranking-12-640m-4
    sql: programs/ranking.sql
    conf: { spark.test.splits: 12, spark.executor.memory: 640m, spark.sql.shuffle.partitions: 4, spark.sql.adaptive.enabled: false }
  - name: ranking-12-900m-40
    sql: programs/ranking.sql
    conf: { spark.test.splits: 12, spark.executor.memory: 900m, spark.sql.shuffle.partitions: 40, spark.sql.adaptive.enabled: false }
  - name: ranking-8-1000m-2
    sql: programs/ranking.sql
    conf: { spark.test.splits: 8, spark.executor.memory: 1000m, spark.sql.shuffle.partitions: 2, spark.sql.adaptive.enabled: false }
  - name: joining-4-1664m-4
    sql: programs/joining.sql
    conf: { spark.test.splits: 4, spark.executor.memory: 1664m, spark.sql.shuffle.partitions: 4, spark.sql.adaptive.enabled: false }
  - name: joining-4-600m-2
    sql: programs/joining.sql
    conf: { spark.test.splits: 4, spark.executor.memory: 600m, spark.sql.shuffle.partitions: 2, spark.sql.adaptive.enabled: false }
  - name: joining-12-640m-4
    sql: programs/joining.sql
    conf: { spark.test.splits: 12, spark.executor.memory: 640m, spark.sql.shuffle.partitions: 4, spark.sql.adaptive.enabled: false }
  - name: joining-12-1664m-8
    sql: programs/joining.sql
    conf: { spark.test.splits: 12, spark.executor.memory: 1664m, spark.sql.shuffle.partitions: 8, spark.sql.adaptive.enabled: false }
  - name: joining-12-640m-48
    sql: programs/joining.sql
    conf: { spark.test.splits: 12, spark.executor.memory: 640m, spark.sql.shuffle.partitions: 48, spark.sql.adaptive.enabled: false }
  - name: joining-8-1664m-400
    sql: programs/joining.sql
    conf: { spark.test.splits: 8, spark.executor.memory: 1664m, spark.sql.shuffle.partitions: 400, spark.sql.adaptive.enabled: false }
  - name: counting-4-1664m-4
    sql: programs/counting.sql
    conf: { spark.test.splits: 4, spark.executor.memory: 1664m, spark.sql.shuffle.partitions: 4 }
  - name: counting-4-600m-2
    sql: programs/counting.sql
    conf: { spark.test.splits: 4, spark.executor.memory: 600m, spark.sql.shuffle.partitions: 2 }
  - name: counting-12-640m-4
    sql: programs/counting.sql
    conf: { spark.test.splits: 12, spark.executor.memory: 640m, spark.sql.shuffle.partitions: 4 }
  - name: counting-12-1664m-12
    sql: programs/counting.sql
    conf: { spark.test.splits: 12, spark.executor.memory: 1664m, spark.sql.shuffle.partitions: 12 }
  - name: counting-8-900m-100
    sql: programs/counting.sql
    conf: { spark.test.splits: 8, spark.executor.memory: 900m, spark.sql.shuffle.partitions: 100 }
  - name: iterating-8-1664m-memory
    sql: programs/iterating.sql
    conf: { spark.test.splits: 8, spark.executor.memory: 1664m, spark.test.level: MEMORY_ONLY, spark.sql.adaptive.enabled: false }
  - name: iterating-8-500m-memory
    sql: programs/iterating.sql
    conf: { spark.test.splits: 8, spark.executor.memory: 500m, spark.test.level: MEMORY_ONLY, spark.sql.adaptive.enabled: false }
  - name: iterating-24-1664m-memory
    sql: programs/iterating.sql
    conf: { spark.test.splits: 24, spark.executor.memory: 1664m, spark.test.level: MEMORY_ONLY, spark.sql.adaptive.enabled: false }
  - name: iterating-24-640m-memory
    sql: programs/iterating.sql
    conf: { spark.test.splits: 24, spark.executor.memory: 640m, spark.test.level: MEMORY_ONLY, spark.sql.adaptive.enabled: false }
  - name: iterating-16-640m-disk
    sql: programs/iterating.sql
    conf: { spark.test.splits: 16, spark.executor.memory: 640m, spark.test.level: MEMORY_AND_DISK, spark.sql.adaptive.enabled: false }
  - name: iterating-16-1200m-disk
    sql: programs/iterating.sql
    conf: { spark.test.splits: 16, spark.executor.memory: 1200m, spark.test.level: MEMORY_AND_DISK, spark.sql.adaptive.enabled: false }
  - name: iterating-32-900m-disk
    sql: programs/iterating.sql
    conf: { spark.test.splits: 32, spark.executor.memory: 900m, spark.test.level: MEMORY_AND_DISK, spark.sql.adaptive.enabled: false }

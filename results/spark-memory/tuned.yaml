# Three badly configured jobs of suite.yaml, with what `bakeoff tune --cluster node.yaml` suggested.
version: 1
engine: spark
jobs:
  - name: ranking-10-1664m-8-one-core
    sql: programs/ranking.sql
    conf: { spark.test.splits: 10, spark.executor.memory: 640m, spark.sql.shuffle.partitions: 8, spark.sql.adaptive.enabled: false, spark.executor.cores: 1, spark.executor.instances: 2 }
  - name: joining-5-1664m-3000
    sql: programs/joining.sql
    conf: { spark.test.splits: 5, spark.executor.memory: 1664m, spark.sql.shuffle.partitions: 4, spark.sql.adaptive.enabled: false }
  - name: iterating-28-700m-memory
    sql: programs/iterating.sql
    conf: { spark.test.splits: 28, spark.executor.memory: 1664m, spark.test.level: MEMORY_ONLY, spark.sql.adaptive.enabled: false }

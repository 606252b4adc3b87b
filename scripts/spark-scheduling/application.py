# mypy: disable-error-code="import-not-found"
"""spark-submit application.py PLAN. The tasks sleep in the JVM, so no Python worker starts."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession, functions


def sleeping(rows: DataFrame, stage: int) -> DataFrame:
    """A filter that keeps every row. The optimiser would drop a column that nothing reads."""
    milliseconds = f"bigint(substr(value, {1 + 5 * stage}, 5))"
    return rows.where(f"coalesce(reflect('java.lang.Thread', 'sleep', {milliseconds}), '') != 'x'")


def run_pool(spark: SparkSession, pool: str, queries: list[dict[str, Any]]) -> None:
    spark.sparkContext.setLocalProperty("spark.scheduler.pool", pool)
    for query in queries:
        time.sleep(query["pause_seconds"])
        scans = [sleeping(spark.read.text(scan), 0) for scan in query["scans"]]
        if len(scans) > 1:
            # A shuffle of its own makes each scan a stage, and those stages run side by side.
            tasks = query["shuffles"][0] // len(scans)
            scans = [scan.repartition(tasks, "value") for scan in scans]
        rows = reduce(DataFrame.union, scans)
        for stage, tasks in enumerate(query["shuffles"], start=1):
            if stage > 1 or len(scans) == 1:
                key = functions.expr(f"hash(value, {stage})")
                rows = rows.repartition(tasks, key) if tasks else rows.repartition(key)
            rows = sleeping(rows, stage)
        rows.write.format("noop").mode("overwrite").save()


def main(plan: str) -> None:
    pools = json.loads(Path(plan).read_text())
    spark = SparkSession.builder.getOrCreate()
    with ThreadPoolExecutor(len(pools)) as threads:
        for pool in [threads.submit(run_pool, spark, *pool) for pool in pools.items()]:
            pool.result()
    spark.stop()


if __name__ == "__main__":
    main(sys.argv[1])

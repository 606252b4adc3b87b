# mypy: disable-error-code="import-not-found"
"""Counts each sequence of three words. The arguments are the table and the output."""

from __future__ import annotations

import operator
import sys

from pyspark import SparkContext


def sequences(line: str) -> list[tuple[str, int]]:
    words = line.split()
    return [(" ".join(words[at : at + 3]), 1) for at in range(len(words) - 2)]


with SparkContext() as spark:
    counts = spark.textFile(sys.argv[1], 1).flatMap(sequences).reduceByKey(operator.add)
    counts.saveAsTextFile(sys.argv[2])

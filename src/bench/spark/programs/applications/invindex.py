# mypy: disable-error-code="import-not-found"
"""Lists the documents that hold each word. The arguments are the table and the output."""

from __future__ import annotations

import sys
import zlib

from pyspark import SparkContext

DOCUMENTS = 50


def postings(line: str) -> list[tuple[str, set[int]]]:
    document = zlib.crc32(line.encode()) % DOCUMENTS
    return [(word, {document}) for word in line.split()]


with SparkContext() as spark:
    index = spark.textFile(sys.argv[1], 1).flatMap(postings).reduceByKey(set.__ior__)
    index.mapValues(sorted).saveAsTextFile(sys.argv[2])

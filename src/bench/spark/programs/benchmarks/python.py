# mypy: disable-error-code="import-not-found"
"""Passes every line through a Python function. The arguments are the table, output and rows."""

import sys

from pyspark import SparkContext

WORDS_IN_A_LINE = 12


def count_words(line: str) -> int:
    return sum(int(word[1:]) > 0 for word in line.split())


with SparkContext() as spark:
    words = spark.textFile(sys.argv[1], 1).map(count_words).sum()
if words != WORDS_IN_A_LINE * int(sys.argv[3]):
    raise ValueError(f"{words} words were counted, which is wrong for {sys.argv[3]} lines")

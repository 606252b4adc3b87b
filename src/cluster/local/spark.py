# mypy: disable-error-code="import-not-found"
"""spark-submit spark.py generate BYTES | sort | wordcount. All work is SQL, so it is the JVM's."""

import sys

from pyspark.sql import SparkSession

FILES = 8
LINE_BYTES = 100
WORDS_IN_A_LINE = 14
VOCABULARY = 200_000

SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.eventLog.enabled": "true",
    "spark.eventLog.compress": "false",
    "spark.eventLog.rolling.enabled": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": str(FILES),
    "spark.sql.files.minPartitionNum": str(FILES),
}

QUERIES = {
    "sort": "SELECT value FROM text.`input` ORDER BY value",
    "wordcount": """
        SELECT concat_ws(' ', word, count(*))
        FROM (SELECT explode(split(trim(value), ' ')) AS word FROM text.`input`) GROUP BY word""",
}


def zipf_text(size: int) -> str:
    """A log-uniform rank has a probability of about 1 / rank."""
    words = (
        f"concat('w', conv(int(pow({VOCABULARY}, rand({place * FILES}))), 10, 8))"
        for place in range(WORDS_IN_A_LINE)
    )
    line = f"rpad(concat_ws(' ', {', '.join(words)}), {LINE_BYTES - 1}, ' ')"
    return f"SELECT {line} FROM range(0, {size // LINE_BYTES}, 1, {FILES})"


def main(program: str, *sizes: str) -> None:
    spark = SparkSession.builder.appName(program).config(map=SETTINGS).getOrCreate()
    if program == "generate":
        spark.sql(zipf_text(int(sizes[0]))).write.text("input")
    else:
        spark.sql(QUERIES[program]).write.mode("overwrite").text("output")
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

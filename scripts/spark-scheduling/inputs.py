"""Writes what an application reads. Each row says how long every stage sleeps on it."""

import json
import random
from pathlib import Path
from typing import Any

from runs import Application, Query

ROWS_IN_A_FILE = 20
# Random bytes, so that a shuffle's size is in step with its rows.
PAYLOAD_BYTES = 500
# The standard deviation of the logarithm of a scanning task's time.
SKEW = 0.25


def write(application: Application, seed: int, directory: Path) -> Path:
    """Returns the plan that application.py follows."""
    pools = {
        pool: [
            write_query(
                query,
                application.data_scale,
                f"{seed} {application.name} {pool} {index}",
                directory / f"{pool}-{index}",
            )
            for index, query in enumerate(queries)
        ]
        for pool, queries in application.pools.items()
    }
    plan = directory / "plan.json"
    plan.write_text(json.dumps(pools))
    return plan


def write_query(query: Query, scale: int, seed: str, directory: Path) -> dict[str, Any]:
    usual_rows = ROWS_IN_A_FILE * sum(scan.tasks or 0 for scan in query.scans)
    shuffle_ms = [1000 * shuffle.task_seconds / usual_rows for shuffle in query.shuffles]
    scans = []
    for index, scan in enumerate(query.scans):
        draw = random.Random(f"{seed} {index}")
        files = scan.tasks or 1
        scans.append(directory / f"scan-{index}")
        scans[-1].mkdir(parents=True)
        for file in range(files * scale):
            skew = draw.lognormvariate(-(SKEW**2) / 2, SKEW)
            scan_ms = 1000 * scan.task_seconds / files / ROWS_IN_A_FILE * skew
            rows = [row(draw, [scan_ms, *shuffle_ms]) for _ in range(ROWS_IN_A_FILE)]
            (scans[-1] / f"part-{file:04}").write_text("".join(rows))
    return {
        "pause_seconds": query.pause_seconds,
        "scans": [str(scan) for scan in scans],
        "shuffles": [shuffle.tasks for shuffle in query.shuffles],
    }


def row(draw: random.Random, mean_ms: list[float]) -> str:
    """Five digits of milliseconds for each stage, and then the payload."""
    sleeps = "".join(f"{round(mean * draw.uniform(0.5, 1.5)):05}" for mean in mean_ms)
    return f"{sleeps}{draw.randbytes(PAYLOAD_BYTES).hex()}\n"

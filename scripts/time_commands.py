#!/usr/bin/env python3
"""Times each command that needs no cluster, on a small input and on ten times a usual one.

    scripts/time_commands.py PROGRAM [COMMAND...]

It prints the table in docs/methods/speed.md. The large inputs are copies of real recorded ones.
"""

import csv
import gzip
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DAY_MS = 86_400_000
SUCCEEDED = ["centres", "ranking", "revenue", "rollup", "sessions"]
# Jobs, days, tasks in a profile, nights, and rounds of a pipeline.
SIZES = {"small": (1, 4, 12, 4, 2), "large": (100, 30, 10_000, 300, 20)}
COMMANDS = [
    "advise logs --from m5.xlarge --write advice",
    "inspect logs",
    "import logs -o jobs.jsonl",
    "report logs --from m5.xlarge",
    "shortlist logs --from m5.xlarge --deadline 20h",
    "size logs --from m5.xlarge --deadline 20h",
    "predict logs --nodes 10",
    "tune logs --from m5.xlarge",
    "night logs -o night.yaml",
    "check logs --since LAST --baseline logs",
    "validate logs --replay",
    "tailor logs -o suite.yaml",
    "compare old.csv new.csv",
    "fit old.csv new.csv -o model.json",
    "choose bakeoff.yaml",
    "check tonight.csv --baseline nights",
    "lqn simulate pipeline.yaml",
    "lqn convert pipeline.yaml -o pipeline.lqnx",
    "plan cluster.yaml",
    "prices",
    "init written.yaml",
    "schema cluster",
    "completions bash",
]


def write_logs(directory: Path, jobs: int, days: int) -> str:
    """Each job runs once a day, ten minutes after the one before. Returns the last day."""
    directory.mkdir()
    histories = ROOT / "results/advice/histories"
    texts = [gzip.decompress((histories / f"{it}-yarn-today.gz").read_bytes()) for it in SUCCEEDED]
    moment = re.compile(rb'(?<=[":]:)(1[0-9]{12})(?=[,}])')
    first_day = 1_796_083_200_000
    for job in range(jobs):
        name = f"job_{chr(97 + job // 26)}{chr(97 + job % 26)}"
        text = re.sub(rb'"App Name":"[^"]*"', f'"App Name":"{name}"'.encode(), texts[job % 5])
        parts = moment.split(text)
        moments = [int(it) for it in parts[1::2]]
        for day in range(days):
            start = first_day + day * DAY_MS + job * 600_000
            shift = start - min(moments)
            parts[1::2] = [b"%d" % (it + shift) for it in moments]
            own = f"application_{start - 400_000}_0001"
            log = re.sub(rb"application_\d+_\d+", own.encode(), b"".join(parts))
            (directory / own).write_bytes(log)
    return time.strftime("%Y-%m-%d", time.gmtime((first_day + (days - 1) * DAY_MS) / 1000))


def write_profile(path: Path, platform: str, tasks: int) -> None:
    """The demo's tasks again and again, each a little faster or slower."""
    with (ROOT / f"results/demo/1/{platform}/profile.csv").open() as file:
        rows = list(csv.DictReader(file))
    chance = random.Random(path.name)
    with path.open("w") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        for nth in range(tasks):
            row = dict(rows[nth % len(rows)])
            row["task"] = str(int(row["task"]) + 100 * (nth // len(rows)))
            for key, value in row.items():
                if key.endswith("_ms") and value:
                    row[key] = f"{float(value) * chance.uniform(0.9, 1.1):.1f}"
            table.writerow(row)


def prepare(desk: Path, jobs: int, days: int, tasks: int, nights: int, rounds: int) -> str:
    for platform in ["old", "new"]:
        write_profile(desk / f"{platform}.csv", platform, tasks)
    (desk / "nights").mkdir()
    for path in [desk / "tonight.csv", *(desk / f"nights/{it}.csv" for it in range(nights))]:
        write_profile(path, "new", max(12, tasks // 10))
    (desk / "bakeoff.yaml").write_text(
        "baseline: {runs: old.csv, price: {per_hour: 1}}\n"
        "candidates: [{runs: new.csv, price: {per_hour: 1}}]\nworkload: logs\ndeadline: 20h\n"
    )
    stage = f"{{tasks: {25 * rounds}, startup: 3 s, compute: 20 s, variation: 0.1}}"
    chain = "".join(f"- {{name: r{it}, map: {stage}, reduce: {stage}}}\n" for it in range(rounds))
    hardware = f"hardware: {{nodes: {5 * rounds}, cores: 4, slots: 4}}"
    (desk / "pipeline.yaml").write_text(f"version: 1\n{hardware}\nrounds:\n{chain}")
    (desk / "cluster.yaml").write_text(
        f"provider: emr\nworkers: {jobs}\nnode: {{instance_type: m5.xlarge}}\n"
    )
    return write_logs(desk / "logs", jobs, days)


def measure(words: list[str], desk: Path) -> tuple[float, int]:
    """The seconds and the peak megabytes of one process, with an empty cache."""
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile() as said:
        start = time.monotonic()
        environment = {**os.environ, "BAKEOFF_CACHE": cache}
        child = subprocess.Popen(words, cwd=desk, env=environment, stdout=said, stderr=said)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        # An answer may also be no, or inconclusive.
        if os.waitstatus_to_exitcode(status) not in (0, 3, 4):
            said.seek(0)
            sys.exit(f"{words} failed: {said.read()[-1000:].decode()}")
    return seconds, usage.ru_maxrss // 1000


def main() -> None:
    program, *only = sys.argv[1:]
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        desks = [Path(small), Path(large)]
        last_days = [prepare(desk, *size) for desk, size in zip(desks, SIZES.values(), strict=True)]
        print("| command | small | large | its peak memory |\n|---|--:|--:|--:|")
        for command in (it for it in COMMANDS if not only or it.split()[0] in only):
            (short, _), (long, megabytes) = (
                measure([str(Path(program).resolve()), *command.replace("LAST", day).split()], desk)
                for desk, day in zip(desks, last_days, strict=True)
            )
            # A child's peak is never below the size of this script.
            memory = f"{megabytes} MB" if megabytes >= 100 else "under 100 MB"
            print(f"| `{command}` | {short:.2f} s | {long:.2f} s | {memory} |", flush=True)


if __name__ == "__main__":
    main()

"""Derives the tables in specs/speeds from published scores and run times.

    python3 scripts/derive_speeds.py DIRECTORY

DIRECTORY holds ec2-scores.csv, scout.csv and graviton-tpcds.csv, whose sources
docs/methods/shortlist.md names. It needs NumPy and SciPy.
"""

import argparse
import csv
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

Row = dict[str, str]
Numbers = NDArray[np.float64]

SPECS = Path(__file__).resolve().parent.parent / "specs"
REFERENCE = "m5"
SCORES = ("coremark", "passmark", "geekbench")
# On larger instances, these benchmarks no longer keep every vCPU busy.
MOST_VCPUS = 16

PROCESSORS_HEADER = """\
# Each EC2 family's speed for a vCPU, over that of m5. Made by scripts/derive_speeds.py.
# Derived from CoreMark results in vantage-sh/ec2instances.info (MIT), and from PassMark and
# Geekbench results in SpareCores/sc-inspector-data (CC BY-SA 4.0). This table is CC BY-SA 4.0.
"""
JOBS_HEADER = """\
# How real jobs responded to other hardware. Made by scripts/derive_speeds.py.
# Derived from the Scout data set (oxhead/scout; MIT, Copyright (c) 2018 oxhead), and from the
# Graviton comparison in awslabs/data-on-eks (Apache-2.0). Sizes are natural logarithms.
"""

# The parameters of `Curve` in src/predict/run_times/curve.rs, each with a vague guess and its
# spread. They only decide what a job's runs leave open.
GUESSES = {
    "knee": (4.5, 2.0),
    "sharpness": (0.3, 1.0),
    "pressure": (2.0, 2.0),
    "step_at": (5.0, 9.0),
    "step": (0.0, 1.0),
    "gain": (0.7, 0.7),
    "memory_gain": (0.0, 0.1),
    "size_gain": (0.0, 0.1),
}
STEP_AT, STEP = 3, 4
USUAL_MISFIT = 0.08
# A step must explain this much of the misfit, and be this large, to count as one.
PRICE_OF_A_STEP = 12.0
LEAST_STEP = 0.4


def read(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def family(row: Row) -> str:
    return row["instance_type"].split(".")[0]


def family_speeds(scores: list[Row], hardware: dict[str, Row]) -> dict[str, float]:
    """The logarithm of each family's speed. The middle score decides, since they disagree."""
    sized = [
        (row, int(hardware[row["instance_type"]]["vcpus"]))
        for row in scores
        if row["instance_type"] in hardware
    ]
    reference = {vcpus: row for row, vcpus in sized if family(row) == REFERENCE}
    ratios: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row, vcpus in sized:
        if vcpus > MOST_VCPUS or vcpus not in reference:
            continue
        for score in SCORES:
            own, theirs = float(row[score] or 0), float(reference[vcpus][score] or 0)
            if own > 0 and theirs > 0:
                ratios[family(row)][score].append(math.log(own / theirs))
    return {
        name: statistics.median(statistics.median(sizes) for sizes in by_score.values())
        for name, by_score in ratios.items()
    }


def by_job(runs: list[Row]) -> dict[str, list[Row]]:
    jobs: dict[str, list[Row]] = defaultdict(list)
    for run in runs:
        if run["status"] == "succeeded":
            jobs[run["job"]].append(run)
    return jobs


def logs(values: Iterable[float]) -> Numbers:
    return np.log(np.array(list(values), dtype=np.float64))


def fit_curve(
    runs: list[Row], hardware: dict[str, Row], speeds: dict[str, float]
) -> dict[str, float]:
    nodes = logs(float(run["nodes"]) for run in runs)
    size = logs(float(hardware[run["instance_type"]]["vcpus"]) for run in runs)
    node_memory = logs(float(hardware[run["instance_type"]]["memory_gib"]) for run in runs)
    vcpus, memory = nodes + size, nodes + node_memory
    speed = np.array([speeds[family(run)] for run in runs])
    time = logs(float(run["seconds"]) for run in runs)
    guesses, spreads = np.array(list(GUESSES.values())).T

    def misfit(values: Numbers, has_step: bool) -> Numbers:
        knee, sharpness, pressure, step_at, step, gain, memory_gain, size_gain = values
        lacking = 1 / (1 + np.exp(np.clip((memory - step_at) * 20, -50, 50)))
        divisible = knee - vcpus + has_step * step * lacking
        power = np.exp(sharpness)
        curve = np.logaddexp(power * divisible, 0) / power
        curve += np.logaddexp((pressure - memory) * 1.5, 0) / 1.5
        curve -= gain * speed + memory_gain * (memory - vcpus) + size_gain * size
        left: Numbers = time - curve
        return left - float(left.mean())

    def solve(step_at: float | None) -> tuple[float, Numbers]:
        has_step, start = step_at is not None, guesses.copy()
        if step_at is not None:
            start[STEP_AT], start[STEP] = step_at, 1.0

        def errors(values: Numbers) -> Numbers:
            of_runs = misfit(values, has_step) / USUAL_MISFIT
            return np.concatenate([of_runs, (values - guesses) / spreads])

        found = least_squares(errors, start, loss="soft_l1")
        if has_step and found.x[STEP] < LEAST_STEP:
            return math.inf, found.x
        return found.cost + has_step * PRICE_OF_A_STEP, found.x

    starts = [None, *np.arange(memory.min() + 0.5, memory.max(), 0.3).tolist()]
    best = min((solve(start) for start in starts), key=lambda found: found[0])[1]
    has_step = bool(best[STEP] >= LEAST_STEP)
    figures = dict(zip(GUESSES, best.tolist(), strict=True))
    if not has_step:
        del figures["step_at"], figures["step"]
    figures["scatter"] = float(misfit(best, has_step).std())
    # The curve's places are only of use beside the clusters that it was fitted on.
    figures |= {"memory": float(memory.mean()), "memory_spread": float(memory.std())}
    return figures


def fit_gain(runs: list[Row], speeds: dict[str, float]) -> dict[str, float]:
    """For a job that ran on clusters of one shape, which differ only in their processor."""
    speed = [speeds[family(run)] for run in runs]
    time = [math.log(float(run["seconds"])) for run in runs]
    return {"gain": -statistics.linear_regression(speed, time).slope}


def write(name: str, header: str, rows: list[Row]) -> None:
    columns = dict.fromkeys(column for row in sorted(rows, key=len)[::-1] for column in row)
    with (SPECS / "speeds" / name).open("w", newline="", encoding="utf-8") as file:
        file.write(header)
        table = csv.DictWriter(file, list(columns), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    hardware = {row["instance_type"]: row for row in read(SPECS / "prices" / "ec2-us-east-1.csv")}
    speeds = family_speeds(read(directory / "ec2-scores.csv"), hardware)
    rows = [{"family": name, "score": f"{math.exp(speeds[name]):.3f}"} for name in sorted(speeds)]
    write("processors.csv", PROCESSORS_HEADER, rows)

    rows = []
    for source in ("scout", "graviton-tpcds"):
        for job, runs in by_job(read(directory / f"{source}.csv")).items():
            has_sizes = len({run["nodes"] for run in runs}) > 1
            figures = fit_curve(runs, hardware, speeds) if has_sizes else fit_gain(runs, speeds)
            names = {"source": source, "job": job, "engine": runs[0]["engine"]}
            rows.append(names | {name: f"{value:.3f}" for name, value in figures.items()})
    write("jobs.csv", JOBS_HEADER, rows)


if __name__ == "__main__":
    main()

# mypy: disable-error-code="import-not-found"
"""Records real Spark runs, and a table of their pairs for `bakeoff validate`.

Run it on Linux with Java 17 or later, in a Python that has pyspark. Tasks sleep, which lets two
cores act as sixteen: the runs show how Spark schedules, and nothing about hardware.
"""

import argparse
import csv
import itertools
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import logs
import pyspark
from cluster import Cluster
from runs import Run, groups


def record(runs: list[Run], seed: int, out: Path) -> dict[str, float]:
    """Returns each run's seconds, from its first application's start to its last one's end."""
    seconds = {}
    spark_home = Path(pyspark.__file__).resolve().parent
    with ExitStack() as cleanup:
        directory = Path(cleanup.enter_context(tempfile.TemporaryDirectory())).resolve()
        names = {directory: "/data", spark_home: "/spark", Path(__file__).resolve().parent: "/app"}
        cluster = Cluster(spark_home, directory, cleanup)
        for run in sorted(runs, key=lambda run: run.workers):
            spans = [
                logs.store(log, out / run.name / f"{log.name}.gz", names)
                for log in cluster.run(run, seed).glob("app-*")
            ]
            seconds[run.name] = max(end for _, end in spans) - min(start for start, _ in spans)
            print(f"{run.name}: {seconds[run.name]:.1f} s", file=sys.stderr)
    return seconds


def pair(source: Run, target: Run, seconds: dict[str, float]) -> dict[str, str | int]:
    scale = target.applications[0].data_scale / source.applications[0].data_scale
    return {
        "name": f"{source.name} -> {target.name}",
        "source_path": source.name,
        "target_path": target.name,
        "counts": "executors" if source.fixed_executors else "nodes",
        "source_nodes": source.fixed_executors or source.workers,
        "target_nodes": target.fixed_executors or target.workers,
        "scale_data": "" if scale == 1 else f"{scale:g}",
        "source_duration_s": f"{seconds[source.name]:.3f}",
        "target_duration_s": f"{seconds[target.name]:.3f}",
    }


def main() -> None:
    names = [run.name for group in groups(0) for run in group]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="where the logs and pairs.tsv go")
    parser.add_argument("--seed", type=int, required=True, help="decides the jobs' shapes")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="these runs")
    arguments = parser.parse_args()
    for name in [*arguments.only, "pairs.tsv"]:
        if (arguments.out / name).exists():
            parser.error(f"{arguments.out / name} exists; remove it, or name another directory")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))

    chosen = [
        [run for run in group if run.name in arguments.only] for group in groups(arguments.seed)
    ]
    seconds = record([run for group in chosen for run in group], arguments.seed, arguments.out)
    pairs = []
    for group in chosen:
        # A run without a partner is paired with itself, which checks only its replay.
        partners = list(itertools.permutations(group, 2)) or [(run, run) for run in group]
        pairs += [pair(source, target, seconds) for source, target in partners]
    with (arguments.out / "pairs.tsv").open("w", newline="") as table:
        table.write(f"# Measured on Spark {pyspark.__version__} with seed {arguments.seed}.\n")
        writer = csv.DictWriter(table, list(pairs[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(pairs)


if __name__ == "__main__":
    main()

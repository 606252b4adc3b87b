"""The runs to record and the pairs to judge. A seed decides the jobs' shapes and durations."""

import random
from dataclasses import dataclass, field, replace

EXECUTOR_CORES = 4
# Multiplies every sleep. The JVMs' start and warm-up compete for real cores, and must stay a small
# part of a run.
STRETCH = 2.0


@dataclass(frozen=True)
class Stage:
    # None leaves the number to adaptive execution.
    tasks: int | None
    # What all the stage's tasks sleep together, at the usual size of the data.
    task_seconds: float


@dataclass(frozen=True)
class Query:
    """Each scan reads files of its own. Their rows then go through the shuffles together."""

    scans: list[Stage]
    shuffles: list[Stage]
    # What the driver does alone before it submits the query.
    pause_seconds: float = 0.0


@dataclass(frozen=True)
class Application:
    name: str
    # The queries of a pool run one after the other, and the pools side by side.
    pools: dict[str, list[Query]]
    # None is for dynamic allocation.
    executors: int | None
    settings: dict[str, str] = field(default_factory=dict)
    weights: dict[str, int] = field(default_factory=dict)
    data_scale: int = 1
    delay_seconds: float = 0.0


@dataclass(frozen=True)
class Run:
    name: str
    # Each has room for one executor.
    workers: int
    applications: list[Application]

    @property
    def fixed_executors(self) -> int | None:
        """Those of a lone application. Other runs are described by their workers."""
        return self.applications[0].executors if len(self.applications) == 1 else None


def stage(draw: random.Random, tasks: tuple[int, int] | None, task_seconds: float) -> Stage:
    count = draw.randint(*tasks) if tasks else None
    return Stage(count, STRETCH * task_seconds * draw.uniform(0.85, 1.15))


def static(draw: random.Random) -> list[Run]:
    scans = [stage(draw, (24, 44), 110), stage(draw, (6, 14), 40)]
    first = Query(scans, [stage(draw, (18, 40), 90), stage(draw, (3, 7), 14)])
    second = Query([stage(draw, (12, 30), 55)], [], draw.uniform(0.5, 2.5))
    pools = {"default": [first, second]}
    return [Run(f"static-{n}", n, [Application("static", pools, n)]) for n in (2, 4)]


def dynamic(draw: random.Random) -> list[Run]:
    shuffles = [stage(draw, (36, 56), 190), stage(draw, (10, 20), 55)]
    pools = {"default": [Query([stage(draw, (6, 10), 35)], shuffles)]}
    least, initial = draw.choice([(0, 1), (1, 1), (1, 2)])
    allocation = {
        "enabled": "true",
        "shuffleTracking.enabled": "true",
        "minExecutors": least,
        "initialExecutors": initial,
        "maxExecutors": 3,
        "executorAllocationRatio": draw.choice([0.3, 0.4, 0.5]),
        "schedulerBacklogTimeout": f"{draw.randint(1, 3)}s",
    }
    settings = {f"spark.dynamicAllocation.{key}": str(value) for key, value in allocation.items()}
    application = Application("dynamic", pools, None, settings)
    return [Run(f"dynamic-{n}", n, [application]) for n in (2, 4)]


def fair(draw: random.Random) -> list[Run]:
    """Under FIFO the narrow queries would wait for the wide one, and then run almost alone."""
    wide = Query([stage(draw, (60, 90), 190)], [stage(draw, (12, 24), 35)])
    narrow = [
        Query([stage(draw, (5, 10), 26)], [stage(draw, (3, 6), 14)], draw.uniform(0.5, 2.0))
        for _ in range(3)
    ]
    pools = {"batch": [wide], "reports": narrow}
    weights = {"batch": 1, "reports": draw.randint(2, 4)}
    settings = {"spark.scheduler.mode": "FAIR"}
    return [Run(f"fair-{n}", n, [Application("fair", pools, n, settings, weights)]) for n in (2, 4)]


def adaptive(draw: random.Random) -> list[Run]:
    """A shuffle has about 1 MB, so Spark's sizes of partitions are scaled down to match."""
    query = Query([stage(draw, (36, 44), 110)], [stage(draw, None, 130), stage(draw, None, 60)])
    settings = {
        "spark.sql.adaptive.enabled": "true",
        "spark.sql.shuffle.partitions": "120",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": f"{draw.randint(64, 96)}k",
        "spark.sql.adaptive.coalescePartitions.minPartitionSize": "4k",
    }
    small = Application("adaptive", {"default": [query]}, 2, settings)
    return [
        Run("adaptive-2", 2, [small]),
        Run("adaptive-4", 4, [replace(small, executors=4)]),
        Run("adaptive-4-double", 4, [replace(small, executors=4, data_scale=2)]),
    ]


def two_applications(draw: random.Random) -> list[Run]:
    """Each has half of the workers, and the second starts while the first is running."""
    first = Query([stage(draw, (24, 40), 115)], [stage(draw, (10, 20), 60)])
    second = Query([stage(draw, (14, 26), 85)], [stage(draw, (12, 24), 55)])
    delay = draw.uniform(9.0, 13.0)
    return [
        Run(
            f"two-applications-{n}",
            n,
            [
                Application("first", {"default": [first]}, n // 2),
                Application("second", {"default": [second]}, n // 2, delay_seconds=delay),
            ],
        )
        for n in (2, 4)
    ]


def groups(seed: int) -> list[list[Run]]:
    """The runs of a group do the same work, so any two of them make a pair."""
    kinds = [static, dynamic, fair, adaptive, two_applications]
    return [kind(random.Random(f"{seed} {kind.__name__}")) for kind in kinds]

"""A movie recommender in three rounds of Hadoop Streaming: recommender.py ROUND map|reduce.

Every line is a key, a tab and a value. It runs on Python 3.7 and later.
"""

import heapq
import sys
from itertools import combinations, groupby
from typing import Iterable, Iterator, List, Tuple

LEAST_STARS_OF_A_FAN = 4
RECOMMENDATIONS = 10


def grouped(lines: Iterable[str]) -> Iterator[Tuple[str, List[str]]]:
    """Each key with its values, from lines that Hadoop has sorted."""
    records = (line.rstrip("\n").split("\t") for line in lines)
    for key, group in groupby(records, key=lambda record: record[0]):
        yield key, [value for _, value in group]


def keep_fans(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        user, movie, stars = line.split()
        if int(stars) >= LEAST_STARS_OF_A_FAN:
            yield f"{user}\t{movie}\n"


def form_pairs(lines: Iterable[str]) -> Iterator[str]:
    for _, movies in grouped(lines):
        for first, second in combinations(sorted(movies), 2):
            yield f"{first}\t{second}\n"


def key_by_pair(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        first, second = line.split()
        yield f"{first},{second}\t1\n"


def count_fans(lines: Iterable[str]) -> Iterator[str]:
    for pair, counts in grouped(lines):
        yield f"{pair}\t{sum(map(int, counts))}\n"


def key_by_movie(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        pair, fans = line.split()
        first, second = pair.split(",")
        yield f"{first}\t{fans},{second}\n"
        yield f"{second}\t{fans},{first}\n"


def keep_best(lines: Iterable[str]) -> Iterator[str]:
    for movie, others in grouped(lines):
        scored = (other.split(",") for other in others)
        best = heapq.nsmallest(RECOMMENDATIONS, ((-int(fans), name) for fans, name in scored))
        yield "{}\t{}\n".format(movie, " ".join(f"{name}:{-fans}" for fans, name in best))


STAGES = {
    ("pairs", "map"): keep_fans,
    ("pairs", "reduce"): form_pairs,
    ("counts", "map"): key_by_pair,
    ("counts", "reduce"): count_fans,
    ("top", "map"): key_by_movie,
    ("top", "reduce"): keep_best,
}

if __name__ == "__main__":
    sys.stdout.writelines(STAGES[sys.argv[1], sys.argv[2]](sys.stdin))

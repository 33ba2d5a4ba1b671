"""Running kernels, which release the GIL, on several cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import TypeVar

Part = TypeVar("Part")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(max(2, usable_cores()), "cellauto")


def in_parallel(work: Callable[[Part], object], parts: Sequence[Part]) -> None:
    """Do the first part here and the others on the pool."""
    others = [_pool(os.getpid()).submit(work, part) for part in parts[1:]]
    try:
        work(parts[0])
    finally:
        if others:
            wait(others)
    for other in others:
        other.result()


def split(start: int, stop: int, count: int) -> list[tuple[int, int]]:
    """At most `count` ranges of nearly equal length that cover start to stop."""
    count = max(1, min(count, stop - start))
    cuts = [start + (stop - start) * i // count for i in range(count + 1)]
    return list(pairwise(cuts))

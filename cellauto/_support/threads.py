"""Counting the usable cores, and running compiled kernels on several of them.

Kernels release the GIL, so threads are enough. `split` cuts a range of work into parts, and
`in_parallel` runs the parts on a shared pool of threads.
"""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

Part = TypeVar("Part")


# A Linux container may use `quota` microseconds of processor time in each `period`. Version 2 of
# control groups has both numbers in one file, and version 1 has a file for each.
_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]


def usable_cores() -> int:
    """How many cores this process may use, within any container's quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return min(cores, _quota(_CGROUP) or cores)


@cache
def _quota(folder: Path) -> int | None:
    """How many cores' worth of time this container may use, if there is a limit."""
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such file, or "max"
            text = " ".join((folder / name).read_text() for name in names)
            quota, period = map(int, text.split())
            return math.ceil(quota / period) if quota > 0 else None
    return None


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """The thread pool, cached by process id, since a forked child inherits no threads."""
    return ThreadPoolExecutor(max(2, usable_cores()), "cellauto")


def in_parallel(work: Callable[[Part], object], parts: Sequence[Part]) -> None:
    """Do some parts of a job at once: the first on this thread, and the others on a pool."""
    if len(parts) == 1:
        work(parts[0])
        return
    others = [_pool(os.getpid()).submit(work, part) for part in parts[1:]]
    try:
        work(parts[0])
    finally:
        wait(others)
    for other in others:
        other.result()


def split(start: int, stop: int, count: int) -> list[tuple[int, int]]:
    """At most `count` ranges of nearly equal length that cover start to stop."""
    count = max(1, min(count, stop - start))
    cuts = [start + (stop - start) * i // count for i in range(count + 1)]
    return list(pairwise(cuts))

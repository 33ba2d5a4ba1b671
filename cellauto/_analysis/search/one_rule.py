"""Searching one rule: dividing its soups among workers, and saving the totals as they grow."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from cellauto._analysis.search.checkpoint import SearchCheckpoint
from cellauto._analysis.search.hauls import Haul, SoupSequence
from cellauto._analysis.search.results import Findings
from cellauto._analysis.search.running import haul_of
from cellauto._support.progress import Progress
from cellauto._support.workers import parallel_map

_TASK_SECONDS = 0.5
_FIRST_KERNEL_TASK = 32  # soups in each task until one has been timed, if the kernel runs them
_MAX_SOUPS_PER_TASK = 4096
# Near the end a task takes only 1/_TAPER of the soups left, down to 1/_TAPER of its usual size.
_TAPER = 8

_SAVE_EVERY = 2.0  # seconds
_WORK_PER_SAVE = 20  # saves are spaced by at least this many times the time that one takes


def extend_search(
    findings: Findings,
    total: int,
    checkpoint: SearchCheckpoint | None,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> None:
    """Add soups to the findings until they cover `total`.

    Any checkpoint is saved every few seconds, and again when the search ends for whatever reason.
    """
    soups = findings.soups
    sizer = _TaskSizer(_FIRST_KERNEL_TASK if soups.compiled else 1)
    tasks = sizer.tasks(findings.haul.soups, total)
    next_save = time.monotonic() + _SAVE_EVERY
    # Threads are enough for the kernel, which releases the GIL.
    hauls = parallel_map(
        partial(_timed_haul, soups), tasks, workers, scheduler, threads=soups.compiled
    )
    with closing(hauls):
        try:
            for haul, seconds in hauls:
                findings.add(haul)
                sizer.adjust(haul.soups, seconds)
                progress("Searching", findings.haul.soups, total)
                now = time.monotonic()
                if checkpoint and now > next_save:
                    checkpoint.save(findings)
                    next_save = now + max(_SAVE_EVERY, _WORK_PER_SAVE * (time.monotonic() - now))
        finally:
            if checkpoint and findings.haul.soups:
                checkpoint.save(findings)


class _TaskSizer:
    """Cuts soup numbers into tasks of about half a second each. Their sizes change no result."""

    def __init__(self, first_size: int) -> None:
        self._size = first_size

    def tasks(self, first: int, end: int) -> Iterator[range]:
        """Consecutive ranges of soups. The last are smaller, so that workers finish together."""
        while first < end:
            tapered = max((end - first) // _TAPER, self._size // _TAPER, 1)
            task = range(first, min(first + min(self._size, tapered), end))
            yield task
            first = task.stop

    def adjust(self, soups: int, seconds: float) -> None:
        """Size later tasks by the speed of one that has finished."""
        self._size = max(1, min(int(soups * _TASK_SECONDS / seconds), _MAX_SOUPS_PER_TASK))


def _timed_haul(soups: SoupSequence, numbers: range) -> tuple[Haul, float]:
    """A worker's task: the haul of some soups, and the seconds that it took."""
    start = time.perf_counter()
    haul = haul_of(soups, numbers)
    return haul, time.perf_counter() - start

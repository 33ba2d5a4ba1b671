"""Sharing out one rule's soups, and keeping what they come to."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from cellauto._analysis.search.checkpoint import SearchCheckpoint
from cellauto._analysis.search.hauls import Haul, Soups
from cellauto._analysis.search.results import Findings
from cellauto._analysis.search.running import haul_of
from cellauto._support.progress import Progress
from cellauto._support.workers import parallel_map

_TASK_SECONDS, _LARGEST_TASK = 0.5, 4096  # the second is in soups
_PARTS_OF_THE_REST = 8  # so that workers finish together
_SAVE_EVERY = 2.0  # seconds


def search_on(
    findings: Findings,
    total: int,
    keeper: SearchCheckpoint | None,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> None:
    """Add soups until there are that many."""
    compiled, haul = findings.soups.compiled, findings.haul
    size, save_at = 32 if compiled else 1, time.monotonic() + _SAVE_EVERY

    def tasks(first: int) -> Iterator[range]:
        """Their sizes follow the clock, and change no result."""
        while first < total:
            count = min(size, max((total - first) // _PARTS_OF_THE_REST, size // 8, 1))
            yield range(first, min(first := first + count, total))

    results = parallel_map(
        partial(_timed, findings.soups), tasks(haul.soups), workers, scheduler, threads=compiled
    )
    with closing(results):
        try:
            for later, seconds in results:
                findings.add(later)
                size = max(1, min(int(later.soups * _TASK_SECONDS / seconds), _LARGEST_TASK))
                progress("Searching", haul.soups, total)
                if keeper and (now := time.monotonic()) > save_at:
                    keeper.save(findings)
                    save_at = now + max(_SAVE_EVERY, 20 * (time.monotonic() - now))
        finally:
            if keeper and haul.soups:
                keeper.save(findings)


def _timed(soups: Soups, numbers: range) -> tuple[Haul, float]:
    start = time.perf_counter()
    return haul_of(soups, numbers), time.perf_counter() - start

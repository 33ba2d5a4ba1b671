"""Running a batch of soups and measuring it. Every result is an array [rule, soup]."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cellauto._analysis.batches import Batch
from cellauto._analysis.trial import Settings, small_seeds, twin_soups
from cellauto._core.box import Array, Cells

LONGEST_PERIOD = 60
GROWTH_GENERATIONS = 60


@dataclass(frozen=True, slots=True)
class Series:
    """Shares of all cells over time, as arrays [moment, soup]."""

    generations: Array
    population: Array
    activity: Array  # changed in the last generation
    damage: Array  # differing from the twin


@dataclass(frozen=True, slots=True)
class Measures:
    values: dict[str, Array]  # infinite for a settle time or period that was not reached
    series: Series | None  # for the first rule


class _Recurrence:
    """How nearly the worlds return to one frame in the generations that follow it."""

    def __init__(self, batch: Batch, start: int, length: int) -> None:
        self._batch, self.moments = batch, range(start, start + length + 1)
        self._first: Array | None = None
        self._gaps: list[Array] = []

    def see(self, frame: Array) -> None:
        if self._first is None:
            self._first = frame
        elif frame.shape[1] > 1:
            self._gaps.append(self._batch.differences(self._first, frame))
        else:  # in one row, a pattern that only drifts would pass for chaos
            reach = len(self._gaps) + 1
            wrapped = np.pad(frame[:, 0], ((0, 0), (reach, reach)), "wrap")
            shifts = np.lib.stride_tricks.sliding_window_view(wrapped, frame.shape[2], axis=1)
            self._gaps.append((shifts != self._first).sum(axis=2).min(axis=1)[None])

    def least_gap(self) -> Array:
        least: Array = np.min(self._gaps, axis=0)
        return least

    def period(self) -> Array:
        return np.where(self.least_gap() == 0, np.argmin(self._gaps, axis=0) + 1, np.inf)


def measure(
    start: Callable[[Cells], Batch],
    settings: Settings,
    one_row: bool,
    states: int,
    keep_series: bool,
) -> Measures:
    pairs = twin_soups(settings, one_row, states)
    batch, cells, end = start(pairs), pairs[0, 0].size, settings.generations
    window = min(LONGEST_PERIOD, end // 4)
    early, late = _Recurrence(batch, end // 4, window), _Recurrence(batch, end - window, window)
    stride = 20 if end <= 6000 else LONGEST_PERIOD * (end // 6000)
    checks = range(0, end + 1, stride)
    plotted = {*range(0, end, max(1, end // 200)), end} if keep_series else set()

    recent: deque[Array] = deque(maxlen=max(1, LONGEST_PERIOD // stride))
    settled: Array = np.array(np.inf)
    samples, now, frame = [], 0, batch.frame()
    for moment in sorted(
        {*early.moments, *late.moments, *checks, *plotted, *(n - 1 for n in plotted if n)}
    ):
        batch.step(moment - now)
        now, before, frame = moment, frame, batch.frame()
        for recurrence in (early, late):
            if moment in recurrence.moments:
                recurrence.see(frame)
        if moment in checks:
            if len(recent) == recent.maxlen:
                repeats = batch.differences(recent[0], frame) == 0
                settled = np.minimum(
                    settled, np.where(repeats, moment - stride * len(recent), np.inf)
                )
            recent.append(frame)
        if moment in plotted:
            changed, damaged = (
                batch.differences(frame, other) for other in (before, batch.frame(1))
            )
            samples.append([batch.count(batch.live(frame))[0], changed[0], damaged[0]])

    shares, twin_shares = batch.census(frame) / cells, batch.census(batch.frame(1)) / cells
    unrelated = 1 - (shares * twin_shares).sum(axis=0)
    unusual = 1 - shares.max(axis=0)
    period = late.period()
    values = {
        "activity": late.least_gap() / cells,
        "damage": _ratio(batch.differences(frame, batch.frame(1)) / cells, unrelated),
        "density": 1 - shares[0],
        "entropy": _block_entropy(batch, frame),
        "settle_time": np.minimum(settled, np.where(period < np.inf, end - window, np.inf)),
        "period": period,
        "growth": _growth(start(small_seeds(settings, one_row, states))),
        "early_activity": early.least_gap() / cells,
        "flicker": _ratio(batch.differences(before, frame) / cells, unusual),
        "variety": unusual,
    }
    if not keep_series:
        return Measures(values, None)
    return Measures(values, Series(np.array(sorted(plotted)), *np.swapaxes(samples, 0, 1) / cells))


def _ratio(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)


def _block_entropy(batch: Batch, frame: Array) -> Array:
    """Bits a cell, from how often each 2x2 block (or run of four in a row) of live cells occurs."""
    live = batch.live(frame)
    offsets = (
        itertools.product((0, 1), (0, 1)) if frame.shape[1] > 1 else ((0, x) for x in range(4))
    )
    a, b, c, d = ((cell, ~cell) for cell in (np.roll(live, offset, (1, 2)) for offset in offsets))
    tops, bottoms = [p & q for p in a for q in b], [p & q for p in c for q in d]
    shares = [batch.count(top & bottom) / frame[0].size for top in tops for bottom in bottoms]
    entropy: Array = np.sum(shares * np.log2(1 / np.maximum(shares, 1e-300)), axis=0) / 4
    return entropy


def _growth(batch: Batch) -> Array:
    """How many times its population a small seed has after a while, counted against empty space."""
    first = batch.differences(batch.frame(), batch.frame(1))
    batch.step(GROWTH_GENERATIONS)
    return _ratio(batch.differences(batch.frame(), batch.frame(1)), first)

"""Watching a batch's frames for worlds that come back."""

from collections.abc import Iterable

import numpy as np

from cellauto._core.box import Array
from cellauto._core.frames import Frame

LONGEST_PERIOD = 60
_BETWEEN_CHECKS = 20  # generations, and so the precision of a settle time


def mismatch(earlier: Frame, later: Frame, drift: int) -> Array:
    """How many cells keep a frame from being a repeat of an earlier one.

    In one row any shift of up to `drift` counts as a repeat, or drifting would pass for chaos.
    """
    _, height, width = later.cells.shape
    if height > 1:
        return later.unlike(earlier)
    drift, rows = min(drift, width // 2), later.cells[:, 0]
    wrapped = np.concatenate([rows[:, width - drift :], rows, rows[:, :drift]], axis=1)
    shifts = np.lib.stride_tricks.sliding_window_view(wrapped, width, axis=1)
    unlike = np.bitwise_count(np.packbits(shifts != earlier.cells, axis=2))
    least: Array = unlike.sum(axis=2).min(axis=1)[None]
    return least


class PeriodFinder:
    """How nearly the worlds return to one frame in the generations that follow it."""

    def __init__(self, start: int, length: int, reach: int) -> None:
        self.moments, self._reach = range(start, start + length + 1), reach
        self._gaps: list[Array] = []

    def see(self, moment: int, frame: Frame) -> None:
        if not (lag := moment - self.moments[0]):
            self._first = frame
        elif moment in self.moments:
            self._gaps.append(mismatch(self._first, frame, self._reach * lag))

    def least_share(self) -> Array:
        least: Array = np.min(self._gaps, axis=0) / self._first.area
        return least

    def is_still(self) -> Array:
        still: Array = np.max(self._gaps, axis=0) == 0
        return still

    def period(self) -> Array:
        return np.where(self.least_share() == 0, np.argmin(self._gaps, axis=0) + 1, np.inf)


class Onset:
    """The first check at which each world has a frame that comes back after one of the lags."""

    def __init__(self, lags: Iterable[int], end: int, reach: int) -> None:
        self._lags, self._reach = set(lags), reach
        self.schedules = [
            range(first % _BETWEEN_CHECKS, end + 1, _BETWEEN_CHECKS) for first in {0, *self._lags}
        ]
        self._checks: dict[int, Frame] = {}
        self.times: Array = np.array(np.inf)

    def see(self, moment: int, frame: Frame) -> None:
        for lag in self._lags if np.isinf(self.times).any() else ():
            if earlier := self._checks.get(moment - lag):
                repeats = mismatch(earlier, frame, self._reach * lag) == 0
                self.times = np.minimum(self.times, np.where(repeats, moment - lag, np.inf))
        if moment % _BETWEEN_CHECKS == 0:
            self._checks[moment] = frame
            self._checks.pop(moment - LONGEST_PERIOD, None)


class Stillness:
    """The check since which each world has not changed."""

    def __init__(self, end: int, reach: int) -> None:
        self.schedules, self._drift = [range(0, end + 1, _BETWEEN_CHECKS)], reach * _BETWEEN_CHECKS
        self.times: Array = np.array(np.inf)

    def see(self, moment: int, frame: Frame) -> None:
        if moment % _BETWEEN_CHECKS == 0:
            if moment:
                still = mismatch(self._checked, frame, self._drift) == 0
                since = np.minimum(self.times, moment - _BETWEEN_CHECKS)
                self.times = np.where(still, since, np.inf)
            self._checked: Frame = frame

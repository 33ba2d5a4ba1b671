"""Finding the periods and settle times of a batch's worlds, by comparing their frames.

A frame is the cells of all the worlds at one generation, and a lag is the number of generations
between two frames. Each finder lists the generations that it needs, in `generations` or
`schedules`, and is given the frame at each through `add`. It ignores any others.

Results are arrays [rule, world], and infinite where nothing was found. `reach` is how many cells a
signal can travel along a row in one generation.
"""

from collections.abc import Iterable

import numpy as np

from cellauto._core.box import Array
from cellauto._core.frames import Frame

LONGEST_PERIOD = 60
_CHECK_INTERVAL = 20  # generations, and so the precision of a settle time


class PeriodFinder:
    """Finds how nearly each world returns to its frame at `start`, within `length` generations."""

    def __init__(self, start: int, length: int, reach: int) -> None:
        self.generations = range(start, start + length + 1)
        self._reach = reach
        self._mismatches: list[Array] = []  # after 1, 2, 3... generations

    def add(self, generation: int, frame: Frame) -> None:
        """Keep the first frame of the window, and compare each later one with it."""
        lag = generation - self.generations.start
        if lag == 0:
            self._first = frame
        elif generation in self.generations:
            self._mismatches.append(_mismatch(self._first, frame, self._reach * lag))

    def least_mismatch(self) -> Array:
        """The share of cells that differ from the first frame, in the frame most like it."""
        least: Array = np.min(self._mismatches, axis=0) / self._first.area
        return least

    def is_still(self) -> Array:
        """Whether every frame of the window repeats the first."""
        still: Array = np.max(self._mismatches, axis=0) == 0
        return still

    def period(self) -> Array:
        """The number of generations after which the first frame first came back."""
        best_lag = np.argmin(self._mismatches, axis=0) + 1
        return np.where(self.least_mismatch() == 0, best_lag, np.inf)


class CycleStartFinder:
    """Finds when each deterministic world entered its cycle.

    A frame is saved every 20 generations. `times` has the generation of the first saved frame
    that came back after one of the `lags`, which must be at most `LONGEST_PERIOD`.
    """

    def __init__(self, lags: Iterable[int], end: int, reach: int) -> None:
        self._lags = set(lags)
        self._reach = reach
        self._saved: dict[int, Frame] = {}
        # Frames are needed when one is saved (a lag of 0), and at each lag after that.
        self.schedules = [
            range(lag % _CHECK_INTERVAL, end + 1, _CHECK_INTERVAL) for lag in {0, *self._lags}
        ]
        self.times: Array = np.array(np.inf)

    def add(self, generation: int, frame: Frame) -> None:
        """Compare a frame with any that was saved one lag earlier, and save it if one is due."""
        if np.isinf(self.times).any():
            for lag in self._lags:
                if earlier := self._saved.get(generation - lag):
                    repeats = _mismatch(earlier, frame, self._reach * lag) == 0
                    self.times = np.minimum(self.times, np.where(repeats, generation - lag, np.inf))
        if generation % _CHECK_INTERVAL == 0:
            self._saved[generation] = frame
            self._saved.pop(generation - LONGEST_PERIOD, None)


class FreezeFinder:
    """Finds when each stochastic world stopped changing.

    The worlds are checked every 20 generations. `times` has the generation of the check since
    which each has stayed the same.
    """

    def __init__(self, end: int, reach: int) -> None:
        self._drift = reach * _CHECK_INTERVAL
        self._last_checked: Frame | None = None
        self.schedules = [range(0, end + 1, _CHECK_INTERVAL)]
        self.times: Array = np.array(np.inf)

    def add(self, generation: int, frame: Frame) -> None:
        """Compare a frame with that of the last check, if a check is due."""
        if generation % _CHECK_INTERVAL:
            return
        if self._last_checked is not None:
            still = _mismatch(self._last_checked, frame, self._drift) == 0
            still_since = np.minimum(self.times, generation - _CHECK_INTERVAL)
            self.times = np.where(still, still_since, np.inf)
        self._last_checked = frame


def _mismatch(earlier: Frame, later: Frame, drift: int) -> Array:
    """How many cells keep a frame from being a repeat of an earlier one.

    In a 1-D world any shift of up to `drift` cells counts as a repeat. Otherwise a pattern that
    only drifts would pass for chaos.
    """
    _, height, width = later.cells.shape
    if height > 1:
        return later.unlike(earlier)
    drift = min(drift, width // 2)
    rows = later.cells[:, 0]
    # Each world is a ring. Pad it with its own ends, so that every rotation is a slice of it.
    wrapped = np.concatenate([rows[:, width - drift :], rows, rows[:, :drift]], axis=1)
    shifted = np.lib.stride_tricks.sliding_window_view(wrapped, width, axis=1)  # [world, shift, x]
    # Count the differing cells, eight to a byte, for each [world, shift].
    unlike = np.bitwise_count(np.packbits(shifted != earlier.cells, axis=2)).sum(axis=2)
    at_best_shift: Array = unlike.min(axis=1)[None]  # [rule, world], with one rule
    return at_best_shift

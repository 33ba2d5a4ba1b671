"""Measures. Each is a function of a moment, and has one name in CSVs, plots, studies and verdicts.

A moment may be of one running world or of a whole batch, where a measure is an array.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cellauto._core.frames import Frame, PatternFrame


@dataclass
class MeasureInput:
    now: Frame
    before: Frame  # at the moment measured last; `now` itself at the first
    twin: Frame | None = None
    previous: Frame | None = None  # a generation ago, if that is not `before`

    _survivors: Any = None

    @property
    def world(self) -> PatternFrame:
        """For a measure that serves only one running world."""
        assert isinstance(self.now, PatternFrame)
        return self.now

    def survivors(self) -> Any:
        if self._survivors is None:
            first = self.before is self.now
            self._survivors = self.now.population() if first else self.now.live_in_both(self.before)
        return self._survivors


Measure = Callable[[MeasureInput], Any]


def population(moment: MeasureInput) -> Any:
    """How many cells differ from the background."""
    return moment.now.population()


def births(moment: MeasureInput) -> Any:
    """How many cells have left the background state."""
    return moment.now.population() - moment.survivors()


def deaths(moment: MeasureInput) -> Any:
    """How many cells have gone back to the background state."""
    return moment.before.population() - moment.survivors()


def density(moment: MeasureInput) -> Any:
    """The share of cells that are not in state 0."""
    return moment.now.population() / moment.now.area


def changed(moment: MeasureInput) -> Any:
    """The share of cells that changed in the last step."""
    return moment.now.unlike(moment.previous or moment.before) / moment.now.area


def difference(moment: MeasureInput) -> Any:
    """The share of cells unlike the twin's."""
    assert moment.twin
    return moment.now.unlike(moment.twin) / moment.now.area


def entropy(moment: MeasureInput) -> Any:
    """Bits a cell, from how often each 2x2 block (or run of four in a row) of live cells occurs."""
    frame, live = moment.now, moment.now.live()
    offsets = itertools.product((0, 1), (0, 1)) if live.shape[1] > 1 else ((0, x) for x in range(4))
    a, b, c, d = ((cell, ~cell) for cell in (np.roll(live, offset, (1, 2)) for offset in offsets))
    tops, bottoms = [p & q for p in a for q in b], [p & q for p in c for q in d]
    shares = [frame.count(top & bottom) / frame.area for top in tops for bottom in bottoms]
    return np.sum(shares * np.log2(1 / np.maximum(shares, 1e-300)), axis=0) / 4

"""The input that every measure takes, and the measures that need nothing else.

These serve one running world, for which they give a number, and also a whole batch, for which
they give an array [rule, world]. So each has one definition in CSVs, plots, studies and verdicts.
They read `Frame`s, each of which is one generation of the world or batch, and can count its cells.
The first line of a measure's docstring is what `cellauto list measures` shows.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cellauto._core.frames import Frame, PatternFrame
from cellauto._measures.traits import MeasureTraits

# The blocks of four cells that `entropy` counts, as each cell's (dy, dx).
_SQUARE_BLOCK = (0, 0), (0, 1), (1, 0), (1, 1)
_ROW_BLOCK = (0, 0), (0, 1), (0, 2), (0, 3)
_LEAST_SHARE = 1e-300  # keeps the logarithm finite for a block that never occurs


@dataclass
class MeasureInput:
    """The frames that a measure may read at one moment of a run."""

    now: Frame
    before: Frame  # at the table's previous row; for the first row, `now` itself
    twin: Frame | None = None  # a world that started with a few cells flipped
    previous: Frame | None = None  # one generation ago, if that is not `before`

    _survivors: Any = None

    @property
    def world(self) -> PatternFrame:
        """The present frame, for a measure that serves one running world and never a batch."""
        assert isinstance(self.now, PatternFrame)
        return self.now

    def survivors(self) -> Any:
        """How many cells are live both now and before. Births and deaths share this count."""
        if self._survivors is None:
            if self.before is self.now:
                self._survivors = self.now.population()
            else:
                self._survivors = self.now.live_in_both(self.before)
        return self._survivors


Measure = Callable[[MeasureInput], Any]
Columns = dict[str, Measure]  # the function that fills each column, by the column's name


@MeasureTraits(always_has_value=True)
def population(moment: MeasureInput) -> Any:
    """How many cells differ from the background."""
    return moment.now.population()


@MeasureTraits(always_has_value=True, uses_previous_row=True)
def births(moment: MeasureInput) -> Any:
    """How many cells have left the background state."""
    return moment.now.population() - moment.survivors()


@MeasureTraits(always_has_value=True, uses_previous_row=True)
def deaths(moment: MeasureInput) -> Any:
    """How many cells have gone back to the background state."""
    return moment.before.population() - moment.survivors()


@MeasureTraits(always_has_value=True, needs_finite_grid=True)
def density(moment: MeasureInput) -> Any:
    """The share of cells that are not in state 0."""
    return moment.now.population() / moment.now.area


@MeasureTraits(always_has_value=True, needs_finite_grid=True, uses_previous_step=True)
def changed(moment: MeasureInput) -> Any:
    """The share of cells that changed in the last step."""
    return moment.now.unlike(moment.previous or moment.before) / moment.now.area


@MeasureTraits(always_has_value=True, needs_finite_grid=True)
def entropy(moment: MeasureInput) -> Any:
    """Bits a cell, from how often each 2x2 block (or run of four in a row) of live cells occurs."""
    frame = moment.now
    live = frame.live()  # a mask [world, y, x]
    offsets = _SQUARE_BLOCK if live.shape[1] > 1 else _ROW_BLOCK
    # Only & and ~ are used, since a batch's mask may hold a bit for each of 64 rules.
    shifted = [np.roll(live, offset, (1, 2)) for offset in offsets]
    # Each of a block's four cells is live or dead, which makes 16 kinds of block. ANDing one mask
    # from each pair marks the places where one kind occurs. Pairs of cells are combined first, so
    # that those results are shared.
    first, second, third, fourth = ((mask, ~mask) for mask in shifted)
    first_halves = [a & b for a, b in itertools.product(first, second)]
    second_halves = [a & b for a, b in itertools.product(third, fourth)]
    shares = [
        frame.count(a & b) / frame.area for a, b in itertools.product(first_halves, second_halves)
    ]
    # Shannon's entropy of the 16 shares, divided among the block's cells.
    bits = np.log2(1 / np.maximum(shares, _LEAST_SHARE))
    return np.sum(shares * bits, axis=0) / len(offsets)


def difference(moment: MeasureInput) -> Any:
    """The share of cells unlike the twin's.

    The caller supplies the twin. For a single run, `prepared.difference` does that.
    """
    assert moment.twin
    return moment.now.unlike(moment.twin) / moment.now.area

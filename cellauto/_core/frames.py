"""Frames: one generation of one or many worlds, in the terms that measures read.

A measure, such as the population, is written once against `Frame`. It then serves a single running
pattern (`PatternFrame`), a batch of worlds with a byte for each cell (`ByteFrame`), or an engine's
own subclass, which may hold each cell under many rules at once, one in each bit of a word.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.store import Raster, Store
from cellauto._support import limits

_MOST_STATES = 256


class Frame(ABC):
    """One generation of some worlds of one size. Each count is an array [rule, world]."""

    cells: Array  # [world, y, x], in whatever encoding the subclass uses

    @property
    def area(self) -> int:
        """The number of cells in one world."""
        return int(self.cells[0].size)

    @abstractmethod
    def live(self) -> Array:
        """The mask of cells that are not in state 0. It has the cells' shape, and takes & and ~."""

    @abstractmethod
    def count(self, mask: Array) -> Array:
        """Count the cells that a mask marks."""

    @abstractmethod
    def count_by_state(self) -> Array:
        """Count the cells in each state, as [state, rule, world]."""

    @abstractmethod
    def unlike(self, other: Frame) -> Array:
        """Count the cells whose state is different in another frame."""

    def population(self) -> Any:
        """Count the live cells."""
        return self.count(self.live())

    def live_in_both(self, other: Any) -> Any:
        """Count the cells that are live both here and in another frame."""
        return self.count(self.live() & other.live())


@dataclass(eq=False)
class ByteFrame(Frame):
    """A frame of worlds under one rule, with one byte for each cell."""

    cells: Cells
    states: int

    def live(self) -> Array:
        return np.not_equal(self.cells, 0)

    def count(self, mask: Array) -> Array:
        return np.array([[np.count_nonzero(world) for world in mask]])

    def count_by_state(self) -> Array:
        counts = [np.bincount(world.ravel(), minlength=self.states) for world in self.cells]
        return np.transpose(counts)[:, None]

    def unlike(self, other: Frame) -> Array:
        return self.count(self.cells != other.cells)


class PatternFrame(ByteFrame):
    """The frame of one running world, which becomes an array only if `cells` is read.

    So the counts that are overridden here work on a world of any size. They give plain numbers.
    """

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern

    @property
    def states(self) -> int:  # type: ignore[override]
        rule = self.pattern._rule
        return rule.states if rule else _MOST_STATES

    @property
    def area(self) -> int:
        return whole_box(self.pattern).area

    @cached_property
    def box(self) -> Box | None:
        return self.pattern.box

    @cached_property
    def cells(self) -> Cells:  # type: ignore[override]
        return self.pattern.to_array(whole_box(self.pattern))[None]

    @cached_property
    def off_background(self) -> list[int]:
        """The number of cells in each state, by state. Cells in the background are not counted."""
        counts = _count_stored_values(self.pattern._plane.store)
        # A store holds each state XOR the background.
        return [counts[state ^ self.pattern.background] for state in range(_MOST_STATES)]

    def population(self) -> int:
        return self.pattern.population

    def live_in_both(self, other: PatternFrame) -> int:
        return self.pattern._plane.live_in_both(other.pattern._plane)


def _count_stored_values(store: Store) -> list[int]:
    """How many cells of a store hold each value from 0 to 255. Empty cells are not counted."""
    if store.top_state < 2:
        return [0, store.population] + [0] * (_MOST_STATES - 2)
    plain = store.plain  # a raster or a quadtree, in place of any store of an engine's own
    if isinstance(plain, Raster):  # read in horizontal bands, to bound the memory used
        batches = (plain.window(band).ravel() for band in plain.frame.bands())
    else:
        limits.MEASURED_CELLS.check(store.population)
        batches = (values for _, _, values in store.points())
    counts = np.zeros(_MOST_STATES, int)
    for values in batches:
        counts += np.bincount(values, minlength=_MOST_STATES)
    return [0, *counts[1:].tolist()]

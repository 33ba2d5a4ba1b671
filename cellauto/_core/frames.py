"""Worlds at one moment, in the terms that measures read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.store import Raster
from cellauto._support import limits


class Frame(ABC):
    """Worlds of one size. Each count is an array [rule, world]."""

    cells: Array  # [world, y, x]

    @property
    def area(self) -> int:
        return int(self.cells[0].size)

    @abstractmethod
    def live(self) -> Array:
        """The mask of cells that are not in state 0. It has the cells' shape, and takes & and ~."""

    @abstractmethod
    def count(self, mask: Array) -> Array: ...

    @abstractmethod
    def in_each_state(self) -> Array:
        """Counts, with the state as a first axis."""

    @abstractmethod
    def unlike(self, other: Frame) -> Array:
        """How many cells differ."""

    def population(self) -> Any:
        return self.count(self.live())

    def live_in_both(self, other: Any) -> Any:
        return self.count(self.live() & other.live())


@dataclass(eq=False)
class ByteFrame(Frame):
    """Under one rule, a byte a cell."""

    cells: Cells
    states: int

    def live(self) -> Array:
        return np.not_equal(self.cells, 0)

    def count(self, mask: Array) -> Array:
        return np.array([[np.count_nonzero(world) for world in mask]])

    def in_each_state(self) -> Array:
        counts = [np.bincount(world.ravel(), minlength=self.states) for world in self.cells]
        return np.transpose(counts)[:, None]

    def unlike(self, other: Frame) -> Array:
        return self.count(self.cells != other.cells)


class PatternFrame(ByteFrame):
    """One running world. Where a count needs no array, the world may be of any size."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern

    @property
    def states(self) -> int:  # type: ignore[override]
        return rule.states if (rule := self.pattern._rule) else 256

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
        """How many cells are in each state. The background's count is 0."""
        store, counts = self.pattern._plane.store, [0] * 256
        if store.top_state < 2:
            counts[1] = store.population
        elif isinstance(plain := store.plain, Raster):
            bands = (plain.window(band).ravel() for band in plain.frame.bands())
            counts[1:] = np.sum([np.bincount(band, minlength=256) for band in bands], 0)[
                1:
            ].tolist()
        else:
            limits.MEASURED_CELLS.check(store.population)
            each = (np.bincount(states, minlength=256) for _, _, states in store.points())
            counts = sum(each, np.zeros(256, int)).tolist()
        return [counts[state ^ self.pattern.background] for state in range(256)]

    def population(self) -> int:
        return self.pattern.population

    def live_in_both(self, other: PatternFrame) -> int:
        return self.pattern._plane.live_in_both(other.pattern._plane)

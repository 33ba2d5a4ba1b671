"""What an engine is, and the running world that it makes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from cellauto._core.box import Box
from cellauto._core.forms import Form
from cellauto._core.grid import Grid
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Raster


@dataclass(frozen=True, slots=True)
class Job:
    """What to run, and with what means. `grid` is None for the infinite plane."""

    form: Form
    grid: Grid | None
    threads: int = 1
    memory: int = 2**30  # bytes

    @property
    def _finite(self) -> bool:
        return self.grid is not None and self.grid._finite

    @property
    def _on_plane(self) -> bool:
        """Whether no edge is ever seen: the infinite plane, or a 1-D rule's endless row."""
        return self.grid is None or (self.grid.width is None and self.form.reach[1] == 0)


class World(ABC):
    """Cells that move on in time.

    `seed.to_array(box)` gives the true states in any box. Outside the pattern, and beyond dead
    edges, they are `seed.background`, which then changes as the rule has it.
    """

    _engine: str | None = None  # the name to report, where it is not that of the engine asked for

    @abstractmethod
    def advance(self, generations: int) -> int:
        """Go on by at most that many generations, and say how many. Return within a moment."""

    @abstractmethod
    def snapshot(self) -> Pattern:
        """The cells now. Only the cells, their place and the background are read from it."""

    def population(self) -> int:
        return self.snapshot().population

    def _successor(self, generations: int) -> World:
        """The world that should run the next generations: this one, or a faster copy."""
        return self

    def _partial(self) -> int:
        """How many generations' worth of work is done towards a jump that has not yet landed."""
        return 0


class Engine(Protocol):
    def objection(self, job: Job) -> str | None:
        """Why this engine cannot run the job, or None if it can."""

    def start(self, job: Job, seed: Pattern) -> World: ...


def as_seed(pattern: Pattern, grid: Grid | None) -> Pattern:
    """A pattern as engines take it: on a finite grid, its background is what lies beyond."""
    if not (grid and grid.width and grid.height and pattern._beyond and grid.edges == "dead"):
        return pattern
    cells = pattern.to_array(Box(0, 0, grid.width, grid.height)) ^ np.uint8(pattern._beyond)
    return replace(pattern, _plane=Plane(Raster(cells)), background=pattern._beyond)

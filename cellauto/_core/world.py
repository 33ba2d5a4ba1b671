"""What an engine is, and the running world that it makes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from cellauto._core.box import Box
from cellauto._core.forms import Form, Tally, Tree
from cellauto._core.grid import Grid, framing
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Raster


@dataclass(frozen=True, slots=True)
class Job:
    """What to run, and within what limits. `grid` is None for the infinite plane."""

    form: Form
    grid: Grid | None
    threads: int = 1
    memory: int = 2**30  # bytes
    random_seed: int = 0

    @property
    def finite(self) -> bool:
        """Whether the grid has both a width and a height."""
        return self.grid is not None and self.grid.finite

    @property
    def on_plane(self) -> bool:
        """Whether no edge is ever seen: the infinite plane, or a 1-D rule's endless row."""
        return self.grid is None or (self.grid.width is None and self.form.reach[1] == 0)


class World(ABC):
    """Cells that move on in time.

    `seed.to_array(box)` gives the true states in any box. Outside the pattern, and beyond dead
    edges, they are `seed.background`, which then changes as the rule has it.
    """

    engine_name: str | None = None  # the name to report, if not that of the engine asked for
    work_done = 0.0  # so far, counted rather than timed, in seconds of a nominal machine

    @abstractmethod
    def advance(self, generations: int) -> int:
        """Go on by at most that many generations, and say how many. Return within a moment."""

    @abstractmethod
    def snapshot(self) -> Pattern:
        """The cells now. Only the cells, their place and the background are read from it."""

    def population(self) -> int:
        """Worth overriding where counting is quicker than a snapshot."""
        return self.snapshot().population

    def plan_for(self, generations: int) -> None:  # noqa: B027
        """Get ready for a stretch of that length, perhaps by moving to a faster way to step."""

    def partial_progress(self) -> int:
        """How many generations' worth of work is done towards a jump that has not yet landed."""
        return 0


class Engine(Protocol):
    """A way to step cells.

    It may have an attribute `forms`: the classes of form that it knows. Those are `Tally` and
    `Tree` by default, and it is never shown a job with another.
    """

    def objection(self, job: Job) -> str | None:
        """Why this engine cannot run the job, or None if it can."""

    def start(self, job: Job, seed: Pattern) -> World:
        """A world that begins as the seed, at the seed's place and generation."""


def objection_of(engine: Engine, job: Job) -> str | None:
    """Why an engine cannot run a job, or None if it can."""
    if not isinstance(job.form, getattr(engine, "forms", (Tally, Tree))):
        return "it was written for rules without chance or parity"
    return engine.objection(job)


def start_world(engine: Engine, job: Job, seed: Pattern) -> World:
    """A new world on an engine, from a pattern as users hold it."""
    return engine.start(job, as_engine_seed(seed, job.grid))


def advance_world(world: World, generations: int) -> World:
    """The world, exactly that many generations on."""
    while generations > 0:
        world.plan_for(generations)
        generations -= world.advance(generations)
    if generations:
        raise AssertionError("advance went further than it was asked to")
    return world


def in_true_states(pattern: Pattern, grid: Grid) -> Pattern:
    """A pattern as a finite grid holds it: on a background of 0, the old one lying beyond."""
    plane = pattern._plane
    if pattern.background:
        plane = Plane(Raster(pattern.to_array(framing(grid, Box(0, 0, 0, 0)))))
    return replace(pattern, _plane=plane, background=0, _beyond=pattern.background)


def as_engine_seed(pattern: Pattern, grid: Grid | None) -> Pattern:
    """A pattern as engines take it: on a finite grid, its background is what lies beyond."""
    beyond = pattern._beyond
    if not (grid and grid.width and grid.height and beyond and grid.edges == "dead"):
        return pattern
    cells = pattern.to_array(Box(0, 0, grid.width, grid.height)) ^ np.uint8(beyond)
    return replace(pattern, _plane=Plane(Raster(cells)), background=beyond)


def seed_from_world(world: World, job: Job, generation: int) -> Pattern:
    """A world's cells as the seed of another that takes over from it."""
    return as_engine_seed(replace(world.snapshot(), generation=generation), job.grid)

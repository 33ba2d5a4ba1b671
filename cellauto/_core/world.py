"""The interface that engines implement, and the functions through which they are called.

A `Job` says what to run. An `Engine` starts a `World` from a job and a seed pattern, and the world
then advances and gives snapshots.

A pattern's *background* is the state of empty space, which a B0 rule changes. Past the edges of a
grid that does not wrap ("dead" edges), all cells are in one such state. Users and engines record it
differently. A user's pattern on a finite grid always has background 0, and keeps the outside state
in `_beyond`. An engine's seed has that state as its background. `as_user_pattern` and
`as_engine_seed` convert between the two.
"""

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
    """A rule and a grid to run, with the threads and memory that the engine may use.

    `grid` is None for the infinite plane.
    """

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
        if self.grid is None:
            return True
        _, reach_y = self.form.reach
        return self.grid.width is None and reach_y == 0


class World(ABC):
    """The cells of a running simulation, held in whatever way suits the engine that steps them.

    A world starts from a seed, and `seed.to_array(box)` gives the cells' states in any box. Cells
    outside the pattern and beyond dead edges are in the state `seed.background`, which evolves
    under the rule like any other uniform region.
    """

    engine_name: str | None = None  # the name to report, if not that of the engine asked for
    # The cost of the run so far, in seconds on a typical machine. It is estimated by counting
    # operations and never by a clock, so it is the same in every run.
    work_done = 0.0

    @abstractmethod
    def advance(self, generations: int) -> int:
        """Run at most that many generations, and return how many were run.

        Return within about a tenth of a second, so that Ctrl-C and progress reports stay prompt.
        """

    @abstractmethod
    def snapshot(self) -> Pattern:
        """The current pattern. Callers read only its cells, position and background."""

    def population(self) -> int:
        """The number of live cells. Override it if counting is quicker than a snapshot."""
        return self.snapshot().population

    def plan_for(self, generations: int) -> None:  # noqa: B027
        """Prepare to run that many more generations, perhaps by switching to a faster method."""

    def partial_progress(self) -> int:
        """How many generations' worth of work is done but not yet reported by `advance`.

        It is for a world such as HashLife's, in which one jump of many generations can take
        several calls.
        """
        return 0


class Engine(Protocol):
    """An algorithm for stepping cells, which starts a `World` for each job that it accepts.

    The optional attribute `forms` lists the classes of form that it supports, by default `Tally`
    and `Tree`. It is never given a job with any other form.
    """

    def objection(self, job: Job) -> str | None:
        """Why this engine cannot run the job, or None if it can."""

    def start(self, job: Job, seed: Pattern) -> World:
        """Start a world with the seed's cells, position and generation."""


def find_objection(engine: Engine, job: Job) -> str | None:
    """Why an engine cannot run a job, or None if it can."""
    if not isinstance(job.form, getattr(engine, "forms", (Tally, Tree))):
        return "it was written for rules without chance or parity"
    return engine.objection(job)


def start_world(engine: Engine, job: Job, seed: Pattern) -> World:
    """Start a world on an engine, from a user's pattern."""
    return engine.start(job, as_engine_seed(seed, job.grid))


def advance_world(world: World, generations: int) -> World:
    """Advance a world by exactly that many generations, and return it."""
    while generations > 0:
        world.plan_for(generations)
        generations -= world.advance(generations)
    if generations:
        raise AssertionError("advance went further than it was asked to")
    return world


def as_user_pattern(pattern: Pattern, grid: Grid) -> Pattern:
    """Convert a pattern on a finite grid to the user's convention.

    Its background becomes 0, and the old background becomes the state beyond the edges.
    """
    plane = pattern._plane
    if pattern.background:
        whole_grid = framing(grid, Box(0, 0, 0, 0))
        plane = Plane(Raster(pattern.to_array(whole_grid)))
    return replace(pattern, _plane=plane, background=0, _beyond=pattern.background)


def as_engine_seed(pattern: Pattern, grid: Grid | None) -> Pattern:
    """Convert a user's pattern to the engines' convention.

    On a finite grid with dead edges, the state beyond the edges becomes the background.
    """
    beyond = pattern._beyond
    if not (grid and grid.width and grid.height):
        return pattern
    if not beyond or grid.edges != "dead":
        return pattern
    # A plane holds each state XOR the background.
    cells = pattern.to_array(Box(0, 0, grid.width, grid.height)) ^ np.uint8(beyond)
    return replace(pattern, _plane=Plane(Raster(cells)), background=beyond)


def seed_from_world(world: World, job: Job, generation: int) -> Pattern:
    """Take a snapshot of a world, as the seed for another world that continues its run."""
    return as_engine_seed(replace(world.snapshot(), generation=generation), job.grid)

"""Batches: many small toruses of one size, stepped together.

An engine may step a batch its own way by offering two functions:

    can_batch(jobs, cells)    whether it can run these jobs together, on that many cells in all
    start_batch(jobs, worlds, generations, random_seeds)    the `Batch`

On any other engine, each torus becomes a separate world.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.forms import Form
from cellauto._core.frames import ByteFrame, Frame
from cellauto._core.pattern import Pattern
from cellauto._core.world import Engine, Job, advance_world, start_world
from cellauto._engines.byte_grid import StepContext, Stepper, interior


class Batch(ABC):
    """A set of toruses of one size, each run under one rule or under each of several."""

    @abstractmethod
    def step(self, generations: int) -> None:
        """Advance every world by exactly that many generations."""

    @abstractmethod
    def frame(self, worlds: slice = slice(None)) -> Frame:
        """A copy of the current cells of some of the worlds, by default all."""


def can_batch_jobs(engine: Any, jobs: Sequence[Job], cells: int) -> bool:
    """Whether the engine can run these jobs as one batch, on that many cells in all."""
    return hasattr(engine, "can_batch") and bool(engine.can_batch(jobs, cells))


def make_batch(
    engine: Any, jobs: Sequence[Job], worlds: Cells, generations: int, random_seeds: Sequence[int]
) -> Batch:
    """Start a batch from the cells [world, y, x], with a random seed for each world.

    There must be one job, or several that the engine can run together. `generations` is the
    expected length of the run, by which the engine may choose its method.
    """
    if can_batch_jobs(engine, jobs, worlds.size):
        batch: Batch = engine.start_batch(jobs, worlds, generations, random_seeds)
        return batch
    (job,) = jobs
    return _SeparateWorlds(engine, job, worlds, random_seeds)


class _SeparateWorlds(Batch):
    """The fallback batch, in which each torus is an ordinary world of the engine."""

    def __init__(
        self, engine: Engine, job: Job, worlds: Cells, random_seeds: Sequence[int]
    ) -> None:
        _, height, width = worlds.shape
        self._box = Box(0, 0, width, height)
        self._states = job.form.states
        self._worlds = [
            start_world(engine, replace(job, random_seed=random_seed), Pattern.from_array(cells))
            for cells, random_seed in zip(worlds, random_seeds, strict=True)
        ]

    def step(self, generations: int) -> None:
        for world in self._worlds:
            advance_world(world, generations)

    def frame(self, worlds: slice = slice(None)) -> Frame:
        cells = [world.snapshot().to_array(self._box) for world in self._worlds[worlds]]
        return ByteFrame(np.stack(cells), self._states)


class StackedBatch(Batch):
    """A batch for any one rule, in which the worlds are stacked and step as one tall array.

    Each has a *halo*: a border as wide as the rule's range, which is filled from the opposite
    edges before each step. `step(cells, out, context)` computes one generation of an array.
    """

    def __init__(
        self, form: Form, worlds: Cells, step: Stepper, random_seeds: Sequence[int]
    ) -> None:
        rx, ry = form.reach
        self._form = form
        self._step = step
        self._generation = 0
        self._random_seeds = random_seeds
        self._corners = lambda: [(-rx, -ry)] * len(worlds)  # the (x, y) at which each halo starts
        self._cells = np.pad(worlds, ((0, 0), (ry, ry), (rx, rx)))
        self._spare = np.zeros_like(self._cells)  # receives the next generation
        self._halo, self._halo_sources = _halo_indices(self._cells, form.reach)

    def step(self, generations: int) -> None:
        width = self._cells.shape[-1]
        for generation in range(self._generation, self._generation + generations):
            flat = self._cells.reshape(-1)
            flat[self._halo] = flat[self._halo_sources]
            context = StepContext(generation, self._corners, self._random_seeds)
            self._step(flat.reshape(-1, width), self._spare.reshape(-1, width), context)
            self._cells, self._spare = self._spare, self._cells
        self._generation += generations

    def frame(self, worlds: slice = slice(None)) -> Frame:
        return ByteFrame(interior(self._cells[worlds], self._form.reach).copy(), self._form.states)


def _halo_indices(padded: Cells, reach: tuple[int, int]) -> tuple[Array, Array]:
    """The flat indices of the halo cells in a stack of toruses, and of the cells that they copy."""
    count, height, width = padded.shape
    rx, ry = reach
    indices = np.arange(height * width).reshape(height, width)
    sources = np.pad(interior(indices, reach), ((ry, ry), (rx, rx)), "wrap")
    in_halo = sources != indices
    world_starts = indices.size * np.arange(count)[:, None]
    return world_starts + indices[in_halo], world_starts + sources[in_halo]

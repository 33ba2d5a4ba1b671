"""Many small toruses of one size, stepped together.

An engine may offer `can_batch` and `start_batch`. For any other, the worlds are started one by one.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.forms import Form
from cellauto._core.frames import ByteFrame, Frame
from cellauto._core.pattern import Pattern
from cellauto._core.world import Engine, Job, advance_world, start_world
from cellauto._engines.byte_grid import StepContext, Stepper, interior


class Batch(ABC):
    """The same starting worlds under one rule or several."""

    @abstractmethod
    def step(self, generations: int) -> None: ...

    @abstractmethod
    def frame(self, worlds: slice = slice(None)) -> Frame:
        """A copy of some of the worlds."""


def batches_together(engine: Any, jobs: Sequence[Job], cells: int) -> bool:
    """Whether the engine has its own way to run these jobs on that many cells."""
    return hasattr(engine, "can_batch") and bool(engine.can_batch(jobs, cells))


def batch_of(
    engine: Any, jobs: Sequence[Job], worlds: Cells, generations: int, random_seeds: Sequence[int]
) -> Batch:
    """`worlds` is [world, y, x], and each has a random seed.

    There is one job, or several that the engine batches together.
    """
    if batches_together(engine, jobs, worlds.size):
        own: Batch = engine.start_batch(jobs, worlds, generations, random_seeds)
        return own
    (job,) = jobs
    return _OneByOne(engine, job, worlds, random_seeds)


class _OneByOne(Batch):
    def __init__(self, engine: Engine, job: Job, worlds: Cells, seeds: Sequence[int]) -> None:
        self._box, self._states = Box(0, 0, worlds.shape[2], worlds.shape[1]), job.form.states
        self._worlds = [
            start_world(engine, replace(job, random_seed=seed), Pattern.from_array(cells))
            for cells, seed in zip(worlds, seeds, strict=True)
        ]

    def step(self, generations: int) -> None:
        self._worlds = [advance_world(world, generations) for world in self._worlds]

    def frame(self, worlds: slice = slice(None)) -> Frame:
        cells = [world.snapshot().to_array(self._box) for world in self._worlds[worlds]]
        return ByteFrame(np.stack(cells), self._states)


class StackedBatch(Batch):
    """Any one rule. The worlds are stacked, each in its halo, and step as one tall array."""

    def __init__(self, form: Form, worlds: Cells, step: Stepper, seeds: Sequence[int]) -> None:
        self._form, self._step, (rx, ry) = form, step, form.reach
        margins = (ry, ry), (rx, rx)
        self._cells = np.pad(worlds, ((0, 0), *margins))
        self._spare = np.zeros_like(self._cells)
        own = np.arange(self._cells[0].size).reshape(self._cells.shape[1:])
        sources = np.pad(interior(own, form.reach), margins, "wrap")
        first = own.size * np.arange(len(worlds))[:, None]
        self._halo, self._sources = first + own[sources != own], first + sources[sources != own]
        self._generation, self._where = 0, ((lambda: [(-rx, -ry)] * len(worlds)), seeds)

    def step(self, generations: int) -> None:
        width = self._cells.shape[-1]
        for generation in range(self._generation, self._generation + generations):
            flat, setting = self._cells.reshape(-1), StepContext(generation, *self._where)
            flat[self._halo] = flat[self._sources]
            self._step(flat.reshape(-1, width), self._spare.reshape(-1, width), setting)
            self._cells, self._spare = self._spare, self._cells
        self._generation += generations

    def frame(self, worlds: slice = slice(None)) -> Frame:
        return ByteFrame(interior(self._cells[worlds], self._form.reach).copy(), self._form.states)

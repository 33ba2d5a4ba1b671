"""A finite grid held a byte a cell, inside a halo that is refilled before each step."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.forms import after_uniform
from cellauto._core.grid import sources_of
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._core.world import Job
from cellauto._engines.pacing import PacedWorld


class StepContext(NamedTuple):
    """When and where the cells given to a stepper are."""

    generation: int
    corners: Callable[[], Sequence[tuple[int, int]]]  # (x, y) of each stacked part's first cell
    random_seeds: Sequence[int] = (0,)  # one for each part, or one for all


# step(cells, out, setting) fills `out`, an array of the same shape, except within the rule's reach
# of its border, where it may leave anything. `cells` may be several parts, stacked.
Stepper = Callable[[Cells, Cells, StepContext], None]


def interior(cells: Cells, reach: tuple[int, int]) -> Cells:
    (height, width), (rx, ry) = cells.shape[-2:], reach
    return cells[..., ry : height - ry, rx : width - rx]


class DenseWorld(PacedWorld):
    def __init__(self, job: Job, seed: Pattern, step: Stepper) -> None:
        grid, (rx, ry) = job.grid, job.form.reach
        assert grid and grid.width and grid.height
        self._form, self._step, self._beyond = job.form, step, seed.background
        padded = Box(-rx, -ry, grid.width + 2 * rx, grid.height + 2 * ry)
        self._cells, self._generation = seed.to_array(padded), seed.generation
        self._where = (lambda: [(-rx, -ry)]), [job.random_seed]
        self._spare = np.zeros_like(self._cells)

        outside = np.ones(self._cells.shape, np.uint8)
        interior(outside, job.form.reach)[:] = 0
        self._halo = np.flatnonzero(outside)
        self._sources = None
        if grid.edges != "dead":
            ys, xs = np.divmod(self._halo, padded.width)
            xs, ys = sources_of(grid, xs - rx, ys - ry)
            self._sources = (ys + ry) * padded.width + xs + rx

    def _run(self, generations: int) -> int:
        for _ in range(generations):
            flat = self._cells.reshape(-1)
            flat[self._halo] = self._beyond if self._sources is None else flat[self._sources]
            self._step(self._cells, self._spare, StepContext(self._generation, *self._where))
            self._generation += 1
            self._cells, self._spare = self._spare, self._cells
            self._beyond = after_uniform(self._form)[self._beyond]
        return generations

    def snapshot(self) -> Pattern:
        cells = interior(self._cells, self._form.reach).copy()
        return replace(Pattern(Plane(Raster(cells))), _beyond=self._beyond)

"""A finite grid held a byte a cell, inside a halo that is refilled before each step."""

from collections.abc import Callable

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._core.world import Job
from cellauto._engines.pacing import PacedWorld

# step(cells, out) fills `out`, an array of the same shape, except within the rule's reach of its
# border, where it may leave anything.
Stepper = Callable[[Cells, Cells], None]


def interior(cells: Cells, reach: tuple[int, int]) -> Cells:
    (height, width), (rx, ry) = cells.shape[-2:], reach
    return cells[..., ry : height - ry, rx : width - rx]


class DenseWorld(PacedWorld):
    def __init__(self, job: Job, seed: Pattern, step: Stepper) -> None:
        grid, (rx, ry) = job.grid, job.form.reach
        assert grid and grid.width and grid.height
        self._form, self._step, self._beyond = job.form, step, seed.background
        padded = Box(-rx, -ry, grid.width + 2 * rx, grid.height + 2 * ry)
        self._cells = seed.to_array(padded)
        self._spare = np.zeros_like(self._cells)

        outside = np.ones(self._cells.shape, np.uint8)
        interior(outside, job.form.reach)[:] = 0
        self._halo = np.flatnonzero(outside)
        self._sources = None
        if grid.edges != "dead":
            ys, xs = np.divmod(self._halo, padded.width)
            xs, ys = grid._sources(xs - rx, ys - ry)
            self._sources = (ys + ry) * padded.width + xs + rx

    def _run(self, generations: int) -> int:
        for _ in range(generations):
            flat = self._cells.reshape(-1)
            flat[self._halo] = self._beyond if self._sources is None else flat[self._sources]
            self._step(self._cells, self._spare)
            self._cells, self._spare = self._spare, self._cells
            self._beyond = self._form._after_uniform[self._beyond]
        return generations

    def snapshot(self) -> Pattern:
        cells = interior(self._cells, self._form.reach).copy()
        return Pattern(Plane(Raster(cells)), _beyond=self._beyond)

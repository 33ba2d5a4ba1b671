"""Steppers, and the simplest world that uses one: a finite grid with a byte for each cell.

A stepper computes one generation of an array and knows nothing of edges. The world surrounds its
cells with a halo as wide as the rule's reach (its range along x and along y), and before each step
fills the halo with whatever lies across each edge.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.forms import uniform_successors
from cellauto._core.grid import wrap_points
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._core.world import Job
from cellauto._engines.pacing import PacedWorld


class StepContext(NamedTuple):
    """The time and position of the cells given to a stepper, which a `Choice` depends on.

    The cells may be several parts of equal size, such as tiles, stacked vertically.
    """

    generation: int
    corners: Callable[[], Sequence[tuple[int, int]]]  # gives the (x, y) of each part's first cell
    random_seeds: Sequence[int] = (0,)  # one for each part, or one for all


# step(cells, out, context) writes the next generation to `out`, an array of the same shape.
# Within the rule's reach of the border it may leave anything.
Stepper = Callable[[Cells, Cells, StepContext], None]


def interior(cells: Cells, reach: tuple[int, int]) -> Cells:
    """A view of the cells without their halo. The last two axes are y and x."""
    height, width = cells.shape[-2:]
    rx, ry = reach
    return cells[..., ry : height - ry, rx : width - rx]


class ByteGridWorld(PacedWorld):
    """A finite grid with any edges, held as one array in which every cell is stepped."""

    def __init__(self, job: Job, seed: Pattern, step: Stepper) -> None:
        grid = job.grid
        assert grid and grid.width and grid.height
        rx, ry = job.form.reach
        self._form = job.form
        self._step = step
        self._generation = seed.generation
        self._random_seeds = [job.random_seed]
        self._corners = lambda: [(-rx, -ry)]
        self._beyond = seed.background  # the state beyond dead edges

        padded = Box(-rx, -ry, grid.width + 2 * rx, grid.height + 2 * ry)
        self._cells = seed.to_array(padded)
        self._spare = np.zeros_like(self._cells)  # receives the next generation

        # Flat indices of the halo's cells and, if edges are joined, of the cells that they copy.
        in_halo = np.ones(self._cells.shape, np.uint8)
        interior(in_halo, job.form.reach)[:] = 0
        self._halo = np.flatnonzero(in_halo)
        self._halo_sources = None
        if grid.edges != "dead":
            ys, xs = np.divmod(self._halo, padded.width)
            xs, ys = wrap_points(grid, xs - rx, ys - ry)
            self._halo_sources = (ys + ry) * padded.width + xs + rx

    def _run(self, generations: int) -> int:
        for _ in range(generations):
            flat = self._cells.reshape(-1)
            if self._halo_sources is None:
                flat[self._halo] = self._beyond
            else:
                flat[self._halo] = flat[self._halo_sources]
            context = StepContext(self._generation, self._corners, self._random_seeds)
            self._step(self._cells, self._spare, context)
            self._generation += 1
            self._cells, self._spare = self._spare, self._cells
            self._beyond = uniform_successors(self._form)[self._beyond]  # it changes under B0
        return generations

    def snapshot(self) -> Pattern:
        cells = interior(self._cells, self._form.reach).copy()
        return replace(Pattern(Plane(Raster(cells))), _beyond=self._beyond)

"""An endless grid held as byte tiles, so that time and memory follow the occupied ones.

Two generations are kept. A tile whose surroundings equal those of two generations ago will itself
repeat, and its older copy is already the answer; so still and period-2 regions cost nothing,
except under chance. A bounded side of the grid, as on a tube, is one tile long.
"""

from functools import partial
from typing import Any

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import after_uniform
from cellauto._core.grid import framing
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import BLOCK
from cellauto._core.world import Job
from cellauto._engines.byte_grid import DenseWorld, StepContext, Stepper, interior
from cellauto._engines.memory import out_of_memory
from cellauto._engines.pacing import PacedWorld
from cellauto._support.errors import RunError

_AROUND = (-1, 0, 1)
_CELLS_AT_ONCE = 2**22
_SECONDS_A_GENERATION, _SECONDS_A_CELL = 3e-4, 1e-8


def world_of_bytes(job: Job, seed: Pattern, step: Stepper) -> PacedWorld:
    return DenseWorld(job, seed, step) if job.finite else TiledWorld(job, seed, step)


class TiledWorld(PacedWorld):
    """Slot 0 is a tile that stays empty. Tiles hold state XOR background."""

    def __init__(self, job: Job, seed: Pattern, step: Stepper) -> None:
        self._job, self._step, self._reach = job, step, job.form.reach
        self._bounds = (job.grid.width, job.grid.height) if job.grid else (None, None)
        self._width, self._height = (
            bound or max(32, -(-2 * reach // BLOCK) * BLOCK)
            for bound, reach in zip(self._bounds, self._reach)
        )
        self._backgrounds = [-1, -1, seed.background]  # of the last three generations
        self._generation = seed.generation

        plane = seed._plane
        if job.grid and (box := seed.box):
            frame = framing(job.grid, box)
            plane = Plane(plane.square_holding(frame), frame.x, frame.y)
        elif job.grid:
            plane = Plane.empty()
        self._origin = plane.x, plane.y
        whole_blocks = (-(-side // BLOCK) * BLOCK for side in (self._width, self._height))
        columns, rows, tiles = plane.tiles(*whole_blocks)
        tiles = tiles[:, : self._height, : self._width]
        self._lay_out(list(zip(columns.tolist(), rows.tolist())), tiles, tiles)

    def _lay_out(self, places: list[tuple[int, int]], now: Cells, before: Cells) -> None:
        self._slots: dict[tuple[int, int], int] = {}
        self._places = [(0, 0)]
        self._now, self._before = np.zeros((2, 1, self._height, self._width), np.uint8)
        self._neighbours = np.zeros((1, 3, 3), np.intp)
        self._add(places)
        slots = np.arange(1, len(self._places))
        self._now[slots], self._before[slots] = now, before
        self._changed = slots
        self._surround(slots, now | before)
        self._crowded = 2 * len(self._places) + 256

    def _add(self, places: list[tuple[int, int]]) -> None:
        if (needed := len(self._places) + len(places)) > len(self._now):
            if 4 * needed * self._width * self._height > self._job.memory:
                raise out_of_memory(self._job)
            more = ((0, needed + needed // 2 - len(self._now)), (0, 0), (0, 0))
            self._now, self._before = np.pad(self._now, more), np.pad(self._before, more)
            self._neighbours = np.pad(self._neighbours, more)
        for x, y in places:
            slot = self._slots[x, y] = len(self._places)
            self._places.append((x, y))
            for dy in _AROUND:
                for dx in _AROUND:
                    if other := self._slots.get((x + dx, y + dy)):
                        self._neighbours[slot, 1 + dy, 1 + dx] = other
                        self._neighbours[other, 1 - dy, 1 - dx] = slot

    def _margins(self, axis: int) -> dict[int, slice]:
        """For each direction that has neighbours, the part of a tile that they can see."""
        reach = self._reach[axis]
        if self._bounds[axis] or not reach:
            return {0: slice(None)}
        return {-1: slice(reach), 0: slice(None), 1: slice(-reach, None)}

    def _surround(self, slots: Array, tiles: Cells) -> None:
        """Add the missing neighbours that these tiles' cells could reach."""
        wanted = set()
        for dy, rows in self._margins(1).items():
            for dx, columns in self._margins(0).items():
                lonely = np.flatnonzero(self._neighbours[slots, 1 + dy, 1 + dx] == 0)
                if len(lonely):
                    for slot in slots[lonely[tiles[lonely, rows, columns].any(axis=(1, 2))]]:
                        x, y = self._places[slot]
                        wanted.add((x + dx, y + dy))
        self._add(sorted(wanted))

    def _padded(self, slots: Array) -> Cells:
        links = self._neighbours[slots]
        across, down = self._margins(0), self._margins(1)
        strips = [
            np.concatenate(
                [self._now[links[:, 1 + dy, 1 + dx], down[-dy], across[-dx]] for dx in across], 2
            )
            for dy in down
        ]
        padded = np.concatenate(strips, 1)
        if self._job.grid:
            x, y = ((r, r) if bound else (0, 0) for r, bound in zip(self._reach, self._bounds))
            mode: Any = "wrap" if self._job.grid.edges == "wrap" else "constant"
            padded = np.pad(padded, ((0, 0), y, x), mode)
        return padded

    def _run(self, generations: int) -> int:
        for done in range(generations):
            try:
                self._step_all()
            except RunError:
                self._backgrounds[:2] = -1, -1  # the older copies are now half updated
                if done:
                    return done
                raise
            if len(self._places) > self._crowded:
                self._drop_empty_tiles()
        return generations

    def _step_all(self) -> None:
        two_ago, one_ago, background = self._backgrounds
        following = after_uniform(self._job.form)[background]
        active = np.arange(1, len(self._places))
        if background == two_ago and not isinstance(self._job.form, Choice):
            active = np.flatnonzero(np.bincount(self._neighbours[self._changed].ravel())[1:]) + 1
        changed = [active[:0]]
        batch = max(1, _CELLS_AT_ONCE // (self._width * self._height))
        for start in range(0, len(active), batch):
            slots = active[start : start + batch]
            padded = self._padded(slots)
            padded ^= background
            out = np.zeros_like(padded)
            # Stacked tiles step as one tall array: what leaks between them falls in their halos.
            corners, width = partial(self._corners, slots), out.shape[2]
            setting = StepContext(self._generation, corners, [self._job.random_seed])
            self._step(padded.reshape(-1, width), out.reshape(-1, width), setting)
            tiles = interior(out, self._reach) ^ np.uint8(following)
            changed.append(slots[(tiles != self._before[slots]).any(axis=(1, 2))])
            self._surround(slots, tiles)
            self._before[slots] = tiles
        self._now, self._before = self._before, self._now
        self._changed = np.concatenate(changed)
        self._backgrounds = [one_ago, background, following]
        self._generation += 1
        self.work_done += (
            _SECONDS_A_GENERATION + len(active) * self._width * self._height * _SECONDS_A_CELL
        )

    def _corners(self, slots: Array) -> list[tuple[int, int]]:
        x, y = (origin - reach for origin, reach in zip(self._origin, self._reach))
        places = (self._places[slot] for slot in slots)
        return [(x + column * self._width, y + row * self._height) for column, row in places]

    def _drop_empty_tiles(self) -> None:
        keep = (self._now | self._before).any(axis=(1, 2))
        slots = np.flatnonzero(keep)
        self._lay_out([self._places[s] for s in slots], self._now[slots], self._before[slots])
        self._backgrounds[0] = -1  # a dropped tile may have just changed, so step every tile once

    def snapshot(self) -> Pattern:
        slots = np.flatnonzero(self._now.any(axis=(1, 2)))
        columns, rows = np.array(self._places)[slots].T
        plane = Plane.from_tiles(columns, rows, self._now[slots]).moved(*self._origin)
        return Pattern(plane, background=self._backgrounds[-1])

    def population(self) -> int:
        return int(np.count_nonzero(self._now))

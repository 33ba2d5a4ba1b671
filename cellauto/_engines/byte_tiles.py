"""An endless grid held as tiles of bytes, so that time and memory follow the occupied area.

Tiles hold state XOR background, and are numbered by slot. Slot 0 is a tile that stays empty, and
stands in for every missing neighbour. A bounded side of the grid, as on a tube, is one tile long.
To step, each tile gets a *halo*, a border of its neighbours' cells as wide as the rule's reach (its
range). The padded tiles then go together to a *stepper*, a function that computes one generation.

Two generations are kept. A tile whose surroundings equal those of two generations ago will itself
repeat, and its older copy is already the answer. So still and period-2 regions cost nothing,
except under a `Choice`, where the same surroundings may give a different result.
"""

from functools import partial
from typing import Any

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import uniform_successors
from cellauto._core.grid import framing
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import BLOCK
from cellauto._core.world import Job
from cellauto._engines.byte_grid import ByteGridWorld, StepContext, Stepper, interior
from cellauto._engines.memory import out_of_memory
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.rounding import round_up
from cellauto._support.errors import RunError

_DIRECTIONS = (-1, 0, 1)
_LEAST_SIDE = 32  # of a tile, along an endless axis
_CELLS_PER_CALL = 2**22  # the most that are given to the stepper at once
_BYTES_PER_CELL = 4  # two generations, with room to grow
_SECONDS_PER_GENERATION = 3e-4
_SECONDS_PER_CELL = 1e-8
_UNKNOWN = -1  # in place of a past background: that generation's tiles cannot be reused


def start_byte_world(job: Job, seed: Pattern, step: Stepper) -> PacedWorld:
    """Start a world that runs a stepper: one array on a finite grid, and tiles on any other."""
    return ByteGridWorld(job, seed, step) if job.finite else ByteTileWorld(job, seed, step)


class ByteTileWorld(PacedWorld):
    """A world on the infinite plane, a tube or a strip, which adds tiles as the pattern spreads."""

    def __init__(self, job: Job, seed: Pattern, step: Stepper) -> None:
        self._job = job
        self._step = step
        self._reach = job.form.reach
        self._generation = seed.generation
        self._backgrounds = [_UNKNOWN, _UNKNOWN, seed.background]  # two ago, one ago and now
        # The grid's width and height, each None if it is endless.
        self._bounds = (job.grid.width, job.grid.height) if job.grid else (None, None)
        self._width, self._height = map(_tile_side, self._bounds, self._reach)

        plane = _align_with_grid(job, seed)
        self._origin = plane.x, plane.y
        columns, rows, tiles = plane.tiles(
            round_up(self._width, BLOCK), round_up(self._height, BLOCK)
        )
        tiles = tiles[:, : self._height, : self._width]
        self._lay_out(list(zip(columns.tolist(), rows.tolist())), tiles, tiles)

    def _lay_out(self, places: list[tuple[int, int]], current: Cells, previous: Cells) -> None:
        """Replace all tiles by these. A place is a tile's (column, row)."""
        self._slots: dict[tuple[int, int], int] = {}  # by place
        self._places = [(0, 0)]  # by slot
        self._current, self._previous = np.zeros((2, 1, self._height, self._width), np.uint8)
        self._neighbours = np.zeros((1, 3, 3), np.intp)  # [slot, 1 + dy, 1 + dx]
        self._add_tiles(places)
        slots = np.arange(1, len(self._places))
        self._current[slots] = current
        self._previous[slots] = previous
        self._changed = slots  # the tiles that differ from two generations ago
        self._add_reachable_neighbours(slots, current | previous)
        self._tile_limit = 2 * len(self._places) + 256  # past this, empty tiles are dropped

    def _add_tiles(self, places: list[tuple[int, int]]) -> None:
        """Add empty tiles, and link them with their neighbours."""
        self._reserve(len(self._places) + len(places))
        for x, y in places:
            slot = len(self._places)
            self._slots[x, y] = slot
            self._places.append((x, y))
            for dy in _DIRECTIONS:
                for dx in _DIRECTIONS:
                    if other := self._slots.get((x + dx, y + dy)):
                        self._neighbours[slot, 1 + dy, 1 + dx] = other
                        self._neighbours[other, 1 - dy, 1 - dx] = slot

    def _reserve(self, count: int) -> None:
        """Grow the arrays, if necessary, to hold `count` tiles, with 50% to spare."""
        if count <= len(self._current):
            return
        if _BYTES_PER_CELL * count * self._width * self._height > self._job.memory:
            raise out_of_memory(self._job)
        padding = ((0, count + count // 2 - len(self._current)), (0, 0), (0, 0))
        current = np.pad(self._current, padding)
        self._previous = np.pad(self._previous, padding)
        self._current = current
        self._neighbours = np.pad(self._neighbours, padding)

    def _margins(self, axis: int) -> dict[int, slice]:
        """The slice of a tile that its neighbour in each direction (-1, 0 or 1) can see.

        `axis` is 0 for x and 1 for y. A bounded axis has no neighbours, so only direction 0.
        """
        reach = self._reach[axis]
        if self._bounds[axis] or not reach:
            return {0: slice(None)}
        return {-1: slice(reach), 0: slice(None), 1: slice(-reach, None)}

    def _add_reachable_neighbours(self, slots: Array, tiles: Cells) -> None:
        """Add each missing neighbour that can see a live cell of these tiles."""
        new_places = set()
        for dy, rows in self._margins(1).items():
            for dx, columns in self._margins(0).items():
                unlinked = np.flatnonzero(self._neighbours[slots, 1 + dy, 1 + dx] == 0)
                if not len(unlinked):
                    continue
                margin_is_live = tiles[unlinked, rows, columns].any(axis=(1, 2))
                for slot in slots[unlinked[margin_is_live]]:
                    x, y = self._places[slot]
                    new_places.add((x + dx, y + dy))
        self._add_tiles(sorted(new_places))

    def _with_halos(self, slots: Array) -> Cells:
        """Copies of these tiles, each inside a halo."""
        neighbours = self._neighbours[slots]
        columns = self._margins(0)
        rows = self._margins(1)
        strips = []
        for dy in rows:
            # The neighbour at (dx, dy) sees this tile at (-dx, -dy), and gives that side of itself.
            pieces = [
                self._current[neighbours[:, 1 + dy, 1 + dx], rows[-dy], columns[-dx]]
                for dx in columns
            ]
            strips.append(np.concatenate(pieces, axis=2))
        padded = np.concatenate(strips, axis=1)
        if self._job.grid:  # a bounded axis has no neighbours, so its edges give the halo
            rx, ry = (reach if bound else 0 for reach, bound in zip(self._reach, self._bounds))
            mode: Any = "wrap" if self._job.grid.edges == "wrap" else "constant"
            padded = np.pad(padded, ((0, 0), (ry, ry), (rx, rx)), mode)
        return padded

    def _run(self, generations: int) -> int:
        for done in range(generations):
            try:
                self._step_generation()
            except RunError:
                self._backgrounds[:2] = _UNKNOWN, _UNKNOWN  # the older copies are half updated
                if done:
                    return done
                raise
            if len(self._places) > self._tile_limit:
                self._drop_empty_tiles()
        return generations

    def _step_generation(self) -> None:
        _, previous_background, background = self._backgrounds
        next_background = uniform_successors(self._job.form)[background]
        active = self._active_slots()
        changed = [active[:0]]  # never an empty list, which could not be concatenated
        tiles_per_call = max(1, _CELLS_PER_CALL // (self._width * self._height))
        for start in range(0, len(active), tiles_per_call):
            slots = active[start : start + tiles_per_call]
            tiles = self._step_tiles(slots, background) ^ np.uint8(next_background)
            differs = (tiles != self._previous[slots]).any(axis=(1, 2))
            changed.append(slots[differs])
            self._add_reachable_neighbours(slots, tiles)
            self._previous[slots] = tiles
        self._current, self._previous = self._previous, self._current
        self._changed = np.concatenate(changed)
        self._backgrounds = [previous_background, background, next_background]
        self._generation += 1
        cells_stepped = len(active) * self._width * self._height
        self.work_done += _SECONDS_PER_GENERATION + cells_stepped * _SECONDS_PER_CELL

    def _active_slots(self) -> Array:
        """The tiles to step: those beside a change, or all if the older copies cannot be reused."""
        two_ago, _, background = self._backgrounds
        if background != two_ago or isinstance(self._job.form, Choice):
            return np.arange(1, len(self._places))
        # For each slot, how many of the 3x3 tiles round it have changed. Slot 0 is never stepped.
        changed_neighbours = np.bincount(self._neighbours[self._changed].ravel())
        return np.flatnonzero(changed_neighbours[1:]) + 1

    def _step_tiles(self, slots: Array, background: int) -> Cells:
        """The next generation of these tiles, as true states rather than XOR the background."""
        padded = self._with_halos(slots)
        padded ^= background
        out = np.zeros_like(padded)
        width = out.shape[2]
        corners = partial(self._halo_corners, slots)
        context = StepContext(self._generation, corners, [self._job.random_seed])
        # The tiles step as one tall array. What leaks between them falls in their halos.
        self._step(padded.reshape(-1, width), out.reshape(-1, width), context)
        return interior(out, self._reach)

    def _halo_corners(self, slots: Array) -> list[tuple[int, int]]:
        """The position of the first cell of each tile's halo."""
        x = self._origin[0] - self._reach[0]
        y = self._origin[1] - self._reach[1]
        places = (self._places[slot] for slot in slots)
        return [(x + column * self._width, y + row * self._height) for column, row in places]

    def _drop_empty_tiles(self) -> None:
        slots = np.flatnonzero((self._current | self._previous).any(axis=(1, 2)))
        places = [self._places[slot] for slot in slots]
        self._lay_out(places, self._current[slots], self._previous[slots])
        # A dropped tile may have just changed, so step every tile once.
        self._backgrounds[0] = _UNKNOWN

    def snapshot(self) -> Pattern:
        slots = np.flatnonzero(self._current.any(axis=(1, 2)))
        columns, rows = np.array(self._places)[slots].T
        plane = Plane.from_tiles(columns, rows, self._current[slots]).moved(*self._origin)
        return Pattern(plane, background=self._backgrounds[-1])

    def population(self) -> int:
        return int(np.count_nonzero(self._current))


def _tile_side(bound: int | None, reach: int) -> int:
    """The length of a tile along one axis: the grid's own if bounded, or at least two reaches."""
    return bound or max(_LEAST_SIDE, round_up(2 * reach, BLOCK))


def _align_with_grid(job: Job, seed: Pattern) -> Plane:
    """The seed's cells in a plane whose corner, where tiles start, is on any bounded edge."""
    if not job.grid:
        return seed._plane
    box = seed.box
    if not box:
        return Plane.empty()
    frame = framing(job.grid, box)
    return Plane(seed._plane.square_holding(frame), frame.x, frame.y)

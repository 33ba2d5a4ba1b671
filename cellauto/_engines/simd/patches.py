"""A finite grid with any edges, of bits or of bytes, in patches that sleep when nothing changes.

Two generations are kept, each inside a halo. A patch whose surroundings are as they were two
generations ago will repeat, and its older copy is already the answer; so still and period-2
regions cost nothing. A seam is one cell of the halo and the cell that it shows, and is copied only
when that cell's patch is awake. A patch is some rows of one or more vectors.

Under a `Choice`, only empty patches among empty ones sleep, and only if empty space stays so.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.choice import Choice, stays_uniform
from cellauto._core.forms import Form, Tree, after_uniform
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import mosaic
from cellauto._core.store import Raster
from cellauto._core.world import Job
from cellauto._engines.draws import places_of
from cellauto._engines.native.jit import Call, aligned_words
from cellauto._engines.native.rule_code import rule_code
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.simd.bit_planes import (
    as_bits,
    as_states,
    plane_count,
    row_loop,
    runs_as_bits,
)
from cellauto._engines.simd.choice_steps import (
    bound_for_bits,
    bound_for_bytes,
    chooses_bits,
    has_kernel,
)
from cellauto._engines.simd.form_calls import Binder, binder_for, tally_loop
from cellauto._engines.simd.patch_kernels import (
    GENERATIONS_DONE,
    NEVER_RESTS,
    RESTS_IF_EMPTY,
    STEPPED,
    run_patches,
)
from cellauto._engines.simd.patch_layout import layout_for
from cellauto._support.threads import in_parallel

_SECONDS_A_THREAD = 2e-5  # of one generation's work, to repay waiting for it
_SECONDS_A_GENERATION = 5e-7


def suits(job: Job, seed: Pattern) -> bool:
    """Empty space that lies beyond an edge, or in a window, must repeat every second generation."""
    form, joined = job.form, job.grid is not None and job.finite and job.grid.edges != "dead"
    steady = joined or form.background_after(seed.background, 2) == seed.background
    if isinstance(form, Choice):
        return steady and has_kernel(form) and (job.finite or _rests(form, seed.background))
    return steady and (runs_as_bits(form) or binder_for(form) is not None)


def _rests(form: Choice, background: int) -> bool:
    return background == after_uniform(form)[0] == 0 and stays_uniform(form, 0)


def bit_planes_for(form: Form) -> int:
    """0 if a cell is a byte."""
    return plane_count(form) if runs_as_bits(form) or chooses_bits(form) else 0


def loop_for(form: Form) -> tuple[Any, ...] | None:
    """The key of the rule's own code. Without one, a kernel for any rule of its form steps it."""
    return row_loop(form) if runs_as_bits(form) else tally_loop(form)


def seconds_a_cell(form: Form) -> float:
    """A nominal cost, for the choice of engine and of threads."""
    if runs_as_bits(form):
        return 4e-11 * plane_count(form)
    if isinstance(form, Choice):
        in_bytes = sum(5e-10 + (seconds_a_cell(each) if each else 0) for each in form.forms)
        return 1e-10 * len(form.ends) if chooses_bits(form) else in_bytes
    return (
        6e-10 * len(form.offsets) if isinstance(form, Tree) else 2e-10 if tally_loop(form) else 1e-9
    )


class PatchWorld(PacedWorld):
    """`brinks` says along which axes the grid is only a window on something larger.

    Such a world stops when a change comes near an end, and its empty space is the seed's
    background. Its first cell lies at `corner`, which matters to a `Choice`.
    """

    def __init__(
        self,
        job: Job,
        seed: Pattern,
        brinks: tuple[bool, bool] = (False, False),
        corner: tuple[int, int] = (0, 0),
    ) -> None:
        grid, form = job.grid, job.form
        assert grid and grid.width and grid.height
        self._job, self._grid, self._frame = job, grid, Box(0, 0, grid.width, grid.height)
        self._in_bits, self._is_window, self.at_brink = bit_planes_for(form), any(brinks), False
        self._generation, self._corner = seed.generation, corner
        self._code = rule_code(*key) if (key := loop_for(form)) else None
        self._beyond, self._parity, self._share = seed.background, 0, 1.0
        self._lay_out(brinks)
        self._own: list[tuple[tuple[Array, ...], list[Call]]] = []
        self._load(seed)
        self._call(0, threads=1)  # loads the kernels now, rather than in the first step
        self._batch = max(1, int(0.01 / self._dense_seconds))

    def _lay_out(self, brinks: tuple[bool, bool]) -> None:
        form, generated = self._job.form, self._code is not None
        self._patch, empty = layout_for(self._grid, form.reach, self._in_bits, generated, brinks)
        if isinstance(form, Choice):
            empty = empty._replace(
                sleep=RESTS_IF_EMPTY if _rests(form, self._beyond) else NEVER_RESTS
            )
        self._patches = empty._replace(
            words=aligned_words(*empty.words.shape),
            awake=np.zeros(empty.awake.shape, np.uint8),
            changed=np.zeros(empty.changed.shape, np.uint8),
        )
        self._bytes = self._patches.words.view(np.uint8)
        (rows, columns), size = empty.changed[1:-1, 2:-1].shape, 8 * empty.masks.shape[1]
        self._planes = [
            self._bytes[
                :, empty.top : empty.top + rows * empty.height, start : start + size * columns
            ]
            for start in range(size, empty.planes * empty.apart, empty.apart)
        ]
        self._dense_seconds = self._frame.area * seconds_a_cell(form)

    def _load(self, seed: Pattern) -> None:
        """As if all had been empty space for the two generations before."""
        form, patches = self._job.form, self._patches
        ground = seed.background if self._is_window or self._grid.edges == "dead" else 0
        for parity, state in enumerate((ground, after_uniform(form)[ground])):
            if state:
                self._bytes[parity] = 255 if self._in_bits else state
        plane, (_, _, wide, tall) = seed._plane, self._patch
        occupied = patches.changed[1:-1, 2:-1]
        if isinstance(plane.store.plain, Raster) and (box := seed.box):
            x, y = box.x // wide, box.y // tall
            right, bottom = -(-box.right // wide), -(-box.bottom // tall)
            for band in Box(x * wide, y * tall, (right - x) * wide, (bottom - y) * tall).bands(
                tall
            ):
                shape = band.height // tall, tall, right - x, wide
                cells = plane.window(band).reshape(shape).swapaxes(1, 2)
                place = np.s_[band.y // tall : band.bottom // tall, x:right]
                occupied[place] = cells.any(axis=(2, 3))
                self._put(place, cells ^ np.uint8(ground) if ground else cells)
        elif seed.box:
            columns, rows, cells = Plane(plane.square_holding(self._frame)).tiles(wide, tall)
            occupied[rows, columns] = 1
            self._put((rows, columns), cells ^ np.uint8(ground))
        occupied |= form.background_after(ground, 2) != ground or patches.sleep == NEVER_RESTS
        self._ground, self._fresh = ground, 2

    def _in_patches(self, plane: Cells, parity: int) -> Array:
        """A view [row, column, y, byte]."""
        rows, columns = self._patches.changed[1:-1, 2:-1].shape
        return np.reshape(plane[parity], (rows, self._patch.height, columns, -1)).swapaxes(1, 2)

    def _put(self, place: Any, cells: Cells) -> None:
        for n, plane in enumerate(self._planes):
            self._in_patches(plane, 0)[place] = as_bits(cells, n) if self._in_bits else cells

    def _get(self, place: Any) -> Array:
        planes = [self._in_patches(plane, self._parity)[place] for plane in self._planes]
        return as_states(planes) if self._in_bits else planes[0]

    def _run(self, generations: int) -> int:
        form, patches = self._job.form, self._patches
        if self._fresh:
            # The older copy is no true past yet, so trust it only where all has been empty space.
            patches.awake[self._parity] |= _grown(patches.changed)
            patches.awake[self._parity, :, 0] = 1
            generations = 1
        worth = 1 + int(self._share * self._dense_seconds / _SECONDS_A_THREAD)
        done, stepped = generations, 0
        if self._share or self._fresh:  # otherwise all is asleep, and nothing can wake it
            done, stepped = self._call(generations, min(self._job.threads, worth))
            self.work_done += done * _SECONDS_A_GENERATION
        self._parity, self.at_brink = (self._parity + done) % 2, done < generations
        self._share = stepped * self._patch.area / (done * self._frame.area) if done else 1
        self.work_done += stepped * self._patch.area * seconds_a_cell(form)
        self._beyond = form.background_after(self._beyond, done)
        self._ground = form.background_after(self._ground, done)
        self._fresh, self._generation = max(self._fresh - done, 0), self._generation + done
        return done

    def _call(self, generations: int, threads: int) -> tuple[int, int]:
        """How many generations were run, and how many patches stepped."""
        while len(self._own) < threads:
            self._own.append(self._for_a_thread())
        code, shared = self._code.address if self._code else 0, np.zeros(5, np.int64)
        plan = (
            code,
            self._parity,
            self._generation % 2**64,
            generations,
            1 if threads == 1 else 4 * threads,
        )
        arguments = self._patches, self._bytes.reshape(2, -1), plan, shared
        in_parallel(lambda own: run_patches(*arguments, own[0]), self._own[:threads])
        return int(shared[GENERATIONS_DONE]), int(shared[STEPPED])

    def _for_a_thread(self) -> tuple[tuple[Array, ...], list[Call]]:
        patches, span = self._patches, np.zeros(5, np.int64)
        bind = None if self._code else self._binder()
        calls = [bind(self._bytes[n], self._bytes[1 - n], span) for n in (0, 1)] if bind else []
        old = aligned_words(patches.height + 1, patches.words.shape[2])
        return (old, span, np.array([call.address for call in calls], np.int64)), calls

    def _binder(self) -> Binder | None:
        if not isinstance(form := self._job.form, Choice):
            return binder_for(form)
        first = self._corner[0] - self._patch.width, self._corner[1] - self._patches.top
        places = places_of([first], [self._job.random_seed], self._bytes.shape[1])
        if self._in_bits:
            return partial(bound_for_bits, form, places=places)
        return partial(bound_for_bytes, form, places=places, generated=True)

    @property
    def is_crowded(self) -> bool:
        return self._share > 0.5 and not self._fresh

    def snapshot(self) -> Pattern:
        background = self._ground if self._is_window else 0
        used = self._patches.changed[1:-1, 2:-1] | (self._ground != background)
        rows, columns = np.nonzero(used)
        if not len(rows):
            return replace(Pattern(Plane.empty(), background=background), _beyond=self._beyond)
        (_, _, wide, tall), (_, _, width, height) = self._patch, self._frame
        x, y, right, bottom = int(columns.min()), int(rows[0]), columns.max() + 1, rows[-1] + 1
        if 4 * len(rows) > (right - x) * (bottom - y):
            cells = mosaic(self._get(np.s_[y:bottom, x:right]))[
                : height - y * tall, : width - x * wide
            ]
            plane = Plane(Raster(cells ^ np.uint8(background)), x * wide, y * tall)
        else:
            cells = self._get((rows, columns)) ^ np.uint8(background)
            cells[rows == len(used) - 1, (height - 1) % tall + 1 :] = 0
            cells[columns == used.shape[1] - 1, :, (width - 1) % wide + 1 :] = 0
            plane = Plane.from_tiles(columns, rows, cells)
        return replace(Pattern(plane, background=background), _beyond=self._beyond)


def _grown(marks: Array) -> Array:
    rows = marks | np.roll(marks, 1, 0) | np.roll(marks, -1, 0)
    grown: Array = rows | np.roll(rows, 1, 1) | np.roll(rows, -1, 1)
    return grown

"""A finite grid with any edges, of bits or of bytes, in patches that sleep when nothing changes.

A patch is a small rectangle of cells: a few rows, each one or more SIMD vectors wide. Two
generations are kept, in two buffers. A patch whose surroundings are as they were two generations
ago will repeat, and its older copy is already the answer, so it sleeps: it is not stepped. Still
and period-2 regions therefore cost nothing. Arrays with an entry for each patch are called maps.

Each buffer has a halo, a border that holds whatever lies across the grid's edges. A cell is copied
to it only when the patch that it comes from is awake.

Under a `Choice`, only empty patches among empty ones sleep, and only if empty space stays so.

An endless grid is run through a finite window, whose edges along an endless axis are called open.
The world stops when a change comes near one, and its owner then starts another in a larger window.

This file loads and reads the cells and chooses the threads. The kernel `run_patches` steps them.
"""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.choice import Choice, stays_uniform
from cellauto._core.forms import Form, Tree, uniform_successors
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.quadtree import mosaic
from cellauto._core.store import Raster
from cellauto._core.world import Job
from cellauto._engines.draws import row_start_positions
from cellauto._engines.native.jit import Call, aligned_words
from cellauto._engines.native.rule_code import LoopKey, rule_code
from cellauto._engines.pacing import PacedWorld
from cellauto._engines.rounding import ceil_div
from cellauto._engines.simd.bit_planes import (
    pack_plane,
    plane_count,
    row_loop_key,
    runs_as_bits,
    unpack_planes,
)
from cellauto._engines.simd.byte_calls import Binder, binder_for, tally_loop_key
from cellauto._engines.simd.choice_calls import (
    bind_bit_choice,
    bind_byte_choice,
    choice_runs_as_bits,
    has_kernels,
)
from cellauto._engines.simd.patch_kernels import (
    ANY_IN_ROW,
    FIRST_COLUMN,
    FIRST_ROW,
    GENERATIONS_DONE,
    NEVER_SLEEPS,
    PATCHES_STEPPED,
    SHARED_WORDS,
    SLEEPS_IF_EMPTY,
    SLEEPS_IF_REPEATING,
    PatchScratch,
    run_patches,
)
from cellauto._engines.simd.patch_layout import lay_out_patches
from cellauto._support.threads import in_parallel

_SECONDS_PER_THREAD = 2e-5  # of one generation's work, to repay waiting for a thread
_SECONDS_PER_GENERATION = 5e-7
_SECONDS_IN_FIRST_CALL = 0.01
_TASKS_PER_THREAD = 4
_SPARSEST_RASTER = 4  # a snapshot is a raster if more than one in this many of its patches is used


def can_run(job: Job, seed: Pattern) -> bool:
    """Whether patches can run a job, given a window if its grid is endless.

    Empty space beyond a dead edge or a window is never stepped, so it must repeat every second
    generation. The rule must also have a kernel, which one with very many neighbours does not.
    """
    form = job.form
    edges_are_joined = job.grid is not None and job.finite and job.grid.edges != "dead"
    if not edges_are_joined:
        background_repeats = form.background_after(seed.background, 2) == seed.background
        if not background_repeats:
            return False
    if isinstance(form, Choice):
        return has_kernels(form) and (job.finite or _stays_empty(form, seed.background))
    return runs_as_bits(form) or binder_for(form) is not None


def bit_planes_for(form: Form) -> int:
    """The number of bit planes in which patches hold a rule's cells, or 0 if a cell is a byte."""
    return plane_count(form) if runs_as_bits(form) or choice_runs_as_bits(form) else 0


def loop_key(form: Form) -> LoopKey | None:
    """The `rule_code` key of a rule's inner loop, or None if it runs on a general kernel."""
    return row_loop_key(form) if runs_as_bits(form) else tally_loop_key(form)


def seconds_per_cell(form: Form) -> float:
    """The estimated time to step one cell, for choosing the engine and the number of threads."""
    if runs_as_bits(form):
        return 4e-11 * plane_count(form)
    if isinstance(form, Choice):
        if choice_runs_as_bits(form):
            return 1e-10 * len(form.ends)  # for each range of random numbers that it tells apart
        return sum(5e-10 + (seconds_per_cell(part) if part else 0) for part in form.forms)
    if isinstance(form, Tree):
        return 6e-10 * len(form.offsets)
    return 2e-10 if tally_loop_key(form) else 1e-9


def _stays_empty(form: Choice, background: int) -> bool:
    """Whether the background is state 0, and stays so whatever the parity and random numbers."""
    return background == uniform_successors(form)[0] == 0 and stays_uniform(form, 0)


def _sleep_condition(form: Form, background: int) -> int:
    if not isinstance(form, Choice):
        return SLEEPS_IF_REPEATING
    return SLEEPS_IF_EMPTY if _stays_empty(form, background) else NEVER_SLEEPS


class _Worker(NamedTuple):
    """One thread's scratch, and the calls whose addresses it holds, which must stay alive."""

    scratch: PatchScratch
    calls: list[Call]


class PatchWorld(PacedWorld):
    """A world in patches.

    `open_axes` says whether, along x and along y, the job's grid is only a window. A window's empty
    space is the seed's background. Its first cell lies at `corner`, which matters to a `Choice`.
    """

    def __init__(
        self,
        job: Job,
        seed: Pattern,
        open_axes: tuple[bool, bool] = (False, False),
        corner: tuple[int, int] = (0, 0),
    ) -> None:
        grid = job.grid
        assert grid and grid.width and grid.height
        self.reached_open_edge = False
        self._job = job
        self._grid = grid
        self._frame = Box(0, 0, grid.width, grid.height)
        self._is_window = any(open_axes)
        self._corner = corner
        self._generation = seed.generation
        self._beyond = seed.background  # the state beyond dead edges
        # The state of the patches that have never changed.
        self._empty_state = seed.background if self._is_window or grid.edges == "dead" else 0
        self._buffer = 0  # the one that holds the current generation
        self._warm_up = 2  # the generations left until both buffers hold cells that were stepped
        self._awake_share = 1.0  # the fraction of the grid that the last call stepped
        self._seconds_if_all_awake = self._frame.area * seconds_per_cell(job.form)
        self._bit_planes = bit_planes_for(job.form)
        key = loop_key(job.form)
        self._code = rule_code(*key) if key else None
        self._workers: list[_Worker] = []
        self._allocate(open_axes)
        self._load(seed)
        self._call_kernel(0, threads=1)  # loads the kernels now, rather than in the first step
        first_call_generations = int(_SECONDS_IN_FIRST_CALL / self._seconds_if_all_awake)
        self._generations_per_call = max(1, first_call_generations)

    @property
    def is_mostly_awake(self) -> bool:
        """Whether more than half of the grid is being stepped, so that sleeping saves little."""
        return self._awake_share > 0.5 and not self._warm_up

    def _allocate(self, open_axes: tuple[bool, bool]) -> None:
        """Make the arrays, and views of them that leave out the halo and the maps' margins."""
        form = self._job.form
        self._patch, template = lay_out_patches(
            self._grid, form.reach, self._bit_planes, self._code is not None, open_axes
        )
        self._patches = template._replace(
            words=aligned_words(*template.words.shape),
            awake=np.zeros(template.awake.shape, np.uint8),
            changed=np.zeros(template.changed.shape, np.uint8),
            sleep=_sleep_condition(form, self._beyond),
        )
        self._bytes = self._patches.words.view(np.uint8)
        # [row, column]: whether each patch has ever been other than empty space.
        self._changed = self._patches.changed[FIRST_ROW:-1, FIRST_COLUMN:-1]
        rows, columns = self._changed.shape
        patch_bytes = 8 * template.masks.shape[1]
        ys = slice(template.top, template.top + rows * template.height)
        starts = range(patch_bytes, template.planes * template.plane_stride, template.plane_stride)
        # One view as [buffer, y, byte] for each bit plane, or just one if a cell is a byte.
        self._planes = [self._bytes[:, ys, x : x + patch_bytes * columns] for x in starts]

    def _load(self, seed: Pattern) -> None:
        """Write the seed, as if all had been empty space for the two generations before."""
        form = self._job.form
        empty = self._empty_state
        for buffer, state in enumerate((empty, uniform_successors(form)[empty])):
            if state:
                self._bytes[buffer] = 255 if self._bit_planes else state  # 255 is 8 live cells
        box = seed.box
        if isinstance(seed._plane.store.plain, Raster) and box:
            self._load_dense(seed._plane, box)
        elif box:
            self._load_sparse(seed._plane)
        # If empty space itself does not repeat, no patch can be left out as empty.
        if form.background_after(empty, 2) != empty or self._patches.sleep == NEVER_SLEEPS:
            self._changed[:] = 1

    def _load_dense(self, plane: Plane, box: Box) -> None:
        """Write all the patches that a box touches, a few rows of patches at a time."""
        _, _, width, height = self._patch
        left, top = box.x // width, box.y // height
        right, bottom = ceil_div(box.right, width), ceil_div(box.bottom, height)
        covered = Box(left * width, top * height, (right - left) * width, (bottom - top) * height)
        for band in covered.bands(height):
            shape = band.height // height, height, right - left, width
            cells = plane.window(band).reshape(shape).swapaxes(1, 2)  # [row, column, y, x]
            selection = np.s_[band.y // height : band.bottom // height, left:right]
            self._changed[selection] = cells.any(axis=(2, 3))
            if self._empty_state:
                cells = cells ^ np.uint8(self._empty_state)
            self._write(selection, cells)

    def _load_sparse(self, plane: Plane) -> None:
        """Write only the patches that are occupied."""
        from_origin = Plane(plane.square_holding(self._frame))
        columns, rows, cells = from_origin.tiles(self._patch.width, self._patch.height)
        self._changed[rows, columns] = 1
        self._write((rows, columns), cells ^ np.uint8(self._empty_state))

    def _by_patch(self, plane: Cells, buffer: int) -> Array:
        """A view of one buffer of a plane as [row, column, y, byte]."""
        rows, columns = self._changed.shape
        return np.reshape(plane[buffer], (rows, self._patch.height, columns, -1)).swapaxes(1, 2)

    def _write(self, selection: Any, cells: Cells) -> None:
        """Set the states of the patches that an index of (rows, columns) selects."""
        for n, plane in enumerate(self._planes):
            content = pack_plane(cells, n) if self._bit_planes else cells
            self._by_patch(plane, self._buffer)[selection] = content

    def _read(self, selection: Any) -> Array:
        """The states of the patches that an index of (rows, columns) selects."""
        planes = [self._by_patch(plane, self._buffer)[selection] for plane in self._planes]
        return unpack_planes(planes) if self._bit_planes else planes[0]

    def _run(self, generations: int) -> int:
        form = self._job.form
        if self._warm_up:
            # The older buffer is not a real past yet, so trust it only in empty space.
            awake = self._patches.awake[self._buffer]
            awake |= _with_neighbours(self._patches.changed)
            awake[:, ANY_IN_ROW] = 1
            generations = 1
        if self._awake_share or self._warm_up:
            seconds = self._awake_share * self._seconds_if_all_awake
            threads = min(self._job.threads, 1 + int(seconds / _SECONDS_PER_THREAD))
            done, patches_stepped = self._call_kernel(generations, threads)
            self.work_done += done * _SECONDS_PER_GENERATION
        else:  # all is asleep, and nothing can wake it
            done = generations
            patches_stepped = 0
        cells_stepped = patches_stepped * self._patch.area
        self.work_done += cells_stepped * seconds_per_cell(form)
        self.reached_open_edge = done < generations
        self._awake_share = cells_stepped / (done * self._frame.area) if done else 1
        self._buffer = (self._buffer + done) % 2
        self._beyond = form.background_after(self._beyond, done)
        self._empty_state = form.background_after(self._empty_state, done)
        self._warm_up = max(self._warm_up - done, 0)
        self._generation += done
        return done

    def _call_kernel(self, generations: int, threads: int) -> tuple[int, int]:
        """Run the kernel, and return how many generations it ran and patches it stepped."""
        while len(self._workers) < threads:
            self._workers.append(self._make_worker())
        code = self._code.address if self._code else 0
        parts = 1 if threads == 1 else _TASKS_PER_THREAD * threads
        plan = code, self._buffer, self._generation % 2**64, generations, parts
        shared = np.zeros(SHARED_WORDS, np.int64)
        cells = self._bytes.reshape(2, -1)
        in_parallel(
            lambda worker: run_patches(self._patches, cells, plan, shared, worker.scratch),
            self._workers[:threads],
        )
        return int(shared[GENERATIONS_DONE]), int(shared[PATCHES_STEPPED])

    def _make_worker(self) -> _Worker:
        # The kernel writes here the rectangle and the generation that the calls are to step. There
        # is a call from each buffer to the other, unless the rule has an inner loop of its own.
        span = np.zeros(5, np.int64)
        bind = None if self._code else self._binder()
        calls = [bind(self._bytes[n], self._bytes[1 - n], span) for n in (0, 1)] if bind else []
        scratch = PatchScratch(
            saved=aligned_words(self._patch.height + 1, self._patches.words.shape[2]),
            span=span,
            calls=np.array([call.address for call in calls], np.int64),
        )
        return _Worker(scratch, calls)

    def _binder(self) -> Binder | None:
        """For a rule with no inner loop of its own, what prepares calls to a general kernel.

        The result takes (cells, out, span), and gives a call that steps `cells` into `out`.
        """
        form = self._job.form
        if not isinstance(form, Choice):
            return binder_for(form)
        halo_corner = self._corner[0] - self._patch.width, self._corner[1] - self._patches.top
        row_starts = row_start_positions(
            [halo_corner], [self._job.random_seed], self._bytes.shape[1]
        )
        if self._bit_planes:
            return partial(bind_bit_choice, form, row_starts=row_starts)
        return partial(bind_byte_choice, form, row_starts=row_starts, use_loops=True)

    def snapshot(self) -> Pattern:
        background = self._empty_state if self._is_window else 0
        # Patches that never changed can be left out, if their state is the pattern's background.
        rows, columns = np.nonzero(self._changed | (self._empty_state != background))
        plane = self._copy_patches(rows, columns, background) if len(rows) else Plane.empty()
        return replace(Pattern(plane, background=background), _beyond=self._beyond)

    def _copy_patches(self, rows: Array, columns: Array, background: int) -> Plane:
        """A plane with the cells of these patches, without any that lie outside the grid."""
        _, _, width, height = self._patch
        left, top = int(columns.min()), int(rows[0])
        right, bottom = columns.max() + 1, rows[-1] + 1
        patches_in_box = (right - left) * (bottom - top)
        if _SPARSEST_RASTER * len(rows) > patches_in_box:  # dense enough for one array
            x, y = left * width, top * height
            cells = mosaic(self._read(np.s_[top:bottom, left:right]))
            cells = cells[: self._frame.height - y, : self._frame.width - x]
            return Plane(Raster(cells ^ np.uint8(background)), x, y)
        cells = self._read((rows, columns)) ^ np.uint8(background)
        last_row, last_y = divmod(self._frame.height - 1, height)
        last_column, last_x = divmod(self._frame.width - 1, width)
        cells[rows == last_row, last_y + 1 :] = 0
        cells[columns == last_column, :, last_x + 1 :] = 0
        return Plane.from_tiles(columns, rows, cells)


def _with_neighbours(marks: Array) -> Array:
    """A map of patches with the eight neighbours of each marked patch marked too."""
    columns = marks | np.roll(marks, 1, 0) | np.roll(marks, -1, 0)
    blocks: Array = columns | np.roll(columns, 1, 1) | np.roll(columns, -1, 1)
    return blocks

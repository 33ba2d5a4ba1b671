"""Choosing how a compiled `simd` world holds its cells, and what follows from that choice.

There are four layouts:

    tiles     squares of bits on the infinite plane, which are added as the pattern spreads
    bands     horizontal strips of bits on a finite grid, all stepped in every generation
    patches   small rectangles of bits or bytes, which are skipped where nothing changes
    bytes     plain arrays with a byte for each cell

Patches need a finite grid. On an endless one they cover a window: a rectangle round the pattern,
with room to grow.

`choose_layout` only decides. From its answer, `code_needed` says what would have to be compiled,
and `start_in_layout` builds the world.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

from cellauto._core.box import Box
from cellauto._core.grid import Grid, framing
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job, World
from cellauto._engines.byte_tiles import start_byte_world
from cellauto._engines.native.compile_budget import CodeNeeded
from cellauto._engines.native.rule_code import seconds_to_get
from cellauto._engines.simd import bands, patches, tiles
from cellauto._engines.simd.band_kernels import run_bands
from cellauto._engines.simd.byte_steps import byte_kernel_for, byte_stepper
from cellauto._engines.simd.choice_calls import choice_runs_as_bits
from cellauto._engines.simd.choice_kernels import choose_bits
from cellauto._engines.simd.patch_kernels import run_patches
from cellauto._engines.simd.tile_kernels import run_rounds

# A grid is sparse if it has more than _SPARSE_RATIO cells for each live cell, and more than
# _SPARSE_AREA cells in all.
_SPARSE_RATIO = 200
_SPARSE_AREA = 2**16
_LEAST_MARGIN = 768  # cells round the pattern in a window: three patches of bits
_MARGIN_REACHES = 6  # the margin is also at least this many times the range of the rule
_HALO_ROWS = 32  # an allowance for the rows above and below a window
_MOST_WINDOW_BYTES = 2**29


class SimdLayout(NamedTuple):
    """A way to hold a world's cells. Patches on an endless grid cover only a finite `window`."""

    kind: Literal["tiles", "bands", "patches", "bytes"]
    window: Box | None = None


def choose_layout(job: Job, seed: Pattern) -> SimdLayout:
    """The fastest layout that can run a job from this seed.

    Bands step every cell and have the least overhead. Patches skip the regions that have settled,
    so they are better on a sparse grid. Plain bytes can run anything.
    """
    if tiles.can_run(job):
        return SimdLayout("tiles")
    patches_can_run = patches.can_run(job, seed)
    if bands.can_run(job):
        patches_are_better = patches_can_run and _is_sparse(job, seed)
        if not patches_are_better:
            return SimdLayout("bands")
    if patches_can_run:
        if job.finite:
            return SimdLayout("patches")
        if window := _choose_window(job, seed):
            return SimdLayout("patches", window)
    return SimdLayout("bytes")


def code_needed(job: Job, seed: Pattern) -> CodeNeeded:
    """The kernels that a compiled world would load, and the seconds to get its inner loop."""
    form = job.form
    kind = choose_layout(job, seed).kind
    if kind == "tiles":
        return CodeNeeded([run_rounds], seconds_to_get(tiles.tile_loop_key(form)))
    if kind == "bytes":
        return CodeNeeded([byte_kernel_for(form)], 0)
    # The driver walks over the grid. It calls the rule's own inner loop if there is one, and
    # otherwise a second kernel that serves any rule.
    driver = run_bands if kind == "bands" else run_patches
    if key := patches.loop_key(form):
        return CodeNeeded([driver], seconds_to_get(key))
    step_kernel = choose_bits if choice_runs_as_bits(form) else byte_kernel_for(form)
    return CodeNeeded([driver, step_kernel], 0)


def start_in_layout(layout: SimdLayout, job: Job, seed: Pattern) -> World:
    """Build a compiled world. One in a window counts its positions from the window's corner."""
    if layout.kind == "tiles":
        return tiles.TileWorld(job, seed)
    if layout.kind == "bands":
        return bands.BandWorld(job, seed)
    if layout.kind == "bytes":
        return start_byte_world(job, seed, byte_stepper(job.form, job.threads))
    window = layout.window
    if window is None:
        return patches.PatchWorld(job, seed)
    full_grid = job.grid or Grid(None, None, "dead")  # a side of None is endless
    return patches.PatchWorld(
        replace(job, grid=Grid(window.width, window.height, full_grid.edges)),
        seed.moved(-window.x, -window.y),
        open_axes=(not full_grid.width, not full_grid.height),
        corner=(window.x, window.y),
    )


def _is_sparse(job: Job, seed: Pattern) -> bool:
    area = framing(job.grid, Box(0, 0, 0, 0)).area if job.grid else 0
    return area > max(_SPARSE_AREA, _SPARSE_RATIO * seed.population)


def _choose_window(job: Job, seed: Pattern) -> Box | None:
    """A finite part of an endless grid with room to grow, or None if that needs too much memory."""
    box = seed.box or Box(0, 0, 1, 1)
    least_margin = max(_LEAST_MARGIN, _MARGIN_REACHES * max(job.form.reach))
    window = box.grown(max(least_margin, max(box.width, box.height) // 2))
    if job.grid:
        window = framing(job.grid, window)
    cells_with_halo = (window.width + least_margin) * (window.height + _HALO_ROWS)
    bits_per_cell = patches.bit_planes_for(job.form) or 8  # with no bit planes, a cell is a byte
    size_in_bytes = 2 * cells_with_halo * bits_per_cell // 8  # two generations are kept
    return window if size_in_bytes <= min(job.memory // 2, _MOST_WINDOW_BYTES) else None

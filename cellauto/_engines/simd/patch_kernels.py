"""The kernel that steps a finite grid in patches: small rectangles that sleep while they repeat.

Two buffers hold alternate generations, and `buffer` is the number of the current one. A step
overwrites the other, which holds the generation before. Comparing the new cells with those that
they replace shows what differs from two generations ago, and only the patches that can see such a
difference are woken for the next step. Any other patch would repeat, so the other buffer already
holds its next cells. Arrays with an entry for each patch, such as `awake`, are called maps.

The halo is a border of cells round the grid. Where edges are joined, as on a torus, it copies the
cells across the join. A seam is one cell of the halo together with the cell of the grid that it
copies. On an endless grid the patches cover only a finite window, whose edges along an endless axis
are called open. The kernel stops when a patch at an open edge wakes.

A cell is a byte, or else one bit in each of one or more bit planes.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._engines.native.jit import (
    VECTOR_BYTES,
    Kernel,
    address_of,
    call_bound,
    call_code,
    compare_columns,
    copy_column,
    copy_words,
    fetch_and_add,
    helper,
    increment,
    subroutine,
    wait_for,
)
from cellauto._engines.simd.byte_kernels import SPAN_GENERATION, set_span

# The counters that threads share.
SHARED_WORDS = 5
NEXT_TASK, FINISHED_TASKS, GENERATIONS_DONE, STOPPED, PATCHES_STEPPED = range(SHARED_WORDS)

SLEEPS_IF_REPEATING, SLEEPS_IF_EMPTY, NEVER_SLEEPS = range(3)  # when a patch may sleep

# The fields of a border entry. It describes the seams that run from one patch to another or, with
# AT_OPEN_EDGE and no seams, a patch at an open edge. Rows and columns are positions in the maps.
BORDER_FIELDS = 7
ROW, COLUMN, AT_OPEN_EDGE, FIRST_SEAM, END_SEAM, TARGET_ROW, TARGET_COLUMN = range(BORDER_FIELDS)

# The position in the maps of the grid's first patch.
FIRST_ROW = 1
FIRST_COLUMN = 2
ANY_IN_ROW = 0  # the column of `awake` that says whether any patch in the row is

_OUTSIDE_GRID = 2  # an index into `Patches.masks`
# Flags for where a patch has changed, as `compare_columns` returns them. Bit 0 is any change.
_WEST = 2
_EAST = 4
_EVERYWHERE = 7
_ONE = np.uint64(1)


class Patches(NamedTuple):
    """A grid in patches: its cells, the maps with an entry for each patch, and its geometry.

    The maps have a spare row and column all round, so that waking needs no bounds checks. The
    column ANY_IN_ROW comes before those. A row of `words` holds each bit plane in turn, and each
    plane has a spare patch at both ends, which holds the halo.
    """

    words: Array  # [buffer, y, word]
    awake: Array  # [buffer, row, column]
    changed: Array  # [row, column]: whether the patch has ever been other than empty space
    # [mask, word of a patch's row]: the cells that the west neighbour can see, those that the east
    # one can, and those of the last patch in a row that lie outside the grid
    masks: Array
    seams: Array  # rows of (source, target), as offsets in bits
    border: Array  # rows of BORDER_FIELDS
    top: int  # the y in `words` of the grid's first row
    bottom: int  # the y after its last
    height: int  # of a patch
    depth: int  # the rows at a patch's top or bottom that a neighbour can see
    planes: int
    plane_stride: int  # the bytes from one bit plane to the next, within a row
    ragged: bool  # whether the last patch in a row reaches outside the grid
    cell_mask: int  # 1 for bits, 255 for bytes
    sleep: int = SLEEPS_IF_REPEATING


class PatchScratch(NamedTuple):
    """One thread's working arrays."""

    saved: Array  # [y, word]: a copy of the cells that a step is about to overwrite
    span: Array  # the rectangle that the `calls` step
    calls: Array  # [buffer]: a kernel with its arguments attached, if the rule has no inner loop


@helper
def _wake(awake: Array, row: int, column: int, changes: int) -> None:
    """If there are any changes, wake a patch, and its west and east neighbours as the flags say."""
    if changes:
        line = awake[np.uint64(row)]
        index = np.uint64(column)
        line[ANY_IN_ROW] = line[index] = 1
        if changes & _WEST:
            line[index - _ONE] = 1
        if changes & _EAST:
            line[index + _ONE] = 1


@helper
def _step_run(
    patches: Patches, buffer: int, row: int, first: int, last: int, code: int, scratch: PatchScratch
) -> None:
    """Step the patches of one row from column `first` to `last - 1`, and wake those affected."""
    y = patches.top + (row - FIRST_ROW) * patches.height
    rows = min(patches.height, patches.bottom - y)
    # Horizontal measures are in bytes.
    patch_width = 8 * patches.masks.shape[1]
    stride = 8 * scratch.saved.shape[1]  # from one row of cells to the next
    # FIRST_COLUMN is 2 in the maps, but only one spare patch precedes it in a row of cells.
    left = patch_width * (first - 1)
    width = patch_width * (last - first)
    planes_end = patches.planes * patches.plane_stride
    source = address_of(patches.words[buffer]) + y * stride + left
    target = address_of(patches.words[1 - buffer]) + y * stride + left
    saved = address_of(scratch.saved)

    # A step writes pairs of rows and whole patches. So it overruns into the halo if the rows are
    # odd in number, or if the run ends at the grid's east edge and that cuts through a patch.
    overruns = rows % 2 == 1 or (patches.ragged != 0 and last == patches.changed.shape[1] - 1)
    # Save the cells that will be overwritten, to restore the halo or to compare with them.
    if overruns or patches.sleep == SLEEPS_IF_REPEATING:
        for plane in range(0, planes_end, patches.plane_stride):
            for offset in range(plane, plane + width, VECTOR_BYTES):
                copy_column(saved + offset, target + offset, stride, rows + rows % 2)
    if code:
        pairs = (rows + 1) // 2
        vectors = width // VECTOR_BYTES
        call_code(code, (source, target, stride, vectors, pairs, patches.plane_stride))
    else:
        set_span(scratch.span, y, y + rows, left, width)
        call_bound(scratch.calls[buffer])
    if overruns:
        _restore_halo(patches, patches.words[1 - buffer, y:], scratch.saved, rows, first, last)
    if patches.sleep != SLEEPS_IF_REPEATING:
        _wake_unless_empty(patches, buffer, row, first, last)
        return

    # Compare each patch in three parts: the rows that the patch above can see, those that the patch
    # below can see, and those between. The first part ends at `upper`, and the second starts at
    # `lower`. `top`, `middle` and `bottom` collect the flags for where each part has changed.
    upper = min(patches.depth, rows)
    lower = max(rows - patches.depth, 0)
    awake = patches.awake[1 - buffer]
    masks = address_of(patches.masks)
    for column in range(first, last):
        top = middle = bottom = 0
        for plane in range(patch_width * (column - first), planes_end, patches.plane_stride):
            for offset in range(0, patch_width, VECTOR_BYTES):
                new = target + plane + offset
                old = saved + plane + offset
                # The addresses of the masks for the west and the east side.
                sides = masks + offset, masks + patch_width + offset
                top |= compare_columns(new, old, stride, upper, sides)
                skip = upper * stride
                middle |= compare_columns(new + skip, old + skip, stride, lower - upper, sides)
                skip = lower * stride
                bottom |= compare_columns(new + skip, old + skip, stride, rows - lower, sides)
        if top | middle | bottom:
            patches.changed[row, column] = 1
            _wake(awake, row - 1, column, top)
            _wake(awake, row, column, top | middle | bottom)
            _wake(awake, row + 1, column, bottom)


@helper
def _is_empty(words: Array, top: int, rows: int, left: int, width: int) -> bool:
    for y in range(np.uint64(top), np.uint64(top + rows)):
        for i in range(np.uint64(left), np.uint64(left + width)):
            if words[y, i]:
                return False
    return True


@helper
def _wake_unless_empty(patches: Patches, buffer: int, row: int, first: int, last: int) -> None:
    """Wake these patches and their neighbours under a `Choice`, where nothing is sure to repeat.

    The exception is a patch that is empty in both buffers, if the rule leaves empty space empty.
    """
    y = patches.top + (row - FIRST_ROW) * patches.height
    patch_words = patches.masks.shape[1]
    for column in range(first, last):
        left = patch_words * (column - 1)
        if not (
            patches.sleep == SLEEPS_IF_EMPTY
            and _is_empty(patches.words[1 - buffer], y, patches.height, left, patch_words)
            and _is_empty(patches.words[buffer], y, patches.height, left, patch_words)
        ):
            patches.changed[row, column] = 1
            for near_row in range(row - 1, row + 2):
                _wake(patches.awake[1 - buffer], near_row, column, _EVERYWHERE)


@helper
def _restore_halo(
    patches: Patches, new: Array, saved: Array, rows: int, first: int, last: int
) -> None:
    """Undo what a step wrote outside the grid, as it takes pairs of rows and whole vectors.

    That is the row below an odd number of rows, and the outer part of a row's last patch.
    """
    patch_words = patches.masks.shape[1]
    left = patch_words * (first - 1)
    width = patch_words * (last - first)
    for plane in range(0, patches.planes * patches.plane_stride // 8, patches.plane_stride // 8):
        if rows % 2:
            copy_words(new[rows, plane + left :], saved[rows, plane : plane + width])
        reaches_east_edge = last == patches.changed.shape[1] - 1
        for y in range(rows if reaches_east_edge else 0):
            last_patch = new[y, plane + left + width - patch_words :]
            before = saved[y, plane + width - patch_words :]
            for i in range(patch_words):
                # Copy back the bits that are set in the mask.
                last_patch[i] ^= (last_patch[i] ^ before[i]) & patches.masks[_OUTSIDE_GRID, i]


@subroutine
def _step_rows(
    patches: Patches, buffer: int, first: int, last: int, code: int, scratch: PatchScratch
) -> int:
    """Step each run of patches that are awake in rows `first` to `last - 1`, and count them."""
    stepped = 0
    end = patches.changed.shape[1] - 1
    for row in range(first, last):
        awake = patches.awake[buffer, row]
        if awake[ANY_IN_ROW]:
            awake[ANY_IN_ROW] = 0
            column = FIRST_COLUMN
            while column < end:
                start = column
                while column < end and awake[column]:
                    awake[column] = 0
                    column += 1
                if column > start:
                    _step_run(patches, buffer, row, start, column, code, scratch)
                    stepped += column - start
                column += 1
    return stepped


@subroutine
def _copy_seams(patches: Patches, buffer: int, cells: Array) -> bool:
    """Update the halo from the patches that are awake, and wake the patches that see it change.

    `cells` is the buffer as bytes. Returns whether a patch at an open edge is awake.
    """
    awake = patches.awake[buffer]
    mask = np.uint64(patches.cell_mask)
    reached_open_edge = False
    three = np.uint64(3)  # these two split an offset in bits into a byte and a shift
    seven = np.uint64(7)
    # Under a `Choice`, a live cell wakes its neighbours even if it has not changed.
    live_mask = mask * np.uint64(patches.sleep != SLEEPS_IF_REPEATING)
    for entry in patches.border:
        is_awake = awake[np.uint64(entry[ROW]), np.uint64(entry[COLUMN])] != 0
        if is_awake or live_mask:
            reached_open_edge |= is_awake and entry[AT_OPEN_EDGE] != 0
            activity = np.uint64(0)
            for i in range(np.uint64(entry[FIRST_SEAM]), np.uint64(entry[END_SEAM])):
                source = patches.seams[i, 0]
                target = patches.seams[i, 1]
                state = cells[source >> three] >> (source & seven)
                # The bits in which the target cell differs from the source. Flipping them copies
                # it.
                flips = (state ^ (cells[target >> three] >> (target & seven))) & mask
                cells[target >> three] ^= flips << (target & seven)
                activity |= flips | (state & live_mask)
            if activity:
                for row in range(entry[TARGET_ROW] - 1, entry[TARGET_ROW] + 2):
                    _wake(awake, row, entry[TARGET_COLUMN], _EVERYWHERE)
    return reached_open_edge


@Kernel
def run_patches(
    patches: Patches,
    cells: Array,
    plan: tuple[int, int, int, int, int],
    shared: Array,
    scratch: PatchScratch,
) -> None:
    """Run the planned generations, or until an open edge is reached. Each thread calls this once.

    Threads take numbered tasks. A generation is one task that copies the seams, followed by `parts`
    tasks that each step a share of the rows. `cells` is `patches.words` as [buffer, byte], and
    `code` is the address of the rule's inner loop, or 0 if it has none. `shared` holds the counters
    from NEXT_TASK to PATCHES_STEPPED.
    """
    code, first_buffer, first_generation, generations, parts = plan
    rows = len(patches.changed) - 2
    while True:
        task = increment(shared, NEXT_TASK)
        generation, part = divmod(task, parts + 1)
        buffer = (first_buffer + generation) % 2
        # The first task of a generation waits for all before it, and the others only for the first.
        wait_for(shared, FINISHED_TASKS, task if part == 0 else task - part + 1)
        if part == 0 and not shared[STOPPED]:
            shared[GENERATIONS_DONE] = generation
            is_finished = generation == generations
            shared[STOPPED] = is_finished or _copy_seams(patches, buffer, cells[buffer])
        stopped = shared[STOPPED]
        if part and not stopped:
            first = FIRST_ROW + rows * (part - 1) // parts
            last = FIRST_ROW + rows * part // parts
            scratch.span[SPAN_GENERATION] = first_generation + generation
            count = _step_rows(patches, buffer, first, last, code, scratch)
            fetch_and_add(address_of(shared) + 8 * PATCHES_STEPPED, count)
        increment(shared, FINISHED_TASKS)
        if stopped:
            return

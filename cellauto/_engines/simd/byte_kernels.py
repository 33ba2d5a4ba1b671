"""Kernels that step any `Tally` or `Tree`, with a byte for each cell.

They work a row at a time, in short passes that LLVM vectorises. `cells` and `out` have the same
shape, which includes a border as deep as the rule's reach. A kernel fills one rectangle of `out`,
which is given by a span: a small array of its first row, the row after its last, its first column
and its width.

A `Tally` gives each state a value, and sums the neighbours' values times their weights. One such
product is a term. Sums use the narrowest integer type that can hold the finished ones, and may
overflow harmlessly on the way.
"""

from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._engines.native.jit import Kernel, copy_words, helper

# The fields of a span. Only the kernels for a `Choice` read the last.
SPAN_TOP, SPAN_BOTTOM, SPAN_LEFT, SPAN_WIDTH, SPAN_GENERATION = range(5)
FIXED_WORK_ROWS = 4  # in `step_tally`: the sums, the column sums, and two for `_add_windows`


class SumPlan(NamedTuple):
    """How to compute a `Tally`'s sums: add the `terms`, and also every value in reach if `box`."""

    rx: int  # how far the rule reaches along x, and along y
    ry: int
    values: Array  # by state; empty if state 1 counts as 1 and all others as 0
    box: bool
    terms: Array  # rows of (dx, dy, weight)
    changes: Array  # terms that turn the sums of one row into those of the next; may be empty
    lowest: int  # the least possible sum, which is stored as 0


class NextStatePlan(NamedTuple):
    """How to get a cell's next state from its sum: by `ranges` if there are any, or by `table`.

    Ranges serve Life-like and Generations rules. Each is (state, lowest sum, highest sum), and a
    cell that matches one is alive next. Any other cell fades: it moves on to the next state or,
    from the last state or from 0, to 0.
    """

    ranges: Array
    columns: Array  # the table's column for each sum
    table: Cells  # [state, column]


@helper
def set_span(span: Array, top: int, bottom: int, left: int, width: int) -> None:
    """Write a rectangle into a span, for a later call of a kernel that reads that span."""
    span[SPAN_TOP] = top
    span[SPAN_BOTTOM] = bottom
    span[SPAN_LEFT] = left
    span[SPAN_WIDTH] = width


@helper
def _fill(row: Array, value: int) -> None:
    for x in range(len(row)):
        row[x] = value


@helper
def _add_weighted(sums: Array, row: Array, weight: int) -> None:
    """Add a row's weighted values. Bytes have no vector multiply, so avoid it where possible."""
    if weight == 1:
        for x in range(len(sums)):
            sums[x] += row[x]
    elif weight == -1:
        for x in range(len(sums)):
            sums[x] -= row[x]
    else:
        for x in range(len(sums)):
            sums[x] += weight * row[x]


@helper
def _look_up_values(out: Array, states: Cells, values: Array) -> None:
    """Convert a row of states to their values. With no `values`, only state 1 counts."""
    if len(values):
        for x in range(len(out)):
            out[x] = values[states[x]]
    else:
        for x in range(len(out)):
            out[x] = states[x] == 1


@helper
def _add_rows(total: Array, a: Array, b: Array) -> None:
    for x in range(len(total)):
        total[x] = a[x] + b[x]


@helper
def _add_windows(sums: Array, columns: Array, side: int, work: Array) -> None:
    """Add to `sums[x]` the total of `columns[x : x + side]`, in about log2(side) passes.

    The totals of windows 1, 2, 4... wide are made by doubling, in two alternating rows of `work`.
    Those whose widths are the bits of `side` are added end to end.
    """
    windows = columns
    width = 1
    covered = 0
    spare_row = 0
    while True:
        if side & width:
            shifted = windows[covered:]
            for x in range(len(sums)):
                sums[x] += shifted[x]
            covered += width
        if covered == side:
            return
        doubled = work[spare_row, : len(windows) - width]
        _add_rows(doubled, windows, windows[width:])
        windows = doubled
        width = 2 * width
        spare_row = 1 - spare_row


@helper
def _fade(out: Cells, current: Cells, states: int) -> None:
    """Move each non-zero cell on to the next state, and from the last state to 0."""
    final = np.uint8(states - 1)
    for x in range(len(out)):
        out[x] = current[x] + 1 if (current[x] != 0) & (current[x] != final) else 0


@helper
def _set_alive(out: Cells, current: Cells, sums: Array, sum_range: Array) -> None:
    """Set to 1 the cells that match a range of (state, lowest sum, highest sum)."""
    state = np.uint8(sum_range[0])
    low = sum_range[1]
    high = sum_range[2]
    for x in range(len(out)):
        alive = (current[x] == state) & (sums[x] >= low) & (sums[x] <= high)
        # This is `if alive: out[x] = 1` without a branch, which would spoil the vector store.
        keep_mask = np.uint8(alive - 1)  # 0 if alive, and otherwise 0xFF
        out[x] = (out[x] & keep_mask) | alive


@helper
def _write_next_states(out: Cells, current: Cells, sums: Array, rule: NextStatePlan) -> None:
    if len(rule.ranges):
        _fade(out, current, len(rule.table))
        for sum_range in rule.ranges:
            _set_alive(out, current, sums, sum_range)
    else:
        for x in range(len(out)):
            out[x] = rule.table[current[x], rule.columns[sums[x]]]


@Kernel
def step_tally(
    cells: Cells, out: Cells, span: Array, plan: SumPlan, rule: NextStatePlan, work: Array
) -> None:
    """Step a `Tally`, reading each row once and finishing the row that lies `ry` above it.

    After its fixed rows, `work` is a ring buffer of the latest rows' values, a power of two long.
    """
    top = span[SPAN_TOP]
    bottom = span[SPAN_BOTTOM]
    left = span[SPAN_LEFT]
    width = span[SPAN_WIDTH]
    rx, ry = plan.rx, plan.ry
    sums = work[0, :width]
    column_sums = work[1, : width + 2 * rx]  # down the height of the box
    ring = work[FIXED_WORK_ROWS:]
    ring_mask = len(work) - (FIXED_WORK_ROWS + 1)  # y & ring_mask is y modulo len(ring)
    _fill(column_sums, 0)
    for newest_y in range(top - ry, bottom + ry):
        values = ring[newest_y & ring_mask, : width + 2 * rx]
        _look_up_values(values, cells[newest_y, left - rx :], plan.values)
        if plan.box:
            _add_weighted(column_sums, values, 1)
        y = newest_y - ry
        if y < top:
            continue
        # Sliding keeps the sums of the row above, and adds only the terms that change.
        sliding = len(plan.changes) > 0 and y > top
        if not sliding:
            _fill(sums, -plan.lowest)
        for term in plan.changes if sliding else plan.terms:
            dx, dy = term[0], term[1]
            weight = term[2]
            _add_weighted(sums, ring[(y + dy) & ring_mask, rx + dx :], weight)
        if plan.box:
            _add_windows(sums, column_sums, 2 * rx + 1, work[2:])
            _add_weighted(column_sums, ring[(y - ry) & ring_mask], -1)
        _write_next_states(out[y, left : left + width], cells[y, left:], sums, rule)


@Kernel
def step_tree(
    cells: Cells, out: Cells, span: Array, offsets: Array, nodes: Array, work: Array
) -> None:
    """Step a `Tree`. A whole row goes down one level at a time, so that the look-ups overlap.

    Each level reads the neighbour at one (dx, dy) of `offsets`. `nodes[node, state]` is the node to
    go to next, and the root is the last node.
    """
    left = span[SPAN_LEFT]
    reached = work[: span[SPAN_WIDTH]]  # each cell's node, and in the end its next state
    for y in range(span[SPAN_TOP], span[SPAN_BOTTOM]):
        _fill(reached, len(nodes) - 1)
        for offset in offsets:
            neighbours = cells[y + offset[1], left + offset[0] :]
            for x in range(len(reached)):
                reached[x] = nodes[reached[x], neighbours[x]]
        copy_words(out[y, left:], reached)

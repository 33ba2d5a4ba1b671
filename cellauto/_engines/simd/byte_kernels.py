"""Kernels for a byte a cell. They work a row at a time, in short passes that LLVM vectorises.

`cells` and `out` are padded alike. A kernel fills the rows from `first` to `last` of `out`,
less `rx` cells at each end. Sums wrap round in the narrowest type that can hold the true ones.
"""

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._engines.jit import helper, kernel, widened


@helper
def _fill(row: Array, value: int) -> None:
    for x in range(len(row)):
        row[x] = value


@helper
def _value(row: Array, x: int) -> int:
    """A row of bytes holds states, of which only 1 counts. A wider row holds values."""
    value: int = widened(row[x] == 1) if isinstance(row[x], np.uint8) else widened(row[x])
    return value


@helper
def _add(sums: Array, row: Array, weight: int) -> None:
    """Add a row's weighted values. Bytes have no vector multiply, so avoid it where possible."""
    if weight == 1:
        for x in range(len(sums)):
            sums[x] += _value(row, x)
    elif weight == -1:
        for x in range(len(sums)):
            sums[x] -= _value(row, x)
    else:
        for x in range(len(sums)):
            sums[x] += weight * _value(row, x)


@helper
def _add_rows(total: Array, a: Array, b: Array) -> None:
    for x in range(len(total)):
        total[x] = a[x] + b[x]


@helper
def _add_windows(sums: Array, columns: Array, side: int, work: Array) -> None:
    """Add the sum of each `side` adjacent columns, by doubling: 1, 2, 4... as its bits say."""
    spans, span, covered, turn = columns, 1, 0, 0
    while True:
        if side & span:
            part = spans[covered:]
            for x in range(len(sums)):
                sums[x] += part[x]
            covered += span
        if covered == side:
            return
        doubled = work[turn, : len(spans) - span]
        _add_rows(doubled, spans, spans[span:])
        spans, span, turn = doubled, 2 * span, 1 - turn


@helper
def _fade(out: Cells, own: Cells, states: int) -> None:
    final = np.uint8(states - 1)
    for x in range(len(out)):
        out[x] = own[x] + 1 if (own[x] != 0) & (own[x] != final) else 0


@helper
def _revive(out: Cells, own: Cells, sums: Array, run: Array) -> None:
    """Cells in state run[0] whose sum is from run[1] to run[2] become alive."""
    state, low, high = np.uint8(run[0]), run[1], run[2]
    for x in range(len(out)):
        alive = (own[x] == state) & (sums[x] >= low) & (sums[x] <= high)
        out[x] = out[x] & np.uint8(alive - 1) | alive  # a branch would spoil the vector store


@kernel
def step_tally(
    cells: Cells,
    out: Cells,
    first: int,
    last: int,
    rx: int,
    ry: int,
    values: Array,
    box: bool,
    terms: Array,
    changes: Array,
    lowest: int,
    runs: Array,
    table: Cells,
    columns: Array,
    work: Array,
) -> None:
    """Sum each cell's neighbourhood, then look up or work out its next state.

    The sum is that of `terms`, rows of (dx, dy, weight), plus the whole box within reach if `box`
    is set. If there are `changes`, they turn the sum for one row into the sum for the next.
    If there are `runs`, the rule is one of birth, survival and fading, and they say when.
    """
    width = cells.shape[1] - 2 * rx
    sums, column_sums = work[0, :width], work[1]
    for y in range(first, last):
        sliding = len(changes) > 0 and y > first
        if not sliding:
            _fill(sums, -lowest)
        for term in changes if sliding else terms:
            _add(sums, values[y + term[1], rx + term[0] :], term[2])
        if box:
            if y == first:
                _fill(column_sums, 0)
                for row in range(y - ry, y + ry):
                    _add(column_sums, values[row], 1)
            _add(column_sums, values[y + ry], 1)
            _add_windows(sums, column_sums, 2 * rx + 1, work[2:])
            _add(column_sums, values[y - ry], -1)

        own, result = cells[y, rx:], out[y, rx : rx + width]
        if len(runs):
            _fade(result, own, len(table))
            for run in runs:
                _revive(result, own, sums, run)
        else:
            for x in range(width):
                result[x] = table[own[x], columns[sums[x]]]


@kernel
def step_tree(
    cells: Cells,
    out: Cells,
    first: int,
    last: int,
    rx: int,
    offsets: Array,
    nodes: Array,
    work: Array,
) -> None:
    """Walk a whole row down the tree one level at a time, so that the look-ups overlap."""
    width = cells.shape[1] - 2 * rx
    for y in range(first, last):
        _fill(work, len(nodes) - 1)
        for offset in offsets:
            seen = cells[y + offset[1], rx + offset[0] :]
            for x in range(width):
                work[x] = nodes[work[x], seen[x]]
        result = out[y, rx:]
        for x in range(width):
            result[x] = work[x]

"""Splitting a body into objects and writing their apgcodes, as `census` does in Python."""

from typing import NamedTuple

from cellauto._core.box import Array
from cellauto._engines.native.jit import helper, subroutine, widened
from cellauto._engines.soups.groups import Groups, head_of, join, link, members, sort_out
from cellauto._engines.soups.shapes import (
    BOTTOM,
    DIGITS,
    DX,
    DY,
    END_OBJECT,
    FIRST_OBJECT,
    LEFT,
    OBJECTS,
    PERIOD,
    RIGHT,
    TOP,
    ObjectWorkspace,
    ShapeCache,
    claim,
    lay,
    recurrence,
    step,
)
from cellauto._engines.soups.tile_buffers import read_cells

_STRIP = 5
_W, _Y, _Z = 32, 34, 35  # as digits
_LONGEST_GAP = 39


class Namer(NamedTuple):
    parts: Groups
    tables: Array  # [generation % 2, block], the next state; all are XOR the background
    turns: Array  # [turn, 4], the rule's symmetries
    hexagonal: int
    largest: int  # cells in the box of an object that gets a code
    labels: Array  # [2, x * height + y], 1 more than a cell of the part that each cell belongs to
    columns: Array  # of five cells, strip by strip
    spelt: Array  # [(the best so far, the latest), digit]


@helper
def _next_label(
    parents: Array, table: Array, old: Array, at: int, height: int, block: int
) -> tuple[int, int]:
    """A cell's next label, and how many parts were joined because they do not make it alone."""
    makers = maker = joined = 0
    rest = block
    while rest:
        own, part = 0, -1
        for bit in range(9):
            if rest >> bit & 1:
                head = head_of(parents, old[at + (1 - bit % 3) * height + 1 - bit // 3] - 1)
                if part < 0 or head == part:
                    own, part = own | 1 << bit, head
        rest ^= own
        makers += table[own]
        maker = part if table[own] or not makers else maker
    if makers != table[block]:
        for bit in range(9):
            if block >> bit & 1:
                joined += join(parents, maker, old[at + (1 - bit % 3) * height + 1 - bit // 3] - 1)
    return (maker + 1) * table[block], joined


@subroutine
def _entangle(namer: Namer, cells: Array, record: Array, parts: int) -> int:
    """Go through one period, joining the parts that affect each other. Gives how many are left."""
    width, height = record[RIGHT] - record[LEFT] + 5, record[BOTTOM] - record[TOP] + 5
    origin = (2 - record[LEFT] - cells[0, 0]) * height + 2 - record[TOP] - cells[0, 1]
    parents, old, new = namer.parts.parents, namer.labels[0], namer.labels[1]
    for at in range(width * height):
        old[at] = new[at] = 0
    for i in range(len(cells)):
        old[origin + cells[i, 0] * height + cells[i, 1]] = i + 1
    for generation in range(record[PERIOD]):
        table, block = namer.tables[generation % 2], 0
        for at in range(height, (width - 1) * height - 1):
            below = (old[at + 1 - height] > 0) << 2 | (old[at + 1] > 0) << 1
            block = (block << 3 | below | (old[at + 1 + height] > 0)) & 511
            new[at], joined = _next_label(parents, table, old, at, height, block)
            parts -= joined
        if parts == 1:
            return parts
        old, new = new, old
    origin += record[DX] * height + record[DY]
    for i in range(len(cells)):  # one part may make another, as a ship does its sparks
        parts -= join(parents, i, old[origin + cells[i, 0] * height + cells[i, 1]] - 1)
    return parts


@subroutine
def _spell(namer: Namer, cells: Array, turn: Array) -> int:
    """Write the digits of cells turned one way, and give their number: 0 if they are too large."""
    left = top = 2**62
    right = bottom = -(2**62)
    for i in range(len(cells)):
        x = turn[0] * cells[i, 0] + turn[1] * cells[i, 1]
        y = turn[2] * cells[i, 0] + turn[3] * cells[i, 1]
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    width, strips = right - left + 1, (bottom - top) // _STRIP + 1
    if width * (bottom - top + 1) > namer.largest:
        return 0
    for i in range(len(cells)):
        x = turn[0] * cells[i, 0] + turn[1] * cells[i, 1] - left
        y = turn[2] * cells[i, 0] + turn[3] * cells[i, 1] - top
        namer.columns[y // _STRIP * width + x] |= 1 << y % _STRIP
    digits, count = namer.spelt[1], 0
    for strip in range(strips):
        gap = 0
        for at in range(strip * width, (strip + 1) * width):
            if not namer.columns[at]:
                gap += 1
                continue
            while gap:
                run = min(gap, _LONGEST_GAP)
                digits[count] = 0 if run == 1 else min(_W + run - 2, _Y)
                digits[count + 1] = run - 4
                count, gap = count + 1 + (run >= 4), gap - run
            digits[count], namer.columns[at] = namer.columns[at], 0
            count += 1
        digits[count] = _Z
        count += 1
    return count - 1


@helper
def _keep_better(spelt: Array, best: int, latest: int) -> int:
    """The shorter, and then the first in order. Those are their lengths."""
    at = 0
    while best == latest and at < best - 1 and spelt[0, at] == spelt[1, at]:
        at += 1
    if not latest or (best and (best, spelt[0, at]) <= (latest, spelt[1, at])):
        return best
    for i in range(latest):
        spelt[0, i] = spelt[1, i]
    return latest


@subroutine
def _add_object(
    bench: ObjectWorkspace, memory: ShapeCache, namer: Namer, cells: Array, longest: int
) -> None:
    period, dx, dy = recurrence(bench, cells, longest)
    lay(bench, cells)
    length = widened(0)
    for generation in range(period):
        if generation:
            step(bench, generation)
        if not generation & bench.flips:  # a code is loaded into empty space
            now = bench.cells[: read_cells(bench.dish, bench.cells)]
            for turn in range(len(namer.turns)):
                length = _keep_better(namer.spelt, length, _spell(namer, now, namer.turns[turn]))
    first = claim(memory.used, DIGITS, len(memory.digits), length)
    for i in range(length):
        memory.digits[first + i] = namer.spelt[0, i]
    row = memory.objects[claim(memory.used, OBJECTS, len(memory.objects), 1)]
    row[0], row[1], row[2], row[3], row[4] = period, dx | dy, len(cells), first, first + length


@subroutine
def name_objects(
    bench: ObjectWorkspace, memory: ShapeCache, namer: Namer, cells: Array, record: Array
) -> None:
    """List the smallest parts of a body that do alone just what they do together."""
    link(namer.parts.parents, cells, widened(1), namer.hexagonal)
    parts, before = sort_out(namer.parts, cells), 0
    while parts not in (1, before):
        parts, before = _entangle(namer, cells, record, parts), parts
    record[FIRST_OBJECT] = memory.used[OBJECTS]
    for part in range(sort_out(namer.parts, cells)):
        _add_object(
            bench, memory, namer, namer.parts.cells[members(namer.parts, part)], record[PERIOD]
        )
    record[END_OBJECT] = memory.used[OBJECTS]

"""The soup kernel, as Python calls it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form, block_table
from cellauto._core.symmetry import is_hexagonal, symmetries
from cellauto._engines.native.rule_code import rule_code
from cellauto._engines.simd.tiles import tile_loop
from cellauto._engines.soups.ash import LANES, Ash
from cellauto._engines.soups.fates import BEATS, STRIDE, Bounds
from cellauto._engines.soups.fleet import FIELDS, MOST_SHIPS
from cellauto._engines.soups.groups import Groups
from cellauto._engines.soups.kernel import SoupWorkspace, run_soups
from cellauto._engines.soups.objects import Namer
from cellauto._engines.soups.shapes import (
    DIGITS,
    FIRST_OBJECT,
    LARGEST_BOX,
    OBJECTS,
    RECORDS,
    ObjectWorkspace,
    ShapeCache,
)
from cellauto._engines.soups.tile_buffers import TileBuffer

_FIRST_RECORDS = 2**12  # with fewer, the longest code would not fit in the spare half
_AS_TEXT = b"0123456789abcdefghijklmnopqrstuvwxyz".ljust(256)


class Counted(NamedTuple):
    """One kind of object. The same kind may be listed again."""

    period: int  # 0 or less if it did not come back when alone
    moves: bool
    population: int
    cells: str  # as in an apgcode, and empty if it is too large for one
    times: int
    first_soup: int


def can_count(form: Form) -> bool:
    return block_table(form) is not None and form.reach[1] == 1


def count_soups(
    form: Form, soups: Cells, bounds: Bounds, largest: int
) -> tuple[Array, list[Counted]]:
    """The outcomes, as `run_soups` gives them, and the objects. `largest` is a coded box's area."""
    assert soups.sum(axis=(1, 2)).max() <= bounds.most_cells  # kernels check no index
    code = rule_code(*tile_loop(form))
    lab, room = _lab(form, code.address, bounds, largest), _FIRST_RECORDS
    outcomes, counted, first = np.zeros((len(soups), 4), np.int64), list[Counted](), 0
    while first < len(soups):
        memory = ShapeCache.with_room(room)
        done = run_soups(lab._replace(memory=memory), soups[first:], outcomes[first:])
        counted += _harvest(memory, first)
        first, room = first + done, room if done else 4 * room
    return outcomes, counted


def _lab(form: Form, code: int, bounds: Bounds, largest: int) -> SoupWorkspace:
    table, room = block_table(form), 4 * bounds.most_cells  # a soup may stop well past the most
    assert table is not None
    ground = form.background_after(0, STRIDE)
    flips = ground ^ form.background_after(ground, 1)
    grounds = (ground, ground ^ flips), (ground ^ flips, ground)
    namer = Namer(
        Groups.with_room(room),
        np.array([table[np.arange(512) ^ 511 * a] ^ b for a, b in grounds], np.int64),
        np.array(symmetries(form)),
        int(is_hexagonal(form)),
        largest,
        np.empty((2, LARGEST_BOX), np.int32),
        np.zeros(largest, np.uint8),
        np.empty((2, 2 * largest), np.uint8),
    )
    cells, on_bench = np.empty((2, room, 2), np.int64)
    bodies, boxes, fronts = (np.empty(shape, np.int64) for shape in (room, (room, 4), (9, LANES)))
    return SoupWorkspace(
        TileBuffer.new(code),
        cells,
        bounds,
        np.full(BEATS + bounds.last_age // STRIDE + 1, -1),
        np.empty((MOST_SHIPS, FIELDS), np.int64),
        np.zeros(BEATS, np.int64),
        ObjectWorkspace(TileBuffer.new(code), on_bench, ground, flips),
        ShapeCache.with_room(1),
        Ash(Groups.with_room(room), bodies, boxes, fronts),
        namer,
    )


def _harvest(memory: ShapeCache, first_soup: int) -> Iterator[Counted]:
    text = memory.digits[: memory.used[DIGITS]].tobytes().translate(_AS_TEXT).decode()
    objects = memory.objects[: memory.used[OBJECTS]].tolist()
    for first, end, times, soup in memory.records[: memory.used[RECORDS], FIRST_OBJECT:].tolist():
        for period, moves, population, start, stop in objects[first:end] if times else ():
            yield Counted(
                period, bool(moves), population, text[start:stop], times, first_soup + soup
            )

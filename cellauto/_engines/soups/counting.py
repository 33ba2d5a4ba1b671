"""Calling the compiled soup kernel from Python: allocating its memory, and reading its counts.

The kernel cannot allocate, so all its arrays are made here. It counts in a `ShapeCache`, which has
a *record* (a row) for each distinct cluster: the objects that it holds, and how often soups have
left it. When the cache fills up the kernel returns early. Its counts are then read out, and it is
called again on the remaining soups with an empty cache.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form, block_table
from cellauto._core.symmetry import is_hexagonal, symmetries
from cellauto._engines.native.rule_code import rule_code
from cellauto._engines.simd.tiles import tile_loop_key
from cellauto._engines.soups.apgcodes import ApgcodeWorkspace
from cellauto._engines.soups.ash import AshWorkspace
from cellauto._engines.soups.fates import LONGEST_POPULATION_PERIOD, STRIDE, SoupLimits
from cellauto._engines.soups.kernel import (
    HISTORY_PADDING,
    OUTCOME_FIELDS,
    SoupWorkspace,
    run_soups,
)
from cellauto._engines.soups.parts import SplittingWorkspace
from cellauto._engines.soups.removed_ships import MOST_SHIPS, SHIP_FIELDS
from cellauto._engines.soups.shapes import (
    DIGITS,
    END_OBJECT,
    FIRST_OBJECT,
    FIRST_SOUP,
    OBJECTS,
    RECORDS,
    TIMES_SEEN,
    ObjectWorkspace,
    ShapeCache,
)
from cellauto._engines.soups.tile_buffers import TileBuffer

# The cache's size at first. With fewer records, the longest apgcode would not fit in the half of
# the cache that is kept for overflow.
_FIRST_RECORDS = 2**12
_DIGITS_AS_TEXT = b"0123456789abcdefghijklmnopqrstuvwxyz".ljust(256)  # for `bytes.translate`
_BLOCKS = 2**9  # the possible 3x3 blocks of cells, each numbered by its nine bits


class KernelObjectCount(NamedTuple):
    """How often the kernel saw one object. The same object may be listed again."""

    period: int  # 0 or less if it did not come back when alone
    moves: bool
    population: int
    cells: str  # its apgcode without the prefix; empty if it is too large or did not come back
    times: int
    first_soup: int  # the index of the first soup that left it


def fits_soup_kernel(form: Form) -> bool:
    """Whether the kernel can run a rule: it must be two-dimensional, of two states and range 1."""
    return block_table(form) is not None and form.reach[1] == 1


def count_soups(
    form: Form, soups: Cells, limits: SoupLimits, max_box_area: int
) -> tuple[Array, list[KernelObjectCount]]:
    """Run soups [soup, y, x], and return the outcome of each and the objects that they leave.

    An outcome is a row of four numbers: the fate, the generation at which it came and, if the soup
    grows steadily, the period of that growth and the cells gained in each period. An object whose
    bounding box has more than `max_box_area` cells gets no apgcode.
    """
    assert soups.sum(axis=(1, 2)).max() <= limits.most_cells  # kernels check no index
    code = rule_code(*tile_loop_key(form))
    work = _new_workspace(form, code.address, limits, max_box_area)
    outcomes = np.zeros((len(soups), OUTCOME_FIELDS), np.int64)
    counts: list[KernelObjectCount] = []
    records = _FIRST_RECORDS
    first = 0
    while first < len(soups):  # the kernel stops each time that its cache is full
        cache = ShapeCache.with_room(records)
        done = run_soups(work._replace(cache=cache), soups[first:], outcomes[first:])
        counts += _read_counts(cache, first)
        first += done
        if not done:  # the cache was too small for even one soup
            records *= 4
    return outcomes, counts


def _new_workspace(form: Form, code: int, limits: SoupLimits, max_box_area: int) -> SoupWorkspace:
    """Allocate the kernel's memory, with a placeholder for the cache.

    `code` is the address of the machine code that steps cells under this rule.
    """
    most_cells = 4 * limits.most_cells  # a soup may stop well past the limit
    # The state of empty space in even generations and in odd ones. Both are 0 except under B0.
    background = form.background_after(0, STRIDE)
    odd_background = form.background_after(background, 1)
    tables = np.array(
        [
            _table_between(form, background, odd_background),
            _table_between(form, odd_background, background),
        ],
        np.int64,
    )
    encoder = ApgcodeWorkspace.new(np.array(symmetries(form)), max_box_area)
    soup_cells, object_cells = np.empty((2, most_cells, 2), np.int64)
    alternates = background ^ odd_background
    return SoupWorkspace(
        world=TileBuffer.new(code),
        cells=soup_cells,
        limits=limits,
        history=np.full(HISTORY_PADDING + limits.last_age // STRIDE + 1, -1),
        removed_ships=np.empty((MOST_SHIPS, SHIP_FIELDS), np.int64),
        streaks=np.zeros(LONGEST_POPULATION_PERIOD, np.int64),
        scratch=ObjectWorkspace(TileBuffer.new(code), object_cells, background, alternates),
        cache=ShapeCache.with_room(1),
        ash=AshWorkspace.with_room(most_cells),
        splitter=SplittingWorkspace.new(most_cells, tables, is_hexagonal(form), encoder),
    )


def _table_between(form: Form, before: int, after: int) -> Array:
    """The next state of the middle cell of each 3x3 block, as the kernel stores states.

    It stores them XOR the background, which is `before` now and `after` a generation later.
    """
    table = block_table(form)
    assert table is not None
    blocks = np.arange(_BLOCKS)
    if before:
        blocks ^= _BLOCKS - 1  # invert all nine cells
    return table[blocks] ^ after


def _read_counts(cache: ShapeCache, soups_before: int) -> Iterator[KernelObjectCount]:
    """Yield a count for each object of each cluster that some soup has left.

    `soups_before` is the number of soups that were run before this cache was started.
    """
    text = cache.digits[: cache.used[DIGITS]].tobytes().translate(_DIGITS_AS_TEXT).decode()
    objects = cache.objects[: cache.used[OBJECTS]].tolist()
    records = cache.records[
        : cache.used[RECORDS], [FIRST_OBJECT, END_OBJECT, TIMES_SEEN, FIRST_SOUP]
    ]
    for first_object, end_object, times, soup in records.tolist():
        if not times:
            continue
        for period, moves, population, first_digit, end_digit in objects[first_object:end_object]:
            cells = text[first_digit:end_digit]
            yield KernelObjectCount(
                period, bool(moves), population, cells, times, soups_before + soup
            )

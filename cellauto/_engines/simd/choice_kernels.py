"""Kernels for a `Choice`. They run its ordinary forms on a strip, and then choose among those.

They are called like the byte kernels, with the generation at the end of `span`. `places` is as
`draws.places_of` gives it. Only the top bytes of the draws are made in bulk; the rest of a draw
is made when its top byte ties with that of a cut.
"""

from typing import Any, NamedTuple

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._engines.draws import BYTE, REST_BITS, SEVEN, G, mix, rest_of, row_of
from cellauto._engines.native.jit import (
    VECTOR_WORDS,
    Kernel,
    address_of,
    call_bound,
    call_code,
    compare_bytes,
    copy_words,
    helper,
    lowest_bit,
    move_matching,
    widened,
)

STRIP = 16  # rows
UNDECIDED = 256
_ZERO, _ONE, _WORD = np.uint64(0), np.uint64(1), np.uint64(64)
_EVEN_BITS = np.uint64(0x5555555555555555)


@helper
def _draw_tops(words: Array, row: Any, x: Any, cells: int) -> None:
    """The top byte for cell x + i comes to be byte i + x mod 8."""
    counter = row + G * (x & ~SEVEN)
    for i in range(np.uint64(cells + 7 + np.int64(x & SEVEN)) >> np.uint64(3)):
        words[i] = mix(counter)
        counter += BYTE * G


class ChoiceTables(NamedTuple):
    cuts: Array
    sources: Array
    results: Cells
    # [form, generation, y, x, value, top byte]: the result, 0 for another form's turn, or UNDECIDED
    quick: Array
    # The same for `move_matching`, where that is quicker: a form's boxes run from `firsts[form]` to
    # the next form's, and only the top bytes in `ties` are undecided. Otherwise there are no boxes.
    boxes: Cells
    firsts: Array
    ties: Array
    as_given: int  # 1 if there is no draw, and each cell takes the value of its form as it is


class ByteScratch(NamedTuple):
    span: Array  # that the forms' calls are bound to
    words: Array  # [y, word] of top bytes
    tops: Cells  # the same, as bytes
    merged: Cells


@helper
def _slot_of(cuts: Array, draw: Any) -> int:
    """A binary search with no branch on the draw, which no processor could foresee."""
    low, left = 0, len(cuts)
    while left:
        half = (left + 1) // 2
        low, left = low + half * (cuts[low + half - 1] <= draw), left // 2
    return low


@helper
def _choose_by_boxes(
    merged: Cells,
    values: Cells,
    tops: Cells,
    count: int,
    lots: ChoiceTables,
    form: int,
    row: Any,
    start: Any,
) -> None:
    first, sources, results = lots.firsts[form], lots.sources[0, 0, 0], lots.results[0, 0, 0]
    boxes, many = address_of(lots.boxes) + 5 * 64 * first, lots.firsts[form + 1] - first
    for at in range(0, count, 64):
        keys = address_of(tops) + at
        move_matching(address_of(merged) + at, address_of(values) + at, keys, boxes, many)
        tied = _ZERO
        for top in lots.ties:
            tied |= compare_bytes(keys, top)[1]
        while tied:
            x = np.uint64(at) + lowest_bit(tied)
            slot = _slot_of(lots.cuts, np.uint64(tops[x]) << REST_BITS | rest_of(row, start + x))
            if sources[slot] == form:
                merged[x] = results[slot, values[x]]
            tied &= tied - _ONE


@helper
def _take_alternate(into: Cells, values: Cells, count: int, even: bool, odd: bool) -> None:
    for x in range(np.uint64(count * (even or odd))):
        mask = np.uint8(255 * (odd if x & _ONE else even))
        into[x] ^= (into[x] ^ values[x]) & mask


@Kernel
def choose_bytes(
    cells: Cells,
    out: Cells,
    span: Array,
    places: Array,
    lots: ChoiceTables,
    ways: Array,
    own: ByteScratch,
) -> None:
    """`ways` has, for each form, its generated code and its bound call. With neither it is None."""
    left, width, generation = span[2], span[3], np.uint64(span[4])
    ticks, rows, columns = lots.sources.shape[:3]
    tick, stride = span[4] & ticks - 1, cells.shape[1]
    for first in range(span[0], span[1], STRIP):
        last = min(first + STRIP, span[1])
        own.span[0], own.span[1], own.span[2], own.span[3] = first, last, left, width
        for form in range(len(ways)):
            code, call, at = ways[form, 0], ways[form, 1], first * stride + left
            if code:
                sizes = stride, width // (8 * VECTOR_WORDS), (last - first + 1) // 2
                source, target = address_of(cells) + at, address_of(out) + at
                call_code(code, (source, target, sizes[0], sizes[1], sizes[2], 0))
            elif call:
                call_bound(call)
            for y in range(first, last):
                row, start = row_of(places[y, 0], generation, places[y, 2]), places[y, 1]
                start += np.uint64(left)
                merged, tops = own.merged[y - first], own.tops[y - first, start & SEVEN :]
                values = out[y, left:] if code or call else cells[y, left:]
                if lots.as_given:
                    turns = lots.sources[tick, np.int64(places[y, 2]) & rows - 1]
                    even = turns[np.int64(start) & columns - 1, 0] == form
                    odd = turns[np.int64(start) + 1 & columns - 1, 0] == form
                    _take_alternate(merged, values, width, even, odd)
                    if form == len(ways) - 1:
                        copy_words(out[y, left:], merged[:width])
                    continue
                boxed = width & -64 if len(lots.boxes) else 0
                if form == 0:
                    _draw_tops(own.words[y - first], row, start, width)
                    for i in range(boxed, width):
                        merged[i] = 0
                into = out[y, left:] if form == len(ways) - 1 else merged
                _choose_by_boxes(merged, values, tops, boxed, lots, form, row, start)
                for i in range(np.uint64(boxed if form == len(ways) - 1 else 0)):
                    into[i] = merged[i]
                for offset in range(columns):
                    x = np.uint64(boxed + offset)
                    phase = (
                        tick,
                        np.int64(places[y, 2]) & rows - 1,
                        np.int64(start + x) & columns - 1,
                    )
                    quick = lots.quick[form][phase]
                    while x < np.uint64(width):
                        state = np.int64(quick[values[x], tops[x]])
                        if state == UNDECIDED:
                            draw = np.uint64(tops[x]) << REST_BITS | rest_of(row, start + x)
                            slot = _slot_of(lots.cuts, draw)
                            is_turn = lots.sources[phase][slot] == form
                            state = np.int64(lots.results[phase][slot, values[x]]) * is_turn
                        into[x] = merged[x] | state
                        x += np.uint64(columns)


class BitScratch(NamedTuple):
    strips: Array  # [circuit, y, word], with rows as long as the world's
    words: Array  # of top bytes
    below: Array  # [cut, word]: the cells whose draws are below it
    chosen: Array


@helper
def _mark_below(below: Array, tops: int, count: int, cut: Any, row: Any, start: Any) -> None:
    top, rest = cut >> REST_BITS, cut << BYTE >> BYTE
    for i in range(np.uint64(count)):
        less, tied = compare_bytes(tops + 64 * widened(i), top)
        while tied:
            bit = lowest_bit(tied)
            less |= np.uint64(rest_of(row, start + _WORD * i + bit) < rest) << bit
            tied &= tied - _ONE
        below[i] = less


@helper
def _blend(into: Array, masks: Array, within: Array, count: int) -> None:
    for i in range(np.uint64(count)):
        into[i] ^= (into[i] ^ within[i]) & masks[i]


@Kernel
def choose_bits(
    cells: Array,
    out: Array,
    span: Array,
    places: Array,
    cuts: Array,
    picks: Array,
    codes: Array,
    own: BitScratch,
) -> None:
    """`picks[generation, y, x, slot]` says which of the `codes` decides. A span is one strip."""
    first, last, left, count = span[0], span[1], span[2] // 8, span[3] // 8
    ticks, rows, columns = picks.shape[:3]
    stride, source = 8 * cells.shape[1], address_of(cells[first, left:])
    for n in range(len(codes)):
        target, pairs = address_of(own.strips[n]), (last - first + 1) // 2
        call_code(codes[n], (source, target, stride, count // VECTOR_WORDS, pairs, 0))
    for y in range(first, last):
        row = row_of(places[y, 0], np.uint64(span[4]), places[y, 2])
        start, into = places[y, 1] + _WORD * np.uint64(left), out[y, left:]
        if len(cuts):
            _draw_tops(own.words, row, start, 64 * count)
        tops = address_of(own.words) + np.int64(start & SEVEN)
        for cut in range(len(cuts)):
            _mark_below(own.below[cut], tops, count, cuts[cut], row, start)
        for offset in range(columns):
            x = np.int64(start) + offset & columns - 1
            slots = picks[span[4] & ticks - 1, np.int64(places[y, 2]) & rows - 1, x]
            chosen, highest = own.chosen if offset else into, own.strips[slots[-1], y - first]
            for i in range(np.uint64(count)):
                chosen[i] = highest[i]
            for slot in range(len(cuts) - 1, -1, -1):
                if slots[slot] != slots[slot + 1]:
                    _blend(chosen, own.below[slot], own.strips[slots[slot], y - first], count)
            for i in range(np.uint64(count * offset)):
                into[i] ^= (into[i] ^ chosen[i]) & ~_EVEN_BITS

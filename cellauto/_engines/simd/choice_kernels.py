"""Kernels for a `Choice`. They run its tallies or trees on a strip of rows, and then choose.

Each cell has a draw, which is a 64-bit random number hashed from its position and generation. The
cuts divide all possible draws into ranges, called slots. A cell's phase is the parities of its
generation, y and x. Phase and slot select a form, and turn that form's value into the next state.

A draw's top byte nearly always settles the slot. So only top bytes are made in bulk, and the rest
of a draw is made when its top byte ties with that of a cut.

A kernel steps one rectangle of `cells` into `out`. The array `span` gives that rectangle and the
generation. `row_starts` has the key of the random seed, the x and the y for the first cell of each
row. A variable named `row` is the hash of one row, from which its draws are made. The rule's
periods in time, y and x are 1 or 2, so `n & (period - 1)` is n modulo the period.
"""

from typing import Any, NamedTuple

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._engines.draws import BYTE, REST_BITS, SEVEN, G, low_bits, mix, row_hash
from cellauto._engines.native.jit import (
    VECTOR_BYTES,
    VECTOR_WORDS,
    Kernel,
    address_of,
    as_int64,
    call_bound,
    call_code,
    compare_bytes,
    copy_words,
    helper,
    lowest_bit,
    move_matching,
)
from cellauto._engines.simd.byte_kernels import (
    SPAN_BOTTOM,
    SPAN_GENERATION,
    SPAN_LEFT,
    SPAN_TOP,
    SPAN_WIDTH,
    set_span,
)

STRIP_ROWS = 16
UNDECIDED = 256  # in place of a state, where the top byte does not settle it
BOX_FIELDS = 5  # the numbers that describe one of `ChoiceTables.boxes`
LOOP, CALL = range(2)  # the two ways to run a form: a generated loop, or a bound kernel

_KEY, _X, _Y = range(3)  # the columns of `row_starts`
_ZERO = np.uint64(0)
_ONE = np.uint64(1)
_WORD_BITS = np.uint64(64)
_EVEN_BITS = np.uint64(0x5555555555555555)


class ChoiceTables(NamedTuple):
    """A `Choice` as `choose_bytes` needs it. The first three fields are the choice's own.

    There are two ways to go from a form's value and a top byte to a state. A look-up in
    `by_top_byte` always works. The other way is by boxes. A box is a range of values and a range of
    top bytes within which the state is the value plus a constant, and `move_matching` applies it to
    64 cells at once. That is quicker if a few boxes cover the whole table; otherwise there are no
    boxes.
    """

    cuts: Array
    sources: Array  # [generation, y, x, slot]: the number of the form
    results: Cells  # [generation, y, x, slot, value]: the state
    # [form, generation, y, x, value, top byte]: the state, UNDECIDED, or 0 if another form decides
    by_top_byte: Array
    boxes: Cells
    box_starts: Array  # each form's first box, and then the number of boxes
    ties: Array  # the top bytes that do not settle the slot
    only_selects: int  # 1 if there is no draw, and a cell's state is just its form's value


class ByteScratch(NamedTuple):
    """One thread's working arrays for `choose_bytes`, with a row for each row of a strip."""

    span: Array  # the strip; the forms' calls are bound to this
    top_words: Array  # the draws' top bytes, eight to a word
    top_bytes: Cells  # a view of the same memory
    merged: Cells  # the states that the forms so far have decided


class BitScratch(NamedTuple):
    """One thread's working arrays for `choose_bits`."""

    strips: Array  # [circuit, y, word]: each circuit's output, in rows as long as the world's
    top_words: Array  # the top bytes of one row's draws
    below: Array  # [cut, word]: the cells of one row whose draws are below each cut
    odd_cells: Array  # a row of results for the cells at odd offsets


@helper
def _draw_top_bytes(words: Array, row: Any, x: Any, cells: int) -> None:
    """Make the top bytes for `cells` cells from x on. That of cell x + i goes to byte i + x mod 8.

    One hash gives the top bytes of eight cells, starting at a multiple of 8. G is the hash's step
    from one x to the next.
    """
    counter = row + G * (x & ~SEVEN)  # x rounded down to a multiple of 8
    word_count = np.uint64(cells + 7 + np.int64(x & SEVEN)) >> np.uint64(3)  # / 8, rounded up
    for i in range(word_count):
        words[i] = mix(counter)
        counter += BYTE * G  # eight cells on


@helper
def _find_slot(cuts: Array, draw: Any) -> int:
    """The slot of a draw, by a binary search with no branch on it, which would be unpredictable."""
    low = 0
    remaining = len(cuts)
    while remaining:
        half = (remaining + 1) // 2
        low = low + half * (cuts[low + half - 1] <= draw)
        remaining = remaining // 2
    return low


@helper
def _choose_by_boxes(
    merged: Cells,
    values: Cells,
    tops: Cells,
    count: int,
    tables: ChoiceTables,
    form: int,
    row: Any,
    first_x: Any,
) -> None:
    """Among a row's first `count` cells, a multiple of 64, set those that this form decides.

    `values` are the form's values, `tops` are the draws' top bytes, and the states go to `merged`.
    """
    first_box = tables.box_starts[form]
    sources = tables.sources[0, 0, 0]
    results = tables.results[0, 0, 0]
    boxes = address_of(tables.boxes) + BOX_FIELDS * 64 * first_box
    box_count = tables.box_starts[form + 1] - first_box
    for start in range(0, count, 64):
        keys = address_of(tops) + start
        target = address_of(merged) + start
        move_matching(target, address_of(values) + start, keys, boxes, box_count)
        # Cells whose top byte is a tie need their whole draw. `tied` has a bit set for each.
        tied = _ZERO
        for top in tables.ties:
            tied |= compare_bytes(keys, top)[1]  # the mask of equal bytes
        while tied:
            x = np.uint64(start) + lowest_bit(tied)
            draw = np.uint64(tops[x]) << REST_BITS | low_bits(row, first_x + x)
            slot = _find_slot(tables.cuts, draw)
            if sources[slot] == form:
                merged[x] = results[slot, values[x]]
            tied &= tied - _ONE  # clears the lowest set bit


@helper
def _copy_by_parity(target: Cells, values: Cells, count: int, even: bool, odd: bool) -> None:
    """Copy the values at even offsets, at odd ones, at both or at neither."""
    for x in range(np.uint64(count * (even or odd))):  # no passes if neither is wanted
        mask = np.uint8(255 * (odd if x & _ONE else even))
        target[x] ^= (target[x] ^ values[x]) & mask  # copies where the mask is set


@Kernel
def choose_bytes(
    cells: Cells,
    out: Cells,
    span: Array,
    row_starts: Array,
    tables: ChoiceTables,
    addresses: Array,
    scratch: ByteScratch,
) -> None:
    """Step a `Choice` with a byte for each cell.

    Each form in turn writes its values for a strip to `out`, and the cells that it decides go to
    `scratch.merged`. The last form leaves the finished states in `out`.

    `addresses[form]` has the address of the form's generated code under LOOP, or that of its bound
    kernel under CALL. With neither, the form's value is the cell's own state.
    """
    left = span[SPAN_LEFT]
    width = span[SPAN_WIDTH]
    generation = np.uint64(span[SPAN_GENERATION])
    time_period, y_period, x_period = tables.sources.shape[:3]
    time_phase = span[SPAN_GENERATION] & (time_period - 1)
    stride = cells.shape[1]  # the bytes from one row to the next
    for top in range(span[SPAN_TOP], span[SPAN_BOTTOM], STRIP_ROWS):
        bottom = min(top + STRIP_ROWS, span[SPAN_BOTTOM])
        set_span(scratch.span, top, bottom, left, width)
        for form in range(len(addresses)):
            is_last_form = form == len(addresses) - 1
            loop = addresses[form, LOOP]
            call = addresses[form, CALL]
            if loop:
                source = address_of(cells) + (top * stride + left)
                target = address_of(out) + (top * stride + left)
                pairs = (bottom - top + 1) // 2
                call_code(loop, (source, target, stride, width // VECTOR_BYTES, pairs, 0))
            elif call:
                call_bound(call)

            for y in range(top, bottom):
                row = row_hash(row_starts[y, _KEY], generation, row_starts[y, _Y])
                first_x = row_starts[y, _X] + np.uint64(left)
                y_phase = np.int64(row_starts[y, _Y]) & (y_period - 1)
                merged = scratch.merged[y - top]
                tops = scratch.top_bytes[y - top, first_x & SEVEN :]
                values = out[y, left:] if loop or call else cells[y, left:]

                # With no draw, the form decides the even cells, the odd ones, both or neither.
                if tables.only_selects:
                    sources = tables.sources[time_phase, y_phase]
                    even = sources[np.int64(first_x) & (x_period - 1), 0] == form
                    odd = sources[(np.int64(first_x) + 1) & (x_period - 1), 0] == form
                    _copy_by_parity(merged, values, width, even, odd)
                    if is_last_form:
                        copy_words(out[y, left:], merged[:width])
                    continue

                # Boxes, if there are any, take the first `boxed` cells: the width rounded down
                # to a multiple of 64.
                boxed = width & -64 if len(tables.boxes) else 0
                if form == 0:
                    _draw_top_bytes(scratch.top_words[y - top], row, first_x, width)
                    for i in range(boxed, width):
                        merged[i] = 0
                states = out[y, left:] if is_last_form else merged
                _choose_by_boxes(merged, values, tops, boxed, tables, form, row, first_x)
                for i in range(np.uint64(boxed if is_last_form else 0)):
                    states[i] = merged[i]

                # The other cells are looked up one by one, in a pass for each parity of x.
                for offset in range(x_period):
                    x = np.uint64(boxed + offset)
                    phase = time_phase, y_phase, np.int64(first_x + x) & (x_period - 1)
                    by_top_byte = tables.by_top_byte[form][phase]
                    while x < np.uint64(width):
                        state = np.int64(by_top_byte[values[x], tops[x]])
                        if state == UNDECIDED:
                            draw = np.uint64(tops[x]) << REST_BITS | low_bits(row, first_x + x)
                            slot = _find_slot(tables.cuts, draw)
                            decides = tables.sources[phase][slot] == form
                            state = np.int64(tables.results[phase][slot, values[x]]) * decides
                        # Only one form decides each cell, and the others give it 0.
                        states[x] = merged[x] | state
                        x += np.uint64(x_period)


@helper
def _mark_below(below: Array, tops: int, words: int, cut: Any, row: Any, first_x: Any) -> None:
    """Set a bit for each cell whose draw is below a cut. `tops` is the address of the top bytes."""
    cut_top = cut >> REST_BITS
    cut_rest = cut << BYTE >> BYTE  # the cut without its top byte
    for i in range(np.uint64(words)):
        less, tied = compare_bytes(tops + 64 * as_int64(i), cut_top)
        while tied:
            bit = lowest_bit(tied)
            less |= np.uint64(low_bits(row, first_x + _WORD_BITS * i + bit) < cut_rest) << bit
            tied &= tied - _ONE  # clears the lowest set bit
        below[i] = less


@helper
def _copy_masked(target: Array, masks: Array, source: Array, words: int) -> None:
    """Copy from `source` to `target` the bits that are set in `masks`."""
    for i in range(np.uint64(words)):
        target[i] ^= (target[i] ^ source[i]) & masks[i]


@Kernel
def choose_bits(
    cells: Array,
    out: Array,
    span: Array,
    row_starts: Array,
    cuts: Array,
    picks: Array,
    loops: Array,
    scratch: BitScratch,
) -> None:
    """Step a two-state `Choice` of range 1, with 64 cells to a word.

    Within one phase and slot such a rule is a circuit of logic gates. `loops` has the address of
    each distinct circuit's code, and `picks[generation, y, x, slot]` says which applies. The span
    must be at most STRIP_ROWS tall, and its columns are counted in bytes.
    """
    top = span[SPAN_TOP]
    bottom = span[SPAN_BOTTOM]
    left = span[SPAN_LEFT] // 8
    words = span[SPAN_WIDTH] // 8
    time_period, y_period, x_period = picks.shape[:3]
    stride = 8 * cells.shape[1]
    source = address_of(cells[top, left:])
    for n in range(len(loops)):
        target = address_of(scratch.strips[n])
        pairs = (bottom - top + 1) // 2
        call_code(loops[n], (source, target, stride, words // VECTOR_WORDS, pairs, 0))

    for y in range(top, bottom):
        row = row_hash(row_starts[y, _KEY], np.uint64(span[SPAN_GENERATION]), row_starts[y, _Y])
        first_x = row_starts[y, _X] + _WORD_BITS * np.uint64(left)
        states = out[y, left:]
        if len(cuts):
            _draw_top_bytes(scratch.top_words, row, first_x, 64 * words)
        tops = address_of(scratch.top_words) + np.int64(first_x & SEVEN)
        for cut in range(len(cuts)):
            _mark_below(scratch.below[cut], tops, words, cuts[cut], row, first_x)

        # A whole row is made for each parity of x, and the second supplies the odd cells.
        for offset in range(x_period):
            time_phase = span[SPAN_GENERATION] & (time_period - 1)
            y_phase = np.int64(row_starts[y, _Y]) & (y_period - 1)
            x_phase = (np.int64(first_x) + offset) & (x_period - 1)
            circuits = picks[time_phase, y_phase, x_phase]
            chosen = scratch.odd_cells if offset else states
            # Start from the highest slot, and let each lower one overwrite the cells below its cut.
            highest = scratch.strips[circuits[-1], y - top]
            for i in range(np.uint64(words)):
                chosen[i] = highest[i]
            for slot in range(len(cuts) - 1, -1, -1):
                if circuits[slot] != circuits[slot + 1]:
                    output = scratch.strips[circuits[slot], y - top]
                    _copy_masked(chosen, scratch.below[slot], output, words)
            # On the second pass only, copy the odd bits into the result.
            for i in range(np.uint64(words * offset)):
                states[i] ^= (states[i] ^ chosen[i]) & ~_EVEN_BITS

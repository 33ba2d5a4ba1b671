"""Preparing a `Choice` for the kernels in `choice_kernels`: its tables, scratch and bound calls.

Each cell has a draw, which is a 64-bit random number. The choice's `cuts` divide all possible draws
into ranges, called slots. A cell's phase is the parities of its generation, y and x. Phase and slot
select one of the choice's forms (`sources`), and turn the value that this form gives into the next
state (`results`).

`bind_bit_choice` serves two-state rules of range 1, with a table of 3x3 blocks for each phase and
slot. `bind_byte_choice` serves the rest. Its kernel mostly looks only at a draw's top byte, so the
tables here are indexed by that. A top byte is a tie if a cut falls among the draws that start with
it, so that it does not settle the slot. Where it can, this file also compresses such a table into a
few rectangles, called boxes, which the kernel applies to 64 cells at once.

Both give a call that steps a span: the rectangle that the array `span` describes. `row_starts` has
the random seed's key and the position of each row, from which the draws are hashed.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import CaseTally, CaseTree, Choice
from cellauto._core.forms import Form, on_every_block
from cellauto._engines.draws import REST_BITS
from cellauto._engines.native.host import Routine
from cellauto._engines.native.jit import Call, aligned_words
from cellauto._engines.native.rule_code import rule_code
from cellauto._engines.simd.byte_calls import binder_for, tally_loop_key
from cellauto._engines.simd.choice_kernels import (
    BOX_FIELDS,
    CALL,
    LOOP,
    STRIP_ROWS,
    UNDECIDED,
    BitScratch,
    ByteScratch,
    ChoiceTables,
    choose_bits,
    choose_bytes,
)

_MOST_BOXES = 48  # past this, looking cells up one by one is quicker
_BOXES_PER_TIE = 2  # a tied top byte costs as much as this many boxes
_MOST_CUTS_FOR_BITS = 12  # on bits each cut costs a pass; on bytes their number hardly matters


def has_kernels(choice: Choice) -> bool:
    """Whether the byte kernels can run all its forms, so that none needs an FFT."""
    return all(binder_for(form) for form in choice.forms if form)


def choice_runs_as_bits(form: Form) -> bool:
    """Whether a form is a `Choice` with two states, range 1 and few slots."""
    is_simple = form.states == 2 and max(form.reach) <= 1
    return isinstance(form, Choice) and is_simple and len(form.cuts) <= _MOST_CUTS_FOR_BITS


def bind_byte_choice(
    choice: Choice, cells: Cells, out: Cells, span: Array, row_starts: Array, use_loops: bool
) -> Call:
    """A call that steps a span of cells, with a byte for each.

    With `use_loops`, a form runs on machine code that is generated for it, where that is possible.
    Such code reads and writes whole vectors and pairs of rows, so the arrays must have room round
    the span.
    """
    width = cells.shape[1]
    top_words = np.empty((STRIP_ROWS, width // 8 + 3), np.uint64)
    scratch = ByteScratch(
        span=np.zeros(4, np.int64),
        top_words=top_words,
        top_bytes=top_words.view(np.uint8),
        merged=np.empty((STRIP_ROWS, width), np.uint8),
    )
    # [form, LOOP or CALL]: the address of the form's generated loop or of its bound kernel. A form
    # of None has neither, since its value is the cell's own state.
    addresses = np.zeros((len(choice.forms), 2), np.int64)
    code: list[Routine | Call] = []
    for number, form in enumerate(choice.forms):
        if form is None:
            continue
        key = tally_loop_key(form) if use_loops else None
        if key:
            code.append(rule_code(*key))
            addresses[number, LOOP] = code[-1].address
        elif bind := binder_for(form):
            code.append(bind(cells, out, scratch.span))
            addresses[number, CALL] = code[-1].address
    call = choose_bytes.bind(cells, out, span, row_starts, _tables_for(choice), addresses, scratch)
    call.keep_alive(code)
    return call


def bind_bit_choice(
    choice: Choice, cells: Cells, out: Cells, span: Array, row_starts: Array
) -> Call:
    """A call that steps a span of packed bits. `cells` and `out` are given as bytes."""
    block_tables, picks = _distinct_circuits(choice)
    dying_states = 0
    routines = [rule_code("rows", table, dying_states) for table in block_tables]
    row_words = cells.shape[1] // 8
    scratch = BitScratch(
        strips=aligned_words(len(block_tables), STRIP_ROWS, row_words),
        top_words=aligned_words(8 * row_words + 1),
        below=aligned_words(len(choice.cuts), row_words),
        odd_cells=aligned_words(row_words),
    )
    loops = np.array([routine.address for routine in routines], np.int64)
    as_words = cells.view(np.uint64), out.view(np.uint64)
    call = choose_bits.bind(*as_words, span, row_starts, choice.cuts, picks, loops, scratch)
    call.keep_alive(routines)
    return call


@lru_cache(maxsize=8)
def _distinct_circuits(choice: Choice) -> tuple[Sequence[bytes], Array]:
    """The distinct two-state rules that a choice picks among, and which applies where.

    Each rule is a table of the next state for the 512 blocks of 3x3 cells. The array gives the
    index of a table for each [generation, y, x, slot].
    """
    middle_cells = np.arange(512) >> 4 & 1  # bit 4 of a block's number is its middle cell
    outcomes = choice.outcomes(lambda form: on_every_block(form) if form else middle_cells)
    tables, picks = np.unique(outcomes.reshape(-1, 512), axis=0, return_inverse=True)
    return [table.tobytes() for table in tables], picks.reshape(choice.sources.shape)


@lru_cache(maxsize=8)
def _tables_for(choice: Choice) -> ChoiceTables:
    """The tables with which the kernel `choose_bytes` runs a choice."""
    # For each top byte, the slots of the least and the greatest draw that start with it.
    least_draws = np.arange(256, dtype=np.uint64) << REST_BITS
    first_slots = np.searchsorted(choice.cuts, least_draws, "right")
    last_slots = np.searchsorted(choice.cuts, least_draws + (2**56 - 1), "right")
    ties = np.flatnonzero(first_slots != last_slots)
    by_top_byte = [
        _states_by_top_byte(choice, number, first_slots, last_slots)
        for number in range(len(choice.forms))
    ]
    boxes, box_starts = _pack_boxes(choice, first_slots, last_slots, len(ties))
    # Whether there is no draw, and every value is its own next state.
    only_selects = not len(choice.cuts) and (choice.results == np.arange(256)).all()
    return ChoiceTables(
        cuts=choice.cuts,
        sources=choice.sources,
        results=choice.results,
        by_top_byte=np.ascontiguousarray(np.swapaxes(by_top_byte, -1, -2)),
        boxes=boxes,
        box_starts=box_starts,
        ties=ties.astype(np.uint64),
        only_selects=int(only_selects),
    )


def _states_by_top_byte(
    choice: Choice, form_number: int, first_slots: Array, last_slots: Array
) -> Array:
    """One form's states as [generation, y, x, top byte, value], with 0 where it does not decide.

    An entry is UNDECIDED if the slots that share its top byte do not all give the same.
    """
    states = choice.results * (choice.sources == form_number)[..., None]
    # Count how often the state has changed up to each slot (axis 3). If the count is the same at
    # the first and last slots of a top byte, all its slots give one state.
    changes = np.cumsum(np.diff(states, axis=3, prepend=0) != 0, axis=3, dtype=np.uint16)
    is_settled = changes.take(first_slots, axis=3) == changes.take(last_slots, axis=3)
    return np.where(is_settled, states.take(first_slots, axis=3), np.uint16(UNDECIDED))


@dataclass
class _Box:
    """A rectangle of values and top bytes in which the state is the value plus `addend`.

    It covers the values from `least_value` to `least_value + value_span` inclusive, and likewise
    the top bytes.
    """

    least_value: int
    value_span: int
    least_top: int
    top_span: int
    addend: int


def _pack_boxes(
    choice: Choice, first_slots: Array, last_slots: Array, tie_count: int
) -> tuple[Cells, Array]:
    """All forms' boxes, packed for the kernel, and the index of each form's first box.

    The packed array is [box, field, 64 copies of the field's byte]. There are no boxes if the rule
    depends on the phase, or if they would be too many.
    """
    max_boxes = _MOST_BOXES - _BOXES_PER_TIE * tie_count
    has_one_phase = choice.sources.shape[:3] == (1, 1, 1)
    may_use_boxes = has_one_phase and max_boxes > 0
    boxes: list[_Box] = []
    starts = [0]
    for number in range(len(choice.forms)):
        if may_use_boxes:
            boxes += _find_boxes(choice, number, first_slots, last_slots)
        starts.append(len(boxes))
    if len(boxes) > max_boxes:
        boxes = []
    packed = aligned_words(len(boxes), BOX_FIELDS, 8).view(np.uint8)
    for rows, box in zip(packed, boxes):
        rows.T[:] = box.least_value, box.value_span, box.least_top, box.top_span, box.addend
    return packed, np.array(starts, np.int64)


def _find_boxes(
    choice: Choice, form_number: int, first_slots: Array, last_slots: Array
) -> list[_Box]:
    """Cover with boxes all the values and top bytes for which one form alone decides.

    For each value, the top bytes fall into runs with the same addend. A run extends the box of the
    value before if that has the same run, and otherwise starts a new box.
    """
    # For each slot, how many earlier slots belong to other forms. The form decides a top byte if
    # that count does not grow across the slots of the byte.
    other_forms_before = np.cumsum(np.append(0, choice.sources[0, 0, 0] != form_number))
    decides = other_forms_before[last_slots + 1] == other_forms_before[first_slots]  # by top byte
    boxes = []
    last_box_of_run: dict[tuple[int, int, int], _Box] = {}  # by run: (least_top, top_span, addend)
    for value in range(_value_count(choice.forms[form_number], choice.states)):
        states = choice.results[0, 0, 0, first_slots, value]
        # Addends are modulo 256. -1 marks the top bytes that the form does not decide, and -2
        # differs from every addend, so that both ends count as edges of runs.
        addends = np.where(decides, states - np.uint8(value), np.int16(-1))
        edges = np.flatnonzero(np.diff(addends, prepend=-2, append=-2))
        for start, end in itertools.pairwise(edges.tolist()):
            run = start, end - 1 - start, int(addends[start])
            box = last_box_of_run.get(run)
            if box and box.least_value + box.value_span == value - 1:
                box.value_span += 1
            elif decides[start]:
                last_box_of_run[run] = _Box(value, 0, *run)
                boxes.append(last_box_of_run[run])
    return boxes


def _value_count(form: Form | None, states: int) -> int:
    """A number greater than any value that the form can give."""
    if isinstance(form, CaseTally):
        return int(form.table.max()) + 1
    if isinstance(form, CaseTree):
        return min(int(form.nodes.max()) + 1, 256)
    return states

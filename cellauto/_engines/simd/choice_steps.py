"""Preparing a `Choice` for its kernels."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import CaseTally, CaseTree, Choice
from cellauto._core.forms import Form, on_every_block
from cellauto._engines.native.code_cache import Routine
from cellauto._engines.native.jit import Call, aligned_words
from cellauto._engines.native.rule_code import rule_code
from cellauto._engines.simd.choice_kernels import (
    STRIP,
    UNDECIDED,
    BitScratch,
    ByteScratch,
    ChoiceTables,
    choose_bits,
    choose_bytes,
)
from cellauto._engines.simd.form_calls import binder_for, tally_loop

_MOST_BOXES = 48  # a tie costs as much as two
_MOST_CUTS_FOR_BITS = 12  # each costs a pass, where bytes cost the same for any number


def has_kernel(choice: Choice) -> bool:
    return all(binder_for(form) for form in choice.forms if form)


def chooses_bits(form: Form) -> bool:
    simple = form.states == 2 and max(form.reach) <= 1
    return isinstance(form, Choice) and simple and len(form.cuts) <= _MOST_CUTS_FOR_BITS


def bound_for_bytes(
    choice: Choice, cells: Cells, out: Cells, span: Array, places: Array, generated: bool
) -> Call:
    """`generated` code reads and writes whole vectors and pairs of rows, so it needs room."""
    words = np.empty((STRIP, cells.shape[1] // 8 + 3), np.uint64)
    merged = np.empty((STRIP, cells.shape[1]), np.uint8)
    own = ByteScratch(np.zeros(4, np.int64), words, words.view(np.uint8), merged)
    ways = np.zeros((len(choice.forms), 2), np.int64)
    needed: list[Routine | Call] = []
    for way, form in zip(ways, choice.forms):
        if form and generated and (key := tally_loop(form)):
            needed.append(rule_code(*key))
            way[0] = needed[-1].address
        elif form and (bind := binder_for(form)):
            needed.append(bind(cells, out, own.span))
            way[1] = needed[-1].address
    return choose_bytes.bound(cells, out, span, places, _lots(choice), ways, own).keeping(needed)


@lru_cache(maxsize=8)
def _lots(choice: Choice) -> ChoiceTables:
    starts = np.arange(256, dtype=np.uint64) << np.uint64(56)
    first, last = (np.searchsorted(choice.cuts, starts + n, "right") for n in (0, 2**56 - 1))
    quick = []
    for form in range(len(choice.forms)):
        results = choice.results * (choice.sources == form)[..., None]
        changes = np.cumsum(np.diff(results, axis=3, prepend=0) != 0, axis=3, dtype=np.uint16)
        settled = changes.take(first, axis=3) == changes.take(last, axis=3)
        quick.append(np.where(settled, results.take(first, axis=3), np.uint16(UNDECIDED)))
    by_value = np.ascontiguousarray(np.swapaxes(quick, -1, -2))
    as_given = not len(choice.cuts) and (choice.results == np.arange(256)).all()
    boxes = _boxes(choice, first, last)
    return ChoiceTables(
        choice.cuts, choice.sources, choice.results, by_value, *boxes, int(as_given)
    )


def _boxes(choice: Choice, first: Array, last: Array) -> tuple[Cells, Array, Array]:
    """`first` and `last` are the slots of the least and greatest draw with each top byte."""
    ties, boxes, firsts = np.flatnonzero(first != last), list[list[int]](), [0]
    few = choice.sources.shape[:3] == (1, 1, 1) and 2 * len(ties) < _MOST_BOXES
    for number, form in enumerate(choice.forms):
        others = np.cumsum(np.append(0, choice.sources[0, 0, 0] != number))
        turns = others[last + 1] == others[first]  # the top bytes that are this form's alone
        latest: dict[tuple[Any, ...], list[Any]] = {}  # by its top bytes and what it adds
        for value in range(_value_count(form, choice.states) if few else 0):
            adds = np.where(
                turns, choice.results[0, 0, 0, first, value] - np.uint8(value), np.int16(-1)
            )
            for low, end in itertools.pairwise(
                np.flatnonzero(np.diff(adds, prepend=-2, append=-2))
            ):
                key = low, end - 1 - low, adds[low]
                if key in latest and sum(latest[key][:2]) == value - 1:
                    latest[key][1] += 1
                elif turns[low]:
                    latest[key] = [value, 0, *key]
                    boxes.append(latest[key])
        firsts.append(len(boxes))
    boxes = boxes if len(boxes) + 2 * len(ties) <= _MOST_BOXES else []
    rows = aligned_words(len(boxes), 5, 8).view(np.uint8)
    rows[:] = np.reshape(boxes, (-1, 5, 1))
    return rows, np.array(firsts, np.int64), ties.astype(np.uint64)


def _value_count(form: Form | None, states: int) -> int:
    """At least as many as it can give."""
    if isinstance(form, CaseTally):
        return int(form.table.max()) + 1
    return min(int(form.nodes.max()) + 1, 256) if isinstance(form, CaseTree) else states


def bound_for_bits(choice: Choice, cells: Cells, out: Cells, span: Array, places: Array) -> Call:
    tables, picks = _circuits(choice)
    routines, width = [rule_code("rows", table, 0) for table in tables], cells.shape[1] // 8
    own = BitScratch(
        aligned_words(len(tables), STRIP, width),
        aligned_words(8 * width + 1),
        aligned_words(len(choice.cuts), width),
        aligned_words(width),
    )
    codes = np.array([routine.address for routine in routines], np.int64)
    words = cells.view(np.uint64), out.view(np.uint64)
    return choose_bits.bound(*words, span, places, choice.cuts, picks, codes, own).keeping(routines)


@lru_cache(maxsize=8)
def _circuits(choice: Choice) -> tuple[Sequence[bytes], Array]:
    """The distinct block tables, and the one for each phase and slot."""
    middles = np.arange(512) >> 4 & 1
    outcomes = choice.outcomes(lambda form: on_every_block(form) if form else middles)
    tables, picks = np.unique(outcomes.reshape(-1, 512), axis=0, return_inverse=True)
    return [table.tobytes() for table in tables], picks.reshape(choice.sources.shape)

"""Preparing a `Tally` or a `Tree` to run with a byte for each cell.

`binder_for` turns a form into the arguments of a kernel in `byte_kernels`, which serves any rule.
`tally_loop_key` describes a small `Tally` to the code generator, which makes a faster loop for it.

A `Tally`'s sum is made of terms, each of which is the value of one neighbour times its weight. A
kernel adds a term to a whole row of sums in one pass. Of these three ways to sum, the one with the
fewest passes is chosen:

- add one term for each neighbour;
- start from the sum of the cell above, and add only the terms that change;
- sum the whole rectangle in reach, which takes few passes, and add terms where a weight is not 1.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form, Tally, Tree, is_generations_form
from cellauto._engines.native.jit import Call
from cellauto._engines.native.rule_code import LoopKey
from cellauto._engines.simd.byte_kernels import (
    FIXED_WORK_ROWS,
    NextStatePlan,
    SumPlan,
    step_tally,
    step_tree,
)

_MOST_GENERATED_TERMS = 64
_MOST_RANGES = 12  # of sums that give state 1; past this, a table look-up beats a pass for each
_MOST_TERM_BYTES = 2000  # past this many bytes added for each cell, an FFT is quicker

# A binder, bind(cells, out, span), gives a kernel call that steps a rectangle of `cells` into
# `out`. The array `span` starts with its top, bottom, left and width, and may change between calls.
Binder = Callable[[Cells, Cells, Array], Call]


@lru_cache(maxsize=16)
def binder_for(form: Form) -> Binder | None:
    """The binder of a form's kernel, or None if it has so many terms that an FFT is quicker."""
    if isinstance(form, Tally):
        return _tally_binder(form)
    assert isinstance(form, Tree)
    return _tree_binder(form)


@lru_cache(maxsize=16)
def tally_loop_key(form: Form) -> LoopKey | None:
    """The key with which `rule_code` fetches machine code that is generated for this one form.

    The key is the name of the generator in `native.inner_loops`, followed by its arguments. It is
    None unless the form is a `Tally` with few terms, whose sums and table indices fit a byte.
    """
    if not isinstance(form, Tally):
        return None
    sum_count = form.highest - form.lowest + 1
    if max(sum_count, form.table.size) > 256:
        return None
    terms, changes = (tuple(map(tuple, rows.tolist())) for rows in _terms_and_changes(form))
    if min(len(terms), len(changes)) > _MOST_GENERATED_TERMS:
        return None
    tables = form.values, form.columns[:sum_count], form.table
    as_bytes = (table.astype(np.uint8).tobytes() for table in tables)
    return "tally", terms, changes, form.lowest, *as_bytes


def _tree_binder(form: Tree) -> Binder:
    offsets = np.array(form.offsets)
    nodes = form.nodes.astype(np.uint32, order="C")

    def bind(cells: Cells, out: Cells, span: Array) -> Call:
        work = np.empty(cells.shape[1], np.uint32)
        return step_tree.bind(cells, out, span, offsets, nodes, work)

    return bind


def _tally_binder(form: Tally) -> Binder | None:
    sum_type = np.min_scalar_type(form.highest - form.lowest)
    plan = _plan_sums(form, sum_type)
    passes = len(plan.changes) or len(plan.terms)
    if passes * sum_type.itemsize > _MOST_TERM_BYTES:
        return None
    rule = NextStatePlan(
        ranges=_alive_ranges(form).astype(sum_type),
        columns=form.columns.astype(np.uint32),
        table=np.ascontiguousarray(form.table),
    )
    # The kernel keeps the latest rows in a ring buffer, whose length is the first power of two
    # above the neighbourhood's height.
    ring_rows = 1 << (2 * plan.ry + 1).bit_length()

    def bind(cells: Cells, out: Cells, span: Array) -> Call:
        work = np.empty((FIXED_WORK_ROWS + ring_rows, cells.shape[1]), sum_type)
        return step_tally.bind(cells, out, span, plan, rule, work)

    return bind


def _plan_sums(form: Tally, sum_type: np.dtype) -> SumPlan:
    """Choose the cheapest of the three ways to sum."""
    rx, ry = form.reach
    terms, changes = _terms_and_changes(form)
    box_corrections = _list_terms(form.weights - 1, rx, ry)
    # Summing the rectangle takes about 4 passes, and 2 more for each doubling of its width.
    box_passes = len(box_corrections) + 4 + 2 * rx.bit_length()
    use_box = box_passes < min(len(terms), len(changes))
    if use_box:
        terms = box_corrections
    if use_box or len(changes) >= len(terms):
        changes = np.zeros((0, 3), np.int64)
    only_state_one_counts = np.array_equal(form.values, np.arange(form.states) == 1)
    values = form.values[:0] if only_state_one_counts else form.values  # empty skips a look-up
    return SumPlan(rx, ry, values.astype(sum_type), use_box, terms, changes, form.lowest)


def _terms_and_changes(form: Tally) -> tuple[Array, Array]:
    """The terms of a cell's sum, and those that turn the sum of the cell above into it.

    One row down, each neighbour takes the weight of the position above it, so the changes are the
    differences between vertically adjacent weights.
    """
    rx, ry = form.reach
    changes = -np.diff(form.weights, axis=0, prepend=0, append=0)
    return _list_terms(form.weights, rx, ry), _list_terms(changes, rx, ry + 1)


def _list_terms(weights: Array, x: int, y: int) -> Array:
    """The non-zero weights as rows of (dx, dy, weight), with the cell itself at `weights[y, x]`."""
    ys, xs = np.nonzero(weights)
    return np.stack([xs - x, ys - y, weights[ys, xs]], axis=1)


def _alive_ranges(form: Tally) -> Array:
    """The ranges of sums that make a cell alive, as rows of (own state, lowest sum, highest sum).

    Sums are counted from `form.lowest`. There are no rows unless it is a Life-like or Generations
    rule with few ranges.
    """
    ranges = []
    if is_generations_form(form):
        columns = form.columns[: form.highest - form.lowest + 1]
        for state in (0, 1):
            alive = form.table[state, columns] == 1
            # The sums at which `alive` switches on and off, so they pair up as (start, end).
            edges = np.flatnonzero(np.diff(alive, prepend=False, append=False))
            ranges += [(state, start, end - 1) for start, end in edges.reshape(-1, 2).tolist()]
    return np.array(ranges if len(ranges) <= _MOST_RANGES else []).reshape(-1, 3)

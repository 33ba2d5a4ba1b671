"""Forms: rules as plain data, which is all that an engine sees of them.

Every family lowers its rules to a form, and every engine runs forms. This file has the two
ordinary ones. A `Tally` looks up a weighted sum of the neighbours, and a `Tree` follows a decision
diagram through them one by one. The third, in `choice.py`, picks among these.

A rule from a function or a plugin is known in stored results by a hash of its form's instance
attributes. So adding or renaming an attribute makes those results look out of date.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cellauto._core.box import Array, Cells
from cellauto._support import limits
from cellauto._support.errors import CellautoError

Summary = TypeVar("Summary", bound=Hashable)
Offset = tuple[int, int]
# Gives, for an array of cells, the states of their neighbours at an offset (dx, dy).
StatesAt = Callable[[int, int], Array]

BLOCK_OFFSETS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]  # 3x3, in reading order
_MOST_CASES = 2**31  # a Tree's results must fit its int32 nodes, even if they are not states


class Form(ABC):
    """A rule as data. `reach` is how far it looks along x and along y."""

    states: int
    reach: tuple[int, int]
    # Whether its results are *cases*: numbers that a `Choice` turns into states by a further table.
    _gives_cases: ClassVar[bool] = False

    @abstractmethod
    def _evaluate(self, states_at: StatesAt) -> Cells:
        """The next states of an array of cells."""

    def _after_uniform(self) -> Cells:
        """The uncached `uniform_successors`."""
        return self._evaluate(lambda dx, dy: np.arange(self.states, dtype=np.uint8))

    def _block_table(self) -> Cells | None:
        """The uncached `block_table`, or None if this kind of form has none."""
        return None if self._gives_cases else on_every_block(self)

    def background_after(self, state: int, generations: int) -> int:
        """The state of endless space that was all in `state`, that many generations later."""
        orbit: list[int] = []  # the states so far; once one repeats, the rest is a cycle
        while generations and state not in orbit:
            orbit.append(state)
            state = uniform_successors(self)[state]
            generations -= 1
        if not generations:
            return state
        cycle = orbit[orbit.index(state) :]
        return cycle[generations % len(cycle)]


class Tally(Form):
    """A rule as a convolution and a look-up.

    `next = table[own, sum(weight * values[neighbour]) - lowest]`, where `own` is the cell's state.
    `weights` has odd sides and the cell in its middle. `lowest` is the least possible sum, so 0
    unless a weight or value is negative. A rule with very many possible sums can keep its table
    small by giving `columns`, the table's column for each sum.
    """

    def __init__(
        self,
        weights: ArrayLike,
        values: Sequence[int],
        table: ArrayLike,
        columns: ArrayLike | None = None,
    ) -> None:
        self.weights: Array = np.array(weights, np.int64)
        self.values: Array = np.array(values, np.int64)
        self.table: Cells = np.array(table, np.uint8)
        self.states = len(self.values)
        if self.weights.ndim != 2 or not all(side % 2 for side in self.weights.shape):
            raise CellautoError("a Tally's weights must be a 2-D array with odd sides.")
        self.reach = self.weights.shape[1] // 2, self.weights.shape[0] // 2
        self.lowest, self.highest = sum_range(self.weights, self.values)
        sums = self.highest - self.lowest + 1
        self.columns: Array = np.arange(sums) if columns is None else np.asarray(columns)
        self._check_table(sums)

    def _check_table(self, sums: int) -> None:
        width = int(self.columns.max()) + 1
        if self.table.ndim != 2 or len(self.columns) < sums or len(self.table) != self.states:
            raise CellautoError("a Tally's table needs a row a state, and a column for each sum.")
        holds_states = self._gives_cases or self.table.max() < self.states
        if self.table.shape[1] < width or not holds_states:
            shape = self.states, width
            raise CellautoError(f"this Tally's table must have shape {shape} and hold states.")

    def _evaluate(self, states_at: StatesAt) -> Cells:
        rx, ry = self.reach
        sums = np.zeros(states_at(0, 0).shape, np.int64)
        for y, x in np.argwhere(self.weights).tolist():
            sums += self.weights[y, x] * self.values[states_at(x - rx, y - ry)]
        return look_up(self, states_at(0, 0), sums)

    def _after_uniform(self) -> Cells:
        """When all neighbours are in one state, the sum is its value times the total weight."""
        return look_up(self, np.arange(self.states), self.values * self.weights.sum())


class Tree(Form):
    """A rule as a decision diagram with shared nodes, and one level for each cell that it reads.

    Start at the last node. For each (dx, dy) of `offsets`, go to `nodes[node, state there]`.
    The last look-up gives the next state. `Tree.build` is the easy way to make one.
    """

    def __init__(self, offsets: Sequence[Offset], nodes: ArrayLike) -> None:
        self.offsets = tuple(offsets)
        self.nodes: Array = np.array(nodes, np.int32)
        self.states = self.nodes.shape[1]
        self.reach = max(abs(dx) for dx, _ in offsets), max(abs(dy) for _, dy in offsets)
        self._check_links()

    def _check_links(self) -> None:
        """Refuse a link that leads nowhere, since compiled kernels do not check their indices."""
        result_count = _MOST_CASES if self._gives_cases else self.states
        reached = np.array([len(self.nodes) - 1])
        for level in range(1, len(self.offsets) + 1):
            reached = np.unique(self.nodes[reached])
            bound = result_count if level == len(self.offsets) else len(self.nodes)
            if reached[0] < 0 or reached[-1] >= bound:
                raise CellautoError(f"level {level} of the Tree leads to no node or state.")

    @classmethod
    def build(
        cls,
        offsets: Sequence[Offset],
        states: int,
        start: Summary,
        absorb: Callable[[Summary, int, int], Summary],
        decide: Callable[[Summary], int],
    ) -> Self:
        """Tabulate a rule that reads its cells one at a time.

        `absorb(summary, position, state)` folds the cell at `offsets[position]` into a summary
        of those before it, and `decide(summary)` gives the next state. Equal summaries are
        explored once, so the less a summary keeps, the quicker this is. For Life, a summary could
        be the cell's own state and the number of live neighbours so far.
        """
        summaries: dict[Any, int] = {start: 0}  # each with its number in its level
        levels = []
        branches = 0
        for position in range(len(offsets)):
            branches += len(summaries) * states
            limits.TREE_BRANCHES.check(branches)
            next_summaries: dict[Any, int] = {}
            # `setdefault` gives a summary that is new the next free number.
            links = [
                next_summaries.setdefault(absorb(summary, position, state), len(next_summaries))
                for summary in summaries
                for state in range(states)
            ]
            levels.append(np.reshape(links, (-1, states)))
            summaries = next_summaries
        results = np.array([decide(summary) for summary in summaries])
        return cls(offsets, _share_nodes(levels, results))

    def _evaluate(self, states_at: StatesAt) -> Cells:
        node: Any = len(self.nodes) - 1
        for dx, dy in self.offsets:
            # This is `nodes[node, state]`, as an index into the flattened array.
            node = self.nodes.take(np.int32(self.states) * node + states_at(dx, dy))
        return np.asarray(node, np.uint8)


def _share_nodes(levels: list[Array], results: Array) -> Array:
    """Merge the equal nodes of each level, from the last up, into one array with the root last.

    `levels[k][node, state]` numbers a node of the next level or, in the last, one of `results`.
    """
    targets = results  # for each old number in the level below, what a link to it now holds
    nodes: list[Array] = []
    for links in reversed(levels):
        distinct, numbers = np.unique(targets[links], axis=0, return_inverse=True)
        targets = numbers.ravel() + sum(map(len, nodes))
        nodes.append(distinct)
    return np.concatenate(nodes)


def sum_range(weights: Array, values: Array) -> tuple[int, int]:
    """Lower and upper bounds on a weighted sum of the values. The range always includes zero."""
    positive = int(np.maximum(weights, 0).sum())
    negative = int(np.minimum(weights, 0).sum())
    least = min(int(values.min()), 0)
    most = max(int(values.max()), 0)
    lowest = positive * least + negative * most
    highest = positive * most + negative * least
    limits.NEIGHBOUR_SUM.check(highest - lowest)
    return lowest, highest


def look_up(form: Tally, states: Array, sums: Array) -> Cells:
    """The next states of some cells, from their states and the weighted sums round them."""
    next_states: Cells = form.table[states, form.columns[sums - form.lowest]]
    return next_states


@lru_cache(maxsize=64)
def uniform_successors(form: Form) -> list[int]:
    """For each state, the next state of endless space that is all in that state."""
    return list(form._after_uniform().tolist())


@lru_cache(maxsize=64)
def block_table(form: Form) -> Cells | None:
    """The next state for each of the 512 blocks of 3x3, or None unless that defines the rule.

    Such a table defines an ordinary form with two states and range 1. The bits of an index, highest
    first, are the block's cells in reading order.
    """
    return form._block_table() if form.states == 2 and max(form.reach) <= 1 else None


def on_every_block(form: Form) -> Cells:
    """Evaluate any form of range 1 on the 512 blocks of 0s and 1s, in `block_table`'s order."""
    blocks = np.arange(512)  # bit 8 is a block's top-left cell, and bit 0 its bottom-right
    return form._evaluate(lambda dx, dy: blocks >> (8 - BLOCK_OFFSETS.index((dx, dy))) & 1)


@lru_cache(maxsize=64)
def is_generations_form(form: Tally) -> bool:
    """Whether it is a Generations rule, which includes the Life-like ones.

    Only neighbours in state 1 count, and a cell that is not born and does not survive moves on
    through the higher states to 0.
    """
    # Each state's next one if it is not born and does not survive: [0, 2, 3, 0] for four states.
    aged = np.arange(1, form.states + 1) % form.states
    aged[0] = 0
    does_not_age = form.table != aged[:, None]  # may only be births and survivals, which give 1
    counts_only_ones = np.array_equal(form.values, np.arange(form.states) == 1)
    if not counts_only_ones or does_not_age[2:].any():
        return False
    return bool((form.table[does_not_age] == 1).all())


def padded_weights(form: Form, reach: tuple[int, int]) -> Array:
    """An ordinary form's weights [y, x], padded to a reach at least as large as its own.

    A Tree has the weight 1 for each neighbour that it reads.
    """
    rx, ry = reach
    if isinstance(form, Tally):
        return np.pad(form.weights, [[ry - form.reach[1]], [rx - form.reach[0]]])
    assert isinstance(form, Tree)
    weights = np.zeros((2 * ry + 1, 2 * rx + 1), int)
    for dx, dy in form.offsets:
        weights[ry + dy, rx + dx] = bool(dx or dy)
    return weights

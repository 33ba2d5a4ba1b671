"""The two forms that every certain rule is lowered to, and that every engine runs."""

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

BLOCK_OFFSETS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]


class Form(ABC):
    """A rule as data. `reach` is how far it looks along x and along y."""

    states: int
    reach: tuple[int, int]
    _gives_cases: ClassVar[bool] = False  # numbers for a `Choice` to interpret, rather than states

    @abstractmethod
    def _evaluate(self, seen: Callable[[int, int], Array]) -> Cells:
        """The next states, where `seen(dx, dy)` gives the states found at that offset."""

    def _after_uniform(self) -> Cells:
        return self._evaluate(lambda dx, dy: np.arange(self.states, dtype=np.uint8))

    def _on_blocks(self) -> Cells | None:
        return None if self._gives_cases else on_every_block(self)

    def background_after(self, state: int, generations: int) -> int:
        """The state of endless space that was all in `state`, that many generations later."""
        orbit: list[int] = []
        while generations and state not in orbit:
            orbit.append(state)
            state, generations = after_uniform(self)[state], generations - 1
        cycle = orbit[orbit.index(state) :] if generations else [state]
        return cycle[generations % len(cycle)]


class Tally(Form):
    """`next = table[own, sum(weight * values[neighbour]) - lowest]`: a convolution and a look-up.

    `weights` has odd sides and the cell in its middle. `lowest` is the least possible sum, so 0
    unless a weight or value is negative. A wide rule can keep its table small by giving
    `columns`, the table's column for each sum.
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
        needed = self.states, int(self.columns.max()) + 1
        if self.table.ndim != 2 or len(self.columns) < sums or len(self.table) != needed[0]:
            raise CellautoError("a Tally's table needs a row a state, and a column for each sum.")
        holds_states = self._gives_cases or self.table.max() < self.states
        if self.table.shape[1] < needed[1] or not holds_states:
            raise CellautoError(f"this Tally's table must have shape {needed} and hold states.")

    def _evaluate(self, seen: Callable[[int, int], Array]) -> Cells:
        sums = np.zeros(seen(0, 0).shape, np.int64)
        for y, x in np.argwhere(self.weights).tolist():
            sums += self.weights[y, x] * self.values[seen(x - self.reach[0], y - self.reach[1])]
        return look_up(self, seen(0, 0), sums)

    def _after_uniform(self) -> Cells:
        """At once, however many neighbours it has."""
        return look_up(self, np.arange(self.states), self.values * self.weights.sum())


def sum_range(weights: Array, values: Array) -> tuple[int, int]:
    """Bounds on a weighted sum of the values, which always include zero."""
    plus, minus = int(np.maximum(weights, 0).sum()), int(np.minimum(weights, 0).sum())
    least, most = min(int(values.min()), 0), max(int(values.max()), 0)
    lowest, highest = plus * least + minus * most, plus * most + minus * least
    limits.NEIGHBOUR_SUM.check(highest - lowest)
    return lowest, highest


class Tree(Form):
    """A decision diagram with shared nodes, and one level for each cell that it looks at.

    Start at the last node. For each (dx, dy) of `offsets`, go to `nodes[node, state there]`.
    The last look-up gives the next state. `Tree.build` is the easy way to make one.
    """

    def __init__(self, offsets: Sequence[Offset], nodes: ArrayLike) -> None:
        self.offsets = tuple(offsets)
        self.nodes: Array = np.array(nodes, np.int32)
        self.states = self.nodes.shape[1]
        self.reach = max(abs(dx) for dx, _ in offsets), max(abs(dy) for _, dy in offsets)
        reached = np.array([len(self.nodes) - 1])
        for level in range(1, len(offsets) + 1):  # compiled kernels do not check their indices
            reached = np.unique(self.nodes[reached])
            results = 2**31 if self._gives_cases else self.states
            bound = results if level == len(offsets) else len(self.nodes)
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
        explored once, so the less a summary keeps, the quicker this is.
        """
        summaries: dict[Any, int] = {start: 0}
        levels, branches = [], 0
        for position in range(len(offsets)):
            branches += len(summaries) * states
            limits.TREE_BRANCHES.check(branches)
            following: dict[Any, int] = {}
            level = [
                following.setdefault(absorb(summary, position, state), len(following))
                for summary in summaries
                for state in range(states)
            ]
            levels.append(np.reshape(level, (-1, states)))
            summaries = following
        targets = np.array([decide(summary) for summary in summaries])
        nodes: list[Array] = []
        for links in reversed(levels):
            distinct, numbers = np.unique(targets[links], axis=0, return_inverse=True)
            targets = numbers.ravel() + sum(map(len, nodes))
            nodes.append(distinct)
        return cls(offsets, np.concatenate(nodes))

    def _evaluate(self, seen: Callable[[int, int], Array]) -> Cells:
        node: Any = len(self.nodes) - 1
        for dx, dy in self.offsets:
            node = self.nodes.take(np.int32(self.states) * node + seen(dx, dy))
        return np.asarray(node, np.uint8)


@lru_cache(maxsize=64)
def after_uniform(form: Form) -> list[int]:
    """What becomes of a plane that is all in one state, for each state."""
    return list(form._after_uniform().tolist())


@lru_cache(maxsize=64)
def block_table(form: Form) -> Cells | None:
    """For a two-state rule of range 1, the next state of each of the 512 blocks of 3x3.

    The bits of an index, highest first, are the block's cells in reading order.
    """
    return form._on_blocks() if form.states == 2 and max(form.reach) <= 1 else None


def on_every_block(form: Form) -> Cells:
    blocks = np.arange(512)
    return form._evaluate(lambda dx, dy: blocks >> (8 - BLOCK_OFFSETS.index((dx, dy))) & 1)


@lru_cache(maxsize=64)
def fades(form: Tally) -> bool:
    """Whether only state 1 counts, and any cell not born or surviving just ages towards 0."""
    aged = np.arange(1, form.states + 1) % form.states
    aged[0] = 0
    alive = form.table != aged[:, None]
    only_ones = np.array_equal(form.values, np.arange(form.states) == 1)
    return only_ones and not alive[2:].any() and bool((form.table[alive] == 1).all())


def weights_in(form: Form, reach: tuple[int, int]) -> Array:
    """[y, x] over a reach that covers its own. A Tree's are 1 for each neighbour."""
    rx, ry = reach
    if isinstance(form, Tally):
        return np.pad(form.weights, [[ry - form.reach[1]], [rx - form.reach[0]]])
    assert isinstance(form, Tree)
    weights = np.zeros((2 * ry + 1, 2 * rx + 1), int)
    for dx, dy in form.offsets:
        weights[ry + dy, rx + dx] = bool(dx or dy)
    return weights


def look_up(form: Tally, own: Array, sums: Array) -> Cells:
    states: Cells = form.table[own, form.columns[sums - form.lowest]]
    return states


def next_states(form: Form, seen: Callable[[int, int], Array]) -> Cells:
    return form._evaluate(seen)

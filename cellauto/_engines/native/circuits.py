"""Finding a small circuit of logic gates for any two-state rule of range 1.

A circuit runs on anything with the operators & | ^ and ~, so it can step a cell in every bit of a
NumPy array or of a vector register. Its signals are numbered. First come the inputs: the nine cells
of a 3x3 block, four signals that add up to their count, and a constant. Each gate adds one more.

During the search a signal is represented by its truth table, a 512-bit integer with one bit for
each possible block. The search splits the rule on one signal at a time, reusing any gate that it
has already made, and keeps the best of several random orders. With the count among the inputs,
Life-like rules come out at a handful of gates. Any other rule falls back on the cells themselves.
"""

from __future__ import annotations

import operator
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

Gate = tuple[str, int, int]  # an operation and the numbers of two earlier signals

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "and_not": lambda a, b: a & ~b,
}

# The numbers of the input signals.
_CELLS = range(9)
_MIDDLE = 4  # the cell itself
_COUNT = range(9, 13)  # worth 1, 2, 2 and 4, as `block_count` returns them
_TRUE = 13

_BLOCKS = 512
_ALL_BLOCKS = (1 << _BLOCKS) - 1
_COUNTING_COST = 13  # the gates that make the count, given that neighbours share each row's sum


class RowSignals(NamedTuple):
    """Three cells side by side, and their sum in two bits."""

    west: Any
    centre: Any
    east: Any
    ones: Any
    twos: Any

    @classmethod
    def of(cls, west: Any, centre: Any, east: Any) -> RowSignals:
        """The signals for three cells, with their sum worked out."""
        return cls(west, centre, east, *_full_add(centre, west, east))


def _full_add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Add three bits, and return (sum, carry). Operands may offer a quicker `full_add`."""
    if sum_and_carry := hasattr(a, "full_add") and a.full_add(b, c):
        return sum_and_carry  # type: ignore[no-any-return]
    odd = b ^ c
    return a ^ odd, (b & c) | (a & odd)


def block_count(
    above: RowSignals, row: RowSignals, below: RowSignals, share_below: bool
) -> tuple[Any, ...]:
    """Four signals, worth 1, 2, 2 and 4, that add up to the live cells of a 3x3 block.

    `share_below` is as for `Circuit.apply`.
    """
    unshared = above if share_below else below
    shared = below if share_below else above
    sum_of_ones = _full_add(unshared.ones, row.ones, shared.ones)
    sum_of_twos = _full_add(unshared.twos, row.twos, shared.twos)
    return *sum_of_ones, *sum_of_twos


def _inputs(above: RowSignals, row: RowSignals, below: RowSignals, share_below: bool) -> list[Any]:
    """The input signals: the nine cells, their count, and one that is always true."""
    cells = *above[:3], *row[:3], *below[:3]  # the west, centre and east of each row
    count = block_count(above, row, below, share_below)
    always_true = row.centre | ~row.centre
    return [*cells, *count, always_true]


@dataclass(frozen=True, slots=True)
class Circuit:
    """A rule as a list of gates. `output` is the number of the signal that is the next state."""

    gates: tuple[Gate, ...]
    output: int

    def apply(
        self, above: RowSignals, row: RowSignals, below: RowSignals, share_below: bool = True
    ) -> Any:
        """Compute the next state of the cells in the middle of `row`.

        Two adjacent rows of output can share the sum of the two rows that both see. With
        `share_below`, as for the upper one, `row` and `below` are added first; otherwise `row`
        and `above` are. The result is the same.
        """
        signals = _inputs(above, row, below, share_below)
        for operation, a, b in self.gates:
            signals.append(_OPERATIONS[operation](signals[a], signals[b]))
        return signals[self.output]

    def cost(self) -> int:
        """The number of gates, including those that make the count if it is used."""
        used = {self.output}
        for _, a, b in self.gates:
            used.update((a, b))
        return len(self.gates) + (0 if used.isdisjoint(_COUNT) else _COUNTING_COST)


def input_tables() -> list[RowSignals]:
    """The three rows of a block as truth tables. A block's first cell is its highest bit."""
    cells = [_truth_table_of_bit(8 - cell) for cell in _CELLS]
    return [RowSignals.of(*cells[first : first + 3]) for first in (0, 3, 6)]


def _truth_table_of_bit(bit: int) -> int:
    return sum(1 << block for block in range(_BLOCKS) if block >> bit & 1)


class _Search:
    """One attempt to build a circuit.

    A goal is two sets of blocks, as truth tables: `on`, where the signal must be true, and `off`,
    where it must be false. Other blocks do not matter.
    """

    def __init__(self, inputs: list[int], usable: Sequence[int], rng: random.Random) -> None:
        self.gates: list[Gate] = []
        self._tables = list(inputs)  # by signal
        self._usable = [*usable, _TRUE]
        self._rng = rng

    def add_gate(self, operation: str, a: int, b: int) -> int:
        """Add a gate, and return the number of its signal."""
        signal = len(self._tables)
        self.gates.append((operation, a, b))
        self._tables.append(_OPERATIONS[operation](self._tables[a], self._tables[b]))
        self._usable.append(signal)
        return signal

    def build(self, on: int, off: int, order: Sequence[int]) -> int:
        """Build a signal that meets a goal, splitting on the signals in `order`."""
        found = self._find_within_one_gate(on, off)
        if found is not None:
            return found

        # A signal splits the blocks into two halves. If the goal is constant on one half, a single
        # gate takes care of that half, and only the other is left to solve.
        for signal in order:
            table = self._tables[signal]
            rest = [other for other in order if other != signal]
            # The goal is false wherever the signal is false.
            if not on & ~table and off & ~table:
                return self.add_gate("and", self.build(on, off & table, rest), signal)
            # The goal is false wherever the signal is true.
            if not on & table and off & table:
                return self.add_gate("and_not", self.build(on, off & ~table, rest), signal)
            # The goal is true wherever the signal is true.
            if not off & table and on & table:
                return self.add_gate("or", self.build(on & ~table, off, rest), signal)

        # Otherwise solve the blocks outside `half`, and then flip that answer where it is wrong
        # inside `half`: the result is guess XOR (correction AND half).
        signal, *rest = order
        operation = self._rng.choice(("and", "and_not"))
        half = self._tables[signal] if operation == "and" else ~self._tables[signal]
        guess = self.build(on & ~half, off & ~half, rest)
        unsolved = (on | off) & half
        wrong = (self._tables[guess] ^ on) & unsolved
        if not wrong:
            return guess
        correction = self.build(wrong, unsolved & ~wrong, rest)
        return self.add_gate("xor", guess, self.add_gate(operation, correction, signal))

    def _find_within_one_gate(self, on: int, off: int) -> int | None:
        """A signal that meets a goal, if one exists already or needs only one more gate."""
        care = on | off  # the blocks that matter; signals are compared only on these
        signals = {self._tables[signal] & care: signal for signal in self._usable}
        if on in signals:
            return signals[on]
        for table, signal in signals.items():
            if table ^ on in signals:
                return self.add_gate("xor", signal, signals[table ^ on])
        # The signals that are true on all of `on`, on none of `off`, and on none of `on`.
        supersets = [table for table in signals if table & on == on]
        subsets = [table for table in signals if not table & off]
        disjoint = [table for table in signals if not table & on]
        for operation, firsts, seconds in (
            ("and", supersets, supersets),
            ("or", subsets, subsets),
            ("and_not", supersets, disjoint),
        ):
            for a in firsts:
                for b in seconds:
                    if _OPERATIONS[operation](a, b) == on:
                        return self.add_gate(operation, signals[a], signals[b])
        return None


@lru_cache(maxsize=256)
def circuit_for(block_table: bytes, thorough: bool = True) -> Circuit:
    """The cheapest circuit found for a rule, given its next state for each of the 512 blocks.

    A thorough search makes ten times as many attempts. The result is the same on every run.
    """
    above, row, below = input_tables()
    inputs = [table & _ALL_BLOCKS for table in _inputs(above, row, below, share_below=True)]
    on = sum(state << block for block, state in enumerate(block_table))
    rng = random.Random(0)
    circuits = []
    for groups in _plan_attempts(block_table) * (10 if thorough else 1):
        order = []
        for group in groups:
            order += rng.sample(group, len(group))
        search = _Search(inputs, order, rng)
        # Half of the time, also offer the count's binary digit worth 2, which may save gates. It is
        # the XOR of the two signals that are worth 2.
        if _COUNT[0] in order and rng.random() < 0.5:
            order.insert(rng.randrange(3), search.add_gate("xor", _COUNT[1], _COUNT[2]))
        output = search.build(on, _ALL_BLOCKS ^ on, order)
        circuits.append(Circuit(tuple(search.gates), output))
    return min(circuits, key=Circuit.cost)


def _plan_attempts(block_table: bytes) -> list[list[list[int]]]:
    """For each attempt, the groups of input signals to split on. Each group will be shuffled."""
    count_and_middle = [*_COUNT, _MIDDLE]
    # The distinct triples of (live cells in the block, own state, next state).
    outcomes = {
        (block.bit_count(), block >> _MIDDLE & 1, state) for block, state in enumerate(block_table)
    }
    only_counts_matter = len(outcomes) == 2 * 9  # one for each own state and neighbour count
    if only_counts_matter:
        return [[count_and_middle]] * 20
    neighbours = [cell for cell in _CELLS if cell != _MIDDLE]
    return [[count_and_middle, neighbours], [list(_CELLS)]]

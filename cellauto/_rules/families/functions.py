"""Rules that are written as Python functions.

    def life(cell, neighbours):
        return sum(neighbours) == 3 or (cell and sum(neighbours) == 2)

A case is one combination of states of a cell and its neighbours. The function is called once for
every case, and its answers are stored in a tree, so engines never call it. If it returns
probabilities, the tree gives the number of a lottery instead of a state, and the rule is lowered to
a choice that draws from that lottery.

A function that draws random numbers itself would be frozen into one arbitrary table. So every case
is called again afterwards, and the function is refused if it shows any sign of that.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from typing import Any

from cellauto._core.choice import (
    DRAWS,
    CaseTree,
    Lottery,
    decimal_fraction,
    form_from_lotteries,
    lottery,
    renumber_cases,
)
from cellauto._core.forms import Form, Tree
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Definition
from cellauto._rules.families.randomness_detector import RandomnessDetector
from cellauto._support import limits
from cellauto._support.errors import CellautoError, LimitError, whole_number
from cellauto._support.numbers import parse_number

RuleFunction = Callable[[int, tuple[int, ...]], int | Mapping[int, float]]

_Case = tuple[int, ...]  # the state of a cell, then those of its neighbours
_Probabilities = tuple[tuple[Any, Any], ...]  # the items of a {state: probability}, unchecked

# If a function makes a new random generator in each call, only a changed answer gives it away. That
# may be rare, so a function with few cases has them repeated until there have been this many calls.
_MIN_RECHECKS = 2000
_TOLERANCE = 1e-6  # in a sum of probabilities


@dataclass(frozen=True, slots=True)
class TabulatedFunction(Definition):
    """A Python function's answers for every case, as a tree."""

    name: str
    tree: Tree = field(compare=False)
    lotteries: tuple[Lottery, ...] = ()  # if there are any, the tree gives their numbers
    # Trees compare by identity. This stands in for the tree, so that a copy equals its original.
    _content: object = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_content", (self.tree.offsets, self.tree.nodes.tobytes()))

    def __str__(self) -> str:
        return self.name

    def lower(self) -> Form:
        if self.lotteries:
            return form_from_lotteries(self.lotteries, partial(renumber_cases, self.tree))
        return self.tree

    def describe(self) -> str:
        return f"A {self.tree.states}-state rule, from the Python function {self.name}."


def tabulate(
    function: RuleFunction, states: int, neighbourhood: Neighbourhood, unordered: bool
) -> TabulatedFunction:
    """Call a function for every case, and keep its answers as a rule.

    With `unordered`, the neighbours are passed sorted, which makes far fewer cases.
    """
    caller = _FunctionCaller(function, states)
    offsets = [(0, 0), *neighbourhood.offsets()]
    _require_few_enough_cases(caller.name, states, len(offsets), unordered)
    answers: dict[_Case, int] = {}

    # `CaseTree.build` calls `absorb` to extend a case by each state of each cell in turn, and
    # `decide` once for each distinct complete case.
    def absorb(case: _Case, position: int, state: int) -> _Case:
        if unordered and position > 0:
            return (case[0], *sorted((*case[1:], state)))
        return (*case, state)

    def decide(case: _Case) -> int:
        answers[case] = caller.answer(case)
        limits.CHANCES.check(len(caller.lotteries) - states)  # not counting the single states
        return answers[case]

    start: _Case = ()
    with RandomnessDetector() as detector:
        tree = CaseTree.build(offsets, states, start, absorb, decide)
    _require_repeatable(caller, answers, detector)
    if len(caller.lotteries) == states:  # every answer was a single state
        return TabulatedFunction(caller.name, Tree(offsets, tree.nodes))
    return TabulatedFunction(caller.name, tree, tuple(caller.lotteries))


class _FunctionCaller:
    """Calls a user's function, checks each result, and gives it a number.

    `lotteries` maps each distinct result to its number. The first ones are the single states, so a
    state's number is the state itself.
    """

    def __init__(self, function: RuleFunction, states: int) -> None:
        self.name: str = getattr(function, "__name__", "function").strip("<>")
        # A lottery is pairs (end, state): a random number below DRAWS gets the first state whose
        # end is above it. So one pair that ends at DRAWS is a state that is certain.
        self.lotteries: dict[Lottery, int] = {((DRAWS, state),): state for state in range(states)}
        self._function = function
        self._states = states
        self._known_probabilities: dict[_Probabilities, int] = {}  # spares the exact arithmetic

    def answer(self, case: _Case) -> int:
        """The number of the function's result for one case."""
        try:
            result = self._function(case[0], case[1:])
            # Testing for an int first is only for speed.
            if isinstance(result, int) or not isinstance(result, Mapping):
                return self._read_state(result)
            return self._lottery_number(tuple(result.items()))
        except Exception as error:
            raise CellautoError(
                f"{self.call_text(case)} failed: {str(error).rstrip('.')}. It must return a state "
                f"from 0 to {self._states - 1}, or {{state: probability}} adding up to 1."
            ) from error

    def call_text(self, case: _Case) -> str:
        """The call for one case as Python, for a message."""
        return f"{self.name}({case[0]}, {case[1:]})"

    def _read_state(self, given: Any) -> int:
        if given in (True, False):
            return int(given)
        return whole_number(given, "the result", 0, self._states - 1)

    def _lottery_number(self, probabilities: _Probabilities) -> int:
        number = self._known_probabilities.get(probabilities)
        if number is None:
            result = self._read_lottery(probabilities)
            number = self.lotteries.setdefault(result, len(self.lotteries))
            self._known_probabilities[probabilities] = number
        return number

    def _read_lottery(self, probabilities: _Probabilities) -> Lottery:
        outcomes = sorted(
            (
                self._read_state(state),
                decimal_fraction(parse_number(probability, 0, 1 + _TOLERANCE)),
            )
            for state, probability in probabilities
        )
        total = sum(probability for _, probability in outcomes)
        if abs(float(total) - 1) > _TOLERANCE:
            raise CellautoError(f"its probabilities add up to {float(total):g}")
        return lottery((probability / total, state) for state, probability in outcomes)


def _require_few_enough_cases(name: str, states: int, cells: int, unordered: bool) -> None:
    """Refuse a function at once if its tree would be too large. `cells` includes the middle one."""
    most_cases = limits.TREE_BRANCHES.most // 2  # a tree has up to twice as many branches as leaves
    if unordered:
        # The branches are `states` for each node. There is a node for each state of the cell and
        # each multiset of fewer than all its neighbours, and the binomial counts those multisets.
        limits.TREE_BRANCHES.check(states**2 * math.comb(cells + states - 2, states))
    elif states**cells > most_cases:
        raise LimitError(
            f"{name} has {states}^{cells} cases, past the limit of {most_cases:,}. If the order of "
            "the neighbours does not matter, pass unordered=True; otherwise use fewer states or "
            "neighbours."
        )


def _require_repeatable(
    caller: _FunctionCaller, answers: dict[_Case, int], detector: RandomnessDetector
) -> None:
    """Call every case again, and refuse a function that changes its answer or draws a number."""
    calls = max(len(answers), _MIN_RECHECKS)
    for case, answer in islice(cycle(answers.items()), calls):
        if caller.answer(case) != answer or detector.draws_numbers(partial(caller.answer, case)):
            raise CellautoError(
                f"{caller.call_text(case)} depends on random numbers or on earlier calls. "
                "A rule's function is made into one table before the run, so its answer must "
                "follow from its arguments alone. Return {state: probability} instead."
            )

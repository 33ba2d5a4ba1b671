"""Rules written as Python functions, tabulated once so that engines never call them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import cycle, islice
from typing import Any

from cellauto._core.choice import DRAWS, CaseTree, Lottery, drawn, exactly, lottery, renumbered
from cellauto._core.forms import Form, Tree
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Definition
from cellauto._rules.families.randomness_detector import RandomnessDetector
from cellauto._support import limits
from cellauto._support.errors import CellautoError, LimitError, whole_number
from cellauto._support.numbers import parse_number

RuleFunction = Callable[[int, tuple[int, ...]], int | Mapping[int, float]]
Case = tuple[int, ...]  # a cell, then its neighbours
_LEAST_CHECKS = 2000  # only a changed answer gives away a generator that is made afresh
_SLACK = 1e-6  # in a sum of probabilities


@dataclass(frozen=True, slots=True)
class Tabulated(Definition):
    name: str
    tree: Tree = field(compare=False)
    lotteries: tuple[Lottery, ...] = ()  # if there are any, the tree gives their numbers
    _content: object = field(init=False, repr=False)  # so that a copy equals its original

    def __post_init__(self) -> None:
        object.__setattr__(self, "_content", (self.tree.offsets, self.tree.nodes.tobytes()))

    def __str__(self) -> str:
        return self.name

    def lower(self) -> Form:
        return (
            drawn(self.lotteries, partial(renumbered, self.tree)) if self.lotteries else self.tree
        )

    def describe(self) -> str:
        return f"A {self.tree.states}-state rule, from the Python function {self.name}."


def _state(given: Any, states: int) -> int:
    return (
        int(given) if given in (True, False) else whole_number(given, "the result", 0, states - 1)
    )


def _lottery(chances: tuple[tuple[Any, Any], ...], states: int) -> Lottery:
    listed = sorted(
        (_state(s, states), exactly(parse_number(p, 0, 1 + _SLACK))) for s, p in chances
    )
    total = sum(chance for _, chance in listed)
    if abs(float(total) - 1) > _SLACK:
        raise CellautoError(f"its probabilities add up to {float(total):g}")
    return lottery((chance / total, state) for state, chance in listed)


def tabulate(
    function: RuleFunction, states: int, neighbourhood: Neighbourhood, unordered: bool
) -> Tabulated:
    name = getattr(function, "__name__", "function").strip("<>")
    offsets = [(0, 0), *neighbourhood.offsets()]
    if unordered:
        limits.TREE_BRANCHES.check(states**2 * math.comb(len(offsets) + states - 2, states))
    elif states ** len(offsets) > limits.TREE_BRANCHES.most // 2:
        raise LimitError(
            f"{name} has {states}^{len(offsets)} cases, past the limit of "
            f"{limits.TREE_BRANCHES.most // 2:,}. If the order of the neighbours does not "
            "matter, pass unordered=True; otherwise use fewer states or neighbours."
        )

    def absorb(seen: Case, position: int, state: int) -> Case:
        return (seen[0], *sorted((*seen[1:], state))) if unordered and seen else (*seen, state)

    lotteries: dict[Lottery, int] = {((DRAWS, state),): state for state in range(states)}

    @cache
    def number_for(chances: tuple[tuple[Any, Any], ...]) -> int:
        return lotteries.setdefault(_lottery(chances, states), len(lotteries))

    def call(seen: Case) -> int:
        try:
            result = function(seen[0], seen[1:])
            if isinstance(result, int) or not isinstance(result, Mapping):
                return _state(result, states)
            return number_for(tuple(result.items()))
        except Exception as error:
            raise CellautoError(
                f"{name}({seen[0]}, {seen[1:]}) failed: {str(error).rstrip('.')}. It must return "
                f"a state from 0 to {states - 1}, or {{state: probability}} adding up to 1."
            ) from error

    def decide(seen: Case) -> int:
        answers[seen] = call(seen)
        limits.CHANCES.check(len(lotteries) - states)
        return answers[seen]

    start: Case = ()
    answers: dict[Case, int] = {}
    with RandomnessDetector() as dice:
        tree = CaseTree.build(offsets, states, start, absorb, decide)
    for seen, answer in islice(cycle(answers.items()), max(len(answers), _LEAST_CHECKS)):
        if call(seen) != answer or dice.rolled_by(partial(call, seen)):
            raise CellautoError(
                f"{name}({seen[0]}, {seen[1:]}) depends on random numbers or on earlier calls. "
                "A rule's function is made into one table before the run, so its answer must "
                "follow from its arguments alone. Return {state: probability} instead."
            )
    if len(lotteries) == states:
        return Tabulated(name, Tree(offsets, tree.nodes))
    return Tabulated(name, tree, tuple(lotteries))

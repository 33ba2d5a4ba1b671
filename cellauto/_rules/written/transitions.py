"""One transition, and the cases that a rule's transitions tell apart."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import Lottery, exactly, lottery
from cellauto._core.forms import sum_range
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._rules.families.counts import Counts
from cellauto._support import limits
from cellauto._support.errors import FieldError

OR_MORE = 10**11  # the end of a range such as 1+
Chance = float | str  # a number, or the name of a parameter
Seen = Mapping[int, int]  # how many neighbours are in each state that matters


@dataclass(frozen=True, slots=True)
class Transition:
    sources: tuple[int, ...]
    target: int
    near: tuple[tuple[int, Counts], ...]
    chance: Chance
    chance_each: tuple[tuple[int, Chance], ...]

    def applies(self, seen: Seen) -> bool:
        tries = not self.chance_each or any(seen[state] > 0 for state, _ in self.chance_each)
        return tries and all(seen[state] in counts for state, counts in self.near)

    def is_sure(self, seen: Seen) -> bool:
        """Where it applies, whatever values the parameters are given."""
        each = (chance == 1 and seen[state] > 0 for state, chance in self.chance_each)
        return self.chance == 1 and (not self.chance_each or any(each))

    def odds(self, seen: Seen, values: Mapping[str, float]) -> Fraction:
        """In decimal arithmetic, which is the same on every machine."""

        def number(chance: Chance) -> float:
            return values[chance] if isinstance(chance, str) else chance

        exact, escape = Context(prec=40, Emin=-99), Decimal(bool(self.chance_each))
        for state, chance in self.chance_each:
            if seen[state] > 0:
                once = exact.subtract(1, Decimal(repr(number(chance))))
                escape = exact.multiply(escape, exact.power(once, seen[state]))
        return exactly(number(self.chance)) * (1 - Fraction(escape))


class Cases:
    """What a cell in one state can see, as far as its transitions care.

    The counts of each state that they name are cut into ranges, which begin at `starts[state]`.
    """

    def __init__(
        self, own: int, transitions: Sequence[Transition], lowest: int, highest: int
    ) -> None:
        self.own, self._highest = own, highest
        self.transitions = {n: each for n, each in enumerate(transitions) if own in each.sources}
        cuts: dict[int, set[int]] = {}
        for transition in self.transitions.values():
            for state, counts in transition.near:
                ends = (end for low, high in counts.runs for end in (low, high + 1))
                cuts.setdefault(state, {lowest}).update(end for end in ends if end <= highest)
            for state, _ in transition.chance_each:
                limits.CHANCES.check(highest)
                cuts.setdefault(state, {lowest}).update(range(1, highest + 1))
        self.starts = {state: sorted(cuts[state]) for state in sorted(cuts)}
        self.count = math.prod(map(len, self.starts.values()))

    def __iter__(self) -> Iterator[Seen]:
        """The least counts of each case, in the order of their numbers."""
        return (dict(zip(self.starts, each)) for each in itertools.product(*self.starts.values()))

    def numbers(self, counts: Mapping[int, Array | int]) -> Array:
        number = np.array(0)
        for state, starts in self.starts.items():
            number = number * len(starts) + np.searchsorted(starts, counts[state], "right") - 1
        return number

    def can_be(self, seen: Seen, states: int) -> bool:
        """Whether a case can add up to the whole neighbourhood, if no weight is negative."""
        most = sum(
            next((start - 1 for start in self.starts[state] if start > count), self._highest)
            for state, count in seen.items()
        )
        return sum(seen.values()) <= self._highest and (len(seen) < states or most >= self._highest)

    def tried(self, seen: Seen) -> Iterator[tuple[int, Transition]]:
        for number, transition in self.transitions.items():
            if transition.applies(seen):
                yield number, transition
                if transition.is_sure(seen):
                    return

    def lottery(self, seen: Seen, values: Mapping[str, float]) -> Lottery:
        prizes, left = [], Fraction(1)
        for _, transition in self.tried(seen):
            prizes.append((won := left * transition.odds(seen, values), transition.target))
            left = Fraction(int((left - won) * 2**128), 2**128)  # or the fractions grow without end
        return lottery([*prizes, (Fraction(1) - sum(chance for chance, _ in prizes), self.own)])


def count_range(neighbourhood: Neighbourhood) -> tuple[int, int]:
    return sum_range(neighbourhood.weights, np.ones(1, int))


def cases_of(
    transitions: Sequence[Transition], states: int, neighbourhood: Neighbourhood
) -> list[Cases]:
    """For each state."""
    found, work, counts = [], 0, count_range(neighbourhood)
    for own in range(states):
        found.append(cases := Cases(own, transitions, *counts))
        limits.TRANSITION_CASES.check(work := work + cases.count * len(cases.transitions))
    return found


def require_reachable(
    transitions: Sequence[Transition], states: int, neighbourhood: Neighbourhood
) -> None:
    lowest, highest = count_range(neighbourhood)
    for number, transition in enumerate(transitions):
        ends = (end for _, counts in transition.near for run in counts.runs for end in run)
        if (most := max((end for end in ends if end != OR_MORE), default=0)) > highest:
            raise FieldError(
                f"the count {most} is above the maximum {highest} of the {neighbourhood} "
                f"neighbourhood. Use 0 to {highest}, or 1+ for one or more.",
                ("transitions", number, "near"),
            )
    possible = [
        (cases, seen)
        for cases in cases_of(transitions, states, neighbourhood)
        for seen in cases
        if lowest < 0 or cases.can_be(seen, states)
    ]
    reached = {number for cases, seen in possible for number, _ in cases.tried(seen)}
    for number in sorted(set(range(len(transitions))) - reached):
        takers = {
            max(n for n, _ in cases.tried(seen)) + 1
            for cases, seen in possible
            if number in cases.transitions and transitions[number].applies(seen)
        }
        cause = f"no cell with {highest} neighbours has such counts. Mend `near`"
        if takers:
            which = " or ".join(map(str, sorted(takers)))
            cause = f"wherever it applies, transition {which} is taken first. Move it up"
        raise FieldError(
            f"this transition can never be reached: {cause}, or remove it.", ("transitions", number)
        )

"""The transitions of a rule that a user writes out, and the cases that they tell apart.

A transition is like `{from: tree, to: fire, near: {fire: 2-3}}`. It only asks whether the count of
neighbours in some state, a counted state, lies in a range. So the possible counts of each such
state can be cut into a few ranges, within which every transition behaves alike: here 0-1, 2-3 and
4-8. A case is one such range for each counted state, and is represented by the first count of each
range. Each case has a lottery, which gives the probability of each next state.

The cases are used to lower the rule, and to refuse a transition that no cell could ever take.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import Lottery, decimal_fraction, lottery
from cellauto._core.forms import sum_range
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._rules.families.counts import Counts
from cellauto._support import limits
from cellauto._support.errors import FieldError

OR_MORE = 10**11  # the upper end of an open range such as 1+
_DENOMINATOR = 2**128  # probabilities are rounded down to this, or fractions would grow without end

Chance = float | str  # a probability, or the name of a parameter that holds one
NeighbourCounts = Mapping[int, int]  # how many neighbours are in each counted state


@dataclass(frozen=True, slots=True)
class Transition:
    """A change from any of the states `sources` to the state `target`.

    It applies if the count of each state in `near` is among those listed, and is then taken with
    probability `chance`. With `chance_each`, every neighbour in a listed state also makes an
    independent try, and at least one try must succeed.
    """

    sources: tuple[int, ...]
    target: int
    near: tuple[tuple[int, Counts], ...]  # pairs of a state and the counts that are allowed
    chance: Chance
    chance_each: tuple[tuple[int, Chance], ...]  # pairs of a state and the chance of each try

    def applies(self, counts: NeighbourCounts) -> bool:
        """Whether a cell with these neighbours could take the transition."""
        if self.chance_each and not any(counts[state] > 0 for state, _ in self.chance_each):
            return False
        return all(counts[state] in allowed for state, allowed in self.near)

    def always_succeeds(self, counts: NeighbourCounts) -> bool:
        """Whether, given that it applies, it is taken whatever values the parameters have."""
        if self.chance != 1:
            return False
        if not self.chance_each:
            return True
        return any(chance == 1 and counts[state] > 0 for state, chance in self.chance_each)

    def probability(self, counts: NeighbourCounts, parameters: Mapping[str, float]) -> Fraction:
        """The probability that it is taken, given that it applies.

        Powers are taken in decimal arithmetic, which is the same on every machine.
        """

        def value_of(chance: Chance) -> float:
            return parameters[chance] if isinstance(chance, str) else chance

        overall = decimal_fraction(value_of(self.chance))
        if not self.chance_each:
            return overall
        decimals = Context(prec=40, Emin=-99)
        all_fail = Decimal(1)
        for state, chance in self.chance_each:
            if counts[state] > 0:
                one_fails = decimals.subtract(1, Decimal(repr(value_of(chance))))
                all_fail = decimals.multiply(all_fail, decimals.power(one_fails, counts[state]))
        return overall * (1 - Fraction(all_fail))


def parameters_used(transitions: Iterable[Transition]) -> set[str]:
    """The names of the parameters that some transition has as a chance."""
    chances: list[Chance] = []
    for transition in transitions:
        chances.append(transition.chance)
        chances += (chance for _, chance in transition.chance_each)
    return {chance for chance in chances if isinstance(chance, str)}


class StateCases:
    """The cases that the transitions tell apart for a cell in one state.

    `transitions` holds those that start from this state, by their index in the rule.
    `range_starts[state]` lists the first count of each range, for each state that they count.
    `lowest` and `highest` are the least and the greatest count that the neighbourhood allows.
    Iterating gives each case, as the first count of each range, in the order of the cases' numbers.
    """

    def __init__(
        self, state: int, transitions: Sequence[Transition], lowest: int, highest: int
    ) -> None:
        self.state = state
        self.transitions = {
            index: transition
            for index, transition in enumerate(transitions)
            if state in transition.sources
        }
        self.range_starts = _range_starts(self.transitions.values(), lowest, highest)
        self.count = math.prod(map(len, self.range_starts.values()))
        self._highest = highest

    def __iter__(self) -> Iterator[NeighbourCounts]:
        for least_counts in itertools.product(*self.range_starts.values()):
            yield dict(zip(self.range_starts, least_counts))

    def case_numbers(self, counts: Mapping[int, Array | int]) -> Array:
        """The number of the case that some counts fall in. Arrays of counts give an array."""
        # It is a mixed-radix number, with a digit for each counted state: the index of its range.
        number = np.array(0)
        for state, starts in self.range_starts.items():
            range_index = np.searchsorted(starts, counts[state], "right") - 1
            number = number * len(starts) + range_index
        return number

    def is_possible(self, case: NeighbourCounts, states: int) -> bool:
        """Whether a case's counts can add up to the whole neighbourhood.

        The answer holds only if no weight is negative.
        """
        if sum(case.values()) > self._highest:
            return False
        if len(case) < states:  # a state that is not counted can make up the rest
            return True
        return sum(self._range_end(state, count) for state, count in case.items()) >= self._highest

    def _range_end(self, state: int, count: int) -> int:
        """The greatest count in the same range as this one."""
        later_starts = (start for start in self.range_starts[state] if start > count)
        return next(later_starts, self._highest + 1) - 1

    def transitions_tried(self, case: NeighbourCounts) -> Iterator[tuple[int, Transition]]:
        """Each transition that applies, with its index, up to the first that always succeeds."""
        for index, transition in self.transitions.items():
            if transition.applies(case):
                yield index, transition
                if transition.always_succeeds(case):
                    return

    def lottery(self, case: NeighbourCounts, parameters: Mapping[str, float]) -> Lottery:
        """The probability of each next state. A cell that takes no transition keeps its state."""
        outcomes = []
        remaining = Fraction(1)  # the probability that no earlier transition was taken
        for _, transition in self.transitions_tried(case):
            taken = remaining * transition.probability(case, parameters)
            outcomes.append((taken, transition.target))
            remaining = Fraction(int((remaining - taken) * _DENOMINATOR), _DENOMINATOR)
        unchanged = Fraction(1) - sum(probability for probability, _ in outcomes)
        return lottery([*outcomes, (unchanged, self.state)])


def _range_starts(
    transitions: Iterable[Transition], lowest: int, highest: int
) -> dict[int, list[int]]:
    """For each state that the transitions count, the counts at which their behaviour changes."""
    starts: dict[int, set[int]] = {}
    for transition in transitions:
        for state, counts in transition.near:
            cuts = (cut for low, high in counts.runs for cut in (low, high + 1))
            starts.setdefault(state, {lowest}).update(cut for cut in cuts if cut <= highest)
        for state, _ in transition.chance_each:  # every further neighbour changes the probability
            limits.CHANCES.check(highest)
            starts.setdefault(state, {lowest}).update(range(1, highest + 1))
    return {state: sorted(starts[state]) for state in sorted(starts)}


def count_range(neighbourhood: Neighbourhood) -> tuple[int, int]:
    """The least and the greatest weighted count of the neighbours in one state."""
    return sum_range(neighbourhood.weights, np.ones(1, int))


def cases_for_each_state(
    transitions: Sequence[Transition], states: int, neighbourhood: Neighbourhood
) -> list[StateCases]:
    """Find the cases of every state, and refuse a rule that has too many to go through."""
    lowest, highest = count_range(neighbourhood)
    cases_by_state = []
    work = 0
    for state in range(states):
        cases = StateCases(state, transitions, lowest, highest)
        work += cases.count * len(cases.transitions)
        limits.TRANSITION_CASES.check(work)
        cases_by_state.append(cases)
    return cases_by_state


def require_reachable(
    transitions: Sequence[Transition], states: int, neighbourhood: Neighbourhood
) -> None:
    """Refuse a transition that no cell could ever take, and say why it could not."""
    _require_counts_in_range(transitions, neighbourhood)
    lowest, highest = count_range(neighbourhood)
    possible_cases = [
        (cases, case)
        for cases in cases_for_each_state(transitions, states, neighbourhood)
        for case in cases
        if lowest < 0 or cases.is_possible(case, states)  # with negative weights, keep every case
    ]
    reached = {
        index for cases, case in possible_cases for index, _ in cases.transitions_tried(case)
    }
    for index in range(len(transitions)):
        if index not in reached:
            raise _unreachable_error(index, possible_cases, highest)


def _require_counts_in_range(
    transitions: Sequence[Transition], neighbourhood: Neighbourhood
) -> None:
    _, highest = count_range(neighbourhood)
    for index, transition in enumerate(transitions):
        runs = [run for _, counts in transition.near for run in counts.runs]
        most = max((end for run in runs for end in run if end != OR_MORE), default=0)
        if most > highest:
            raise FieldError(
                f"the count {most} is above the maximum {highest} of the {neighbourhood} "
                f"neighbourhood. Use 0 to {highest}, or 1+ for one or more.",
                ("transitions", index, "near"),
            )


def _unreachable_error(
    index: int, possible_cases: Iterable[tuple[StateCases, NeighbourCounts]], neighbours: int
) -> FieldError:
    """Explain that a transition never applies, or name the earlier ones that always beat it."""
    winners = set()  # the indices of the transitions that always succeed before this one is tried
    for cases, case in possible_cases:
        if index in cases.transitions and cases.transitions[index].applies(case):
            winners.add(max(tried for tried, _ in cases.transitions_tried(case)))
    if winners:
        numbers = " or ".join(str(winner + 1) for winner in sorted(winners))
        cause = f"wherever it applies, transition {numbers} is taken first. Move it up"
    else:
        cause = f"no cell with {neighbours} neighbours has such counts. Mend `near`"
    return FieldError(
        f"this transition can never be reached: {cause}, or remove it.", ("transitions", index)
    )

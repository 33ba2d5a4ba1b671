"""Lowers a rule that a user has written out as states and transitions to a form.

A transition looks at how many neighbours are in certain states, the counted states. A case is a
range of counts for each of those, within which the transitions all behave alike. Each case has a
lottery: the probability of each next state. The distinct lotteries are numbered, and a tally or a
tree maps a cell and its neighbours to the number of its lottery. The result is that tally or tree
itself if every lottery has one outcome, and otherwise a choice that adds a random draw to it.

A tally is preferred. Its one sum holds all the counts, as the digits of a number. With 8 neighbours
the base is 9: a neighbour in the first counted state adds 1, one in the second adds 9, and so on.
So the sums grow exponentially with the number of counted states, and past a limit a tree is used.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import CaseTally, CaseTree, Lottery, form_from_lotteries, renumber_cases
from cellauto._core.forms import Form, Tally, sum_range
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._rules.written.transitions import StateCases, count_range
from cellauto._support import limits

_LARGEST_TABLE = 2**20  # states times sums; past it, a tree is smaller

# build(results, are_states) makes the form that gives `results[n]` for a cell whose lottery is
# number n. The results are next states or, if not `are_states`, numbers for a choice to look up.
_FormBuilder = Callable[[Array, bool], Form]
_Summary = tuple[int, ...]  # a cell's own state, then its count so far of each state that it counts


def lower_cases(
    cases_by_state: Sequence[StateCases],
    parameters: Mapping[str, float],
    neighbourhood: Neighbourhood,
) -> Form:
    """Build the form of a rule, from the cases for a cell in each of its states.

    `cases.range_starts` maps each counted state to the first count of each of its ranges.
    """
    numbering: dict[Lottery, int] = {}
    lottery_numbers = []  # [state][case]
    for cases in cases_by_state:
        lotteries = (cases.lottery(counts, parameters) for counts in cases)
        numbers = [numbering.setdefault(lottery, len(numbering)) for lottery in lotteries]
        lottery_numbers.append(np.array(numbers))
    limits.CHANCES.check(len(numbering))

    counted_states = sorted({state for cases in cases_by_state for state in cases.range_starts})
    lowest, highest = count_range(neighbourhood)
    table_size = len(cases_by_state) * (highest - lowest + 1) ** len(counted_states)
    if len(counted_states) < 2 or table_size <= _LARGEST_TABLE:
        builder = _tally_builder(cases_by_state, lottery_numbers, neighbourhood, counted_states)
    else:
        builder = _tree_builder(cases_by_state, lottery_numbers, neighbourhood)
    return form_from_lotteries(list(numbering), builder)


def _tally_builder(
    cases_by_state: Sequence[StateCases],
    lottery_numbers: list[Array],
    neighbourhood: Neighbourhood,
    counted_states: list[int],
) -> _FormBuilder:
    """Prepare a tally in which the count of each counted state is one digit of the sum."""
    weights = neighbourhood.weights
    if neighbourhood.is_one_row:  # keep only the middle row, which makes the rule 1-D
        weights = weights[[neighbourhood.radius]]
    lowest, highest = count_range(neighbourhood)
    base = highest - lowest + 1
    values = np.zeros(len(cases_by_state), np.int64)  # what a neighbour in each state adds
    values[counted_states] = base ** np.arange(len(counted_states))

    # Decode every possible sum into its counts. Negative weights can make a count negative, so the
    # sums are first shifted to make each digit `count - lowest`.
    least_sum, greatest_sum = sum_range(weights, values)
    shifted_sums = np.arange(least_sum, greatest_sum + 1) - lowest * values.sum()
    counts_by_sum = {
        state: shifted_sums // values[state] % base + lowest for state in counted_states
    }

    # Consecutive sums share a column of the table until some state's case changes.
    starts_column = np.zeros(len(shifted_sums), bool)
    for cases in cases_by_state:
        case_of_sum = np.broadcast_to(cases.case_numbers(counts_by_sum), shifted_sums.shape)
        starts_column[1:] |= np.diff(case_of_sum) != 0

    # The first sum of each column stands for the whole column.
    first_sums = np.append(0, np.flatnonzero(starts_column))
    column_counts = {state: by_sum[first_sums] for state, by_sum in counts_by_sum.items()}
    rows = [
        np.broadcast_to(numbers[cases.case_numbers(column_counts)], first_sums.shape)
        for cases, numbers in zip(cases_by_state, lottery_numbers)
    ]
    table = np.array(rows)  # table[the cell's state, column] is the number of a lottery

    def build(results: Array, are_states: bool) -> Form:
        kind = Tally if are_states else CaseTally
        column_of_sum = np.cumsum(starts_column)
        return kind(weights, values.tolist(), results[table], column_of_sum)

    return build


def _tree_builder(
    cases_by_state: Sequence[StateCases], lottery_numbers: list[Array], neighbourhood: Neighbourhood
) -> _FormBuilder:
    """Prepare a tree that reads the cell, and then counts the states that its transitions ask for.

    `CaseTree.build` calls `absorb` to add the cell at `offsets[position]` to a summary of the cells
    read so far, and `decide` to turn the last summary into the number of a lottery.
    """
    offsets = [(0, 0), *neighbourhood.offsets()]
    middle = neighbourhood.radius
    weights = [int(neighbourhood.weights[middle + dy, middle + dx]) for dx, dy in offsets]
    counts_only_rise = min(weights) >= 0

    def absorb(summary: _Summary, position: int, state: int) -> _Summary:
        if position == 0:
            summary = (state, *[0] * len(cases_by_state[state].range_starts))
        cell, *counts = summary
        for index, (counted_state, starts) in enumerate(cases_by_state[cell].range_starts.items()):
            if counted_state == state:
                counts[index] += weights[position]
                if counts_only_rise:  # all counts in the last range are alike, so merge them
                    counts[index] = min(counts[index], starts[-1])
        return cell, *counts

    def decide(summary: _Summary) -> int:
        cell, *counts = summary
        cases = cases_by_state[cell]
        case = cases.case_numbers(dict(zip(cases.range_starts, counts)))
        return int(lottery_numbers[cell][case])

    start: _Summary = ()
    tree = CaseTree.build(offsets, len(cases_by_state), start, absorb, decide)
    return partial(renumber_cases, tree)

"""From the cases of a written rule to a form."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import CaseTally, CaseTree, Lottery, drawn, renumbered
from cellauto._core.forms import Form, Tally, sum_range
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._rules.written.transitions import Cases, count_range
from cellauto._support import limits

_LARGEST_TABLE = 2**20  # states times sums; past it, a tree is smaller

Numbered = Callable[[Array, bool], Form]
Counted = tuple[int, ...]  # a cell's own state, then its counts so far


def form_of(
    by_state: Sequence[Cases], values: Mapping[str, float], neighbourhood: Neighbourhood
) -> Form:
    lotteries: dict[Lottery, int] = {}
    fates = [  # for each state, the number of each case's lottery
        np.array(
            [lotteries.setdefault(cases.lottery(seen, values), len(lotteries)) for seen in cases]
        )
        for cases in by_state
    ]
    limits.CHANCES.check(len(lotteries))
    counted = sorted({state for cases in by_state for state in cases.starts})
    lowest, highest = count_range(neighbourhood)
    if len(counted) < 2 or len(by_state) * (highest - lowest + 1) ** len(counted) <= _LARGEST_TABLE:
        return drawn(list(lotteries), _as_tally(by_state, fates, neighbourhood, counted))
    return drawn(list(lotteries), _as_tree(by_state, fates, neighbourhood))


def _as_tally(
    by_state: Sequence[Cases], fates: list[Array], neighbourhood: Neighbourhood, counted: list[int]
) -> Numbered:
    """Each state that is counted has one digit of the sum."""
    weights, (lowest, highest) = neighbourhood.weights, count_range(neighbourhood)
    if neighbourhood.is_one_row:
        weights = weights[[neighbourhood.radius]]
    base, values = highest - lowest + 1, np.zeros(len(by_state), np.int64)
    values[counted] = base ** np.arange(len(counted))
    least, most = sum_range(weights, values)
    raised = np.arange(least, most + 1) - lowest * values.sum()
    counts = {state: raised // values[state] % base + lowest for state in counted}
    changes = np.zeros(len(raised), bool)
    for cases in by_state:
        changes[1:] |= np.diff(np.broadcast_to(cases.numbers(counts), raised.shape)) != 0
    firsts = np.append(0, np.flatnonzero(changes))  # a column serves each run of sums
    typical = {state: each[firsts] for state, each in counts.items()}
    table = np.array(
        [
            np.broadcast_to(fate[c.numbers(typical)], firsts.shape)
            for c, fate in zip(by_state, fates)
        ]
    )

    def numbered(numbers: Array, are_states: bool) -> Form:
        kind = Tally if are_states else CaseTally
        return kind(weights, values.tolist(), numbers[table], np.cumsum(changes))

    return numbered


def _as_tree(
    by_state: Sequence[Cases], fates: list[Array], neighbourhood: Neighbourhood
) -> Numbered:
    offsets, middle = [(0, 0), *neighbourhood.offsets()], neighbourhood.radius
    weights = [int(neighbourhood.weights[middle + dy, middle + dx]) for dx, dy in offsets]
    only_rises = min(weights) >= 0

    def absorb(so_far: Counted, position: int, state: int) -> Counted:
        own, *counts = so_far or (state, *[0] * len(by_state[state].starts))
        for n, (counted, starts) in enumerate(by_state[own].starts.items()):
            if counted == state:
                counts[n] += weights[position]
                counts[n] = min(counts[n], starts[-1]) if only_rises else counts[n]
        return own, *counts

    def decide(seen: Counted) -> int:
        cases = by_state[seen[0]]
        return int(fates[seen[0]][cases.numbers(dict(zip(cases.starts, seen[1:])))])

    start: Counted = ()
    return partial(renumbered, CaseTree.build(offsets, len(by_state), start, absorb, decide))

"""Turning a list of transitions, of which the first match wins, into a Tree."""

import operator
from functools import reduce

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Offset, Tree
from cellauto._support import limits

States = frozenset[int]
Transition = tuple[tuple[States, ...], int]  # the states allowed at each position, and the result
_CASE_OVERHEAD = 4096  # a case takes as long in Python as this many transitions do in its bit set


def _bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little"), "little")


def tree_of(transitions: list[Transition], states: int, ring: list[Offset]) -> Tree:
    """The summary of the cells so far is the transitions that could still win, a bit each."""
    anything = frozenset(range(states))
    unchanged = [((frozenset({s}), *[anything] * len(ring)), s) for s in range(states)]
    transitions = transitions + unchanged
    everything = (1 << len(transitions)) - 1
    matching = []
    for position in range(len(ring) + 1):
        sets: dict[States, int] = {}
        which = np.array(
            [sets.setdefault(inputs[position], len(sets)) for inputs, _ in transitions]
        )
        allowed = np.zeros((states, len(sets)), bool)
        for members, column in sets.items():
            allowed[list(members), column] = True
        matching.append([_bits(row.take(which)) for row in allowed])
    # For each position, the transitions that accept anything after it.
    certain = [everything]
    for masks in matching[:0:-1]:
        certain.insert(0, reduce(operator.and_, masks, certain[0]))

    summaries = [everything]
    numbers: list[dict[int, int]] = [{} for _ in matching]

    def absorb(number: int, position: int, state: int) -> int:
        live = summaries[number] & matching[position][state]
        sure = live & certain[position]
        live &= sure ^ (sure - 1)  # the first match wins, so none after a sure one can
        number = numbers[position].setdefault(live, len(summaries))
        if number == len(summaries):
            summaries.append(live)
            if position < len(ring):  # charged when found, so an explosion is refused early
                limits.TABLE_WORK.check(number * states * (len(transitions) + _CASE_OVERHEAD))
        return number

    def decide(number: int) -> int:
        return transitions[summaries[number].bit_length() - 1][1]

    return Tree.build([(0, 0), *ring], states, 0, absorb, decide)

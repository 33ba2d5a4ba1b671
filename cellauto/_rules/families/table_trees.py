"""Lowers the transitions of a Golly rule table, of which the first match wins, to a tree.

A transition lists the states that it allows for the cell and for each neighbour, and a next state.

The tree reads one cell at each level. All that it needs to remember is the candidates: the
transitions that match every cell so far and could still win. They are held as a bit set, a Python
integer with bit n for transition n, so that reading a cell is one AND.

A candidate that accepts anything in the remaining cells is sure to match, so all later ones are
dropped. That makes many sets equal, which keeps the tree small. It also means that after the last
cell only the winner is left.
"""

import operator
from functools import reduce

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Offset, Tree
from cellauto._support import limits

StateSet = frozenset[int]
# The states allowed for the cell and for each neighbour, and then the next state.
TableTransition = tuple[tuple[StateSet, ...], int]

# For estimating the work. Python's fixed cost for one branch of the tree is about that of an AND
# over this many transitions.
_BRANCH_OVERHEAD = 4096


def transitions_to_tree(
    transitions: list[TableTransition], states: int, neighbours: list[Offset]
) -> Tree:
    """Build the tree for a list of transitions. A cell that matches none keeps its state."""
    offsets = [(0, 0), *neighbours]
    anything = frozenset(range(states))
    any_neighbours = [anything] * len(neighbours)
    fallbacks = [((frozenset({state}), *any_neighbours), state) for state in range(states)]
    transitions = transitions + fallbacks
    all_transitions = (1 << len(transitions)) - 1
    # matching[position][state] is the bit set of the transitions that allow that state there.
    matching = [_matches_at(position, transitions, states) for position in range(len(offsets))]
    sure_after = _sure_to_match(matching, all_transitions)

    # `Tree.build` calls `absorb` for each state of each cell in turn, and `decide` after the last
    # cell. It hashes what they pass along, and huge integers are slow to hash, so they pass the
    # index of a set in `candidate_sets` rather than the set.
    candidate_sets = [all_transitions]
    numbers_by_level: list[dict[int, int]] = [{} for _ in offsets]

    def absorb(number: int, position: int, state: int) -> int:
        candidates = candidate_sets[number] & matching[position][state]
        sure_matches = candidates & sure_after[position]
        # x ^ (x - 1) has every bit up to x's lowest set bit: 0b10100 gives 0b00111, and 0 gives all
        # bits. So this drops the candidates that come after the first sure match, if there is one.
        candidates &= sure_matches ^ (sure_matches - 1)
        number = numbers_by_level[position].setdefault(candidates, len(candidate_sets))
        if number == len(candidate_sets):
            candidate_sets.append(candidates)
            # Count the work of expanding a set as soon as it is found, to refuse a huge tree early.
            if position < len(neighbours):
                limits.TABLE_WORK.check(number * states * (len(transitions) + _BRANCH_OVERHEAD))
        return number

    def decide(number: int) -> int:
        winner = candidate_sets[number].bit_length() - 1
        _, next_state = transitions[winner]
        return next_state

    return Tree.build(offsets, states, 0, absorb, decide)


def _matches_at(position: int, transitions: list[TableTransition], states: int) -> list[int]:
    """For each state, the bit set of the transitions that allow it at one position."""
    # Transitions are many but their sets of states are few, so each set is looked at once.
    set_numbers: dict[StateSet, int] = {}
    set_of_transition = np.array(
        [set_numbers.setdefault(inputs[position], len(set_numbers)) for inputs, _ in transitions]
    )
    is_member = np.zeros((states, len(set_numbers)), bool)  # [state, number of a set]
    for members, number in set_numbers.items():
        is_member[list(members), number] = True
    return [_as_bit_set(row.take(set_of_transition)) for row in is_member]


def _sure_to_match(matching: list[list[int]], all_transitions: int) -> list[int]:
    """For each position, the bit set of the transitions that allow any state at every later one."""
    sure_after = [all_transitions]
    for by_state in reversed(matching[1:]):
        sure_after.insert(0, reduce(operator.and_, by_state, sure_after[0]))
    return sure_after


def _as_bit_set(flags: Array) -> int:
    """The integer whose bit n is `flags[n]`."""
    return int.from_bytes(np.packbits(flags, bitorder="little"), "little")

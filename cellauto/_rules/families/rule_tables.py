"""Reads the @TABLE section of a Golly rule file: transitions with variables and symmetries.

    n_states:3
    neighborhood:vonNeumann
    symmetries:rotate4
    var a={1,2}
    0,a,0,0,0,a    # the cell, its neighbours clockwise from north, and its next state

A line is expanded in two steps. A variable that appears twice is bound to each of its states in
turn, while one that appears once stays a set of states. Then the ring of neighbours is reordered in
every way that the symmetry allows. `table_trees` lowers the resulting transitions to a tree.
"""

import itertools
import math
import operator
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from cellauto._core.forms import Offset, Tree
from cellauto._rules.families.generations import MAX_STATES
from cellauto._rules.families.table_trees import StateSet, TableTransition, transitions_to_tree
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, suggestion

_COMPASS = {
    "N": (0, -1), "NE": (1, -1), "E": (1, 0), "SE": (1, 1),
    "S": (0, 1), "SW": (-1, 1), "W": (-1, 0), "NW": (-1, -1),
}  # fmt: skip
# The order in which a transition lists the neighbours.
_RINGS = {
    "vonneumann": "N E S W",
    "moore": "N NE E SE S SW W NW",
    "hexagonal": "N E SE S W NW",
    "onedimensional": "W E",
}
_SETTINGS = ("n_states", "neighborhood", "symmetries")
_VARIABLE = r"var\s+(?P<name>[^\s=]+)\s*=\s*\{?(?P<members>.*?)\}?"
_TOKEN = r"[^,\s]+"
# Such as rotate4, reflect or rotate4reflect. `turns` is how many rotations make a full circle.
_SYMMETRY = r"none|(?:rotate(?P<turns>[2-8]))?(?P<reflect>reflect(?:_horizontal)?)?"

# The ways in which a symmetry reorders the ring, each as a list of indices. None stands for
# `permute`, which allows every order: too many to list.
_Orders = list[list[int]] | None
_Ring = tuple[StateSet, ...]  # the set of states that is allowed for each neighbour, in order


def parse_table(lines: Iterable[tuple[int, str]]) -> Tree:
    """Build the tree of a table, from numbered lines that have no comments."""
    reader = _TableReader()
    for number, line in lines:
        with errors_at(f"line {number}"):
            reader.read_line(line)
    reader.require_settings()
    return transitions_to_tree(reader.expand_symmetries(), reader.states, reader.offsets)


class _TableReader:
    """Collects a table's settings, variables and transitions, one line at a time."""

    def __init__(self) -> None:
        self.states = 0
        self.offsets: list[Offset] = []  # of the neighbours
        self._symmetry = ""
        self._orders: _Orders = None
        self._variables: dict[str, list[int]] = {}
        # The transitions with their variables bound. Each is kept with the symmetry that was in
        # force at its line, since a table may change its symmetry part of the way through.
        self._transitions: list[tuple[TableTransition, _Orders]] = []
        self._expanded_count = 0  # how many transitions `expand_symmetries` will give

    def read_line(self, line: str) -> None:
        """Take in a setting, a variable or a transition."""
        if ":" in line:
            key, _, value = "".join(line.lower().split()).partition(":")
            self._read_setting(key.replace("neighbour", "neighbor"), value)
            return
        self.require_settings()
        if found := re.fullmatch(_VARIABLE, line):
            members = [self._states_of(token) for token in re.findall(_TOKEN, found["members"])]
            self._variables[found["name"]] = list(dict.fromkeys(itertools.chain(*members)))
        else:
            self._read_transition(line)

    def require_settings(self) -> None:
        """Refuse to go on until all three settings have been read."""
        for setting, value in zip(_SETTINGS, (self.states, self.offsets, self._symmetry)):
            if not value:
                raise CellautoError(
                    f"the table needs a line `{setting}:...` before its transitions."
                )

    def expand_symmetries(self) -> list[TableTransition]:
        """Every transition, in each distinct order of its neighbours that its symmetry allows."""
        expanded = []
        for (inputs, result), orders in self._transitions:
            cell, *ring = inputs
            rings = _permutations(ring) if orders is None else _reorderings(ring, orders)
            expanded += [((cell, *reordered), result) for reordered in rings]
        return expanded

    def _read_setting(self, key: str, value: str) -> None:
        if key not in _SETTINGS:
            raise CellautoError(f"unknown setting {short_repr(key)}. {suggestion(key, _SETTINGS)}")
        if key == "symmetries":
            self._symmetry = value
        elif self._variables or self._transitions:
            raise CellautoError(f"{key} must come before the variables and transitions.")
        elif key == "n_states":
            self.states = _parse_state_count(value)
        else:
            self.offsets = _parse_neighbourhood(value)
        if self.offsets and self._symmetry:
            self._orders = _parse_symmetry(self._symmetry, len(self.offsets))

    def _states_of(self, token: str) -> list[int]:
        """The states that a variable's name or a number stands for."""
        if token in self._variables:
            return self._variables[token]
        if not re.fullmatch("[0-9]{1,9}", token):
            raise CellautoError(
                f"{short_repr(token)} is not a state or a variable. Define it with `var`."
            )
        if int(token) >= self.states:
            raise CellautoError(f"state {token} is too high: n_states is {self.states}.")
        return [int(token)]

    def _read_transition(self, line: str) -> None:
        tokens = re.findall(_TOKEN, line)
        if len(tokens) <= 1:  # without separators, each character is an entry
            tokens = list(line)
        expected = len(self.offsets) + 2
        if len(tokens) != expected:
            raise CellautoError(f"a transition has {expected} entries, and this has {len(tokens)}.")
        *inputs, output = tokens

        uses = Counter(tokens)
        bound_names = [
            name for name, count in uses.items() if count > 1 and name in self._variables
        ]
        # Under a symmetry several bindings can match, and the first wins. As in Golly, the name
        # that sorts first changes fastest, through its states in the order that they were listed.
        bound_names.sort(reverse=True)
        choices = [[frozenset({state}) for state in self._variables[name]] for name in bound_names]
        limits.TABLE_TRANSITIONS.check(self._expanded_count + math.prod(map(len, choices)))

        states_by_token = {token: frozenset(self._states_of(token)) for token in uses}
        if output not in bound_names and len(states_by_token[output]) != 1:
            raise CellautoError(f"the result {output} has no one value. Use it as an input too.")
        for binding in itertools.product(*choices):
            states_by_token.update(zip(bound_names, binding))
            (result,) = states_by_token[output]
            self._add_transition(tuple(map(states_by_token.__getitem__, inputs)), result)

    def _add_transition(self, inputs: tuple[StateSet, ...], result: int) -> None:
        """Keep a transition and count its expansion, to refuse an exploding table early."""
        self._transitions.append(((inputs, result), self._orders))
        ring = inputs[1:]
        if self._orders is None:
            self._expanded_count += _count_permutations(ring)
        else:
            self._expanded_count += len(_reorderings(ring, self._orders))
        limits.TABLE_TRANSITIONS.check(self._expanded_count)


def _parse_state_count(value: str) -> int:
    if not re.fullmatch("[0-9]{1,3}", value) or not 2 <= int(value) <= MAX_STATES:
        raise CellautoError(f"n_states is {short_repr(value)}, but it must be from 2 to 256.")
    return int(value)


def _parse_neighbourhood(name: str) -> list[Offset]:
    if name not in _RINGS:
        raise CellautoError(f"unknown neighborhood {short_repr(name)}. {suggestion(name, _RINGS)}")
    return [_COMPASS[direction] for direction in _RINGS[name].split()]


def _parse_symmetry(symmetry: str, size: int) -> _Orders:
    """The orders that a symmetry allows for a ring of `size` neighbours."""
    if symmetry == "permute":
        return None
    found = re.fullmatch(_SYMMETRY, symmetry)
    turns = int(found["turns"] or 1) if found else 1
    if not found or size % turns:
        raise CellautoError(
            f"the symmetry {short_repr(symmetry)} does not suit this neighborhood. "
            "Use none, permute, reflect, or one like rotate4 or rotate4reflect."
        )
    # Each rotation starts further round the ring: [0, 1, 2, 3], [1, 2, 3, 0] and so on.
    orders = [[*range(first, size), *range(first)] for first in range(0, size, size // turns)]
    if found["reflect"]:
        orders += [_mirror(order) for order in orders]
    return orders


def _mirror(order: list[int]) -> list[int]:
    """Reflect a ring from left to right.

    The first neighbour is north, which stays in place. A 1-D ring is west and east, which swap.
    """
    if len(order) == 2:
        return order[::-1]
    return [order[0], *reversed(order[1:])]


def _reorderings(ring: Sequence[StateSet], orders: list[list[int]]) -> Collection[_Ring]:
    """The distinct results of putting a ring in each of some orders."""
    return dict.fromkeys(operator.itemgetter(*order)(ring) for order in orders)


def _count_permutations(ring: Sequence[StateSet]) -> int:
    """How many distinct orders a ring has, given that some of its items may be equal."""
    repeats = Counter(ring).values()
    return math.factorial(len(ring)) // math.prod(map(math.factorial, repeats))


def _permutations(ring: Sequence[StateSet]) -> Collection[_Ring]:
    """The distinct orders of a ring, made by inserting each item at every place in turn."""
    orders: Collection[_Ring] = [()]
    for size, item in enumerate(ring):
        orders = dict.fromkeys(
            (*order[:place], item, *order[place:]) for order in orders for place in range(size + 1)
        )
    return orders

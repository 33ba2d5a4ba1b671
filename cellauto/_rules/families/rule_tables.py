"""The @TABLE section of a Golly rule file: transitions with variables and symmetries."""

import itertools
import math
import operator
import re
from collections import Counter
from collections.abc import Collection, Iterable

from cellauto._core.forms import Offset, Tree
from cellauto._rules.families.table_trees import States, Transition, tree_of
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, suggestion

_N, _NE, _E, _SE = (0, -1), (1, -1), (1, 0), (1, 1)
_S, _SW, _W, _NW = (0, 1), (-1, 1), (-1, 0), (-1, -1)
_RINGS: dict[str, list[Offset]] = {
    "vonneumann": [_N, _E, _S, _W],
    "moore": [_N, _NE, _E, _SE, _S, _SW, _W, _NW],
    "hexagonal": [_N, _E, _SE, _S, _W, _NW],
    "onedimensional": [_W, _E],
}
_HEADERS = ("n_states", "neighborhood", "symmetries")


def parse_table(lines: Iterable[tuple[int, str]]) -> Tree:
    """Build the tree from numbered lines that have no comments."""
    table = _Table()
    for number, line in lines:
        with errors_at(f"line {number}"):
            table.read(line)
    table.require_headers()
    transitions = [
        ((own, *image), result)
        for ((own, *ring), result), orders in zip(table.transitions, table.symmetries)
        for image in (_images(ring, orders) if orders else _arrangements(ring))
    ]
    return tree_of(transitions, table.states, table.ring)


class _Table:
    def __init__(self) -> None:
        self.states = 0
        self.ring: list[Offset] = []
        self.symmetry = ""
        self.orders: list[list[int]] = []
        self.variables: dict[str, list[int]] = {}
        self.transitions: list[Transition] = []  # with variables bound
        self.symmetries: list[list[list[int]]] = []  # for each, its ring's orders; none for all
        self.expanded = 0  # how many there will be once the symmetries are applied

    def read(self, line: str) -> None:
        if ":" in line:
            key, _, value = "".join(line.lower().split()).partition(":")
            self._header(key.replace("neighbour", "neighbor"), value)
            return
        self.require_headers()
        if found := re.fullmatch(r"var\s+([^\s=]+)\s*=\s*\{?(.*?)\}?", line):
            members = [self._states(token) for token in re.findall(r"[^,\s]+", found[2])]
            self.variables[found[1]] = list(dict.fromkeys(itertools.chain(*members)))
        else:
            self._transition(line)

    def require_headers(self) -> None:
        for header, value in zip(_HEADERS, (self.states, self.ring, self.symmetry)):
            if not value:
                raise CellautoError(
                    f"the table needs a line `{header}:...` before its transitions."
                )

    def _header(self, key: str, value: str) -> None:
        if key not in _HEADERS:
            raise CellautoError(f"unknown setting {short_repr(key)}. {suggestion(key, _HEADERS)}")
        if key == "symmetries":
            self.symmetry = value
        elif self.variables or self.transitions:
            raise CellautoError(f"{key} must come before the variables and transitions.")
        elif key == "n_states":
            if not re.fullmatch("[0-9]{1,3}", value) or not 2 <= int(value) <= 256:
                raise CellautoError(
                    f"n_states is {short_repr(value)}, but it must be from 2 to 256."
                )
            self.states = int(value)
        elif value in _RINGS:
            self.ring = _RINGS[value]
        else:
            raise CellautoError(
                f"unknown neighborhood {short_repr(value)}. {suggestion(value, _RINGS)}"
            )
        if self.ring and self.symmetry:
            self.orders = _orders(self.symmetry, len(self.ring))

    def _states(self, token: str) -> list[int]:
        if token in self.variables:
            return self.variables[token]
        if not re.fullmatch("[0-9]{1,9}", token):
            raise CellautoError(
                f"{short_repr(token)} is not a state or a variable. Define it with `var`."
            )
        if int(token) >= self.states:
            raise CellautoError(f"state {token} is too high: n_states is {self.states}.")
        return [int(token)]

    def _transition(self, line: str) -> None:
        tokens = re.findall(r"[^,\s]+", line)
        *inputs, output = tokens if len(tokens) > 1 else list(line)
        if len(inputs) != len(self.ring) + 1:
            raise CellautoError(
                f"a transition has {len(self.ring) + 2} entries, and this has {len(inputs) + 1}."
            )
        # A variable that appears twice stands for one state throughout.
        uses = Counter([*inputs, output])
        bound = [name for name, count in uses.items() if count > 1 and name in self.variables]
        # Under a symmetry several bindings can match, and the first wins. As in Golly, the name
        # that sorts first changes fastest, through its states in the order that they were listed.
        bound.sort(reverse=True)
        choices = [[frozenset({s}) for s in self.variables[name]] for name in bound]
        limits.TABLE_TRANSITIONS.check(self.expanded + math.prod(map(len, choices)))
        meanings = {token: frozenset(self._states(token)) for token in uses}
        if output not in bound and len(meanings[output]) != 1:
            raise CellautoError(f"the result {output} has no one value. Use it as an input too.")
        for values in itertools.product(*choices):
            meanings.update(zip(bound, values))
            own, *ring = map(meanings.__getitem__, inputs)
            (result,) = meanings[output]
            self.transitions.append(((own, *ring), result))
            self.symmetries.append(self.orders)
            # Counting before expanding is what refuses an exploding table quickly.
            self.expanded += len(_images(ring, self.orders)) or _count_arrangements(ring)
            limits.TABLE_TRANSITIONS.check(self.expanded)


def _orders(symmetry: str, size: int) -> list[list[int]]:
    """The ways to reorder a ring of neighbours. For `permute` they are too many to list."""
    if symmetry == "permute":
        return []
    found = re.fullmatch(r"none|(?:rotate([2-8]))?(reflect(?:_horizontal)?)?", symmetry)
    if not found or size % (turns := int(found[1] or 1)):
        raise CellautoError(
            f"the symmetry {short_repr(symmetry)} does not suit this neighborhood. "
            "Use none, permute, reflect, or one like rotate4 or rotate4reflect."
        )
    orders = [[*range(i, size), *range(i)] for i in range(0, size, size // turns)]
    if found[2]:
        orders += [order[::-1] if size == 2 else order[:1] + order[:0:-1] for order in orders]
    return orders


def _images(ring: list[States], orders: list[list[int]]) -> Collection[tuple[States, ...]]:
    return dict.fromkeys(operator.itemgetter(*order)(ring) for order in orders)


def _count_arrangements(ring: list[States]) -> int:
    return math.factorial(len(ring)) // math.prod(map(math.factorial, Counter(ring).values()))


def _arrangements(ring: list[States]) -> Collection[tuple[States, ...]]:
    """Each distinct order of a multiset."""
    orders: Collection[tuple[States, ...]] = [()]
    for size, item in enumerate(ring):
        orders = dict.fromkeys(
            (*order[:i], item, *order[i:]) for order in orders for i in range(size + 1)
        )
    return orders

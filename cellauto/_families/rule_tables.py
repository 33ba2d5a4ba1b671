"""The @TABLE section of a Golly rule file: transitions with variables and symmetries."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from cellauto import _limits
from cellauto._core.forms import Offset, Tree
from cellauto._errors import CellautoError, brief, located, suggestion

States = frozenset[int]
Transition = tuple[tuple[States, ...], int]  # the states allowed at each position, and the result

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
        with located(f"line {number}"):
            table.read(line)
    table.require_headers()
    return _tree(table.transitions, table.states, table.ring)


class _Table:
    def __init__(self) -> None:
        self.states = 0
        self.ring: list[Offset] = []
        self.symmetry = ""
        self.variables: dict[str, States] = {}
        self.transitions: list[Transition] = []

    def read(self, line: str) -> None:
        if ":" in line:
            key, _, value = "".join(line.lower().split()).partition(":")
            self._header(key.replace("neighbour", "neighbor"), value)
            return
        self.require_headers()
        if found := re.fullmatch(r"var\s+([^\s=]+)\s*=\s*\{?(.*?)\}?", line):
            members = [self._states(token) for token in re.findall(r"[^,\s]+", found[2])]
            self.variables[found[1]] = frozenset().union(*members)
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
            raise CellautoError(f"unknown setting {brief(key)}. {suggestion(key, _HEADERS)}")
        if key == "symmetries":
            self.symmetry = value
        elif self.variables or self.transitions:
            raise CellautoError(f"{key} must come before the variables and transitions.")
        elif key == "n_states":
            if not re.fullmatch("[0-9]{1,3}", value) or not 2 <= int(value) <= 256:
                raise CellautoError(f"n_states is {brief(value)}, but it must be from 2 to 256.")
            self.states = int(value)
        elif value in _RINGS:
            self.ring = _RINGS[value]
        else:
            raise CellautoError(f"unknown neighborhood {brief(value)}. {suggestion(value, _RINGS)}")

    def _states(self, token: str) -> States:
        if token in self.variables:
            return self.variables[token]
        if not re.fullmatch("[0-9]{1,9}", token):
            raise CellautoError(
                f"{brief(token)} is not a state or a variable. Define it with `var`."
            )
        if int(token) >= self.states:
            raise CellautoError(f"state {token} is too high: n_states is {self.states}.")
        return frozenset({int(token)})

    def _transition(self, line: str) -> None:
        tokens = re.findall(r"[^,\s]+", line)
        *inputs, output = tokens if len(tokens) > 1 else line
        if len(inputs) != len(self.ring) + 1:
            raise CellautoError(
                f"a transition has {len(self.ring) + 2} entries, and this has {len(inputs) + 1}."
            )
        # A variable that appears twice stands for one state throughout.
        uses = Counter([*inputs, output])
        bound = [name for name, count in uses.items() if count > 1 and name in self.variables]
        choices = [sorted(self.variables[name]) for name in bound]
        _limits.TABLE_TRANSITIONS.check(len(self.transitions) + math.prod(map(len, choices)))
        meanings = {token: self._states(token) for token in uses}
        if output not in bound and len(meanings[output]) != 1:
            raise CellautoError(f"the result {output} has no one value. Use it as an input too.")
        for values in itertools.product(*choices):
            meanings |= {name: frozenset({value}) for name, value in zip(bound, values)}
            own, *ring = (meanings[token] for token in inputs)
            (result,) = meanings[output]
            self.transitions += [((own, *turned), result) for turned in self._images(ring)]
            _limits.TABLE_TRANSITIONS.check(len(self.transitions))

    def _images(self, ring: list[States]) -> Iterable[tuple[States, ...]]:
        if self.symmetry == "permute":
            return _arrangements(Counter(ring))
        found = re.fullmatch(r"none|(?:rotate([2-8]))?(reflect(?:_horizontal)?)?", self.symmetry)
        if not found or len(ring) % (turns := int(found[1] or 1)):
            raise CellautoError(
                f"the symmetry {brief(self.symmetry)} does not suit this neighborhood. "
                "Use none, permute, reflect, or one like rotate4 or rotate4reflect."
            )
        images = [ring[i:] + ring[:i] for i in range(0, len(ring), len(ring) // turns)]
        if found[2]:
            images += [
                image[::-1] if len(ring) == 2 else image[:1] + image[:0:-1] for image in images
            ]
        return dict.fromkeys(map(tuple, images))


def _arrangements(items: Counter[States]) -> Iterator[tuple[States, ...]]:
    """Each distinct order of a multiset."""
    if not items.total():
        yield ()
    for item in [item for item, count in items.items() if count]:
        items[item] -= 1
        yield from ((item, *rest) for rest in _arrangements(items))
        items[item] += 1


def _tree(transitions: list[Transition], states: int, ring: list[Offset]) -> Tree:
    """The summary of the cells so far is the set of transitions that still match, a bit each."""
    anything = frozenset(range(states))
    unchanged = [((frozenset({s}), *[anything] * len(ring)), s) for s in range(states)]
    transitions = transitions + unchanged
    matching = []
    for position in range(len(ring) + 1):
        sets: dict[States, int] = {}
        which = np.array(
            [sets.setdefault(inputs[position], len(sets)) for inputs, _ in transitions]
        )
        bits = (np.array([state in members for members in sets])[which] for state in range(states))
        matching.append([int.from_bytes(np.packbits(b, bitorder="little"), "little") for b in bits])

    work = itertools.count(step=len(transitions))

    def absorb(live: int, position: int, state: int) -> int:
        _limits.TABLE_WORK.check(next(work))
        live &= matching[position][state]
        return live & -live if position == len(ring) else live  # the first match wins

    def decide(first: int) -> int:
        return transitions[first.bit_length() - 1][1]

    return Tree.build([(0, 0), *ring], states, (1 << len(transitions)) - 1, absorb, decide)

"""Life-like and Generations rules on triangles, in LifeViewer's and Golly's spellings."""

import re
from dataclasses import dataclass, replace

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import Choice, by_phase
from cellauto._core.forms import Tally
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families import birth_survival, larger_than_life
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.fading import checked_states
from cellauto._rules.families.totalistic import Totalistic, short_spelling

# As a cell with its flat side up sees them: by an edge, opposite an edge, and the others.
_EDGES = (-1, 0), (1, 0), (0, -1)
_RADIAL = (-2, -1), (2, -1), (0, 1)
_OUTER = (-1, -1), (1, -1), (-2, 0), (2, 0), (-1, 1), (1, 1)
_KINDS = {
    "L": ("all the triangles that it touches", _EDGES + _RADIAL + _OUTER),
    "LE": ("the 3 that share an edge with it", _EDGES),
    "LV": ("the 9 that share only a corner with it", _RADIAL + _OUTER),
    "LI": ("the 3 that share an edge, and the 3 opposite its corners", _EDGES + _RADIAL),
    "LO": ("the 6 that touch it and point its own way", _OUTER),
    "LB": ("all that it touches but the 3 opposite its corners", _EDGES + _OUTER),
    "LR": ("the 3 opposite its corners", _RADIAL),
}
_DIGITS = "0123456789XYZ"
_SHORT = re.compile(
    r"(?i)((?=.*[0-9/xyz])[bsgc0-9xyz/_,\s-]+?)\s*(l[eviobr]?)(\s*/\s*[cg]?[0-9]+)?"
)
_HROT = re.compile(r"(?i)(r\s*([0-9]{1,3})\s*,.*?),\s*n\s*l")


@dataclass(frozen=True, slots=True)
class Triangular(Definition):
    """A cell whose x + y is even has its flat side up. `counted` is the rule as it sees it."""

    counted: Totalistic
    kind: str = "L"

    def __str__(self) -> str:
        own = self.counted
        if own.neighbourhood.radius // 2 > 1:
            return self.in_hrot()
        birth, survival = ("".join(_DIGITS[n] for n in each) for each in (own.birth, own.survival))
        return short_spelling(birth, survival, own.states) + self.kind

    def in_hrot(self) -> str:
        """The HROT spelling of a rule of the kind L, which is the only one that Golly reads."""
        own = self.counted
        return f"R{own.neighbourhood.radius // 2},C{own.states},S{own.survival},B{own.birth},NL"

    def inverted(self) -> "Triangular":
        """The same two-state rule with live and dead cells exchanged."""
        own = self.counted
        counts = set(range(own.neighbourhood.size + 1))
        birth = Counts.of(own.neighbourhood.size - n for n in counts.difference(own.survival))
        survival = Counts.of(own.neighbourhood.size - n for n in counts.difference(own.birth))
        return replace(self, counted=replace(own, birth=birth, survival=survival))

    def lower(self) -> Choice:
        weights = self.counted.neighbourhood.weights
        upside_down = replace(self.counted, neighbourhood=Neighbourhood.weighted(weights[::-1]))
        squares = [rule.lower() for rule in (self.counted, upside_down)]
        margin = squares[0].reach[1] // 2  # its neighbours lie twice as far along as up or down
        forms = [
            Tally(f.weights[margin:-margin], f.values.tolist(), f.table, f.columns) for f in squares
        ]
        return by_phase(forms, np.indices((1, 2, 2)).sum(axis=0) % 2)

    def describe(self) -> str:
        rings, seen = self.counted.neighbourhood.radius // 2, _KINDS[self.kind][0]
        seen = f"{rings} rings of triangles round it" if rings > 1 else seen
        return (
            "Cells are triangles, with the flat side up where x + y is even. "
            f"Each looks at {seen}. {self.counted.births_and_deaths()}"
        )

    def has_parity(self) -> bool:
        return True

    def has_triangles(self) -> bool:
        return True


def _rings(radius: int) -> Array:
    ys, xs = np.mgrid[-radius : radius + 1, -2 * radius : 2 * radius + 1]
    return np.asarray((abs(xs) <= 2 * radius - abs(ys) + (ys < 0)) & ((xs != 0) | (ys != 0)))


def parse(rule: RuleText) -> Definition | None:
    if found := _HROT.fullmatch(rule.text):
        radius = Neighbourhood.named("moore", int(found[2])).radius
        seen = Neighbourhood.weighted(_rings(radius))
        return Triangular(larger_than_life.from_fields(replace(rule, text=found[1]), seen))
    if len(rule.text) > 100 or not (found := _SHORT.fullmatch(rule.text)):
        return None
    kind, weights = found[2].upper(), np.zeros((3, 5), int)
    for dx, dy in _KINDS[kind][1]:
        weights[1 + dy, 2 + dx] = 1
    text = rule.text[: found.start(2)].ljust(found.end(2)) + rule.text[found.end(2) :]
    places = birth_survival.places_in(rule, text.lower())
    for place in places["b"] + places["s"]:
        if not 0 <= _DIGITS.find(text[place].upper()) <= weights.sum():
            most = weights.sum()
            raise rule.error(place, f"under {kind} a count is one of {_DIGITS[: most + 1]}.")
    birth, survival = (Counts.of(_DIGITS.index(text[i].upper()) for i in places[k]) for k in "bs")
    digits = "".join(text[i] for i in places["g"])
    states = checked_states(rule, places["g"][0], digits) if digits else 2
    return Triangular(Totalistic(birth, survival, states, Neighbourhood.weighted(weights)), kind)

"""David Griffeath's cyclic rules, and Greenberg-Hastings rules, in MCell's notation.

    R1/T3/C3/NM       range 1, threshold 3, 3 states, Moore (NN is von Neumann)
    1/3/3/M           the same without its letters
    R1/T3/C3/NM/GH    Greenberg-Hastings

In a cyclic rule the states form a ring, and a cell moves on to the next state once enough of its
neighbours (the threshold) are in it. It is lowered to a tree that reads the cell, and then keeps
track of how many more such neighbours it needs. A Greenberg-Hastings rule is a Generations rule
with no survival, so it is read as a `Totalistic`.
"""

import colorsys
import re
from collections.abc import Mapping
from dataclasses import dataclass

from cellauto._core.forms import Tree
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Colour, Definition, RuleText
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.generations import parse_state_count
from cellauto._rules.families.totalistic import Totalistic
from cellauto._support.errors import CellautoError

_RANGE = r"\s*(?P<range>[0-9]{1,9})"
_THRESHOLD = r"\s*(?P<threshold>[0-9]{1,9})"
_STATES = r"\s*(?P<states>[0-9]{1,9})"
_SLASH = r"\s*/\s*"
_SHAPE = "(?P<shape>[mn])"
_GH = f"(?P<greenberg_hastings>{_SLASH}gh)?"
_WITH_LETTERS = re.compile(
    f"(?i)r{_RANGE}{_SLASH}t{_THRESHOLD}{_SLASH}c{_STATES}(?:{_SLASH}n{_SHAPE})?{_GH}"
)
_BARE = re.compile(f"(?i){_RANGE}{_SLASH}{_THRESHOLD}{_SLASH}{_STATES}{_SLASH}n?{_SHAPE}{_GH}")
_STARTS_LIKE_CYCLIC = re.compile(r"(?i)r\s*[0-9]+\s*/\s*t")

# The states' colours go once round the colour wheel, starting from blue.
_FIRST_HUE = 0.58
_LIGHTNESS = 0.55
_SATURATION = 0.65


@dataclass(frozen=True, slots=True)
class Cyclic(Definition):
    """A cell moves on to the next state when at least `threshold` neighbours are already in it."""

    threshold: int
    states: int
    neighbourhood: Neighbourhood

    def __str__(self) -> str:
        has_corners = self.neighbourhood.weights[0, 0]
        shape = "M" if has_corners else "N"
        return f"R{self.neighbourhood.radius}/T{self.threshold}/C{self.states}/N{shape}"

    def lower(self) -> Tree:
        # `Tree.build` calls `absorb` to add the cell at `offsets[position]` to a summary of the
        # cells read so far, and `decide` to turn the last summary into the next state.
        def absorb(summary: tuple[int, int], position: int, state: int) -> tuple[int, int]:
            """A summary is the cell's state, and how many more neighbours it needs to move on."""
            if position == 0:
                return state, self.threshold
            cell, neighbours_needed = summary
            if neighbours_needed and state == (cell + 1) % self.states:
                return cell, neighbours_needed - 1
            return summary

        def decide(summary: tuple[int, int]) -> int:
            cell, neighbours_needed = summary
            return cell if neighbours_needed else (cell + 1) % self.states

        offsets = [(0, 0), *self.neighbourhood.offsets()]
        return Tree.build(offsets, self.states, (0, 0), absorb, decide)

    def describe(self) -> str:
        return (
            f"The {self.states} states stand in a ring. A cell moves on to the next state if at "
            f"least {self.threshold} of its {self.neighbourhood} neighbours are there already, "
            "and otherwise stays as it is."
        )

    def soup_states(self) -> int:
        return self.states

    def colours(self) -> Mapping[int, Colour]:
        colours = {}
        for state in range(self.states):
            hue = state / self.states + _FIRST_HUE
            red, green, blue = colorsys.hls_to_rgb(hue, _LIGHTNESS, _SATURATION)
            colours[state] = (int(255 * red), int(255 * green), int(255 * blue))
        return colours


def parse(rule: RuleText) -> Definition | None:
    """Read a cyclic or a Greenberg-Hastings rule."""
    found = _WITH_LETTERS.fullmatch(rule.text) or _BARE.fullmatch(rule.text)
    if not found:
        if not _STARTS_LIKE_CYCLIC.match(rule.text):
            return None
        raise rule.error(0, "a cyclic rule is like R1/T3/C3/NM, with NN or a last /GH if need be.")

    shape = "von-neumann" if found["shape"] in ("N", "n") else "moore"
    try:
        neighbourhood = Neighbourhood.named(shape, int(found["range"]))
    except CellautoError as error:
        raise rule.error(found.start("range"), str(error)) from None
    states = parse_state_count(rule, found.start("states"), found["states"])
    threshold = int(found["threshold"])
    size = neighbourhood.size
    if not 1 <= threshold <= size:
        raise rule.error(found.start("threshold"), f"the threshold must be from 1 to {size}.")

    if found["greenberg_hastings"]:
        return Totalistic(Counts.of_runs([(threshold, size)]), Counts(), states, neighbourhood)
    return Cyclic(threshold, states, neighbourhood)

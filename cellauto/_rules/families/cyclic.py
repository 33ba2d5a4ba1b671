"""David Griffeath's cyclic rules and Greenberg and Hastings', as R1/T3/C3/NM or 1/3/3/M."""

import colorsys
import re
from collections.abc import Mapping
from dataclasses import dataclass

from cellauto._core.forms import Tree
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Colour, Definition, RuleText
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.fading import checked_states
from cellauto._rules.families.totalistic import Totalistic
from cellauto._support.errors import CellautoError

_NUMBER, _SLASH = r"\s*([0-9]{1,9})", r"\s*/\s*"
_SPELLING = re.compile(
    f"(?i)r{_NUMBER}{_SLASH}t{_NUMBER}{_SLASH}c{_NUMBER}(?:{_SLASH}n([mn]))?({_SLASH}gh)?"
)
_BARE = re.compile(f"(?i){_NUMBER}{_SLASH}{_NUMBER}{_SLASH}{_NUMBER}{_SLASH}n?([mn])({_SLASH}gh)?")


@dataclass(frozen=True, slots=True)
class Cyclic(Definition):
    threshold: int
    states: int
    neighbourhood: Neighbourhood

    def __str__(self) -> str:
        shape = "M" if self.neighbourhood.weights[0, 0] else "N"
        return f"R{self.neighbourhood.radius}/T{self.threshold}/C{self.states}/N{shape}"

    def lower(self) -> Tree:
        offsets = [(0, 0), *self.neighbourhood.offsets()]

        def absorb(seen: tuple[int, int], position: int, state: int) -> tuple[int, int]:
            """Keep the cell's state, and how many more of the next it needs."""
            if position == 0:
                return state, self.threshold
            own, needed = seen
            return own, max(0, needed - (state == (own + 1) % self.states))

        def decide(seen: tuple[int, int]) -> int:
            return (seen[0] + (not seen[1])) % self.states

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
        hues = (colorsys.hls_to_rgb(n / self.states + 0.58, 0.55, 0.65) for n in range(self.states))
        return {n: (int(255 * r), int(255 * g), int(255 * b)) for n, (r, g, b) in enumerate(hues)}


def parse(rule: RuleText) -> Definition | None:
    found = _SPELLING.fullmatch(rule.text) or _BARE.fullmatch(rule.text)
    if not found:
        if not re.match(r"(?i)r\s*[0-9]+\s*/\s*t", rule.text):
            return None
        raise rule.error(0, "a cyclic rule is like R1/T3/C3/NM, with NN or a last /GH if need be.")
    shape = "von-neumann" if (found[4] or "").upper() == "N" else "moore"
    try:
        seen = Neighbourhood.named(shape, int(found[1]))
    except CellautoError as error:
        raise rule.error(found.start(1), str(error)) from None
    threshold, states = int(found[2]), checked_states(rule, found.start(3), found[3])
    if not 1 <= threshold <= seen.size:
        raise rule.error(found.start(2), f"the threshold must be from 1 to {seen.size}.")
    if found[5]:
        return Totalistic(Counts.of_runs([(threshold, seen.size)]), Counts(), states, seen)
    return Cyclic(threshold, states, seen)

"""Life-like and Generations rules on triangles, in LifeViewer's and Golly's spellings.

    B4/S3456L    345/3/4LE      the suffix (L, LE...) names the neighbours; X, Y and Z are 10 to 12
    R2,C2,S5-12,B6-9,NL         HROT (higher-range outer-totalistic), with R rings of triangles

The triangles are stored as a square grid. A cell whose x + y is even has its flat side up, and the
others point up. The first kind has these neighbours, and the second has them upside down:

    R O E O R       E shares an edge with the cell
    O E . E O       R lies opposite one of its corners
      O R O         O is any other that touches it

So the rule is lowered to a choice between two tallies, by the parity of x + y.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from cellauto._core.choice import Choice, choose_by_phase
from cellauto._core.forms import Tally
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.birth_survival import field_positions
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.generations import parse_state_count
from cellauto._rules.families.larger_than_life import parse_hrot
from cellauto._rules.families.totalistic import Totalistic, short_spelling

# The offsets (dx, dy) of E, R and O in the picture above, where y grows downwards.
_EDGES = ((-1, 0), (1, 0), (0, -1))
_RADIAL = ((-2, -1), (2, -1), (0, 1))
_OUTER = ((-1, -1), (1, -1), (-2, 0), (2, 0), (-1, 1), (1, 1))
# For each suffix, its neighbours in words and as offsets.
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
# The short spelling: birth/survival text with a digit or a slash in it, then the suffix, and then
# perhaps a number of states.
_SHORT = re.compile(
    r"(?i)(?=.*[0-9/xyz])[bsgc0-9xyz/_,\s-]+?\s*(?P<kind>l[eviobr]?)(?:\s*/\s*[cg]?[0-9]+)?"
)
_MAX_SHORT_LENGTH = 100  # that pattern backtracks, so it is not tried on long text
_HROT = re.compile(r"(?i)(?P<fields>r\s*(?P<rings>[0-9]{1,3})\s*,.*?),\s*n\s*l")


@dataclass(frozen=True, slots=True)
class Triangular(Definition):
    """A totalistic rule on triangles.

    `counted` is the rule on the square grid for a cell with its flat side up, and `kind` is the
    suffix that names its neighbours.
    """

    counted: Totalistic
    kind: str = "L"

    @property
    def _rings(self) -> int:
        """The range in rings of triangles. Each reaches two cells along, and one up and down."""
        return self.counted.neighbourhood.radius // 2

    def __str__(self) -> str:
        if self._rings > 1:
            return self.hrot_spelling()
        birth = "".join(_DIGITS[count] for count in self.counted.birth)
        survival = "".join(_DIGITS[count] for count in self.counted.survival)
        return short_spelling(birth, survival, self.counted.states) + self.kind

    def hrot_spelling(self) -> str:
        """The HROT spelling, which is the only one that Golly reads. The kind must be L."""
        rule = self.counted
        return f"R{self._rings},C{rule.states},S{rule.survival},B{rule.birth},NL"

    def inverted(self) -> "Triangular":
        """The same two-state rule with live and dead cells exchanged."""
        rule = self.counted
        # After the exchange, n live neighbours are `size - n`. A cell is born where it used to die,
        # and survives where it used to stay dead.
        size = rule.neighbourhood.size
        all_counts = set(range(size + 1))
        birth = Counts.of(size - count for count in all_counts.difference(rule.survival))
        survival = Counts.of(size - count for count in all_counts.difference(rule.birth))
        return replace(self, counted=replace(rule, birth=birth, survival=survival))

    def lower(self) -> Choice:
        upside_down = Neighbourhood.weighted(self.counted.neighbourhood.weights[::-1])
        flat_side_up = self._trimmed_tally(self.counted)
        point_up = self._trimmed_tally(replace(self.counted, neighbourhood=upside_down))
        # The tally to use, indexed by the parities [generation, y, x]. The generation is ignored.
        _, y, x = np.indices((1, 2, 2))
        return choose_by_phase([flat_side_up, point_up], (x + y) % 2)

    def _trimmed_tally(self, rule: Totalistic) -> Tally:
        """A rule's tally, without the empty rows that pad its neighbourhood to a square."""
        square = rule.lower()
        margin = square.reach[1] // 2  # the neighbours reach half as far in y as in x
        weights = square.weights[margin:-margin]
        return Tally(weights, square.values.tolist(), square.table, square.columns)

    def describe(self) -> str:
        neighbours, _ = _KINDS[self.kind]
        if self._rings > 1:
            neighbours = f"{self._rings} rings of triangles round it"
        return (
            "Cells are triangles, with the flat side up where x + y is even. "
            f"Each looks at {neighbours}. {self.counted.describe_counts()}"
        )

    def has_parity(self) -> bool:
        return True

    def has_triangles(self) -> bool:
        return True


def parse(rule: RuleText) -> Definition | None:
    """Read a triangular rule in either spelling."""
    if found := _HROT.fullmatch(rule.text):
        neighbourhood = _ring_neighbourhood(int(found["rings"]))
        return Triangular(parse_hrot(replace(rule, text=found["fields"]), neighbourhood))
    if len(rule.text) > _MAX_SHORT_LENGTH:
        return None
    if found := _SHORT.fullmatch(rule.text):
        return _read_short_spelling(rule, *found.span("kind"))
    return None


def _read_short_spelling(rule: RuleText, kind_start: int, kind_end: int) -> Triangular:
    kind = rule.text[kind_start:kind_end].upper()
    neighbourhood = _kind_neighbourhood(kind)
    # With spaces in place of the suffix, the text is ordinary birth/survival notation, and errors
    # still point at the right characters. Its fields are b (birth), s (survival) and g (states).
    text = rule.text[:kind_start].ljust(kind_end) + rule.text[kind_end:]
    positions = field_positions(rule, text.lower())
    allowed = _DIGITS[: neighbourhood.size + 1]

    def read_count(position: int) -> int:
        digit = text[position].upper()
        if digit not in allowed:
            raise rule.error(position, f"under {kind} a count is one of {allowed}.")
        return allowed.index(digit)

    birth = Counts.of(map(read_count, positions["b"]))
    survival = Counts.of(map(read_count, positions["s"]))
    digits = "".join(text[position] for position in positions["g"])
    states = parse_state_count(rule, positions["g"][0], digits) if digits else 2
    return Triangular(Totalistic(birth, survival, states, neighbourhood), kind)


def _kind_neighbourhood(kind: str) -> Neighbourhood:
    _, offsets = _KINDS[kind]
    weights = np.zeros((3, 5), int)  # [y, x], with the cell at [1, 2]
    for dx, dy in offsets:
        weights[1 + dy, 2 + dx] = 1
    return Neighbourhood.weighted(weights)


def _ring_neighbourhood(rings: int) -> Neighbourhood:
    """All the triangles within some rings of a cell that has its flat side up."""
    rings = Neighbourhood.named("moore", rings).radius  # checks the range
    ys, xs = np.mgrid[-rings : rings + 1, -2 * rings : 2 * rings + 1]
    half_widths = 2 * rings - abs(ys) + (ys < 0)  # the rows past the flat side reach one further
    is_middle = (xs == 0) & (ys == 0)
    return Neighbourhood.weighted((abs(xs) <= half_widths) & ~is_middle)

"""Rules in which only the count of live neighbours matters: Life-like, Generations, HROT."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cellauto._core.forms import Tally, sum_range
from cellauto._core.neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from cellauto._core.rule import Definition
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.fading import describe_dying, fading_tally, only_live_cells_count
from cellauto._rules.families.shape_codes import shape_code
from cellauto._support.errors import CellautoError, errors_at, whole_number
from cellauto._support.numbers import parse_integer

SUFFIXES = {MOORE: "", VON_NEUMANN: "V", HEXAGONAL: "H"}


@dataclass(frozen=True, slots=True)
class Totalistic(Definition):
    birth: Counts
    survival: Counts
    states: int = 2
    neighbourhood: Neighbourhood = MOORE
    state_weights: tuple[int, ...] | None = None  # by default only state 1 counts
    spelt_with_middle: bool = field(default=False, compare=False)
    stacked: bool = False  # makes a rule that looks along one row 2-D all the same

    def __post_init__(self) -> None:
        size = self.neighbourhood.size * max(self.state_weights or (1,))
        for name, counts in (("birth", self.birth), ("survival", self.survival)):
            if counts.most > size:
                raise CellautoError(
                    f"the {name} count {counts.most} is above the maximum {size} of the "
                    f"{self.neighbourhood} neighbourhood. Use 0 to {size}, or a wider one."
                )

    def __str__(self) -> str:
        """The shortest notation that can say it, so that most programs can read it."""
        suffix = SUFFIXES.get(self.neighbourhood)
        if suffix is not None and self.state_weights is None:
            return short_spelling(self.birth.digits(), self.survival.digits(), self.states) + suffix
        radius, code = self.neighbourhood.radius, shape_code(self.neighbourhood, self.state_weights)
        if code in ("M", "N", "C") and len(self.birth.runs) == len(self.survival.runs) == 1:
            middle = int(self.spelt_with_middle)
            (b_low, b_high), (s_low, s_high) = self.birth.runs + self.survival.runs
            return (
                f"R{radius},C{self.states if self.states > 2 else 0},M{middle},"
                f"S{s_low + middle}..{s_high + middle},B{b_low}..{b_high},N{code}"
            )
        shape = "" if code == "M" else f",N{code}"
        return f"R{radius},C{self.states},S{self.survival},B{self.birth}{shape}"

    def lower(self) -> Tally:
        weights = self.neighbourhood.weights
        if self.neighbourhood.is_one_row and not self.stacked:
            weights = weights[[self.neighbourhood.radius]]
        values = list(self.state_weights or only_live_cells_count(self.states))
        sums = sum_range(weights, np.array(values))
        return fading_tally(weights, values, self.birth.mask(*sums), self.survival.mask(*sums))

    def on_many_rows(self) -> Definition:
        return replace(self, stacked=self.neighbourhood.is_one_row)

    def describe(self) -> str:
        return (
            f"Each cell looks at its {self.neighbourhood} neighbourhood. {self.births_and_deaths()}"
        )

    def births_and_deaths(self) -> str:
        def when(counts: Counts) -> str:
            if not np.isin(self.neighbourhood.weights, (0, 1)).all() or self.state_weights:
                return f"when the weights of its live neighbours add up to {counts.in_words()}"
            return f"with {counts.in_words()} live neighbours"

        return " ".join([
            f"A dead cell is born {when(self.birth)}." if self.birth.runs else "No cell is born.",
            f"A live cell survives {when(self.survival)}." if self.survival.runs else "",
            describe_dying(self.states).replace("Any other", "Every", not self.survival.runs),
        ]).replace("  ", " ")  # fmt: skip


def short_spelling(birth: str, survival: str, states: int) -> str:
    return f"B{birth}/S{survival}" if states == 2 else f"{survival}/{birth}/{states}"


def from_counts(spec: Mapping[Any, Any], neighbourhood: Neighbourhood | None) -> Totalistic:
    """Read `{birth: [3], survival: [2, 3], states: 2}`."""
    if "birth" not in spec and "survival" not in spec:
        raise CellautoError(
            "a rule needs `birth` or `survival`, as in {birth: [3], survival: [2, 3]}."
        )
    with errors_at("birth"):
        birth = Counts.parse(spec.get("birth"))
    with errors_at("survival"):
        survival = Counts.parse(spec.get("survival"))
    with errors_at("states"):
        states = whole_number(parse_integer(spec.get("states", 2)), "the state count", 2, 256)
    return Totalistic(birth, survival, states, neighbourhood or MOORE)

"""Rules in which only the count of live neighbours matters: Life-like, Generations and HROT.

Several notations are read as this one definition, which prints in the first of these that fits:

    B36/S23    345/2/4    B2/S34H       range 1, over Moore, von Neumann or hexagonal neighbours
    R5,C0,M1,S34..58,B34..45,NM         Larger than Life: one range each of births and survivals
    R2,C2,S6-9,12,B7-8,NN               HROT (higher-range outer-totalistic): anything else

R is the range, C the number of states, and N the neighbourhood's shape. M1 means that the counts
include the middle cell. The rule is lowered to a tally whose weights are the neighbourhood's.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from cellauto._core.forms import Tally, sum_range
from cellauto._core.neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from cellauto._core.rule import Definition
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.generations import describe_dying, generations_tally, live_cell_values
from cellauto._rules.families.shape_codes import shape_code
from cellauto._support.errors import CellautoError

# The neighbourhoods that birth/survival notation can name, each with the letter that ends the rule.
SHAPE_SUFFIXES = {MOORE: "", VON_NEUMANN: "V", HEXAGONAL: "H"}
_LARGER_THAN_LIFE_SHAPES = ("M", "N", "C")  # Moore, von Neumann and circular


@dataclass(frozen=True, slots=True)
class Totalistic(Definition):
    """A rule given by the counts at which a cell is born and at which it survives.

    A count is the sum over the neighbours of each one's weight times the weight of its state.
    """

    birth: Counts
    survival: Counts
    states: int = 2
    neighbourhood: Neighbourhood = MOORE
    state_weights: tuple[int, ...] | None = None  # by default only state 1 counts
    spelt_with_middle: bool = field(default=False, compare=False)  # print it with M1, as it came
    forced_2d: bool = False  # its neighbours lie in one row, but it runs on a taller world

    def __post_init__(self) -> None:
        max_count = self.highest_count
        for name, counts in (("birth", self.birth), ("survival", self.survival)):
            if counts.highest > max_count:
                raise CellautoError(
                    f"the {name} count {counts.highest} is above the maximum {max_count} of the "
                    f"{self.neighbourhood} neighbourhood. Use 0 to {max_count}, or a wider one."
                )

    @property
    def highest_count(self) -> int:
        """The greatest count that a cell can have."""
        return self.neighbourhood.size * max(self.state_weights or (1,))

    @property
    def is_spelt_in_digits(self) -> bool:
        """Whether it prints with a digit for each count, as B3/S23 and 345/2/4 do."""
        return self.state_weights is None and self.neighbourhood in SHAPE_SUFFIXES

    def __str__(self) -> str:
        """The simplest notation that can say it, so that most programs can read it."""
        if self.is_spelt_in_digits:
            spelling = short_spelling(self.birth.digits(), self.survival.digits(), self.states)
            return spelling + SHAPE_SUFFIXES[self.neighbourhood]
        code = shape_code(self.neighbourhood, self.state_weights)
        has_single_ranges = len(self.birth.runs) == 1 and len(self.survival.runs) == 1
        if has_single_ranges and code in _LARGER_THAN_LIFE_SHAPES:
            return self._larger_than_life_spelling(code)
        hrot = f"R{self.neighbourhood.radius},C{self.states},S{self.survival},B{self.birth}"
        return hrot if code == "M" else f"{hrot},N{code}"

    def _larger_than_life_spelling(self, code: str) -> str:
        states = self.states if self.states > 2 else 0
        middle = int(self.spelt_with_middle)
        birth_low, birth_high = self.birth.runs[0]
        survival_low, survival_high = self.survival.runs[0]
        return (
            f"R{self.neighbourhood.radius},C{states},M{middle},"
            f"S{survival_low + middle}..{survival_high + middle},"
            f"B{birth_low}..{birth_high},N{code}"
        )

    def lower(self) -> Tally:
        weights = self.neighbourhood.weights
        if self.neighbourhood.is_one_row and not self.forced_2d:
            weights = weights[[self.neighbourhood.radius]]  # only the middle row, so it is 1-D
        values = list(self.state_weights or live_cell_values(self.states))
        # For each possible sum of weight times value over the neighbours, a 0 or a 1.
        lowest, highest = sum_range(weights, np.array(values))
        born = self.birth.mask(lowest, highest)
        survives = self.survival.mask(lowest, highest)
        return generations_tally(weights, values, born, survives)

    def on_many_rows(self) -> Definition:
        return replace(self, forced_2d=self.neighbourhood.is_one_row)

    def describe(self) -> str:
        return (
            f"Each cell looks at its {self.neighbourhood} neighbourhood. {self.describe_counts()}"
        )

    def describe_counts(self) -> str:
        """Sentences that say when a cell is born, survives and dies."""
        births = "No cell is born."
        if self.birth.runs:
            births = f"A dead cell is born {self._condition(self.birth)}."
        if not self.survival.runs:
            return f"{births} {describe_dying(self.states, 'Every live cell')}"
        survivals = f"A live cell survives {self._condition(self.survival)}."
        return f"{births} {survivals} {describe_dying(self.states)}"

    def _condition(self, counts: Counts) -> str:
        if self.state_weights or not np.isin(self.neighbourhood.weights, (0, 1)).all():
            return f"when the weights of its live neighbours add up to {counts.in_words()}"
        return f"with {counts.in_words()} live neighbours"


def short_spelling(birth: str, survival: str, states: int) -> str:
    """Join the digits for birth and survival as B3/S23 or, with more states, as 345/2/4."""
    return f"B{birth}/S{survival}" if states == 2 else f"{survival}/{birth}/{states}"

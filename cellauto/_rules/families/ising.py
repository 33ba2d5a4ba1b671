"""The Ising model of a magnet, with heat-bath updates: `Ising temperature=2.27`.

It is lowered to a choice. A tally counts the neighbours that are up, and each count has its own
probability that the spin is drawn up. Neighbours must not change together, so the two colours of a
checkerboard take turns.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import (
    CaseTally,
    Choice,
    form_from_lotteries,
    lottery,
    restrict_to_phases,
)
from cellauto._core.forms import Tally
from cellauto._core.neighbourhood import VON_NEUMANN
from cellauto._core.rule import Colour
from cellauto._rules.parameters import Model
from cellauto._rules.spelling import number_text
from cellauto._support.numbers import parse_number

_DOWN, _UP = range(2)
_NEIGHBOURS = 4
_MAX_TEMPERATURE = 1e9
# Lower temperatures are raised to this, so that 0 is not divided by. It changes nothing: the chance
# that a spin goes against most of its neighbours is already too small for a 64-bit random number.
_FROZEN_TEMPERATURE = 0.01


@dataclass(frozen=True, slots=True)
class Ising(Model):
    """The Ising model on the square lattice, at one temperature."""

    temperature: float = 2.0
    title = "Ising"
    neighbourhood = VON_NEUMANN

    @property
    def values(self) -> dict[str, float]:
        return {"temperature": self.temperature}

    def with_value(self, parameter: str, given: Any) -> Model:
        return Ising(parse_number(given, *self.bounds(parameter)))

    def bounds(self, parameter: str) -> tuple[float, float]:
        return 0, _MAX_TEMPERATURE

    def lower(self) -> Choice:
        def count_up_spins(results: Array, are_states: bool) -> Tally:
            """Make the tally that gives `results[n]` for a cell with n neighbours up.

            The results are next states or, if not `are_states`, numbers for the choice to look up.
            """
            kind = Tally if are_states else CaseTally
            return kind(VON_NEUMANN.weights, values=(0, 1), table=[results, results])

        lotteries = []
        for up_neighbours in range(_NEIGHBOURS + 1):
            up = self._probability_of_up(field=2 * up_neighbours - _NEIGHBOURS)
            lotteries.append(lottery([(up, _UP), (1 - up, _DOWN)]))
        # A cell is updated only when generation + y + x is even, and otherwise keeps its state.
        generation, y, x = np.indices((2, 2, 2))
        is_updated = (generation + y + x) % 2 == 0
        return restrict_to_phases(form_from_lotteries(lotteries, count_up_spins), is_updated)

    def _probability_of_up(self, field: int) -> Fraction:
        """1 / (1 + exp(-2 field / T)), where `field` is the neighbours up less those down.

        It uses decimal arithmetic, because floating-point `exp` differs between machines.
        """
        decimals = Context(prec=40)
        temperature = Decimal(repr(max(self.temperature, _FROZEN_TEMPERATURE)))
        odds_against = decimals.exp(decimals.divide(-2 * field, temperature))
        return Fraction(decimals.divide(1, decimals.add(1, odds_against)))

    def describe(self) -> str:
        return (
            "Each cell is a spin, down (0) or up (1). The cells whose x + y + generation is even "
            "are drawn afresh, and the others wait. A spin is drawn up with chance "
            "1 / (1 + exp(-2h / T)), where h is how many more of its four neighbours are up than "
            f"down, and the temperature T is {number_text(self.temperature)}."
        )

    def colours(self) -> Mapping[int, Colour]:
        return {_DOWN: (250, 235, 200), _UP: (35, 70, 130)}

    def state_names(self) -> Sequence[str]:
        return "down", "up"

    def has_parity(self) -> bool:
        return True

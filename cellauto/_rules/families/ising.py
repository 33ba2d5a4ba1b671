"""The Ising model of a magnet, in a heat bath that takes a checkerboard's halves in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import CaseTally, Choice, drawn, lottery, only_where
from cellauto._core.forms import Tally
from cellauto._core.neighbourhood import VON_NEUMANN
from cellauto._core.rule import Colour
from cellauto._rules.parameters import Model
from cellauto._rules.spelling import number_text
from cellauto._support.numbers import parse_number

_HOTTEST = 1e9
_FROZEN = 0.01  # below it, no draw is rare enough to turn a spin against its neighbours


@dataclass(frozen=True, slots=True)
class Ising(Model):
    temperature: float = 2.0
    title = "Ising"
    neighbourhood = VON_NEUMANN

    @property
    def values(self) -> dict[str, float]:
        return {"temperature": self.temperature}

    def with_value(self, parameter: str, given: Any) -> Model:
        return Ising(parse_number(given, *self.bounds(parameter)))

    def bounds(self, parameter: str) -> tuple[float, float]:
        return 0, _HOTTEST

    def lower(self) -> Choice:
        def numbered(numbers: Array, are_states: bool) -> Tally:
            kind = Tally if are_states else CaseTally
            return kind(VON_NEUMANN.weights, (0, 1), [numbers, numbers])

        chances = [self._chance_of_up(2 * up - 4) for up in range(5)]
        bath = drawn([lottery([(chance, 1), (1 - chance, 0)]) for chance in chances], numbered)
        return only_where(bath, np.indices((2, 2, 2)).sum(axis=0) % 2 == 0)

    def _chance_of_up(self, field: int) -> Fraction:
        """In decimal arithmetic, since a machine's own `exp` may differ in its last bit."""
        exact, temperature = Context(prec=40), Decimal(repr(max(self.temperature, _FROZEN)))
        against = exact.exp(exact.divide(-2 * field, temperature))
        return Fraction(exact.divide(1, exact.add(1, against)))

    def describe(self) -> str:
        return (
            "Each cell is a spin, down (0) or up (1). The cells whose x + y + generation is even "
            "are drawn afresh, and the others wait. A spin is drawn up with chance "
            "1 / (1 + exp(-2h / T)), where h is how many more of its four neighbours are up than "
            f"down, and the temperature T is {number_text(self.temperature)}."
        )

    def colours(self) -> Mapping[int, Colour]:
        return {0: (250, 235, 200), 1: (35, 70, 130)}

    def state_names(self) -> Sequence[str]:
        return "down", "up"

    def has_parity(self) -> bool:
        return True

"""Bert Chan's Lenia, in 256 levels. docs/rules.md says how it differs from floating point."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Tally
from cellauto._core.rule import Colour
from cellauto._rules.parameters import Model
from cellauto._rules.spelling import Values, number_text
from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.numbers import parse_integer, parse_number

_FULL = 255
_TOTAL_WEIGHT = 2**16  # at most, which keeps sums within their limit
_MOST_RINGS = 16
_SHAPES = "a polynomial", "an exponential", "a stepped"
_WHOLE = {"r": (2, limits.RADIUS.most), "kn": (1, len(_SHAPES)), "gn": (1, len(_SHAPES))}
_REAL = {"t": (1, 100), "m": (0, 1), "s": (1e-4, 1)}
# Past these, rounding the gains or the weights changes what lives. Larger values are still read,
# so that files which hold them open.
_ACCURATE_UP_TO = {"t": 50, "r": 100}
_SHADES = (
    (255, 255, 255),
    (150, 205, 225),
    (40, 120, 190),
    (75, 35, 130),
    (200, 50, 80),
    (255, 190, 60),
)


@dataclass(frozen=True, slots=True)
class Lenia(Model):
    r: int = 13
    t: float = 10
    m: float = 0.15
    s: float = 0.015
    b: tuple[Fraction, ...] = (Fraction(1),)
    kn: int = 1
    gn: int = 1
    title = "Lenia"

    @property
    def values(self) -> Values:
        time, heights = self.t if self.t % 1 else int(self.t), ",".join(map(str, self.b))
        shapes = {"kn": self.kn, "gn": self.gn}
        return {"R": self.r, "T": time, "m": self.m, "s": self.s, "b": heights, **shapes}

    def with_value(self, parameter: str, given: Any) -> Model:
        value: Any
        if parameter == "r":
            limits.RADIUS.check(parse_integer(given))
        if parameter in _WHOLE:
            value = parse_integer(given, *_WHOLE[parameter])
        else:
            value = (
                parse_number(given, *_REAL[parameter]) if parameter in _REAL else _heights(given)
            )
        return replace(self, **{parameter: value})

    def bounds(self, parameter: str) -> tuple[float, float]:
        least, most = {**_WHOLE, **_REAL}[parameter.lower()]
        return least, _ACCURATE_UP_TO.get(parameter.lower(), most)

    def require_accurate(self) -> None:
        for parameter, most in _ACCURATE_UP_TO.items():
            if getattr(self, parameter) > most:
                name = parameter.upper()
                raise CellautoError(
                    f"Lenia with {name}={self.values[name]} would not follow floating point, "
                    f"because cells and weights are whole numbers here. Use {name}={most} or less."
                )

    def has_values(self) -> bool:
        return True

    def lower(self) -> Tally:
        """The growth has few whole values, and the table has a column for each."""
        weights = self._weights()
        most = _FULL * int(weights.sum())
        peak = min(round(self.m * most), most)

        def gain(total: int) -> int:
            return round(_FULL * self._growth(total / most) / self.t)

        gains = range(min(gain(0), gain(most)), gain(peak) + 1)
        rising = [bisect_left(range(peak), level, key=gain) for level in gains]
        falling = [most + 1 - bisect_left(range(most, peak, -1), n, key=gain) for n in gains[::-1]]
        levels = np.arange(len(gains), dtype=np.min_scalar_type(len(gains)))
        columns = np.repeat(np.append(levels, levels[-2::-1]), np.diff([*rising, *falling]))
        table = np.clip(np.arange(_FULL + 1)[:, None] + gains, 0, _FULL)
        return Tally(weights, range(_FULL + 1), table, columns)

    def _weights(self) -> Array:
        ys, xs = np.mgrid[-self.r : self.r + 1, -self.r : self.r + 1]
        ring, r = np.divmod(len(self.b) * np.sqrt(xs * xs + ys * ys) / self.r, 1)
        with np.errstate(divide="ignore"):
            cores = (4 * r * (1 - r)) ** 4, np.exp(4 - 1 / (r * (1 - r))), abs(r - 0.5) <= 0.25
        heights = np.array([*self.b, 0], float)[np.minimum(ring, len(self.b)).astype(int)]
        if not (total := math.fsum((kernel := heights * cores[self.kn - 1]).ravel())):
            raise CellautoError(f"no cell lies in a ring of {self}. Raise R, or use fewer rings.")
        scale = _TOTAL_WEIGHT / total
        while (weights := np.rint(kernel * scale)).sum() > _TOTAL_WEIGHT:
            scale *= 0.99
        if not weights.any():
            raise CellautoError(f"the kernel of {self} is too wide for whole weights. Lower R.")
        return np.asarray(weights, np.int64)

    def _growth(self, mean: float) -> float:
        away = (mean - self.m) / self.s
        bumps = max(0, 1 - away * away / 9) ** 4, math.exp(-away * away / 2), abs(away) <= 1
        return 2 * float(bumps[self.gn - 1]) - 1

    def describe(self) -> str:
        rings = f"{len(self.b)} rings of heights {self.values['b']}" if self.b[1:] else "one ring"
        return (
            "A cell's state, over 255, is how full it is. It takes a weighted mean of the cells "
            f"within {self.r}, by {_SHAPES[self.kn - 1]} kernel of {rings}. If that is near "
            f"{number_text(self.m)}, within about {number_text(self.s)}, it fills, and otherwise "
            f"it empties, along {_SHAPES[self.gn - 1]} curve and by at most "
            f"1/{self.values['T']} a step."
        )

    def soup_states(self) -> int:
        return _FULL + 1

    def colours(self) -> Mapping[int, Colour]:
        stops, states = np.linspace(0, _FULL, len(_SHADES)), range(_FULL + 1)
        red, green, blue = (np.interp(states, stops, part).astype(int) for part in zip(*_SHADES))
        return dict(enumerate(zip(red.tolist(), green.tolist(), blue.tolist())))


def _heights(given: Any) -> tuple[Fraction, ...]:
    parts = given if isinstance(given, list | tuple) else str(given).strip("[]").split(",")
    try:
        texts = [str(part) if "e" not in str(part).lower() else "" for part in parts]
        heights = tuple(Fraction(text[:20]).limit_denominator(10**6) for text in texts)
    except (ValueError, ZeroDivisionError):
        heights = ()
    if not (any(heights) and len(heights) <= _MOST_RINGS and all(0 <= h <= 1 for h in heights)):
        raise CellautoError(
            f"expected up to {_MOST_RINGS} heights of rings from 0 to 1, like 1,1/2, "
            f"not {short_repr(given)}."
        )
    return heights

"""Bert Chan's Lenia, in 256 levels: `Lenia R=13 T=10 m=0.15 s=0.015 b=1 kn=1 gn=1`.

A step adds G(K * A) / T to each cell's value A, and clips the result to between 0 and 1. K is a
kernel of concentric rings, and G is a bump from -1 to 1.

It is lowered to a tally, which works in integers. A cell's value is its state divided by 255, and
the kernel is rounded to whole weights. The gain, which is the G / T that a step adds, is rounded to
a whole number of states. docs/rules.md says how that differs from floating point.
"""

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
from cellauto._rules.spelling import ParameterValues, number_text
from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.numbers import parse_integer, parse_number

_FULL = 255  # the state that stands for the value 1
_STATES = range(_FULL + 1)
_MAX_TOTAL_WEIGHT = 2**16  # of the kernel; it keeps the tally's sums within their limit
_MAX_RINGS = 16

# The shapes that `kn` and `gn` choose among.
_POLYNOMIAL, _EXPONENTIAL, _STEPPED = range(1, 4)
_SHAPE_NAMES = {_POLYNOMIAL: "a polynomial", _EXPONENTIAL: "an exponential", _STEPPED: "a stepped"}

# The least and the greatest value of each parameter. The class `Lenia` says what they mean.
_INTEGER_BOUNDS = {"r": (2, limits.RADIUS.most), "kn": (1, _STEPPED), "gn": (1, _STEPPED)}
_REAL_BOUNDS = {"t": (1, 100), "m": (0, 1), "s": (1e-4, 1)}
# Past these, rounding the gains or the weights changes what lives. Larger values are still read,
# so that files which hold them open.
_ACCURATE_UP_TO = {"t": 50, "r": 100}

# The colours of a gradient, evenly spaced from state 0 to state 255.
_COLOUR_STOPS = (
    (255, 255, 255),
    (150, 205, 225),
    (40, 120, 190),
    (75, 35, 130),
    (200, 50, 80),
    (255, 190, 60),
)


@dataclass(frozen=True, slots=True)
class Lenia(Model):
    """Lenia with one set of parameters, which have the names that Chan gives them."""

    r: int = 13  # the kernel's radius
    t: float = 10  # steps in a unit of time
    m: float = 0.15  # the weighted mean at which growth peaks
    s: float = 0.015  # the width of that peak
    b: tuple[Fraction, ...] = (Fraction(1),)  # the heights of the kernel's rings, from the middle
    kn: int = _POLYNOMIAL  # the shape of each ring
    gn: int = _POLYNOMIAL  # the shape of the growth function
    title = "Lenia"

    @property
    def values(self) -> ParameterValues:
        return {
            "R": self.r,
            "T": self.t if self.t % 1 else int(self.t),
            "m": self.m,
            "s": self.s,
            "b": ",".join(map(str, self.b)),
            "kn": self.kn,
            "gn": self.gn,
        }

    def with_value(self, parameter: str, given: Any) -> Model:
        if parameter == "r":
            limits.RADIUS.check(parse_integer(given))
        value: Any
        if parameter in _INTEGER_BOUNDS:
            value = parse_integer(given, *_INTEGER_BOUNDS[parameter])
        elif parameter in _REAL_BOUNDS:
            value = parse_number(given, *_REAL_BOUNDS[parameter])
        else:
            value = _parse_ring_heights(given)
        return replace(self, **{parameter: value})

    def bounds(self, parameter: str) -> tuple[float, float]:
        name = parameter.lower()
        least, most = {**_INTEGER_BOUNDS, **_REAL_BOUNDS}[name]
        return least, _ACCURATE_UP_TO.get(name, most)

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
        """Make a tally whose table has one column for each whole gain.

        There are millions of sums but few gains. The gain rises to one peak and then falls, so
        bisection on each side finds the sums at which it changes.
        """
        weights = self._whole_weights()
        top_sum = _FULL * int(weights.sum())  # when every neighbour is full
        peak_sum = min(round(self.m * top_sum), top_sum)

        def gain_at(total: int) -> int:
            return round(_FULL * self._growth(total / top_sum) / self.t)

        gains = range(min(gain_at(0), gain_at(top_sum)), gain_at(peak_sum) + 1)
        # For each gain, the sums that give at least that much run from its start up to its end.
        upwards = range(peak_sum)
        downwards = range(top_sum, peak_sum, -1)
        starts = [bisect_left(upwards, gain, key=gain_at) for gain in gains]
        ends = [top_sum + 1 - bisect_left(downwards, gain, key=gain_at) for gain in gains]

        # As the sum grows, its column climbs through the gains and comes down again: 0 1 2 1 0.
        # Each column is repeated for as many sums as have that gain.
        rising = np.arange(len(gains), dtype=np.min_scalar_type(len(gains)))
        rising_then_falling = np.append(rising, rising[-2::-1])
        columns = np.repeat(rising_then_falling, np.diff([*starts, *reversed(ends)]))
        # table[state, column] is the next state: the state plus that column's gain.
        table = np.clip(np.array(_STATES)[:, None] + gains, 0, _FULL)
        return Tally(weights, _STATES, table, columns)

    def _whole_weights(self) -> Array:
        """The kernel, scaled up as far as the limit allows and rounded."""
        kernel = self._kernel()
        total = math.fsum(kernel.ravel())
        if not total:
            raise CellautoError(f"no cell lies in a ring of {self}. Raise R, or use fewer rings.")
        scale = _MAX_TOTAL_WEIGHT / total
        while np.rint(kernel * scale).sum() > _MAX_TOTAL_WEIGHT:  # rounding can overshoot
            scale *= 0.99
        weights = np.rint(kernel * scale)
        if not weights.any():
            raise CellautoError(f"the kernel of {self} is too wide for whole weights. Lower R.")
        return np.asarray(weights, np.int64)

    def _kernel(self) -> Array:
        """The kernel in floating point: the profile of a ring, times the height of each."""
        rings = len(self.b)
        ys, xs = np.mgrid[-self.r : self.r + 1, -self.r : self.r + 1]
        # Which ring each cell is in, and how far across that ring, from 0 to 1.
        ring, across = np.divmod(rings * np.sqrt(xs * xs + ys * ys) / self.r, 1)
        if self.kn == _POLYNOMIAL:
            profile = (4 * across * (1 - across)) ** 4
        elif self.kn == _EXPONENTIAL:
            with np.errstate(divide="ignore"):
                profile = np.exp(4 - 1 / (across * (1 - across)))
        else:
            profile = abs(across - 0.5) <= 0.25
        heights = np.array([*self.b, 0], float)  # the last is for cells beyond the radius
        return np.asarray(heights[np.minimum(ring, rings).astype(int)] * profile)

    def _growth(self, mean: float) -> float:
        """G, from -1 to 1, at some weighted mean of the neighbours."""
        distance = (mean - self.m) / self.s
        if self.gn == _POLYNOMIAL:
            bump = max(0, 1 - distance * distance / 9) ** 4
        elif self.gn == _EXPONENTIAL:
            bump = math.exp(-distance * distance / 2)
        else:
            bump = float(abs(distance) <= 1)
        return 2 * bump - 1

    def describe(self) -> str:
        rings = "one ring"
        if len(self.b) > 1:
            rings = f"{len(self.b)} rings of heights {self.values['b']}"
        return (
            "A cell's state, over 255, is how full it is. It takes a weighted mean of the cells "
            f"within {self.r}, by {_SHAPE_NAMES[self.kn]} kernel of {rings}. If that is near "
            f"{number_text(self.m)}, within about {number_text(self.s)}, it fills, and otherwise "
            f"it empties, along {_SHAPE_NAMES[self.gn]} curve and by at most "
            f"1/{self.values['T']} a step."
        )

    def soup_states(self) -> int:
        return len(_STATES)

    def colours(self) -> Mapping[int, Colour]:
        stops = np.linspace(0, _FULL, len(_COLOUR_STOPS))
        reds, greens, blues = (
            np.interp(_STATES, stops, channel).astype(int).tolist()
            for channel in zip(*_COLOUR_STOPS)
        )
        return dict(enumerate(zip(reds, greens, blues)))


def _parse_ring_heights(given: Any) -> tuple[Fraction, ...]:
    """Read the parameter `b`, from a list or from text such as `1,1/2`."""
    parts = given if isinstance(given, list | tuple) else str(given).strip("[]").split(",")
    try:
        heights = tuple(_parse_fraction(str(part)) for part in parts)
    except (ValueError, ZeroDivisionError):
        heights = ()
    all_in_range = all(0 <= height <= 1 for height in heights)
    if not (any(heights) and all_in_range and len(heights) <= _MAX_RINGS):
        raise CellautoError(
            f"expected up to {_MAX_RINGS} heights of rings from 0 to 1, like 1,1/2, "
            f"not {short_repr(given)}."
        )
    return heights


def _parse_fraction(text: str) -> Fraction:
    """Read a short decimal or fraction. An exponent or many digits could make a huge number."""
    if "e" in text.lower():
        raise ValueError("exponents are not allowed")
    return Fraction(text[:20]).limit_denominator(10**6)

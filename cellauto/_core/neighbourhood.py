"""Which cells a cell looks at, and with what weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from cellauto._core.box import Array
from cellauto._support import limits
from cellauto._support.errors import CellautoError, require_known_keys, whole_number
from cellauto._support.fields import Fields, Integer
from cellauto._support.registry import NEIGHBOURHOODS, folded_name

_SYNONYMS = {"hex": "hexagonal", "neumann": "von-neumann", "diamond": "von-neumann"}


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """A square of whole-number weights, laid out as on screen, with the cell in the middle."""

    radius: int
    _weights: bytes = field(repr=False)
    shape: str | None = field(default=None, compare=False)

    @classmethod
    def named(cls, shape: str, radius: int = 1) -> Self:
        shape = _SYNONYMS.get(folded_name(shape), shape)
        weigh = NEIGHBOURHOODS.get(shape)
        limits.RADIUS.check(radius := whole_number(radius, "the radius", 1))
        y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
        weights = np.array(weigh(x, y, radius), np.int64)
        if folded_name(shape) != "gaussian":
            weights[radius, radius] = 0
        return cls._checked(weights, folded_name(shape))

    @classmethod
    def weighted(cls, rows: Any) -> Self:
        try:
            given = np.array(rows, float)
        except (TypeError, ValueError, OverflowError):
            given = np.zeros(0)
        if given.ndim != 2:
            raise CellautoError(
                "weights are rows of numbers, all one length, like [[1,1,1], [1,0,1], [1,1,1]]."
            )
        height, width = given.shape
        if not (height % 2 and width % 2):
            raise CellautoError(
                f"the weights are {width} x {height}, which has no middle cell. "
                "Add a row or column of zeros to make both sides odd."
            )
        if not np.isfinite(given).all() or (given != given.round()).any():
            raise CellautoError("weights must be whole numbers. Scale them, and the counts, up.")
        limits.RADIUS.check(radius := max(height, width, 3) // 2)
        margins = (radius - height // 2,) * 2, (radius - width // 2,) * 2
        return cls._checked(np.pad(given, margins), None)

    @classmethod
    def _checked(cls, weights: Array, shape: str | None) -> Self:
        limits.NEIGHBOUR_SUM.check(int(np.minimum(abs(weights), 2**40).sum()))
        return cls(len(weights) // 2, weights.astype(np.int32).tobytes(), shape)

    @property
    def weights(self) -> Array:
        side = 2 * self.radius + 1
        return np.frombuffer(self._weights, np.int32).reshape(side, side)

    @property
    def size(self) -> int:
        """The greatest count that it can give."""
        return int(np.maximum(self.weights, 0).sum())

    @property
    def is_one_row(self) -> bool:
        """Whether there are neighbours, and all lie in the cell's own row."""
        row = self.weights[self.radius]
        count = int(np.count_nonzero(row))
        return int(np.count_nonzero(self.weights)) == count > bool(row[self.radius])

    def offsets(self) -> list[tuple[int, int]]:
        """The (dx, dy) of each neighbour, in reading order, without the cell itself."""
        places = np.argwhere(self.weights) - self.radius
        return [(dx, dy) for dy, dx in places.tolist() if dx or dy]

    def __str__(self) -> str:
        name = (self.shape_name or "weighted").replace("von-neumann", "von Neumann")
        name = name.replace("moore", "Moore")
        return name if self.radius == 1 else f"range-{self.radius} {name}"

    @property
    def shape_name(self) -> str | None:
        return next(
            (name for name in NEIGHBOURHOODS.names() if folded_name(name) == self.shape), None
        )


class NeighbourhoodSpec(Fields):
    """A shape at some radius, or rows of weights with the cell in the middle."""

    shape: str | None = None
    radius: Integer | None = None
    weights: list[list[Integer]] | None = None
    short_forms = [{"type": ["string", "array"]}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        return {"shape" if isinstance(short, str) else "weights": short}

    def made(self) -> Neighbourhood:
        return neighbourhood_from(self.shape, self.radius, self.weights)


def parse_neighbourhood(spec: Any) -> Neighbourhood:
    """From a name, rows of weights, `{shape, radius}` or `{weights}`."""
    if isinstance(spec, Neighbourhood):
        return spec
    if isinstance(spec, str):
        return Neighbourhood.named(spec)
    if not isinstance(spec, Mapping):
        return Neighbourhood.weighted(spec)
    require_known_keys(spec, ("shape", "radius", "weights"), "neighbourhood")
    return neighbourhood_from(**spec)


def neighbourhood_from(shape: Any = None, radius: Any = None, weights: Any = None) -> Neighbourhood:
    if weights is None:
        return Neighbourhood.named(str(shape or "moore"), 1 if radius is None else radius)
    if (shape, radius) != (None, None):
        raise CellautoError("give either weights, or a shape and a radius, but not both.")
    return Neighbourhood.weighted(weights)


MOORE = Neighbourhood.named("moore")
VON_NEUMANN = Neighbourhood.named("von-neumann")
HEXAGONAL = Neighbourhood.named("hexagonal")

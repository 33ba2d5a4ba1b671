"""`Neighbourhood`: which cells a cell counts, and with what weights.

A user gives one as the name of a shape with a radius, or as rows of weights. The built-in shapes
are the functions in `shapes.py`, and plugins may add more.
"""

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
# Weights are capped at this while their sum is checked, so that the sum cannot overflow. A weight
# this large fails the check anyway.
_WEIGHT_CAP = 2**40


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """A square of whole-number weights, laid out as on screen, with the cell in the middle.

    Neighbourhoods with the same weights are equal, whatever shape they were named as.
    """

    radius: int
    _weights: bytes = field(repr=False)  # int32s, as bytes so that they hash
    # The shape's name in lower case and without punctuation, as `folded_name` gives it.
    shape: str | None = field(default=None, compare=False)

    @classmethod
    def named(cls, shape: str, radius: int = 1) -> Self:
        """The neighbourhood of a named shape. Only the Gaussian counts the middle cell."""
        shape = _SYNONYMS.get(folded_name(shape), shape)
        weigh = NEIGHBOURHOODS.get(shape)
        radius = whole_number(radius, "the radius", 1)
        limits.RADIUS.check(radius)
        y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
        weights = np.array(weigh(x, y, radius), np.int64)
        if folded_name(shape) != "gaussian":
            weights[radius, radius] = 0
        return cls._from_square(weights, folded_name(shape))

    @classmethod
    def weighted(cls, rows: Any) -> Self:
        """The neighbourhood with a user's rows of weights, which are padded to a square."""
        weights = _parse_weights(rows)
        height, width = weights.shape
        radius = max(height, width, 3) // 2
        limits.RADIUS.check(radius)
        margin_x, margin_y = radius - width // 2, radius - height // 2
        return cls._from_square(np.pad(weights, [[margin_y], [margin_x]]), None)

    @classmethod
    def _from_square(cls, weights: Array, shape: str | None) -> Self:
        limits.NEIGHBOUR_SUM.check(int(np.minimum(abs(weights), _WEIGHT_CAP).sum()))
        return cls(len(weights) // 2, weights.astype(np.int32).tobytes(), shape)

    @property
    def weights(self) -> Array:
        """The weights, as a read-only array [y, x]."""
        side = 2 * self.radius + 1
        return np.frombuffer(self._weights, np.int32).reshape(side, side)

    @property
    def size(self) -> int:
        """The greatest weighted count of live neighbours: the sum of the positive weights."""
        return int(np.maximum(self.weights, 0).sum())

    @property
    def is_one_row(self) -> bool:
        """Whether there are neighbours, and all lie in the cell's own row."""
        row = self.weights[self.radius]
        in_row = int(np.count_nonzero(row))
        has_neighbours = in_row > (1 if row[self.radius] else 0)
        return has_neighbours and in_row == int(np.count_nonzero(self.weights))

    @property
    def shape_name(self) -> str | None:
        """The shape's name as it is registered, or None for a user's own weights."""
        names = (name for name in NEIGHBOURHOODS.names() if folded_name(name) == self.shape)
        return next(names, None)

    def offsets(self) -> list[tuple[int, int]]:
        """The (dx, dy) of each neighbour, in reading order, without the cell itself."""
        places = np.argwhere(self.weights) - self.radius
        return [(dx, dy) for dy, dx in places.tolist() if dx or dy]

    def __str__(self) -> str:
        """Its name in prose, such as "range-2 von Neumann"."""
        name = self.shape_name or "weighted"
        name = name.replace("von-neumann", "von Neumann").replace("moore", "Moore")
        return name if self.radius == 1 else f"range-{self.radius} {name}"


def _parse_weights(rows: Any) -> Array:
    """Check that a user's weights are a rectangle of whole numbers with a middle cell."""
    try:
        weights = np.array(rows, float)
    except (TypeError, ValueError, OverflowError):
        weights = None
    if weights is None or weights.ndim != 2:
        raise CellautoError(
            "weights are rows of numbers, all one length, like [[1,1,1], [1,0,1], [1,1,1]]."
        )
    height, width = weights.shape
    if not (height % 2 and width % 2):
        raise CellautoError(
            f"the weights are {width} x {height}, which has no middle cell. "
            "Add a row or column of zeros to make both sides odd."
        )
    if not np.isfinite(weights).all() or (weights != weights.round()).any():
        raise CellautoError("weights must be whole numbers. Scale them, and the counts, up.")
    return weights


class NeighbourhoodSpec(Fields):
    """A shape at some radius, or rows of weights with the cell in the middle."""

    shape: str | None = None
    radius: Integer | None = None
    weights: list[list[Integer]] | None = None
    # In a file, a bare name or a bare list of rows may stand for the mapping. This is their JSON
    # schema, and `expanded` turns them into the mapping.
    short_forms = [{"type": ["string", "array"]}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        return {"shape" if isinstance(short, str) else "weights": short}

    def made(self) -> Neighbourhood:
        """The neighbourhood that these settings describe."""
        return _from_settings(self.shape, self.radius, self.weights)


def parse_neighbourhood(spec: Any) -> Neighbourhood:
    """Make a neighbourhood from a name, rows of weights, `{shape, radius}` or `{weights}`."""
    if isinstance(spec, Neighbourhood):
        return spec
    if isinstance(spec, str):
        return Neighbourhood.named(spec)
    if not isinstance(spec, Mapping):
        return Neighbourhood.weighted(spec)
    require_known_keys(spec, ("shape", "radius", "weights"), "neighbourhood")
    return _from_settings(**spec)


def _from_settings(shape: Any = None, radius: Any = None, weights: Any = None) -> Neighbourhood:
    if weights is None:
        return Neighbourhood.named(str(shape or "moore"), 1 if radius is None else radius)
    if (shape, radius) != (None, None):
        raise CellautoError("give either weights, or a shape and a radius, but not both.")
    return Neighbourhood.weighted(weights)


MOORE = Neighbourhood.named("moore")
VON_NEUMANN = Neighbourhood.named("von-neumann")
HEXAGONAL = Neighbourhood.named("hexagonal")

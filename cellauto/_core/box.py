"""`Box`, a rectangle of cells, and the names of the array types that the whole package uses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellauto._support.errors import CellautoError, short_repr, whole_number

Array = NDArray[Any]
Cells = NDArray[np.uint8]  # states, indexed [y, x]

_BAND_CELLS = 2**22  # roughly the area of each strip that `Box.bands` gives


class Box(NamedTuple):
    """A rectangle whose top-left cell is (x, y). Its numbers may be of any size; y points down."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def checked(cls, box: Any) -> Box:
        """Make a box from a user's four numbers, or say what is wrong with them."""
        try:
            x, y, width, height = box
        except (TypeError, ValueError):
            raise CellautoError(f"a box is (x, y, width, height), not {short_repr(box)}.") from None
        return cls(
            whole_number(x, "the box's x"),
            whole_number(y, "the box's y"),
            whole_number(width, "the box's width", 0),
            whole_number(height, "the box's height", 0),
        )

    def __repr__(self) -> str:
        return repr(tuple(self))

    @property
    def right(self) -> int:
        """The first column past the box."""
        return self.x + self.width

    @property
    def bottom(self) -> int:
        """The first row past the box."""
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    def moved(self, dx: int, dy: int) -> Box:
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, margin: int) -> Box:
        """This box with a margin added on all four sides."""
        return Box(
            self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin
        )

    def union(self, other: Box | None) -> Box:
        """The smallest box that holds both."""
        if other is None:
            return self
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def overlap(self, other: Box) -> Box | None:
        """The intersection of two boxes, or None if they share no cell."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        width = min(self.right, other.right) - x
        height = min(self.bottom, other.bottom) - y
        return Box(x, y, width, height) if width > 0 and height > 0 else None

    def holds(self, xs: Array, ys: Array) -> Array:
        """For each point, whether it is inside."""
        return (xs >= self.x) & (xs < self.right) & (ys >= self.y) & (ys < self.bottom)

    def within(self, outer: Box) -> tuple[slice, slice]:
        """The slices that select this box from an array [y, x] that covers `outer`."""
        x, y = self.x - outer.x, self.y - outer.y
        return slice(y, y + self.height), slice(x, x + self.width)

    def bands(self, multiple: int = 1) -> Iterator[Box]:
        """Split into horizontal strips of a few million cells, to bound the memory of a loop.

        The height of each strip but the last divides by `multiple`.
        """
        rows = max(1, _BAND_CELLS // max(1, self.width * multiple)) * multiple
        for y in range(self.y, self.bottom, rows):
            yield Box(self.x, y, self.width, min(rows, self.bottom - y))

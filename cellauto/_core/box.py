"""Rectangles of cells, and the array types that fill them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellauto._support.errors import CellautoError, short_repr, whole_number

Array = NDArray[Any]
Cells = NDArray[np.uint8]  # states, indexed [y, x]


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def checked(cls, box: Any) -> Box:
        """A box from a user's four numbers."""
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
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    def moved(self, dx: int, dy: int) -> Box:
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def grown(self, margin: int) -> Box:
        return Box(
            self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin
        )

    def union(self, other: Box | None) -> Box:
        if other is None:
            return self
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def overlap(self, other: Box) -> Box | None:
        x, y = max(self.x, other.x), max(self.y, other.y)
        width, height = min(self.right, other.right) - x, min(self.bottom, other.bottom) - y
        return Box(x, y, width, height) if width > 0 and height > 0 else None

    def holds(self, xs: Array, ys: Array) -> Array:
        """For each point, whether it is inside."""
        return (xs >= self.x) & (xs < self.right) & (ys >= self.y) & (ys < self.bottom)

    def within(self, outer: Box) -> tuple[slice, slice]:
        """The index of this box in an array that covers `outer`."""
        x, y = self.x - outer.x, self.y - outer.y
        return slice(y, y + self.height), slice(x, x + self.width)

    def bands(self, multiple: int = 1) -> Iterator[Box]:
        """This box in horizontal strips small enough to hold, each a `multiple` of rows high."""
        rows = max(1, 2**22 // max(1, self.width * multiple)) * multiple
        for y in range(self.y, self.bottom, rows):
            yield Box(self.x, y, self.width, min(rows, self.bottom - y))

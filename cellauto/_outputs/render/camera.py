"""Deciding which part of the world a frame shows, and how large."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from cellauto._core.box import Box
from cellauto._core.grid import with_margin
from cellauto._core.lattices import SQUARE, Lattice
from cellauto._outputs.options import Output
from cellauto._outputs.sink import Extent
from cellauto._support import limits
from cellauto._support.errors import CellautoError

_COMFORTABLE = 720  # pixels a side, to which a small world grows
_LARGEST = 1200  # and to which a large one shrinks
_LARGEST_CELL = 64


@dataclass(frozen=True, slots=True)
class View:
    """A frame of `width` x `height` pixels whose top-left shows the tile (x, y).

    Zoomed in, a cell is `scale` pixels a side. Zoomed out, a pixel is `zoom` cells a side, a
    power of two so that a quadtree can answer without being expanded. One of the two is 1.
    """

    x: int
    y: int
    width: int
    height: int
    scale: int = 1
    zoom: int = 1
    lattice: Lattice = SQUARE

    def __post_init__(self) -> None:
        limits.FRAME_SIDE.check(max(self.width, self.height))

    @property
    def box(self) -> Box:
        columns, rows = -(-self.width // self.scale), -(-self.height // self.scale)
        if self.lattice != SQUARE:
            columns, rows = self._whole_tiles(self.scale)
        return Box(self.x, self.y, columns * self.zoom, rows * self.zoom)

    @property
    def parity(self) -> int:
        return self.lattice.parity(self.x, self.y)

    def _whole_tiles(self, scale: int) -> tuple[int, int]:
        pitch = self.lattice.pitch(scale)
        return self.lattice.tiles_in(Fraction(self.width, pitch), Fraction(self.height, pitch))

    @classmethod
    def showing(cls, box: Box, scale: int, zoom: int, lattice: Lattice) -> View:
        size = lattice.size_of(-(-box.width // zoom), -(-box.height // zoom))
        width, height = (math.ceil(side * lattice.pitch(scale)) for side in size)
        return cls(box.x, box.y, width, height, scale, zoom, lattice)

    @classmethod
    def of(cls, box: Box, options: Output, even: bool = False, lattice: Lattice = SQUARE) -> View:
        """The view that shows a box whole. Video keeps its colours best at an `even` scale."""
        side = max(lattice.size_of(box.width, box.height))
        scale = options.scale or min(max((options.size or _COMFORTABLE) // side, 1), _LARGEST_CELL)
        if even and scale % 2 and not options.scale:
            if scale > 1:
                scale -= 1
            elif 2 * side <= (options.size or _LARGEST):
                scale = 2
        zoom = _zoom_for(math.ceil(side * lattice.pitch(1)), options.size or _LARGEST)
        return cls.showing(box, scale, 1 if options.scale else zoom, lattice)

    @classmethod
    def within(cls, box: Box, room: tuple[int, int], scale: int | None, lattice: Lattice) -> View:
        """The largest view of a box that fits in so many pixels."""
        most, zoom = _fitting(box, *room, lattice)
        if scale and (scale > most or zoom > 1):
            raise CellautoError(
                f"at a scale of {scale} the world does not fit the frame. "
                "Leave `scale` out, or show a smaller `window`."
            )
        return cls.showing(box, scale or most, zoom, lattice)

    def refitted(self, box: Box, rescale: bool = True) -> View:
        """The same frame, centred on another box and magnified to suit it."""
        scale, zoom = self.scale, self.zoom
        if rescale:
            scale, zoom = _fitting(box, self.width, self.height, self.lattice)
            scale = min(scale, _LARGEST_CELL)
        columns, rows = self._whole_tiles(scale)
        x, y = box.x - (columns * zoom - box.width) // 2, box.y - (rows * zoom - box.height) // 2
        return replace(self, x=x - x % zoom, y=y - y % zoom, scale=scale, zoom=zoom)


def _fitting(box: Box, width: int, height: int, lattice: Lattice) -> tuple[int, int]:
    """The scale and the zoom."""
    across, down = lattice.size_of(box.width, box.height)
    pitch = lattice.pitch(1)
    columns, rows = lattice.tiles_in(Fraction(width, pitch), Fraction(height, pitch))
    zoom = max(_zoom_for(box.width, max(columns, 1)), _zoom_for(box.height, max(rows, 1)))
    return min(width // across, height // down) or 1, zoom


def _zoom_for(cells: int, pixels: int) -> int:
    return 1 << (-(-cells // pixels) - 1).bit_length()


def zooming(first: Box, last: Box, count: int) -> Iterator[Box]:
    """Boxes that go from one to the other at an even rate of magnification."""
    ratio = last.width / first.width
    for frame in range(count):
        time = frame / max(count - 1, 1)
        way = Fraction(time if ratio == 1 else (ratio**time - 1) / (ratio - 1))
        yield Box(*(a + round(way * (b - a)) for a, b in zip(first, last)))


class Follower:
    """Keeps a pattern in frame, moving and zooming out no more than it has to."""

    def __init__(self, extent: Extent, framed: Callable[[Box], View], fixed_scale: bool) -> None:
        width, height = extent.largest
        side = max(width, height, 12)
        least = Box(0, 0, max(width, side // 2), max(height, side // 2))
        self.frame = framed(with_margin(least, None))
        self._rescale = not fixed_scale and self.frame.zoom > 1
        self._tracked: Box | None = None

    def view(self, box: Box | None) -> View:
        old = self._tracked or box or Box(0, 0, 1, 1)
        box = box or old
        width, height = max(old.width, box.width), max(old.height, box.height)
        x = min(max(old.x, box.right - width), box.x)
        y = min(max(old.y, box.bottom - height), box.y)
        self._tracked = Box(x, y, width, height)
        return self.frame.refitted(with_margin(self._tracked, None), self._rescale)

"""Choosing which part of the world a frame shows, and at what magnification.

A `View` is that choice for one frame. `zoom_boxes` gives the boxes of a film that zooms, and
`FollowingCamera` gives views that keep up with a moving pattern.

Boxes here count tiles. A tile is one cell as drawn on its lattice: a square, a hexagon or a
triangle. `lattice.size_of` measures in widths of a tile, and `lattice.pitch(scale)` is one such
width in pixels.
"""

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

# With no `size` or `scale`, the pixels a side to which a small world grows and a large one shrinks.
_GROW_TO_PIXELS = 720
_SHRINK_TO_PIXELS = 1200
_LARGEST_SCALE = 64  # pixels a cell, unless `scale` or an exact frame asks for more
_LEAST_FOLLOWED_SIDE = 12  # tiles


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
        """The tiles in view. Squares that are only partly in view count too."""
        if self.lattice == SQUARE:
            columns, rows = -(-self.width // self.scale), -(-self.height // self.scale)
        else:
            columns, rows = _tiles_that_fit(self.width, self.height, self.scale, self.lattice)
        return Box(self.x, self.y, columns * self.zoom, rows * self.zoom)

    @property
    def parity(self) -> int:
        """The parity of the top-left tile, which decides how the lattice lies in the frame."""
        return self.lattice.parity(self.x, self.y)

    @classmethod
    def showing(cls, box: Box, scale: int, zoom: int, lattice: Lattice) -> View:
        """The view that just holds a box at this magnification."""
        size = lattice.size_of(-(-box.width // zoom), -(-box.height // zoom))
        width, height = (math.ceil(side * lattice.pitch(scale)) for side in size)
        return cls(box.x, box.y, width, height, scale, zoom, lattice)

    @classmethod
    def for_options(cls, box: Box, options: Output, even_scale: bool, lattice: Lattice) -> View:
        """The view of a whole box at the output's `scale`, or else at one that suits its `size`.

        `even_scale` asks for an even number of pixels a cell, at which video keeps colours best.
        """
        if options.scale:
            return cls.showing(box, options.scale, 1, lattice)
        side = max(lattice.size_of(box.width, box.height))
        most_pixels = options.size or _SHRINK_TO_PIXELS
        scale = (options.size or _GROW_TO_PIXELS) // side
        scale = min(max(scale, 1), _LARGEST_SCALE)
        if even_scale and scale % 2:
            if scale > 1:
                scale -= 1
            elif 2 * side <= most_pixels:
                scale = 2
        zoom = _zoom_to_fit(math.ceil(side * lattice.pitch(1)), most_pixels)
        return cls.showing(box, scale, zoom, lattice)

    @classmethod
    def within(cls, box: Box, room: tuple[int, int], scale: int | None, lattice: Lattice) -> View:
        """The view of a box that fits in `room`, which is a width and a height in pixels.

        It is at `scale` if that is given, and otherwise as large as it can be.
        """
        largest_scale, zoom = _best_fit(box, *room, lattice)
        if scale and (scale > largest_scale or zoom > 1):
            raise CellautoError(
                f"at a scale of {scale} the world does not fit the frame. "
                "Leave `scale` out, or show a smaller `window`."
            )
        return cls.showing(box, scale or largest_scale, zoom, lattice)

    def centred_on(self, box: Box, rescale: bool = True) -> View:
        """A view of the same size that is centred on a box, and by default magnified to suit it."""
        scale = self.scale
        zoom = self.zoom
        if rescale:
            scale, zoom = _best_fit(box, self.width, self.height, self.lattice)
            scale = min(scale, _LARGEST_SCALE)
        columns, rows = _tiles_that_fit(self.width, self.height, scale, self.lattice)
        x = box.x - (columns * zoom - box.width) // 2
        y = box.y - (rows * zoom - box.height) // 2
        return replace(self, x=x - x % zoom, y=y - y % zoom, scale=scale, zoom=zoom)


def _tiles_that_fit(width: int, height: int, scale: int, lattice: Lattice) -> tuple[int, int]:
    """The columns and rows of whole tiles that fit in `width` x `height` pixels."""
    pitch = lattice.pitch(scale)
    return lattice.tiles_in(Fraction(width, pitch), Fraction(height, pitch))


def _best_fit(box: Box, width: int, height: int, lattice: Lattice) -> tuple[int, int]:
    """The scale and the zoom that show a box as large as it can be in `width` x `height` pixels."""
    across, down = lattice.size_of(box.width, box.height)
    scale = min(width // across, height // down) or 1
    columns, rows = _tiles_that_fit(width, height, 1, lattice)
    zoom = max(_zoom_to_fit(box.width, max(columns, 1)), _zoom_to_fit(box.height, max(rows, 1)))
    return scale, zoom


def _zoom_to_fit(cells: int, pixels: int) -> int:
    """The least zoom, a power of two, at which a row of `cells` cells fits in `pixels` pixels."""
    cells_a_pixel = -(-cells // pixels)
    return 1 << (cells_a_pixel - 1).bit_length()  # rounded up to a power of two: 5 gives 8


def zoom_boxes(first: Box, last: Box, count: int) -> Iterator[Box]:
    """`count` boxes that go from one to the other at a steady rate of magnification."""
    ratio = last.width / first.width
    for frame in range(count):
        time = frame / max(count - 1, 1)
        # How far the box has gone from `first` to `last`, from 0 to 1. This share makes the width
        # change by the same factor in every frame.
        share = Fraction(time if ratio == 1 else (ratio**time - 1) / (ratio - 1))
        yield Box(*(start + round(share * (end - start)) for start, end in zip(first, last)))


class FollowingCamera:
    """Keeps a pattern in view (`window: follow`), moving and zooming out no more than it must.

    `frame` has the size of all its views, which is enough for the largest pattern of the run.
    """

    def __init__(self, extent: Extent, view_of: Callable[[Box], View], fixed_scale: bool) -> None:
        """`view_of` makes the view that shows a box. `fixed_scale` says the user gave `scale`."""
        width, height = extent.largest  # the greatest width, and height, of the cells in any frame
        side = max(width, height, _LEAST_FOLLOWED_SIDE)
        room = Box(0, 0, max(width, side // 2), max(height, side // 2))  # never a thin strip
        self.frame = view_of(with_margin(room, None))
        self._rescale = not fixed_scale and self.frame.zoom > 1
        self._tracked_box: Box | None = None

    def view(self, box: Box | None) -> View:
        """The next frame's view, given the box round its cells.

        The box that is tracked never shrinks, and moves only when the cells push on its sides.
        """
        old = self._tracked_box or box or Box(0, 0, 1, 1)
        box = box or old
        width, height = max(old.width, box.width), max(old.height, box.height)
        x = min(max(old.x, box.right - width), box.x)
        y = min(max(old.y, box.bottom - height), box.y)
        self._tracked_box = Box(x, y, width, height)
        return self.frame.centred_on(with_margin(self._tracked_box, None), self._rescale)

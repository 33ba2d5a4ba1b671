"""Scenes, each of which draws one world's panel as a run goes on.

A scene joins a camera to a painter, and keeps whatever it needs of earlier generations. The plain
`Scene` has a fixed or following camera. The others slide, zoom, or build a space-time diagram.

The camera gives a `View`: the box of tiles to show, and the magnification. A tile is one cell as
drawn: a square, a hexagon or a triangle. A view's `scale` is pixels a cell, and its `zoom` is cells
a pixel when zoomed out. The painter gives each tile a colour index, and magnifies tiles to pixels.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.palettes import AGES
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._outputs.render.camera import View
from cellauto._outputs.render.painter import Painter
from cellauto._outputs.render.space_time import SpaceTime

_SLIDING_MARGIN = 2  # tiles drawn round a sliding view


class Scene:
    """Draws the world as it is now.

    `camera` gives the view of each pattern, and all its views have the size of `frame`. With no
    camera, the view is always `frame`.
    """

    def __init__(
        self, painter: Painter, frame: View, camera: Callable[[Pattern], View] | None = None
    ) -> None:
        self.painter = painter
        self.frame = frame
        self._camera = camera or (lambda pattern: frame)
        self._ages: Plane | None = None  # for how long each cell has been alive
        self._trails: Plane | None = None  # for how much longer each cell will show

    def track_past(self, by_age: bool, trail: int) -> None:
        """Colour live cells by their age, or let dead ones fade over `trail` generations."""
        if by_age:
            self._ages = Plane.empty()
        if trail:
            self._trails = Plane.empty()
            self._fresh_trail = np.uint8(trail + 1)  # a live cell's countdown
            self.painter.add_trail_colours(trail)

    def observe(self, pattern: Pattern) -> None:
        """Take note of a generation, whether or not it will be drawn."""
        if not (self._ages or self._trails):
            return
        plane = pattern._plane
        if pattern.background:  # the live cells are endless, so track only those in view
            view = self._camera(pattern)
            box = view.lattice.cells_for(view.box, view.zoom)
            plane = Plane(Raster(pattern.to_array(box)), box.x, box.y)
        if self._ages:
            self._ages = plane.combined(self._ages, _next_ages)
        if self._trails:
            self._trails = plane.combined(self._trails, self._next_trails)

    def _next_trails(self, states: Cells, countdowns: Cells) -> Array:
        """A live cell's countdown starts afresh, and any other falls by 1 until it reaches 0."""
        trails: Array = np.maximum((states != 0) * self._fresh_trail, countdowns - (countdowns > 0))
        return trails

    def tiles(self, pattern: Pattern) -> tuple[Cells, View]:
        """A colour index for each tile in view, and that view."""
        view = self._camera(pattern)
        return self._paint(pattern, view), view

    def _paint(self, pattern: Pattern, view: View, dx: int = 0, dy: int = 0) -> Cells:
        """Colour the tiles in a view, after moving the world by (dx, dy)."""
        shown = Pattern(self._ages) if self._ages else pattern  # ages are painted as states are
        trails = self._trails
        if dx or dy:
            shown = shown.moved(dx, dy)
            trails = trails.moved(dx, dy) if trails else None
        return self.painter.tiles(shown, view, trails)

    def draw(self, pattern: Pattern) -> Cells:
        """The panel for one generation, as a colour index for each pixel."""
        return self.painter.pixels(*self.tiles(pattern))


def _next_ages(states: Cells, ages: Cells) -> Array:
    """A live cell's age rises by 1, as far as `AGES`, and a dead cell's is 0."""
    older: Array = (states != 0) * np.minimum(ages + np.uint8(1), np.uint8(AGES))
    return older


class SlidingScene(Scene):
    """Keeps pace with a ship in a seamless loop. The camera moves steadily, a pixel at a time.

    The world is moved back by whole tiles and drawn in a wider view. That image is then cropped at
    an offset, which gives the rest of the movement. Moves by whole tiles go in multiples of
    `lattice.stride`. That is 2 for triangles, where a move by 1 would turn them over, and else 1.
    """

    def __init__(
        self, painter: Painter, frame: View, velocity: tuple[Fraction, Fraction], start: int
    ) -> None:
        """`velocity` is in cells a generation, and the view is `frame` at generation `start`."""
        super().__init__(painter, frame, self._wider_view_of)
        self._velocity = velocity
        self._start = start
        margin = _SLIDING_MARGIN * frame.lattice.stride * frame.zoom
        self._wider_view = View.showing(
            frame.box.grown(margin), frame.scale, frame.zoom, frame.lattice
        )

    def _distance_moved(self, pattern: Pattern) -> list[Fraction]:
        return [speed * (pattern.generation - self._start) for speed in self._velocity]

    def _wider_view_of(self, pattern: Pattern) -> View:
        dx, dy = map(math.floor, self._distance_moved(pattern))
        shift = self.frame.lattice.covering(Box(dx, dy, 1, 1))
        return replace(
            self._wider_view, x=self._wider_view.x + shift.x, y=self._wider_view.y + shift.y
        )

    def draw(self, pattern: Pattern) -> Cells:
        frame = self.frame
        wider = self._wider_view
        lattice = frame.lattice
        dx, dy = self._distance_moved(pattern)
        # The part of the distance that is left after whole strides, for the crop to make up.
        rest_x, rest_y = dx % lattice.stride, dy % lattice.stride
        tiles = self._paint(pattern, wider, int(rest_x - dx), int(rest_y - dy))
        image = self.painter.pixels(tiles, wider)
        pitch = Fraction(lattice.pitch(frame.scale), frame.zoom)  # pixels across a tile
        x, y = (round(offset * pitch) for offset in lattice.offset(rest_x, rest_y))
        x += (wider.width - frame.width) // 2
        y += (wider.height - frame.height) // 2
        return image[y : y + frame.height, x : x + frame.width]


class ZoomScene(Scene):
    """Shows the next of `boxes` in each frame.

    The box is drawn at a whole magnification, and the image is then stretched to fill the frame.
    """

    def __init__(self, painter: Painter, frame: View, boxes: Iterator[Box]) -> None:
        super().__init__(painter, frame)
        self._boxes = boxes

    def draw(self, pattern: Pattern) -> Cells:
        box = next(self._boxes)
        view = self.frame.centred_on(box)
        image = self.painter.pixels(self._paint(pattern, view), view)
        share = max(box.width / view.box.width, box.height / view.box.height)
        rows = _stretch_middle(view.height, share)
        columns = _stretch_middle(view.width, share)
        return image.take(rows, axis=0).take(columns, axis=1)


def _stretch_middle(side: int, share: float) -> Array:
    """The indices of the pixels that stretch the middle `share` of a side over its whole length.

    With a side of 4 and a share of 0.5, they are [1, 1, 2, 2].
    """
    from_middle = np.arange(side) + 0.5 - side / 2
    return (from_middle * share + side / 2).astype(int)


class SpaceTimeScene(Scene):
    """Draws a 1-D world with its past above it."""

    def __init__(self, painter: Painter, view: View) -> None:
        super().__init__(painter, view)
        self._diagram = SpaceTime(view)

    def observe(self, pattern: Pattern) -> None:
        self._diagram.add(pattern)

    def tiles(self, pattern: Pattern) -> tuple[Cells, View]:
        rows = self._diagram.rows()
        if self.frame.zoom > 1:
            return self.painter.colour_shares(rows), self.frame
        return self.painter.colour_states(rows), self.frame

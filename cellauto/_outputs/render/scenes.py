"""What one panel of a picture shows as a run goes on."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.palettes import AGES
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._outputs.render.camera import View
from cellauto._outputs.render.painter import Painter
from cellauto._outputs.render.space_time import SpaceTime

_SLACK = 2  # tiles round a sliding view


class Scene:
    """The world as it is now. `frame` has the size of every view that the camera gives."""

    def __init__(
        self, painter: Painter, frame: View, camera: Callable[[Pattern], View] | None = None
    ) -> None:
        self.painter, self.frame = painter, frame
        self._camera = camera or (lambda pattern: frame)
        self._ages: Plane | None = None
        self._trails: Plane | None = None

    def remember(self, ages: bool, trail: int) -> None:
        """Colour cells by how long they have been alive, or let dead ones fade."""
        self._ages, self._trail = Plane.empty() if ages else None, np.uint8(trail + 1)
        if trail:
            self._trails = Plane.empty()
            self.painter.leave_trails(trail)

    def observe(self, pattern: Pattern) -> None:
        """See a generation, whether or not it will be drawn."""
        if not (self._ages or self._trails):
            return
        plane, one = pattern._plane, np.uint8(1)
        if pattern.background:  # there is no end of live cells
            view = self._camera(pattern)
            box = view.lattice.cells_for(view.box, view.zoom)
            plane = Plane(Raster(pattern.to_array(box)), box.x, box.y)
        self._ages = self._ages and plane.combined(
            self._ages, lambda state, age: (state != 0) * np.minimum(age + one, np.uint8(AGES))
        )
        self._trails = self._trails and plane.combined(
            self._trails,
            lambda state, left: np.maximum((state != 0) * self._trail, left - (left > 0)),
        )

    def tiles(self, pattern: Pattern) -> tuple[Cells, View]:
        view = self._camera(pattern)
        return self._tiles(pattern, view), view

    def _tiles(self, pattern: Pattern, view: View, dx: int = 0, dy: int = 0) -> Cells:
        shown, trails = Pattern(self._ages) if self._ages else pattern, self._trails
        if dx or dy:
            shown, trails = shown.moved(dx, dy), trails and trails.moved(dx, dy)
        return self.painter.tiles(shown, view, trails)

    def draw(self, pattern: Pattern) -> Cells:
        return self.painter.pixels(*self.tiles(pattern))


class SlidingScene(Scene):
    """The camera moves at a steady velocity, a pixel at a time."""

    def __init__(
        self, painter: Painter, frame: View, velocity: tuple[Fraction, Fraction], start: int
    ) -> None:
        super().__init__(painter, frame, self._whole_cells_on)
        self._velocity, self._start = velocity, start
        self._wider = View.showing(
            frame.box.grown(_SLACK * frame.lattice.stride * frame.zoom),
            frame.scale,
            frame.zoom,
            frame.lattice,
        )

    def _moved(self, pattern: Pattern) -> list[Fraction]:
        return [speed * (pattern.generation - self._start) for speed in self._velocity]

    def _whole_cells_on(self, pattern: Pattern) -> View:
        dx, dy = map(math.floor, self._moved(pattern))
        box = self.frame.lattice.covering(Box(dx, dy, 1, 1))
        return replace(self._wider, x=self._wider.x + box.x, y=self._wider.y + box.y)

    def draw(self, pattern: Pattern) -> Cells:
        frame, wider, (dx, dy) = self.frame, self._wider, self._moved(pattern)
        left_over_x, left_over_y = dx % frame.lattice.stride, dy % frame.lattice.stride
        tiles = self._tiles(pattern, wider, int(left_over_x - dx), int(left_over_y - dy))
        image = self.painter.pixels(tiles, wider)
        pitch = Fraction(frame.lattice.pitch(frame.scale), frame.zoom)
        x, y = (round(part * pitch) for part in frame.lattice.offset(left_over_x, left_over_y))
        x, y = x + (wider.width - frame.width) // 2, y + (wider.height - frame.height) // 2
        return image[y : y + frame.height, x : x + frame.width]


class ZoomScene(Scene):
    """A different box in each frame, drawn at a whole magnification and stretched to fit."""

    def __init__(self, painter: Painter, frame: View, boxes: Iterator[Box]) -> None:
        super().__init__(painter, frame)
        self._boxes = boxes

    def draw(self, pattern: Pattern) -> Cells:
        view = self.frame.refitted(box := next(self._boxes))
        used = max(box.width / view.box.width, box.height / view.box.height)
        rows, columns = (
            ((np.arange(side) + 0.5 - side / 2) * used + side / 2).astype(int)
            for side in (view.height, view.width)
        )
        image = self.painter.pixels(self._tiles(pattern, view), view)
        return image.take(rows, axis=0).take(columns, axis=1)


class SpaceTimeScene(Scene):
    def __init__(self, painter: Painter, view: View) -> None:
        super().__init__(painter, view)
        self._diagram = SpaceTime(view)

    def observe(self, pattern: Pattern) -> None:
        self._diagram.add(pattern)

    def tiles(self, pattern: Pattern) -> tuple[Cells, View]:
        rows, view = self._diagram.rows(), self.frame
        return (self.painter.shaded if view.zoom > 1 else self.painter.coloured)(rows), view


def space_time_box(across: Box, rows: int, scrolling: bool) -> Box:
    return Box(
        across.x, 0, across.width, min(rows, max(across.width * 2 // 3, 32)) if scrolling else rows
    )

"""What one panel of a picture shows as a run goes on."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._render.camera import View
from cellauto._render.painter import Painter, density
from cellauto._render.palettes import AGES


class Scene:
    """The world as it is now."""

    def __init__(self, painter: Painter, camera: Callable[[Pattern], View]) -> None:
        self.painter = painter
        self._camera = camera

    def observe(self, pattern: Pattern) -> None:
        """See a generation, whether or not it will be drawn."""

    def draw(self, pattern: Pattern) -> Cells:
        return self.painter.paint(pattern, self._camera(pattern))


class AgeScene(Scene):
    """The world with each cell coloured by how long it has been alive."""

    _ages = Plane.empty()

    def observe(self, pattern: Pattern) -> None:
        plane = pattern._plane
        if pattern.background:  # there is no end of live cells to age
            plane = Plane(Raster(pattern.to_array(box := self._camera(pattern).box)), box.x, box.y)
        self._ages = plane.combined(
            self._ages,
            lambda state, age: (state != 0) * np.minimum(age + np.uint8(1), np.uint8(AGES)),
        )

    def draw(self, pattern: Pattern) -> Cells:
        return self.painter.paint(Pattern(self._ages), self._camera(pattern))


class ZoomScene(Scene):
    """A different box in each frame, drawn at a whole magnification and stretched to fit."""

    def __init__(self, painter: Painter, frame: View, boxes: Iterator[Box]) -> None:
        super().__init__(painter, lambda pattern: frame)
        self._frame, self._boxes = frame, boxes

    def draw(self, pattern: Pattern) -> Cells:
        view = self._frame.refitted(box := next(self._boxes))
        used = max(box.width / view.box.width, box.height / view.box.height)
        rows, columns = (
            ((np.arange(side) + 0.5 - side / 2) * used + side / 2).astype(int)
            for side in (view.height, view.width)
        )
        return self.painter.paint(pattern, view).take(rows, axis=0).take(columns, axis=1)


class SpaceTimeScene(Scene):
    """A one-row world, with its past above it. Once the frame is full it scrolls."""

    def __init__(self, painter: Painter, view: View) -> None:
        super().__init__(painter, lambda pattern: view)
        self._view = view
        self._row = replace(view, y=0, height=view.scale)
        self._rows: deque[Array] = deque(maxlen=view.height // view.scale)

    def observe(self, pattern: Pattern) -> None:
        view = self._row
        if view.zoom == 1:
            self._rows.append(pattern.to_array(view.box)[0])
        else:  # a pixel stands for a square, of which the world is one row
            shares = density(replace(pattern, background=0), view)[0] * view.zoom
            self._rows.append(1 - shares if pattern.background else shares)

    def draw(self, pattern: Pattern) -> Cells:
        missing = (self._rows.maxlen or 0) - len(self._rows)
        rows = np.pad(np.array(self._rows), ((0, missing), (0, 0)))
        if self._view.zoom > 1:
            return self.painter.shaded(rows)
        return self.painter.magnified(rows, self._view)


def space_time_box(across: Box, rows: int, scrolling: bool) -> Box:
    return Box(
        across.x, 0, across.width, min(rows, max(across.width * 2 // 3, 32)) if scrolling else rows
    )

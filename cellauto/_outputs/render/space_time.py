"""Space-time diagrams of 1-D worlds, for films, comparisons and the viewer."""

from collections import deque
from dataclasses import replace

import numpy as np

from cellauto._core.box import Array
from cellauto._core.pattern import Pattern
from cellauto._outputs.render.camera import View


class SpaceTime:
    """A row for each generation, which fill a view from the top and then scroll.

    If the view is zoomed out, only every `zoom`th generation should be added.
    """

    def __init__(self, view: View) -> None:
        self.view = view
        self._row_view = replace(view, y=0, height=view.scale)
        self._height = view.height // view.scale
        self._rows: deque[Array] = deque(maxlen=self._height)

    def add(self, pattern: Pattern | None) -> None:
        """Add a row at the bottom. None leaves it blank."""
        view = self._row_view
        if pattern is None:
            self._rows.append(np.zeros(view.width // view.scale, np.uint8))
        elif view.zoom == 1:
            self._rows.append(pattern.to_array(view.box)[0])
        else:  # a pixel stands for a square of cells, of which the world is only one row
            shares = pattern._plane.density(view.box, view.zoom)[0] * view.zoom
            self._rows.append(1 - shares if pattern.background else shares)

    def rows(self) -> Array:
        """The whole diagram, as states or, zoomed out, as shares of live cells."""
        unfilled = self._height - len(self._rows)
        return np.pad(np.array(self._rows), ((0, unfilled), (0, 0)))

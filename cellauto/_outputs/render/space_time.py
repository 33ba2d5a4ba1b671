"""A one-row world with its past above it, for films, comparisons and the viewer."""

from collections import deque
from dataclasses import replace

import numpy as np

from cellauto._core.box import Array
from cellauto._core.pattern import Pattern
from cellauto._outputs.render.camera import View


class SpaceTime:
    """Fills a view from the top, and then scrolls. Zoomed out, it is given every `zoom`th row."""

    def __init__(self, view: View) -> None:
        self.view, self._row = view, replace(view, y=0, height=view.scale)
        self._rows: deque[Array] = deque(maxlen=view.height // view.scale)

    def add(self, pattern: Pattern | None) -> None:
        """None leaves a row blank."""
        view = self._row
        if pattern is None:
            self._rows.append(np.zeros(view.width // view.scale, np.uint8))
        elif view.zoom == 1:
            self._rows.append(pattern.to_array(view.box)[0])
        else:  # a pixel stands for a square, of which the world is one row
            shares = pattern._plane.density(view.box, view.zoom)[0] * view.zoom
            self._rows.append(1 - shares if pattern.background else shares)

    def rows(self) -> Array:
        """States or, zoomed out, live shares."""
        missing = (self._rows.maxlen or 0) - len(self._rows)
        return np.pad(np.array(self._rows), ((0, missing), (0, 0)))

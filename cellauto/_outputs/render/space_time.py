"""Space-time diagrams of 1-D worlds, for films, comparisons and the viewer.

Such a diagram shows each generation as one row, with time running downwards. In its view, `scale`
is pixels a cell, and `zoom` is cells a pixel when zoomed out.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from cellauto._core.box import Array
from cellauto._core.pattern import Pattern
from cellauto._outputs.render.camera import View


class SpaceTime:
    """Keeps a row for each generation. The rows fill a view from the top, and then scroll.

    If the view is zoomed out, only every `zoom`th generation should be added.
    """

    def __init__(self, view: View) -> None:
        self.view = view
        self._row_view = replace(view, y=0, height=view.scale)  # one row of cells
        self._height = view.height // view.scale  # in rows
        self._rows: deque[Array] = deque(maxlen=self._height)

    def add(self, pattern: Pattern | None) -> None:
        """Add a row at the bottom. None leaves it blank."""
        view = self._row_view
        if pattern is None:
            self._rows.append(np.zeros(view.width // view.scale, np.uint8))
        elif view.zoom == 1:
            self._rows.append(pattern.to_array(view.box)[0])
        else:
            # `density` averages over a square of zoom x zoom cells, of which the world fills only
            # one row. Multiplying by the zoom gives the share within that row.
            shares = pattern._plane.density(view.box, view.zoom)[0] * view.zoom
            # It counts cells that differ from the background. If that is alive, they are the dead.
            self._rows.append(1 - shares if pattern.background else shares)

    def rows(self) -> Array:
        """The whole diagram, as states or, zoomed out, as shares of live cells."""
        unfilled = self._height - len(self._rows)
        return np.pad(np.array(self._rows), ((0, unfilled), (0, 0)))

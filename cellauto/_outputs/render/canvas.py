"""A layout in pixels. All that stays the same is drawn once."""

from collections.abc import Sequence

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._outputs.render.layout import Layout
from cellauto._outputs.render.lettering import text_inks, write
from cellauto._outputs.render.painter import Painter


class Canvas:
    def __init__(self, layout: Layout, painter: Painter) -> None:
        self._layout, self._inks = layout, text_inks(painter)
        self._whole = whole = Box(0, 0, layout.width, layout.height)
        self._blank = np.full((layout.height, layout.width), painter.paper, np.uint8)
        for words in layout.words:
            write(self._blank, words, self._inks)
        borders = ((box.grown(layout.line), int(self._inks[2])) for box in layout.borders)
        for box, colour in (*borders, *layout.swatches):
            self._blank[box.within(whole)] = colour

    def frame(self, panels: Sequence[Cells], label: str, inset: Cells | None) -> Cells:
        frame, layout = self._blank.copy(), self._layout
        for box, panel in zip(layout.panels, panels):
            frame[box.within(self._whole)] = panel
        if layout.label:
            write(frame, layout.label._replace(text=label), self._inks)
        if layout.inset and inset is not None:
            frame[layout.inset.box.within(self._whole)] = inset
        return frame

"""Putting a whole frame together in pixels, from its panels, its text and any inset plot.

A `Layout` says where each part goes. The parts that never change are drawn once, on a backdrop.
Each frame is a copy of the backdrop, with the panels, the generation's label and the inset on top.
Images are arrays [y, x] of indices into the table of colours.
"""

from collections.abc import Sequence

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._outputs.render.layout import Layout
from cellauto._outputs.render.lettering import BORDER_SHADE, draw_text, text_inks
from cellauto._outputs.render.painter import Painter


class Canvas:
    """Puts frames together. The text, borders and legend, which never change, are drawn once."""

    def __init__(self, layout: Layout, painter: Painter) -> None:
        self._layout = layout
        self._inks = text_inks(painter)  # shades from the background colour to that of text
        self._frame_box = Box(0, 0, layout.width, layout.height)
        # `paper` is the index of the background colour.
        self._backdrop = np.full((layout.height, layout.width), painter.paper, np.uint8)
        for line in layout.texts:
            draw_text(self._backdrop, line, self._inks)
        for box in layout.bordered:  # a filled box, whose middle a panel or a swatch will cover
            outer = box.grown(layout.border_width)
            self._backdrop[outer.within(self._frame_box)] = self._inks[BORDER_SHADE]
        for box, colour in layout.swatches:  # the coloured squares of the legend
            self._backdrop[box.within(self._frame_box)] = colour

    def frame(self, panels: Sequence[Cells], label: str, inset: Cells | None) -> Cells:
        """One whole frame, from the parts that change."""
        layout = self._layout
        frame = self._backdrop.copy()
        for box, panel in zip(layout.panels, panels):
            frame[box.within(self._frame_box)] = panel
        if layout.label:
            draw_text(frame, layout.label._replace(text=label), self._inks)
        if layout.inset and inset is not None:
            frame[layout.inset.within(self._frame_box)] = inset
        return frame

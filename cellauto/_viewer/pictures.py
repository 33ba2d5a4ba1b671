"""The part of a world that is in view, as a byte for each cell or, zoomed out, each pixel."""

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.pattern import Pattern
from cellauto._render.camera import View
from cellauto._render.painter import density
from cellauto._viewer.timeline import Timeline

_FAINTEST = 110  # of 255, so that a lone cell still shows when zoomed out


def picture(timeline: Timeline, view: View) -> Cells:
    """States at zoom 1, and otherwise ink from 0 to 255."""
    now = timeline.sim.pattern
    if not timeline.sim.rule._one_dimensional:
        return _window(now, view)
    rows = np.zeros((view.height, view.width), np.uint8)  # time runs down the page
    for past in (*timeline.rows, now):
        row, between = divmod(past.generation - view.y, view.zoom)
        if 0 <= row < view.height and not between:
            rows[row] = _window(past, View(view.x, 0, view.width, 1, 1, view.zoom))[0]
    return rows


def _window(pattern: Pattern, view: View) -> Cells:
    if view.zoom == 1:
        return pattern.to_array(view.box)
    shares = density(pattern, view).astype(np.float32)
    ink: Cells = ((shares > 0) * (_FAINTEST + (255 - _FAINTEST) * np.sqrt(shares))).astype(np.uint8)
    return ink


def extent(timeline: Timeline) -> Box | None:
    """What "fit" should show."""
    now = timeline.sim.pattern
    box = now._whole() if now.box or timeline.sim._job._finite else None
    if box and timeline.sim.rule._one_dimensional:
        first = timeline.rows[0].generation if timeline.rows else now.generation
        return Box(box.x, first, box.width, max(now.generation - first + 1, box.width // 2, 40))
    return box

"""The part of a world that is in view, as a byte for each cell or, zoomed out, each pixel."""

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.pattern import Pattern
from cellauto._render.camera import View
from cellauto._render.painter import density
from cellauto._viewer.timeline import Timeline

_FAINTEST = 110  # of 255, so that a lone cell still shows when zoomed out


def within_grid(view: View, timeline: Timeline) -> View:
    """Without the blank space round a finite grid, which would only slow the page."""
    sim = timeline.sim
    if view.zoom > 1 or not sim._job._finite or sim.rule._one_dimensional:
        return view
    return View(*(view.box.overlap(sim.pattern._whole()) or Box(view.x, view.y, 1, 1)))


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
    shares = density(pattern, view)
    ink, occupied = np.zeros(shares.shape, np.uint8), shares > 0
    ink[occupied] = _FAINTEST + (255 - _FAINTEST) * np.sqrt(shares[occupied])
    return ink


def extent(timeline: Timeline) -> Box | None:
    """What "fit" should show."""
    now = timeline.sim.pattern
    box = now._whole() if timeline.sim._job._finite or now.box else None
    if box and timeline.sim.rule._one_dimensional:
        first = timeline.rows[0].generation if timeline.rows else now.generation
        return Box(box.x, first, box.width, max(now.generation - first + 1, box.width // 2, 40))
    return box

"""The part of a world that is in view, as a byte for each cell or, zoomed out, each pixel."""

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.pattern import whole_box
from cellauto._outputs.render.camera import View
from cellauto._outputs.render.painter import live_shares
from cellauto._outputs.render.space_time import SpaceTime
from cellauto._viewer.timeline import PaneWorld

_FAINTEST = 110  # of 255, so that a lone cell still shows when zoomed out


def within_grid(view: View, world: PaneWorld) -> View:
    """Without the blank space round a finite grid, which would only slow the page."""
    sim = world.sim
    if view.zoom > 1 or not sim._job.finite or sim.rule.one_dimensional:
        return view
    return View(*(view.box.overlap(whole_box(sim.pattern)) or Box(view.x, view.y, 1, 1)))


def picture(world: PaneWorld, view: View) -> Cells:
    """States at zoom 1, and otherwise ink from 0 to 255."""
    now = world.sim.pattern
    if not world.sim.rule.one_dimensional:
        return (
            now.to_array(view.box)
            if view.zoom == 1
            else _inked(live_shares(now, view.box, view.zoom))
        )
    diagram, kept = SpaceTime(view), {past.generation: past for past in (*world.rows, now)}
    for row in range(view.height):
        diagram.add(kept.get(view.y + row * view.zoom))
    return diagram.rows() if view.zoom == 1 else _inked(diagram.rows())


def _inked(shares: Array) -> Cells:
    ink, occupied = np.zeros(shares.shape, np.uint8), shares > 0
    ink[occupied] = _FAINTEST + (255 - _FAINTEST) * np.sqrt(shares[occupied])
    return ink


def extent(world: PaneWorld) -> Box | None:
    """What "fit" should show."""
    now = world.sim.pattern
    box = whole_box(now) if world.sim._job.finite or now.box else None
    if box and world.sim.rule.one_dimensional:
        first = world.rows[0].generation if world.rows else now.generation
        return Box(box.x, first, box.width, max(now.generation - first + 1, box.width // 2, 40))
    return box

"""The frames that the page draws: the part of each world that is in view, with a header.

The header goes as JSON, and has the frame's place, the generation, the populations and so on.

A frame's bytes are an array [world, row, column]. Close up, each is a cell's state. Zoomed out,
each covers a square of cells, and is an amount of ink from 0 to 255 that rises with the share of
them that are alive. A large frame of only 0s and 1s is packed to eight cells a byte, low bit first.
"""

from typing import Any

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.pattern import whole_box
from cellauto._outputs.render.camera import View
from cellauto._outputs.render.painter import live_shares
from cellauto._outputs.render.space_time import SpaceTime
from cellauto._viewer.commands import FrameCommand
from cellauto._viewer.timeline import PaneWorld, Timeline

_FAINTEST_INK = 110  # so that a lone cell still shows when zoomed out
_MOST_UNPACKED_CELLS = 2**14  # a frame this small is not worth packing into bits
_FURTHEST_COORDINATE = 1e15  # the page can still count whole cells there
_FEWEST_ROWS_FITTED = 40  # the Fit button shows at least this many generations of a 1-D world


def make_frame(timeline: Timeline, request: FrameCommand) -> tuple[dict[str, Any], bytes]:
    """The header and the bytes of a frame. Counts go as text, since they can be of any size."""
    first = timeline.worlds[0]
    view = View(request.x, request.y, request.columns, request.rows, scale=1, zoom=2**request.level)
    view = _crop_to_grid(view, first)
    cells = np.stack([_draw(world, view) for world in timeline.worlds])
    packed = bool(cells.size > _MOST_UNPACKED_CELLS and cells.max() <= 1)
    extent = _extent(first)
    header = {
        "kind": "frame",
        "x": view.x,
        "y": view.y,
        "columns": view.width,
        "rows": view.height,
        "level": request.level,
        "generation": str(first.sim.generation),
        # The generations that can be gone back to, up to the latest that has been reached.
        "span": [str(timeline.earliest), str(timeline.furthest)],
        "populations": [str(world.sim.population) for world in timeline.worlds],
        "extent": list(map(_clamp_coordinate, extent)) if extent else None,
        "engine": first.sim.engine,
        "busy": timeline.busy,  # whether the worlds have yet to reach the generation asked for
        "packed": packed,
    }
    data = np.packbits(cells, bitorder="little") if packed else cells
    return header, data.tobytes()


def _crop_to_grid(view: View, world: PaneWorld) -> View:
    """Leave out the blank space round a finite grid, which would only slow the page."""
    sim = world.sim
    is_finite_2d_grid = sim._job.finite and not sim.rule.one_dimensional
    if view.zoom > 1 or not is_finite_2d_grid:
        return view
    overlap = view.box.overlap(whole_box(sim.pattern))
    return View(*overlap) if overlap else View(view.x, view.y, 1, 1)


def _draw(world: PaneWorld, view: View) -> Cells:
    pattern = world.sim.pattern
    if world.sim.rule.one_dimensional:
        return _draw_space_time(world, view)
    if view.zoom == 1:
        return pattern.to_array(view.box)
    return _ink(live_shares(pattern, view.box, view.zoom))


def _draw_space_time(world: PaneWorld, view: View) -> Cells:
    """A 1-D world with its past: y is the generation, and rows that were not kept are blank."""
    by_generation = {row.generation: row for row in (*world.past_rows, world.sim.pattern)}
    diagram = SpaceTime(view)
    for row in range(view.height):
        diagram.add(by_generation.get(view.y + row * view.zoom))
    return diagram.rows() if view.zoom == 1 else _ink(diagram.rows())


def _ink(shares: Array) -> Cells:
    """Turn shares of live cells, from 0 to 1, into amounts of ink."""
    ink = np.zeros(shares.shape, np.uint8)
    occupied = shares > 0
    ink[occupied] = _FAINTEST_INK + (255 - _FAINTEST_INK) * np.sqrt(shares[occupied])
    return ink


def _extent(world: PaneWorld) -> Box | None:
    """The box that the page's Fit button should show, or None for an empty plane."""
    pattern = world.sim.pattern
    if not world.sim._job.finite and not pattern.box:
        return None
    box = whole_box(pattern)
    if not world.sim.rule.one_dimensional:
        return box
    top = world.past_rows[0].generation if world.past_rows else pattern.generation
    height = max(pattern.generation - top + 1, box.width // 2, _FEWEST_ROWS_FITTED)
    return Box(box.x, top, box.width, height)


def _clamp_coordinate(value: int) -> float:
    return float(max(-_FURTHEST_COORDINATE, min(value, _FURTHEST_COORDINATE)))

"""Setting up each world's scene from an output's options."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from cellauto._core.box import Box
from cellauto._core.grid import with_margin
from cellauto._core.lattices import SQUARE, Lattice
from cellauto._core.palettes import parse_palette
from cellauto._outputs.options import Output
from cellauto._outputs.render.camera import Follower, View, zooming
from cellauto._outputs.render.layout import Contents
from cellauto._outputs.render.painter import Painter
from cellauto._outputs.render.scenes import (
    Scene,
    SlidingScene,
    SpaceTimeScene,
    ZoomScene,
    space_time_box,
)
from cellauto._outputs.sink import Extent
from cellauto._simulation.sources import PatternSource
from cellauto._support import limits
from cellauto._support.errors import CellautoError


def require_compatible(options: Output, source: PatternSource) -> None:
    by_age, follows = parse_palette(options.palette).by_age, options.window == "follow"
    if options.zoom_from and (by_age or source.one_row or follows):
        raise CellautoError("zoom_from needs a 2-D rule, a fixed window and plain colours.")
    if not source.one_row:
        return
    if by_age or follows:
        raise CellautoError("a space-time diagram cannot follow cells or colour them by age.")
    if options.trail or options.sheet or options.lattice not in (None, "square"):
        raise CellautoError(
            "a space-time diagram has square cells, and shows the past already. "
            "Leave out `trail`, `sheet` and `lattice`."
        )
    if isinstance(options.window, Box) and options.window.y:
        raise CellautoError("a 1-D world is one row, so its window is [x, 0, width, 1].")


@dataclass
class Framer:
    options: Output
    source: PatternSource
    generations: int
    extent: Extent
    contents: Contents
    still: bool
    even: bool

    def scene(self, world: int, painter: Painter) -> Scene:
        scene = self._scene(world, painter)
        scene.remember(parse_palette(self.options.palette).by_age, self.options.trail)
        return scene

    def _scene(self, world: int, painter: Painter) -> Scene:
        options, seed, loop = self.options, self.source.seeds[world], self.source.loop
        lattice = options.lattice_of(seed)
        box = self._box(world, lattice)
        if self.source.one_row:
            rows = self.generations // (options.every if self.still else 1) + 1
            return SpaceTimeScene(
                painter, self._view(space_time_box(box, rows, not self.still), SQUARE)
            )
        if options.zoom_from:
            count = options.checked_count(self.generations, limits.FRAMES)
            boxes = zooming(lattice.covering(options.zoom_from), box, count)
            return ZoomScene(painter, self._view(box, lattice), boxes)
        if loop and any(velocity := loop.velocities[world]):
            return SlidingScene(painter, self._view(box, lattice), velocity, seed.generation)
        if options.window == "follow" and not loop and (options.sheet or not self.still):
            follower = Follower(
                self.extent, partial(self._view, lattice=lattice), bool(options.scale)
            )
            return Scene(painter, follower.frame, lambda now: follower.view(lattice.bounds(now)))
        return Scene(painter, self._view(box, lattice))

    def _box(self, world: int, lattice: Lattice) -> Box:
        """The fixed part of the world to show."""
        window, grid, loop = self.options.window, self.source.seeds[world].grid, self.source.loop
        if isinstance(window, Box):
            return lattice.covering(window)
        box = with_margin(lattice.covering(loop.boxes[world]) if loop else self.extent.box, None)
        if grid is None:
            return box
        whole = lattice.framing(grid, box)
        return whole if window is None else box.overlap(whole) or box

    def _view(self, box: Box, lattice: Lattice) -> View:
        if not self.options.frame:
            return View.of(box, self.options, self.even, lattice)
        across, down = lattice.size_of(box.width, box.height)
        shape = (max(float(Fraction(side, max(across, down))), 1e-6) for side in (across, down))
        room = self.contents.room_for((next(shape), next(shape)))
        return View.within(box, room, self.options.scale, lattice)

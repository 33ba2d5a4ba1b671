"""Setting up each world's scene from an output's options: what it shows, and how large.

`SceneBuilder` picks the window, which is the box of tiles to show, and the magnification. A tile is
one cell as drawn: a square, a hexagon or a triangle. It then picks one of these scenes:

- a space-time diagram, for a 1-D rule;
- a zoom from one box to another, for `zoom_from`;
- a view that slides along with a ship, in a seamless loop;
- a camera that follows the cells, for `window: follow`;
- otherwise, a fixed view.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from cellauto._core.box import Box
from cellauto._core.grid import with_margin
from cellauto._core.lattices import SQUARE, Lattice
from cellauto._core.palettes import parse_palette
from cellauto._outputs.options import Output
from cellauto._outputs.render.camera import FollowingCamera, View, zoom_boxes
from cellauto._outputs.render.layout import FrameContents
from cellauto._outputs.render.painter import Painter
from cellauto._outputs.render.scenes import Scene, SlidingScene, SpaceTimeScene, ZoomScene
from cellauto._outputs.sink import Extent
from cellauto._simulation.sources import PatternSource
from cellauto._support import limits
from cellauto._support.errors import CellautoError

_LEAST_SCROLLING_ROWS = 32  # in a film of a space-time diagram
_LEAST_PROPORTION = 1e-6  # of a box's short side to its long one, so that it is never 0 as a float


def require_compatible(options: Output, source: PatternSource, generations: int) -> None:
    """Refuse picture options that do not suit one another, or this run."""
    by_age = parse_palette(options.palette).by_age
    follows = options.window == "follow"
    if options.zoom_from and (by_age or source.one_row or follows):
        raise CellautoError("zoom_from needs a 2-D rule, a fixed window and plain colours.")
    if source.one_row:
        if by_age or follows:
            raise CellautoError("a space-time diagram cannot follow cells or colour them by age.")
        if options.trail or options.sheet or options.lattice not in (None, "square"):
            raise CellautoError(
                "a space-time diagram has square cells, and shows the past already. "
                "Leave out `trail`, `sheet` and `lattice`."
            )
        if isinstance(options.window, Box) and options.window.y:
            raise CellautoError("a 1-D world is one row, so its window is [x, 0, width, 1].")
    if options.sheet and max(options.sheet) > generations:
        raise CellautoError(
            f"the sheet goes to generation {max(options.sheet):,}, and the run only to "
            f"{generations:,}. Raise `generations`."
        )


@dataclass
class SceneBuilder:
    """Makes the scenes of one output, once the extent of its run is known."""

    options: Output
    source: PatternSource
    generations: int
    extent: Extent  # how far the cells reach over the run
    contents: FrameContents  # the titles and other text, which take room from the panels
    is_still: bool  # whether the output is one picture, rather than a film
    even_scale: bool  # whether to prefer an even number of pixels a cell, as video does

    def scene(self, world: int, painter: Painter) -> Scene:
        """The scene for one of the source's worlds."""
        scene = self._choose_scene(world, painter)
        scene.track_past(parse_palette(self.options.palette).by_age, self.options.trail)
        return scene

    def _choose_scene(self, world: int, painter: Painter) -> Scene:
        options = self.options
        seed = self.source.seeds[world]
        loop = self.source.loop
        lattice = options.lattice_of(seed)
        box = self._window(world, lattice)
        if self.source.one_row:
            diagram = Box(box.x, 0, box.width, self._space_time_rows(box.width))
            return SpaceTimeScene(painter, self._view(diagram, SQUARE))
        if options.zoom_from:
            count = options.checked_count(self.generations, limits.FRAMES)
            boxes = zoom_boxes(lattice.covering(options.zoom_from), box, count)
            return ZoomScene(painter, self._view(box, lattice), boxes)
        if loop and any(loop.velocities[world]):
            view = self._view(box, lattice)
            return SlidingScene(painter, view, loop.velocities[world], seed.generation)
        # A sheet is a still that shows several generations side by side.
        shows_several_moments = options.sheet or not self.is_still
        if options.window == "follow" and not loop and shows_several_moments:
            view_of = partial(self._view, lattice=lattice)
            camera = FollowingCamera(self.extent, view_of, fixed_scale=bool(options.scale))
            return Scene(painter, camera.frame, lambda now: camera.view(lattice.bounds(now)))
        return Scene(painter, self._view(box, lattice))

    def _space_time_rows(self, width: int) -> int:
        """The height of a space-time diagram. A still has the whole run, and a film scrolls."""
        if self.is_still:
            return self.generations // self.options.every + 1
        return min(self.generations + 1, max(width * 2 // 3, _LEAST_SCROLLING_ROWS))

    def _window(self, world: int, lattice: Lattice) -> Box:
        """The tiles to show, if the camera does not move."""
        window = self.options.window
        if isinstance(window, Box):
            return lattice.covering(window)
        loop = self.source.loop
        occupied = lattice.covering(loop.boxes[world]) if loop else self.extent.box
        box = with_margin(occupied, None)
        grid = self.source.seeds[world].grid
        if grid is None:
            return box
        whole_grid = lattice.framing(grid, box)
        if window is None:
            return whole_grid
        # With `fit` or `follow`, show only the part of the grid that the cells reach.
        return box.overlap(whole_grid) or box

    def _view(self, box: Box, lattice: Lattice) -> View:
        """A view of the box, magnified to suit the options or to fit an exact frame size."""
        if not self.options.frame:
            return View.for_options(box, self.options, self.even_scale, lattice)
        sides = lattice.size_of(box.width, box.height)
        across, down = (max(float(Fraction(side, max(sides))), _LEAST_PROPORTION) for side in sides)
        room = self.contents.fit_panels((across, down))
        return View.within(box, room, self.options.scale, lattice)

"""Colouring cells, as indices into one table of at most 256 exact colours.

A colour is a row of red, green, blue and opacity. The colour of state 0 is called the paper, and
an ink is any colour that is drawn on it. Painting takes two steps: `tiles` gives a colour for
each tile in view, and `pixels` magnifies those on their lattice. A tile is one cell as drawn: a
square, a hexagon or a triangle.

A view whose `zoom` is above 1 is zoomed out, and each of its pixels covers `zoom` x `zoom` cells.
A trail is the fading mark that a cell leaves for some generations after it dies.
"""

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.grid import Grid, framing
from cellauto._core.lattices import SQUARE
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._outputs.render.camera import View

_MOST_COLOURS = 256
_TRANSPARENT = 255, 255, 255, 0
_INK_SHADES = 12  # steps from the paper to the live colour, for lines and shading
_OUTSIDE_SHADE = 1  # the step that tints the space beyond a grid's edges
_GRID_LINE_SHADE = 2
# If the live colour and the paper differ in lightness by less than this, lines and shading are
# black or white instead.
_LEAST_CONTRAST = 64
_MID_GREY = 128
_LIGHT_THRESHOLD = 190  # a colour is light if all its channels are above this
_TRAIL_SHADES = 24
_BOLDEST_TRAIL = 0.5  # the strength of a fresh trail, where 0 is the paper and 1 the live colour
_CROWDED_SHARE = 0.4  # the share of occupied pixels above which a zoomed-out world is shaded


class ColourTable:
    """Gives each colour an index. Once it is full, a new colour gets the nearest one."""

    def __init__(self) -> None:
        self._indices: dict[tuple[int, ...], int] = {}

    @property
    def colours(self) -> Cells:
        """The colours so far, in the order of their indices."""
        return np.array(list(self._indices), np.uint8)

    @property
    def has_transparency(self) -> bool:
        """Whether any colour is less than opaque. Column 3 is the opacity."""
        return bool((self.colours[:, 3] < 255).any())

    def indices(self, colours: Array) -> Cells:
        """The index of each colour, adding any that are new. All transparent ones share one."""
        rows = (tuple(colour) if colour[3] else _TRANSPARENT for colour in colours.tolist())
        return np.array(list(map(self._index, rows)), np.uint8)

    def _index(self, colour: tuple[int, ...]) -> int:
        if colour in self._indices or len(self._indices) < _MOST_COLOURS:
            return self._indices.setdefault(colour, len(self._indices))
        distances = np.square(self.colours.astype(int) - colour).sum(axis=1)
        return int(distances.argmin())


class Painter:
    """Colours one world. `colours` has a row for each state, or for each age if `by_age`."""

    def __init__(
        self, table: ColourTable, colours: Cells, by_age: bool, grid_lines: bool, grid: Grid | None
    ) -> None:
        self.table = table
        self.colours = colours
        self._grid = grid
        self._live_colour = colours[-1 if by_age else 1].astype(float)
        self.state_indices = table.indices(colours)
        self._states_are_indices = np.array_equal(self.state_indices, np.arange(len(colours)))
        self._inks = self.shades_of(self._visible_ink(), np.linspace(0, 1, _INK_SHADES))
        self.grid_line_index = int(self._inks[_GRID_LINE_SHADE]) if grid_lines else None
        # A trail's colour index, for each number of generations that it has yet to last.
        self._trail_indices = np.zeros(0, np.uint8)
        self._is_crowded: bool | None = None

    def _visible_ink(self) -> Array:
        """The live colour or, if that would hardly show on the paper, black or white."""
        live: Array = self._live_colour
        contrast = abs(live[:3].mean() - self._paper_lightness)
        is_like_paper = self._has_paper and contrast < _LEAST_CONTRAST
        live_opacity = live[3]
        if live_opacity and not is_like_paper:
            return live
        level = 255.0 if self._paper_lightness < _MID_GREY else 0.0
        return np.array([level, level, level, 255])

    @property
    def _has_paper(self) -> bool:
        """False if state 0 is wholly transparent."""
        return bool(self.colours[0, 3])

    @property
    def _paper_lightness(self) -> float:
        return float(self.colours[0, :3].mean())

    @property
    def is_dark(self) -> bool:
        """Whether the paper is dark. If it is transparent, light cells suggest a dark page."""
        if self._has_paper:
            return self._paper_lightness < _MID_GREY
        return bool(self._live_colour[:3].min() > _LIGHT_THRESHOLD)

    @property
    def paper(self) -> int:
        """The index of the paper's colour."""
        return int(self._inks[0])

    def shades_of(self, ink: Array, strengths: Array) -> Cells:
        """The indices of an ink laid on the paper, at each strength from 0 to 1."""
        paper = self.colours[0] if self._has_paper else np.array([*ink[:3], 0])
        mixed = paper + strengths[:, None] * (np.asarray(ink, float) - paper)
        return self.table.indices(mixed.round().astype(np.uint8))

    def add_trail_colours(self, length: int) -> None:
        """Make the shades through which a dead cell fades in `length` generations."""
        steps = min(length, _TRAIL_SHADES)
        shades = self.shades_of(self._live_colour, np.linspace(0, _BOLDEST_TRAIL, steps + 1))
        generations_left = np.arange(256).clip(max=length)  # for each value of a byte
        self._trail_indices = shades[np.ceil(generations_left * steps / length).astype(int)]

    def tiles(self, pattern: Pattern, view: View, trails: Plane | None = None) -> Cells:
        """A colour index for each tile in view, or zoomed out, for each pixel.

        `trails` has the generations for which each cell's trail has yet to last.
        """
        zoom = view.zoom
        box = view.lattice.cells_for(view.box, zoom)
        if zoom == 1:
            states = pattern.to_array(box)
            image = self.colour_states(states)
            if trails:
                image = np.where(states, image, self._trail_indices.take(trails.window(box)))
        else:
            shares = live_shares(pattern, box, zoom)
            image = self.colour_shares(shares)
            if trails:
                image[(shares == 0) & (trails.density(box, zoom) > 0)] = self._trail_indices[-1]
        if view.lattice != SQUARE and self._grid:
            image = self._grey_outside(self._grid, image, box, zoom)
        return view.lattice.tiled(image, view.box, zoom)

    def _grey_outside(self, grid: Grid, image: Cells, box: Box, zoom: int) -> Cells:
        """Tint what lies beyond a grid, whose edges slant and so are not the picture's."""
        tinted = np.full_like(image, self._inks[_OUTSIDE_SHADE])
        if inside := framing(grid, box).overlap(box):
            pixels = tuple(
                slice(cells.start // zoom, -(-cells.stop // zoom)) for cells in inside.within(box)
            )
            tinted[pixels] = image[pixels]
        return tinted

    def colour_states(self, states: Cells) -> Cells:
        """The colour index of each state."""
        return states if self._states_are_indices else self.state_indices.take(states)

    def colour_shares(self, shares: Array) -> Cells:
        """A colour index for each pixel of a zoomed-out view, from its share of live cells.

        A pixel with any live cell is inked. That would blot out a crowded world, which is shaded
        instead. The first frame decides, so that a film keeps one look.
        """
        occupied = shares > 0
        if self._is_crowded is None:
            self._is_crowded = bool(occupied.mean() > _CROWDED_SHARE)
        if not self._is_crowded:
            paper, ink = self._inks[[0, -1]]
            # A fast np.where(occupied, ink, paper): 1 gives paper ^ ink ^ paper, which is ink.
            inked: Cells = occupied.view(np.uint8) * (paper ^ ink) ^ paper
            return inked
        levels = np.ceil(np.sqrt(shares) * (_INK_SHADES - 1))
        shaded: Cells = self._inks.take(levels.astype(np.uint8), mode="clip")
        return shaded

    def pixels(self, tiles: Cells, view: View) -> Cells:
        """Magnify the tiles, with any grid lines, into an image of exactly the view's size."""
        image = view.lattice.pixels(
            tiles, view.parity, view.scale, self.paper, self.grid_line_index
        )
        height, width = image.shape
        if height < view.height or width < view.width:
            padding = (0, max(view.height - height, 0)), (0, max(view.width - width, 0))
            image = np.pad(image, padding, constant_values=self.paper)
        return image[: view.height, : view.width]


def live_shares(pattern: Pattern, box: Box, zoom: int) -> Array:
    """The share of live cells in each pixel of a zoomed-out view."""
    shares = pattern._plane.density(box, zoom)
    # The plane counts cells that differ from the background. If that is alive, they are the dead.
    return 1 - shares if pattern.background else shares


def blend_onto_white(colours: Cells) -> Cells:
    """Colours as red, green and blue alone, for a format that has no partial transparency."""
    opacity = colours[:, 3:] / 255
    blended: Cells = (colours[:, :3] * opacity + 255 * (1 - opacity)).round().astype(np.uint8)
    return blended

"""Drawing cells as indices into one table of at most 256 exact colours."""

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.grid import Grid, framing
from cellauto._core.lattices import SQUARE
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._outputs.render.camera import View

_INKS = 12  # steps from the background to the live colour, for text, lines and shading
_LEAST_CONTRAST = 64  # below this, text and shading are black or white instead
_TRAIL_SHADES, _BOLDEST_TRAIL = 24, 0.5
_CLEAR = 255, 255, 255, 0


class ColourTable:
    """Gives each colour an index. Once it is full, a new colour gets the nearest one."""

    def __init__(self) -> None:
        self._indices: dict[tuple[int, ...], int] = {}

    @property
    def colours(self) -> Cells:
        """Rows of red, green, blue and opacity."""
        return np.array(list(self._indices), np.uint8)

    def indices(self, colours: Array) -> Cells:
        rows = (tuple(colour) if colour[3] else _CLEAR for colour in colours.tolist())
        return np.array(list(map(self._index, rows)), np.uint8)

    def _index(self, colour: tuple[int, ...]) -> int:
        if colour in self._indices or len(self._indices) < 256:
            return self._indices.setdefault(colour, len(self._indices))
        return int(np.square(self.colours.astype(int) - colour).sum(axis=1).argmin())


class Painter:
    """`colours` has a row for each state, as in the table."""

    def __init__(
        self, table: ColourTable, colours: Cells, by_age: bool, lines: bool, grid: Grid | None
    ) -> None:
        self.table, self.colours, self._grid = table, colours, grid
        self._live = ink = colours[-1 if by_age else 1].astype(float)
        if not ink[3] or (
            colours[0, 3] and abs(ink[:3].mean() - self._lightness) < _LEAST_CONTRAST
        ):
            ink = np.array([255.0 * (self._lightness < 128)] * 3 + [255])
        self.states = table.indices(colours)
        self._renumber = not np.array_equal(self.states, np.arange(len(colours)))
        self.inks = self.fading(ink, np.linspace(0, 1, _INKS))
        self.lines = self.rule_line if lines else None
        self._trail = np.zeros(0, np.uint8)
        self._shaded: bool | None = None

    @property
    def _lightness(self) -> float:
        return float(self.colours[0, :3].mean())

    @property
    def is_dark(self) -> bool:
        """Of the paper. If that is transparent, light cells are a sign that it will be."""
        return bool(self._lightness < 128 if self.colours[0, 3] else self._live[:3].min() > 190)

    @property
    def paper(self) -> int:
        return int(self.inks[0])

    @property
    def rule_line(self) -> int:
        return int(self.inks[2])

    def fading(self, ink: Array, strengths: Array) -> Cells:
        """The ink laid on the paper, at each strength from 0 to 1."""
        paper = self.colours[0] if self.colours[0, 3] else np.array([*ink[:3], 0])
        mixed = paper + strengths[:, None] * (np.asarray(ink, float) - paper)
        return self.table.indices(mixed.round().astype(np.uint8))

    def leave_trails(self, length: int) -> None:
        steps = min(length, _TRAIL_SHADES)
        shades = self.fading(self._live, np.linspace(0, _BOLDEST_TRAIL, steps + 1))
        self._trail = shades[np.ceil(np.arange(256).clip(max=length) * steps / length).astype(int)]

    def tiles(self, pattern: Pattern, view: View, trails: Plane | None = None) -> Cells:
        """A colour for each tile in view. `trails` has how long each cell's has yet to last."""
        lattice, zoom = view.lattice, view.zoom
        box = lattice.cells_for(view.box, zoom)
        if zoom == 1:
            image = self.coloured(states := pattern.to_array(box))
            if trails:
                image = np.where(states, image, self._trail.take(trails.window(box)))
        else:
            image = self.shaded(shares := live_shares(pattern, box, zoom))
            if trails:
                image[(shares == 0) & (trails.density(box, zoom) > 0)] = self._trail[-1]
        if lattice != SQUARE and self._grid:
            image = self._greyed_beyond(self._grid, image, box, zoom)
        return lattice.tiled(image, view.box, zoom)

    def _greyed_beyond(self, grid: Grid, image: Cells, box: Box, zoom: int) -> Cells:
        """A slanting grid's edges are not the picture's."""
        whole = np.full_like(image, self.inks[1])
        if inside := framing(grid, box).overlap(box):
            part = tuple(slice(s.start // zoom, -(-s.stop // zoom)) for s in inside.within(box))
            whole[part] = image[part]
        return whole

    def coloured(self, states: Cells) -> Cells:
        return self.states.take(states) if self._renumber else states

    def pixels(self, tiles: Cells, view: View) -> Cells:
        image = view.lattice.pixels(tiles, view.parity, view.scale, self.paper, self.lines)
        short = max(view.height - len(image), 0), max(view.width - image.shape[1], 0)
        if any(short):
            image = np.pad(image, [(0, n) for n in short], constant_values=self.paper)
        return image[: view.height, : view.width]

    def shaded(self, shares: Array) -> Cells:
        """A pixel with any live cell is inked, unless that would blot out a crowded world.

        The first frame decides, so that a film keeps one look.
        """
        occupied = shares > 0
        if self._shaded is None:
            self._shaded = bool(occupied.mean() > 0.4)
        if not self._shaded:
            paper, ink = self.inks[[0, -1]]
            inked: Cells = occupied.view(np.uint8) * (paper ^ ink) ^ paper
            return inked
        levels = np.ceil(np.sqrt(shares) * (_INKS - 1))
        shades: Cells = self.inks.take(levels.astype(np.uint8), mode="clip")
        return shades


def live_shares(pattern: Pattern, box: Box, zoom: int) -> Array:
    """The live share of each pixel of a zoomed-out view."""
    shares = pattern._plane.density(box, zoom)
    return 1 - shares if pattern.background else shares


def on_white(colours: Cells) -> Cells:
    """Red, green and blue alone, for a format that cannot blend."""
    opacity = colours[:, 3:] / 255
    blended: Cells = (colours[:, :3] * opacity + 255 * (1 - opacity)).round().astype(np.uint8)
    return blended

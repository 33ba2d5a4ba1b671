"""Bounded grids: their sizes, how their edges join, and Golly's suffix for each."""

import re
from dataclasses import dataclass

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._support.errors import CellautoError, errors_at, short_repr, suggestion, whole_number
from cellauto._support.numbers import parse_size

EDGE_LETTERS = {"wrap": "T", "dead": "P", "klein": "K", "cross-surface": "C", "sphere": "S"}
_SYNONYMS = {"torus": "wrap", "klein-bottle": "klein"}
_SIDE = re.compile(r"([0-9]{1,18})(\*?)([+-][0-9]{1,18})?(\*?)")


@dataclass(frozen=True, slots=True)
class Grid:
    """The cells `0 <= x < width`, `0 <= y < height`. A side of None is endless.

    `edges` is "wrap", "dead", "klein", "cross-surface" or "sphere". A Klein bottle's `twist`
    names the coordinate that is reversed across a join: "x" for the top and bottom edges, "y"
    (the default) for the left and right. `shift=(dx, dy)` offsets one join along itself.
    """

    width: int | None
    height: int | None
    edges: str = "wrap"
    twist: str | None = None
    shift: tuple[int, int] = (0, 0)

    def __post_init__(self) -> None:
        for name in ("width", "height"):
            if (side := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(side, f"the grid's {name}", 1))
        object.__setattr__(self, "edges", checked_edges(self.edges))
        if not self.finite and self.edges not in ("wrap", "dead"):
            raise CellautoError(f"{self.edges} edges need a finite width and height.")
        if self.edges == "sphere" and self.width != self.height:
            raise CellautoError("a sphere takes one size: its width and height must be equal.")
        object.__setattr__(self, "twist", self._checked_twist())
        object.__setattr__(self, "shift", self._checked_shift())

    def _checked_twist(self) -> str | None:
        if self.edges != "klein":
            if self.twist is not None:
                raise CellautoError("only a Klein bottle has a twist. Set the edges to 'klein'.")
            return None
        if (twist := str(self.twist or "y").lower()) not in ("x", "y"):
            raise CellautoError(f"twist is {short_repr(self.twist)}, but it must be 'x' or 'y'.")
        return twist

    def _checked_shift(self) -> tuple[int, int]:
        shift = self.shift or (0, 0)
        if not isinstance(shift, tuple | list) or len(shift) != 2:
            raise CellautoError(f"shift is (dx, dy), not {short_repr(shift)}.")
        dx, dy = (whole_number(amount, "a shift") for amount in shift)
        if not (dx or dy):
            return 0, 0
        if dx and dy:
            raise CellautoError("only one pair of edges may be shifted. Make dx or dy 0.")
        if not (self.width and self.height) or self.edges not in ("wrap", "klein"):
            raise CellautoError("only a finite torus or Klein bottle can have a shift.")
        if self.edges == "wrap":
            sign = 1 if dx + dy > 0 else -1
            return sign * (abs(dx) % self.width), sign * (abs(dy) % self.height)
        if self.twist != ("x" if dx else "y") or (self.width if dx else self.height) % 2:
            raise CellautoError(
                "a Klein bottle can be shifted only along its twisted edges, "
                "and only if their length is even."
            )
        return int(dx != 0), int(dy != 0)  # as in Golly, every shift of a Klein bottle is 1

    def __str__(self) -> str:
        """Golly's suffix, without the colon."""
        if self.edges == "sphere":
            return f"S{self.width}"
        sides = (
            f"{side or 0}{'*' * (self.twist == axis)}{f'{shift:+}' if shift else ''}"
            for side, axis, shift in zip((self.width, self.height), "xy", self.shift)
        )
        return EDGE_LETTERS[self.edges] + ",".join(sides)

    @property
    def finite(self) -> bool:
        """Whether it has both a width and a height."""
        return self.width is not None and self.height is not None


GridLike = Grid | tuple[int | None, int | None] | list[int] | str


def as_grid(grid: GridLike) -> Grid:
    """A size, as a pair or as text, stands for a torus."""
    if isinstance(grid, Grid):
        return grid
    with errors_at("grid"):
        if len(sides := parse_size(grid)) != 2:
            raise CellautoError(
                f"give a Grid, a pair or text like '64x64', not {short_repr(grid)}."
            )
    return Grid(sides[0], sides[1])


def checked_edges(edges: object) -> str:
    name = re.sub(r"[ _]", "-", str(edges).strip().lower())
    name = _SYNONYMS.get(name, name)
    if name not in EDGE_LETTERS:
        raise CellautoError(f"unknown edges {short_repr(edges)}. {suggestion(name, EDGE_LETTERS)}")
    return name


def parse_grid_suffix(suffix: str) -> Grid | None:
    """Read what follows the colon in `B3/S23:T30,20`. None is the infinite plane."""
    with errors_at(f"grid suffix {short_repr(':' + suffix)}"):
        text = "".join(suffix.split()).upper()
        if not text:
            return None
        edges = {letter: name for name, letter in EDGE_LETTERS.items()}.get(text[0])
        if edges is None:
            raise CellautoError(
                f"unknown topology {text[0]}. Use T (torus), P (dead edges), K (Klein bottle), "
                "C (cross-surface) or S (sphere)."
            )
        found = [_SIDE.fullmatch(side) for side in text[1:].split(",")]
        sides = [side for side in found if side]
        if len(sides) != len(found) or len(sides) > 2:
            raise CellautoError(f"give a width and a height, as in :{text[0]}30,20.")
        twists = [axis for axis, side in zip("xy", sides) if "*" in side[0]]
        if len(twists) > 1:
            raise CellautoError("only one pair of edges may be twisted. Use C to twist both.")
        shift = int(sides[0][3] or 0), int(sides[1][3] or 0) if sides[1:] else 0
        width, height = int(sides[0][1]) or None, int(sides[-1][1]) or None
        grid = Grid(width, height, edges, twists[0] if twists else None, shift)
        return grid if width or height else None


def golly_corner(grid: Grid) -> tuple[int, int]:
    """Where Golly puts this grid's cell (0, 0)."""
    return -((grid.width or 0) // 2), -((grid.height or 0) // 2)


def grid_in_words(grid: Grid) -> str:
    return f"{grid.width or 'endless'} x {grid.height or 'endless'} grid, {grid.edges} edges"


def framing(grid: Grid, box: Box) -> Box:
    """The box, stretched or cut to the whole grid along each bounded side."""
    x, width = (0, grid.width) if grid.width else (box.x, box.width)
    y, height = (0, grid.height) if grid.height else (box.y, box.height)
    return Box(x, y, width, height)


def centring(grid: Grid, box: Box) -> tuple[int, int]:
    """The move that takes a box to the middle."""
    return (
        (grid.width - box.width) // 2 - box.x if grid.width else 0,
        (grid.height - box.height) // 2 - box.y if grid.height else 0,
    )


def holds(grid: Grid, box: Box) -> bool:
    return framing(grid, box).overlap(box) == box


def require_inside(grid: Grid, box: Box | None) -> None:
    if box is None or holds(grid, box):
        return
    fits = box.width <= (grid.width or box.width) and box.height <= (grid.height or box.height)
    raise CellautoError(
        f"the pattern covers x {box.x} to {box.right - 1} and y {box.y} to {box.bottom - 1}, "
        f"so it has cells outside the {grid_in_words(grid)}. "
        + ("Move it, or enlarge the grid." if fits else "Enlarge the grid.")
    )


def sources_of(grid: Grid, xs: Array, ys: Array) -> tuple[Array, Array]:
    """The cells of a finite, joined grid that are seen at any points of the plane."""
    assert grid.width and grid.height
    (across, x), (down, y) = np.divmod(xs, grid.width), np.divmod(ys, grid.height)
    dx, dy = grid.shift
    if grid.edges == "wrap":
        return (x + down * dx) % grid.width, (y + across * dy) % grid.height
    mirror_x, mirror_y = (grid.width - 1 - dx - x) % grid.width, (-1 - dy - y) % grid.height
    if grid.edges == "sphere":
        x, y = np.where(across % 2, mirror_x, x), np.where(down % 2, mirror_y, y)
        turned = (across + down) % 2
        return np.where(turned, y, x), np.where(turned, x, y)
    if grid.twist != "y":
        x = np.where(down % 2, mirror_x, x)
    if grid.twist != "x":
        y = np.where(across % 2, mirror_y, y)
    return x, y


def with_margin(box: Box | None, grid: Grid | None) -> Box:
    """Room round a pattern, but exactly the grid along each bounded side."""
    box = box or Box(0, 0, 1, 1)
    box = box.grown(max(2, max(box.width, box.height) // 25))
    return framing(grid, box) if grid else box

"""`Grid`: a bounded world's size and how its edges join, with the geometry of boxes on it.

In a rule's text and in pattern files, a grid is written as Golly's suffix, as in `B3/S23:T30,20`.
Our grids start at (0, 0), while Golly centres its own there.
"""

import re
from dataclasses import dataclass

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._support.errors import CellautoError, errors_at, short_repr, suggestion, whole_number
from cellauto._support.numbers import parse_size

EDGE_LETTERS = {"wrap": "T", "dead": "P", "klein": "K", "cross-surface": "C", "sphere": "S"}
_EDGES_BY_LETTER = {letter: name for name, letter in EDGE_LETTERS.items()}
_SYNONYMS = {"torus": "wrap", "klein-bottle": "klein"}
# One side in a suffix, such as 30, 30+5 or 30*+1. A * marks the twist, before or after the shift.
_SIDE = re.compile(r"(?P<length>[0-9]{1,18})\*?(?P<shift>[+-][0-9]{1,18})?\*?")
# The margin round a pattern in a view is 1/25 of its longer side, and at least 2 cells.
_LEAST_MARGIN = 2
_CELLS_PER_MARGIN_CELL = 25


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
        """Check each field and put it in one standard form, so that equal grids compare equal."""
        for name in ("width", "height"):
            side = getattr(self, name)
            if side is not None:
                object.__setattr__(self, name, whole_number(side, f"the grid's {name}", 1))
        object.__setattr__(self, "edges", parse_edges(self.edges))
        if not self.finite and self.edges not in ("wrap", "dead"):
            raise CellautoError(f"{self.edges} edges need a finite width and height.")
        if self.edges == "sphere" and self.width != self.height:
            raise CellautoError("a sphere takes one size: its width and height must be equal.")
        object.__setattr__(self, "twist", self._standard_twist())
        object.__setattr__(self, "shift", self._standard_shift())

    def _standard_twist(self) -> str | None:
        if self.edges != "klein":
            if self.twist is not None:
                raise CellautoError("only a Klein bottle has a twist. Set the edges to 'klein'.")
            return None
        twist = str(self.twist or "y").lower()
        if twist not in ("x", "y"):
            raise CellautoError(f"twist is {short_repr(self.twist)}, but it must be 'x' or 'y'.")
        return twist

    def _standard_shift(self) -> tuple[int, int]:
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
            sign = 1 if dx + dy > 0 else -1  # of whichever is not 0
            return sign * (abs(dx) % self.width), sign * (abs(dy) % self.height)
        axis = "x" if dx else "y"
        length = self.width if dx else self.height
        if self.twist != axis or length % 2:
            raise CellautoError(
                "a Klein bottle can be shifted only along its twisted edges, "
                "and only if their length is even."
            )
        return (1, 0) if dx else (0, 1)  # as in Golly, every shift of a Klein bottle is 1

    def __str__(self) -> str:
        """Golly's suffix, without the colon."""
        if self.edges == "sphere":
            return f"S{self.width}"
        width = _side_in_suffix(self.width, self.twist == "x", self.shift[0])
        height = _side_in_suffix(self.height, self.twist == "y", self.shift[1])
        return f"{EDGE_LETTERS[self.edges]}{width},{height}"

    @property
    def finite(self) -> bool:
        """Whether it has both a width and a height."""
        return self.width is not None and self.height is not None


GridLike = Grid | tuple[int | None, int | None] | list[int] | str


# Grids as users write them


def as_grid(grid: GridLike) -> Grid:
    """Make a grid from a user's value. A size, as a pair or as text, stands for a torus."""
    if isinstance(grid, Grid):
        return grid
    with errors_at("grid"):
        sides = parse_size(grid)
        if len(sides) != 2:
            raise CellautoError(
                f"give a Grid, a pair or text like '64x64', not {short_repr(grid)}."
            )
    return Grid(sides[0], sides[1])


def parse_edges(edges: object) -> str:
    """The standard name for a user's kind of edges, such as "klein" for "Klein bottle"."""
    name = re.sub(r"[ _]", "-", str(edges).strip().lower())
    name = _SYNONYMS.get(name, name)
    if name not in EDGE_LETTERS:
        raise CellautoError(f"unknown edges {short_repr(edges)}. {suggestion(name, EDGE_LETTERS)}")
    return name


def parse_grid_suffix(suffix: str) -> Grid | None:
    """Read what follows the colon in `B3/S23:T30,20`. None is the infinite plane."""
    text = "".join(suffix.split()).upper()
    if not text:
        return None
    with errors_at(f"grid suffix {short_repr(':' + suffix)}"):
        grid = _read_suffix(text[0], text[1:].split(","))
    return grid if grid.width or grid.height else None


def _read_suffix(letter: str, side_texts: list[str]) -> Grid:
    """The grid for a suffix such as T30,20, given as "T" and ["30", "20"].

    A length of 0 is endless, and a single length serves for both sides.
    """
    if letter not in _EDGES_BY_LETTER:
        raise CellautoError(
            f"unknown topology {letter}. Use T (torus), P (dead edges), K (Klein bottle), "
            "C (cross-surface) or S (sphere)."
        )
    sides = [side for side in map(_SIDE.fullmatch, side_texts) if side]
    if len(sides) != len(side_texts) or len(sides) > 2:
        raise CellautoError(f"give a width and a height, as in :{letter}30,20.")
    twists = [axis for axis, text in zip("xy", side_texts) if "*" in text]
    if len(twists) > 1:
        raise CellautoError("only one pair of edges may be twisted. Use C to twist both.")
    width = int(sides[0]["length"]) or None
    height = int(sides[-1]["length"]) or None
    dx = int(sides[0]["shift"] or 0)
    dy = int(sides[1]["shift"] or 0) if len(sides) == 2 else 0
    return Grid(width, height, _EDGES_BY_LETTER[letter], twists[0] if twists else None, (dx, dy))


def _side_in_suffix(length: int | None, is_twisted: bool, shift: int) -> str:
    text = str(length or 0)
    if is_twisted:
        text += "*"
    return f"{text}{shift:+}" if shift else text


def grid_in_words(grid: Grid) -> str:
    """A description for messages, such as "30 x 20 grid, wrap edges"."""
    return f"{grid.width or 'endless'} x {grid.height or 'endless'} grid, {grid.edges} edges"


# Boxes and cells on a grid


def golly_corner(grid: Grid) -> tuple[int, int]:
    """Golly's coordinates for this grid's cell (0, 0)."""
    return -((grid.width or 0) // 2), -((grid.height or 0) // 2)


def framing(grid: Grid, box: Box) -> Box:
    """The box, stretched or cut to the whole grid along each bounded side."""
    x, width = (0, grid.width) if grid.width else (box.x, box.width)
    y, height = (0, grid.height) if grid.height else (box.y, box.height)
    return Box(x, y, width, height)


def centring_move(grid: Grid, box: Box) -> tuple[int, int]:
    """The move (dx, dy) that takes a box to the middle of each bounded side."""
    return (
        (grid.width - box.width) // 2 - box.x if grid.width else 0,
        (grid.height - box.height) // 2 - box.y if grid.height else 0,
    )


def grid_contains(grid: Grid, box: Box) -> bool:
    """Whether a box lies wholly inside the grid."""
    part_inside = framing(grid, box).overlap(box)
    return part_inside == box


def require_inside(grid: Grid, box: Box | None) -> None:
    """Refuse a pattern whose bounding box reaches outside the grid."""
    if box is None or grid_contains(grid, box):
        return
    fits = box.width <= (grid.width or box.width) and box.height <= (grid.height or box.height)
    fix = "Move it, or enlarge the grid." if fits else "Enlarge the grid."
    raise CellautoError(
        f"the pattern covers x {box.x} to {box.right - 1} and y {box.y} to {box.bottom - 1}, "
        f"so it has cells outside the {grid_in_words(grid)}. {fix}"
    )


def with_margin(box: Box | None, grid: Grid | None) -> Box:
    """A view of a pattern's box with room round it, but exactly the grid along bounded sides."""
    box = box or Box(0, 0, 1, 1)
    margin = max(_LEAST_MARGIN, max(box.width, box.height) // _CELLS_PER_MARGIN_CELL)
    box = box.grown(margin)
    return framing(grid, box) if grid else box


def wrap_points(grid: Grid, xs: Array, ys: Array) -> tuple[Array, Array]:
    """Follow points across the joined edges of a grid, to the cells that they stand for.

    On a 10 x 10 torus, (10, -1) is the cell (0, 9).
    """
    if not (grid.width and grid.height):  # a tube, which wraps along its one finite side
        xs = xs % grid.width if grid.width else xs
        ys = ys % grid.height if grid.height else ys
        return xs, ys
    # Think of the plane as tiled with copies of the grid. A point is at (x, y) in its copy.
    copy_x, x = np.divmod(xs, grid.width)
    copy_y, y = np.divmod(ys, grid.height)
    dx, dy = grid.shift
    if grid.edges == "wrap":
        return (x + copy_y * dx) % grid.width, (y + copy_x * dy) % grid.height
    mirrored_x = (-1 - dx - x) % grid.width
    mirrored_y = (-1 - dy - y) % grid.height
    if grid.edges == "sphere":  # the top edge joins the left, and the bottom joins the right
        x = np.where(copy_x % 2, mirrored_x, x)
        y = np.where(copy_y % 2, mirrored_y, y)
        is_transposed = (copy_x + copy_y) % 2
        return np.where(is_transposed, y, x), np.where(is_transposed, x, y)
    # A Klein bottle reverses the coordinate that `twist` names. A cross-surface has no `twist`,
    # and reverses both.
    if grid.twist != "y":
        x = np.where(copy_y % 2, mirrored_x, x)
    if grid.twist != "x":
        y = np.where(copy_x % 2, mirrored_y, y)
    return x, y

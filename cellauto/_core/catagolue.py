"""Catagolue's symmetries and its hashed soups.

Catagolue is the online census of soup searches. Each of its soups is 16x16 cells, the bits of the
SHA-256 digest of a text, with the copies that a symmetry calls for. A symmetry's name, such as
`D4_+2`, gives the group (C for rotations alone, D with reflections) and its order. Then `+` or `x`
says that the mirrors are upright or diagonal, and the last digit how many cells touch the centre.

The same symmetries can be imposed on a random soup of any size: see `symmetric_soup_size` and
`impose_symmetry`.
"""

import hashlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr

SIDE = 16
ASYMMETRIC = "C1"
ROW = "1x256"  # the same bits in one row, for 1-D rules

# Each of these reflects or rotates every soup in an array [soup, y, x].


def _flip_x(soups: Array) -> Array:
    return soups[..., ::-1]


def _flip_y(soups: Array) -> Array:
    return soups[:, ::-1]


def _quarter_turn(soups: Array) -> Array:
    return np.rot90(soups, axes=(1, 2))


def _half_turn(soups: Array) -> Array:
    return soups[:, ::-1, ::-1]


def _transpose(soups: Array) -> Array:
    return soups.swapaxes(1, 2)


class _Layout(NamedTuple):
    """How to build a symmetric soup from 16x16 cells.

    The cells go in the bottom right corner of a rectangle of this size. Each function in `copies`
    then reflects or rotates the whole rectangle, and the result is ORed into it. A diagonal mirror
    is applied to the 16x16 cells beforehand, and is not listed.
    """

    width: int
    height: int
    copies: tuple[Callable[[Array], Array], ...]


_LAYOUTS = {
    "C1": _Layout(16, 16, ()),
    "C2_1": _Layout(31, 31, (_half_turn,)),
    "C2_2": _Layout(31, 32, (_half_turn,)),
    "C2_4": _Layout(32, 32, (_half_turn,)),
    "C4_1": _Layout(31, 31, (_quarter_turn, _half_turn)),
    "C4_4": _Layout(32, 32, (_quarter_turn, _half_turn)),
    "D2_+1": _Layout(16, 31, (_flip_y,)),
    "D2_+2": _Layout(16, 32, (_flip_y,)),
    "D2_x": _Layout(16, 16, ()),
    "D4_+1": _Layout(31, 31, (_flip_y, _flip_x)),
    "D4_+2": _Layout(32, 31, (_flip_y, _flip_x)),
    "D4_+4": _Layout(32, 32, (_flip_y, _flip_x)),
    "D4_x1": _Layout(31, 31, (_half_turn,)),
    "D4_x4": _Layout(32, 32, (_half_turn,)),
    "D8_1": _Layout(31, 31, (_flip_y, _flip_x)),
    "D8_4": _Layout(32, 32, (_flip_y, _flip_x)),
}
SQUARE_SYMMETRIES = tuple(_LAYOUTS)
SYMMETRIES = (*SQUARE_SYMMETRIES, ROW)


def parse_symmetry(name: object, among: Iterable[str] = SYMMETRIES) -> str:
    """Catagolue's spelling of a symmetry that a user names in any letter case."""
    spellings = {symmetry.lower(): symmetry for symmetry in among}
    if found := spellings.get(str(name).strip().lower()):
        return found
    listed = f"The symmetries are {', '.join(spellings.values())}."
    raise CellautoError(f"unknown symmetry {short_repr(name)}. {listed}")


def symmetry_order(symmetry: str) -> int:
    """The order of a symmetry's group: how many copies a soup has of a typical object."""
    return 1 if symmetry == ROW else int(symmetry[1])  # the 4 in D4_+2


def _has_diagonal_mirror(symmetry: str) -> bool:
    return "_x" in symmetry or symmetry.startswith("D8")


# Hashed soups


def hashed_soups(texts: Iterable[str], symmetry: str) -> Cells:
    """Catagolue's soup for each text, as an array [soup, y, x]."""
    digests = b"".join(hashlib.sha256(text.encode(errors="replace")).digest() for text in texts)
    bits = np.unpackbits(np.frombuffer(digests, np.uint8))
    if symmetry == ROW:
        return bits.reshape(-1, 1, SIDE * SIDE)
    layout = _LAYOUTS[symmetry]
    squares = bits.reshape(-1, SIDE, SIDE)
    corners = _complete_triangles(np.triu(squares)) if _has_diagonal_mirror(symmetry) else squares
    soups = _in_bottom_right(corners, layout)
    if symmetry.startswith("D4_x"):  # the other triangle fills the bottom left
        soups |= _flip_x(_in_bottom_right(_complete_triangles(np.tril(squares)), layout))
    for copy in layout.copies:
        soups = soups | copy(soups)
    return np.ascontiguousarray(soups)


def _complete_triangles(triangles: Cells) -> Cells:
    """Fill the empty half of each square with the other half, mirrored in the diagonal."""
    return triangles | _transpose(triangles)


def _in_bottom_right(squares: Cells, layout: _Layout) -> Cells:
    return np.pad(squares, ((0, 0), (layout.height - SIDE, 0), (layout.width - SIDE, 0)))


def soup_source(symmetry: str, text: str) -> str:
    """The name by which `load_pattern` loads a hashed soup."""
    return f"soup:{symmetry}:{text}"


def parse_soup_source(source: str) -> Cells | None:
    """The cells for a name such as `soup:C1:cellauto17`, or None if it is no soup's name."""
    if not source.lstrip().lower().startswith("soup:"):
        return None
    symmetry, _, text = source.strip()[len("soup:") :].partition(":")
    if not text:
        raise CellautoError(
            f"{short_repr(source)} needs a symmetry and a text, as in soup:C1:cellauto17."
        )
    soup: Cells = hashed_soups([text], parse_symmetry(symmetry))[0]
    return soup


# Symmetric soups of any size


def symmetric_soup_size(symmetry: str, width: int, height: int) -> tuple[int, int]:
    """The largest size within the given one that can have the symmetry, checked against limits."""
    if symmetry == ASYMMETRIC:
        return width, height
    if _has_diagonal_mirror(symmetry) or symmetry.startswith("C4"):
        width = height = min(width, height)
    layout = _LAYOUTS[symmetry]
    width = _fitted_side(width, layout.width)
    height = _fitted_side(height, layout.height)
    if not (width and height):
        raise CellautoError(f"a soup one cell across cannot be {symmetry}. Make it larger.")
    limits.SYMMETRIC_CELLS.check(width * height)
    return width, height


def _fitted_side(side: int, hashed_side: int) -> int:
    """Shorten a side by one if need be, so that it is odd or even as Catagolue's own soup's is.

    A `hashed_side` of 16 is one that the symmetry does not double, so any length will do.
    """
    if hashed_side == SIDE:
        return side
    return side - (side - hashed_side) % 2


def impose_symmetry(cells: Cells, symmetry: str) -> Cells:
    """Impose a symmetry on cells of a size that suits it.

    A cell's *images* are the places to which the symmetry can take it. They all get the state of
    the first of them in reading order. Unlike ORing copies together, that keeps the density.
    """
    copies = _LAYOUTS[symmetry].copies
    if _has_diagonal_mirror(symmetry):
        copies = (_transpose, *copies)
    first_images = np.arange(cells.size, dtype=np.int32).reshape(1, *cells.shape)
    for copy in copies:
        first_images = np.minimum(first_images, copy(first_images))
    symmetric: Cells = cells.ravel()[first_images[0]]
    return symmetric

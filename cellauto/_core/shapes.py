"""The built-in neighbourhood shapes, which the registry finds here by name.

Each function takes two arrays, with the x and the y of every cell in the square from -r to r, where
y points down. It returns each cell's weight: 0 or False for a cell that is no neighbour, and 1 or
True for an ordinary one. `Neighbourhood.named` then gives the middle cell the weight 0, in every
shape but `gaussian`.
"""

import numpy as np
from numpy.typing import NDArray

from cellauto._core.box import Array

Offsets = NDArray[np.int64]


def moore(x: Offsets, y: Offsets, r: int) -> Array:
    """The whole square."""
    return np.ones_like(x)


def von_neumann(x: Offsets, y: Offsets, r: int) -> Array:
    """A diamond: the cells within r orthogonal steps."""
    return abs(x) + abs(y) <= r


def hexagonal(x: Offsets, y: Offsets, r: int) -> Array:
    """A hexagonal lattice sheared onto the square one: NE and SW are not neighbours."""
    return abs(x - y) <= r


def circular(x: Offsets, y: Offsets, r: int) -> Array:
    """A disc of radius r + 1/2."""
    return x * x + y * y <= r * r + r  # (r + 1/2) squared, rounded down


def euclidean(x: Offsets, y: Offsets, r: int) -> Array:
    """A disc of radius r."""
    return x * x + y * y <= r * r


def checkerboard(x: Offsets, y: Offsets, r: int) -> Array:
    """The squares of a chessboard whose colour is not the middle cell's."""
    return (x + y) % 2


def aligned_checkerboard(x: Offsets, y: Offsets, r: int) -> Array:
    """The squares of a chessboard that have the middle cell's colour."""
    return (x + y + 1) % 2


def cross(x: Offsets, y: Offsets, r: int) -> Array:
    """The middle row and the middle column."""
    return np.equal(x, 0) | np.equal(y, 0)


def saltire(x: Offsets, y: Offsets, r: int) -> Array:
    """The two diagonals."""
    return np.equal(abs(x), abs(y))


def star(x: Offsets, y: Offsets, r: int) -> Array:
    """The cross and the saltire together."""
    return cross(x, y, r) | saltire(x, y, r)


def hash(x: Offsets, y: Offsets, r: int) -> Array:
    """The sign #: the rows and columns next to the middle ones."""
    return np.equal(abs(x), 1) | np.equal(abs(y), 1)


def asterisk(x: Offsets, y: Offsets, r: int) -> Array:
    """The six rays of the hexagonal lattice."""
    return cross(x, y, r) | np.equal(x, y)


def tripod(x: Offsets, y: Offsets, r: int) -> Array:
    """The rays north, west and south-east."""
    north = np.equal(x, 0) & (y < 0)
    west = np.equal(y, 0) & (x < 0)
    south_east = np.equal(x, y) & (x > 0)
    return north | west | south_east


def gaussian(x: Offsets, y: Offsets, r: int) -> Array:
    """The whole square, with weights that fall off linearly along each axis.

    It is no true bell curve: the name is the one that rule strings use for this shape, as `NG`.
    At range 1 the rows of weights are 1 2 1, 2 4 2 and 1 2 1.
    """
    return (r + 1 - abs(x)) * (r + 1 - abs(y))

"""Neighbourhood shapes. Each gives the weights at offsets (x, y) within range r; y points down.

The middle cell never counts, except in the Gaussian.
"""

import numpy as np
from numpy.typing import NDArray

from cellauto._core.box import Array

Offsets = NDArray[np.int64]


def moore(x: Offsets, y: Offsets, r: int) -> Array:
    return np.ones_like(x)


def von_neumann(x: Offsets, y: Offsets, r: int) -> Array:
    return abs(x) + abs(y) <= r


def hexagonal(x: Offsets, y: Offsets, r: int) -> Array:
    """A hexagonal lattice sheared onto the square one: NE and SW are not neighbours."""
    return abs(x - y) <= r


def circular(x: Offsets, y: Offsets, r: int) -> Array:
    return x * x + y * y <= r * r + r


def euclidean(x: Offsets, y: Offsets, r: int) -> Array:
    return x * x + y * y <= r * r


def checkerboard(x: Offsets, y: Offsets, r: int) -> Array:
    return (x + y) % 2


def aligned_checkerboard(x: Offsets, y: Offsets, r: int) -> Array:
    return (x + y + 1) % 2


def cross(x: Offsets, y: Offsets, r: int) -> Array:
    return abs(x * y) < 1


def saltire(x: Offsets, y: Offsets, r: int) -> Array:
    return np.equal(abs(x), abs(y))


def star(x: Offsets, y: Offsets, r: int) -> Array:
    return cross(x, y, r) | saltire(x, y, r)


def hash(x: Offsets, y: Offsets, r: int) -> Array:
    return np.equal(abs(x), 1) | np.equal(abs(y), 1)


def asterisk(x: Offsets, y: Offsets, r: int) -> Array:
    return cross(x, y, r) | np.equal(x, y)


def tripod(x: Offsets, y: Offsets, r: int) -> Array:
    """The rays north, west and south-east."""
    return (cross(x, y, r) & (x + y < 0)) | (np.equal(x, y) & (x > 0))


def gaussian(x: Offsets, y: Offsets, r: int) -> Array:
    return (r + 1 - abs(x)) * (r + 1 - abs(y))

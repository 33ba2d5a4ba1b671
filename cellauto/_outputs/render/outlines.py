"""Tracing the outlines of groups of tiles, so that an SVG or a PDF shows no seams between them.

A tile is one cell as drawn: a square, a hexagon or a triangle. A corner is the complex number
x + yj, in units that the lattice chooses so that x and y are whole. Every tile's sides run the same
way round it, so a side that two tiles share occurs once in each direction. The sides that have no
such opposite are the outline, and are chained into loops.

A mask is a boolean array [row, column] that picks tiles. `parity`, 0 or 1, says how the first tile
lies: whether its row of hexagons is indented, or which way its triangle points.
"""

from collections.abc import Iterator

import numpy as np

from cellauto._core.box import Array
from cellauto._core.lattices import Lattice

_X_RANGE = 2**16  # more than any corner's x
_LONGEST_STEP = 2  # along either axis, from one corner of a tile to the next


def _sides(mask: Array, parity: int, lattice: Lattice) -> tuple[Array, Array]:
    """The start and the end of each side of each tile in a mask."""
    rows, columns = np.nonzero(mask)
    # The lattice gives [tile, corner, x or y], and the product turns each (x, y) into x + yj.
    corners = lattice.corners(columns, rows, parity) @ np.array([1, 1j])
    return corners.ravel(), np.roll(corners, -1, axis=1).ravel()


def _side_keys(starts: Array, ends: Array) -> Array:
    """A different integer for each directed side, made of its start and the step to its end."""
    # The key is a number whose last two digits, in this base, are the step's y and x. Each is
    # shifted up so that it is not negative.
    base = 2 * _LONGEST_STEP + 1
    steps = ends - starts + complex(_LONGEST_STEP, _LONGEST_STEP)
    places = starts.imag * _X_RANGE + starts.real
    return np.array((places * base + steps.imag) * base + steps.real, np.int64)


def outlines(mask: Array, parity: int, lattice: Lattice) -> Iterator[list[complex]]:
    """Closed loops of corners round the tiles in a mask. Those of holes run the other way."""
    starts, ends = _sides(mask, parity, lattice)
    unshared = ~np.isin(_side_keys(ends, starts), _side_keys(starts, ends), assume_unique=True)
    successors: dict[complex, list[complex]] = {}  # the ends of the sides from each corner
    for start, end in zip(starts[unshared].tolist(), ends[unshared].tolist()):
        successors.setdefault(start, []).append(end)
    for first, unused_ends in successors.items():
        while unused_ends:
            loop = [first]
            here = unused_ends.pop()
            while here != first:
                after = successors[here].pop()
                # The cross product of the steps into and out of `here`, which is 0 if they line up.
                turn = ((after - here) * (here - loop[-1]).conjugate()).imag
                if turn:  # a point along a straight line is left out
                    loop.append(here)
                here = after
            yield loop


def grid_lines(shape: tuple[int, ...], parity: int, lattice: Lattice) -> Iterator[list[complex]]:
    """Every side of every tile in an array of this shape, once, as its two ends."""
    starts, ends = _sides(np.ones(shape, bool), parity, lattice)
    undirected = np.minimum(_side_keys(starts, ends), _side_keys(ends, starts))
    _, distinct = np.unique(undirected, return_index=True)
    return map(list, zip(starts[distinct].tolist(), ends[distinct].tolist()))

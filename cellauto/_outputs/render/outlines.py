"""Tiles merged into as few shapes as can be, so that no seam shows between them."""

from collections.abc import Iterator

import numpy as np

from cellauto._core.box import Array
from cellauto._core.lattices import Lattice


def _edges(mask: Array, parity: int, lattice: Lattice) -> tuple[Array, Array]:
    """The start and end of each side of each marked tile, with a corner as one complex number."""
    rows, columns = np.nonzero(mask)
    corners = lattice.corners(columns, rows, parity) @ np.array([1, 1j])
    return corners.ravel(), np.roll(corners, -1, axis=1).ravel()


def _numbered(starts: Array, ends: Array) -> Array:
    step = ends - starts + (2 + 2j)
    return np.array(((starts.imag * 2**16 + starts.real) * 5 + step.imag) * 5 + step.real, np.int64)


def outlines(mask: Array, parity: int, lattice: Lattice) -> Iterator[list[complex]]:
    """Closed loops of corners. Holes run the other way round."""
    starts, ends = _edges(mask, parity, lattice)
    outer = ~np.isin(_numbered(ends, starts), _numbered(starts, ends), assume_unique=True)
    following: dict[complex, list[complex]] = {}
    for start, end in zip(starts[outer].tolist(), ends[outer].tolist()):
        following.setdefault(start, []).append(end)
    for first, ways in following.items():
        while ways:
            loop = [first, ways.pop()]
            while (here := loop[-1]) != first:
                after = following[here].pop()
                if ((after - here) * (here - loop[-2]).conjugate()).imag == 0:
                    loop.pop()  # it is no corner
                loop.append(after)
            yield loop[:-1]


def grid_lines(shape: tuple[int, ...], parity: int, lattice: Lattice) -> Iterator[list[complex]]:
    """Every side of every tile, once."""
    starts, ends = _edges(np.ones(shape, bool), parity, lattice)
    forwards, backwards = _numbered(starts, ends), _numbered(ends, starts)
    _, once = np.unique(np.minimum(forwards, backwards), return_index=True)
    return map(list, zip(starts[once].tolist(), ends[once].tolist()))

"""Soups: random starting patterns that are the same on every machine and in every release.

Each cell, in reading order, takes the next 32 bits of PCG64's raw output, which are its *draw*.
NumPy promises never to change that output, and makes no such promise for its distributions. A cell
is alive if its draw is below a threshold that the density sets. A state's *share* is the
probability that a cell starts in it.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cellauto._core.box import Array, Box, Cells
from cellauto._core.catagolue import (
    ASYMMETRIC,
    SQUARE_SYMMETRIES,
    impose_symmetry,
    parse_symmetry,
    symmetric_soup_size,
)
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.states import parse_state
from cellauto._core.store import Bitmap, Raster
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_in_key, short_repr, whole_number
from cellauto._support.fields import errors_with_keys
from cellauto._support.numbers import parse_number

_DRAWS = 2**32  # a cell's draw is a whole number below this
_MOST_STATES = 256
_TOLERANCE = 1e-9  # in a sum of shares
_TWIN_FLIPS = 8  # cells that are changed in the twin of a 2-D soup
_ROW_CELLS_PER_FLIP = 130  # the twin of a 1-D soup has one change for every 130 cells

Shares = Mapping[Any, float]


def soup(
    width: int,
    height: int,
    density: float = 0.5,
    random_seed: int = 0,
    *,
    states: int = 2,
    shares: Shares | None = None,
    symmetry: str = "C1",
) -> Pattern:
    """A rectangle from (0, 0) in which each cell is alive with probability `density`.

    With more than two `states`, a live cell takes any non-zero state with equal chance. Instead of
    those two, `shares` gives the probability of each state, as in {1: 0.6, 2: 0.01}; the rest is 0.

    `symmetry` is one of Catagolue's, such as "D8_1". The rectangle is trimmed to suit it: that one
    needs a square with a middle cell, so 16 x 16 becomes 15 x 15.
    """
    if symmetry != ASYMMETRIC:
        symmetry = parse_symmetry(symmetry, SQUARE_SYMMETRIES)
    share_list: list[float] = []
    if shares is not None:
        if (density, states) != (0.5, 2):
            raise CellautoError("give `shares`, or `density` and `states`, but not both.")
        with errors_with_keys("shares"):
            share_list = parse_state_shares(shares, (), _MOST_STATES)
    return soup_from_stream(
        width, height, density, random_seed, states, stream=0, shares=share_list, symmetry=symmetry
    )


def parse_state_shares(shares: Any, names: Sequence[str], states: int) -> list[float]:
    """Check a user's mapping from state names or numbers to shares, and list it from state 1 up."""
    if not isinstance(shares, Mapping) or not shares:
        raise CellautoError(
            f"expected a share for each state, like {{1: 0.6}}, not {short_repr(shares)}."
        )
    by_state: dict[int, float] = {}
    for key, share in shares.items():
        with errors_in_key(str(key)):
            state = parse_state(key, names, states)
            if state in by_state:
                raise CellautoError(f"state {state} has a share already. Keep one.")
            by_state[state] = parse_number(share, 0, 1)
    total = math.fsum(by_state.values())
    # State 0 takes whatever is left, unless it has a share of its own.
    if total > 1 + _TOLERANCE or (0 in by_state and total < 1 - _TOLERANCE):
        raise CellautoError(
            f"the shares add up to {total:g}. Make that 1, or less with state 0 left out."
        )
    top_state = max(1, *by_state)
    return [by_state.get(state, 0.0) for state in range(1, top_state + 1)]


def soup_from_stream(
    width: int,
    height: int,
    density: float,
    random_seed: int,
    states: int,
    stream: int,
    shares: Sequence[float] = (),
    *,
    symmetry: str = ASYMMETRIC,
) -> Pattern:
    """Draw one of the many independent soups that a random seed has, numbered by `stream`.

    Any `shares` are those of states 1, 2..., and replace `density` and `states`. `symmetry` is in
    Catagolue's spelling, and the size is trimmed to suit it.
    """
    totals = list(itertools.accumulate(map(float, shares)))
    if totals:
        density = min(totals[-1], 1.0)
        states = len(totals) + 1
    size = whole_number(width, "width", 1), whole_number(height, "height", 1)
    box = Box(0, 0, *symmetric_soup_size(symmetry, *size))
    states = whole_number(states, "states", 2, _MOST_STATES)
    if not isinstance(density, int | float | np.floating) or not 0 <= density <= 1:
        raise CellautoError(
            f"density is {short_repr(density)}, but it must be from 0 to 1, like 0.35."
        )
    limits.GRID_CELLS.check(box.area)
    limits.ARRAY_CELLS.check(box.area if states > 2 else 8 * box.width)
    random_seed = whole_number(random_seed, "random_seed", 0)
    stream = whole_number(stream, "the stream", 0)

    draws = _draws_by_band(box, random_seed, stream)
    threshold = round(float(density) * _DRAWS)
    if states == 2:
        store = _two_state_store(box, draws, threshold)
    else:
        state_ends = [round(total * _DRAWS) for total in totals[:-1]]
        store = _multi_state_store(box, draws, threshold, states, state_ends)
    if symmetry != ASYMMETRIC:
        return Pattern(Plane(Raster(impose_symmetry(store.window(box), symmetry))))
    # Record this function's arguments, in order. A checkpoint can save them in place of the cells.
    store.soup = box.width, box.height, float(density), random_seed, states, stream
    if len(shares) > 1:  # a single share is just a density
        store.soup += (list(shares),)
    return Pattern(Plane(store))


def _draws_by_band(box: Box, random_seed: int, stream: int) -> Iterator[tuple[Box, Array]]:
    """Each band (horizontal strip) of the box, with an array [y, x] of its cells' draws."""
    generator = np.random.PCG64(random_seed)
    if stream:
        generator = generator.jumped(stream)
    for band in box.bands(2):  # an even number of cells uses up whole 64-bit words
        words = generator.random_raw((band.area + 1) // 2).astype("<u8", copy=False)
        yield band, words.view("<u4")[: band.area].reshape(band.height, band.width)


def _two_state_store(box: Box, bands: Iterator[tuple[Box, Array]], threshold: int) -> Raster:
    """A cell is alive if its draw is below the threshold."""
    packed = np.empty((box.height, -(-box.width // 8)), np.uint8)
    for band, draws in bands:
        packed[band.y : band.bottom] = np.packbits(draws < threshold, axis=1, bitorder="little")
    return Bitmap(packed, box.width)


def _multi_state_store(
    box: Box, bands: Iterator[tuple[Box, Array]], threshold: int, states: int, ends: list[int]
) -> Raster:
    """A cell is alive if its draw is below the threshold, and the same draw picks its state.

    `ends` has the first draw past the range of state 1, of state 2 and so on, without the last
    state. If it is empty, all live states are equally likely.
    """
    cells = np.empty((box.height, box.width), np.uint8)
    for band, draws in bands:
        picked = np.searchsorted(ends, draws, "right") if ends else draws % (states - 1)
        cells[band.y : band.bottom] = (draws < threshold) * (1 + picked)
    return Raster(cells)


def make_twin(cells: Cells, random_seed: int, stream: int) -> Cells:
    """A soup's twin: a copy with a few cells flipped, since a single flip too often heals."""
    is_one_row = len(cells) == 1
    flips = max(1, cells.size // _ROW_CELLS_PER_FLIP) if is_one_row else _TWIN_FLIPS
    places = np.random.PCG64([random_seed, stream, 1]).random_raw(flips) % cells.size
    twin = cells.copy()
    twin.flat[places] = cells.flat[places] == 0
    return twin

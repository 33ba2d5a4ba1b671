"""Random starting patterns that are the same on every machine and in every release."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cellauto._core.box import Box, Cells
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.states import state_called
from cellauto._core.store import Bitmap, Raster
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_in_key, short_repr, whole_number
from cellauto._support.fields import errors_with_keys
from cellauto._support.numbers import parse_number

_FLIPS, _ROW_CELLS_A_FLIP = 8, 130
_SLACK = 1e-9  # in a sum of shares

Shares = Mapping[Any, float]


def soup(
    width: int,
    height: int,
    density: float = 0.5,
    random_seed: int = 0,
    *,
    states: int = 2,
    shares: Shares | None = None,
) -> Pattern:
    """A rectangle from (0, 0) in which each cell is alive with probability `density`.

    With more than two `states`, a live cell takes any non-zero state with equal chance. Instead of
    those two, `shares` gives the probability of each state, as in {1: 0.6, 2: 0.01}; the rest is 0.
    """
    if shares is None:
        return soup_from_stream(width, height, density, random_seed, states, stream=0)
    if (density, states) != (0.5, 2):
        raise CellautoError("give `shares`, or `density` and `states`, but not both.")
    with errors_with_keys("shares"):
        listed = listed_shares(shares, (), 256)
    return soup_from_stream(width, height, density, random_seed, states, 0, listed)


def listed_shares(shares: Any, names: Sequence[str], states: int) -> list[float]:
    """The share of each state from 1 up, from a mapping whose keys are names or numbers."""
    if not isinstance(shares, Mapping) or not shares:
        raise CellautoError(
            f"expected a share for each state, like {{1: 0.6}}, not {short_repr(shares)}."
        )
    found: dict[int, float] = {}
    for key, share in shares.items():
        with errors_in_key(str(key)):
            if (state := state_called(key, names, states)) in found:
                raise CellautoError(f"state {state} has a share already. Keep one.")
            found[state] = parse_number(share, 0, 1)
    total = math.fsum(found.values())
    if total > 1 + _SLACK or (0 in found and total < 1 - _SLACK):
        raise CellautoError(
            f"the shares add up to {total:g}. Make that 1, or less with state 0 left out."
        )
    return [found.get(state, 0.0) for state in range(1, max(1, *found) + 1)]


def soup_from_stream(
    width: int,
    height: int,
    density: float,
    random_seed: int,
    states: int,
    stream: int,
    shares: Sequence[float] = (),
) -> Pattern:
    """One of many independent soups for a random seed. Any `shares` are those of states 1, 2...

    Each cell, in reading order, takes the next 32 bits of PCG64's raw output. NumPy promises
    that stream for good, and makes no such promise for its distributions.
    """
    totals = list(itertools.accumulate(map(float, shares)))
    if totals:
        density, states = min(totals[-1], 1.0), len(totals) + 1
    ends = [round(total * 2**32) for total in totals[:-1]]
    box = Box(0, 0, whole_number(width, "width", 1), whole_number(height, "height", 1))
    states = whole_number(states, "states", 2, 256)
    if not isinstance(density, int | float | np.floating) or not 0 <= density <= 1:
        raise CellautoError(
            f"density is {short_repr(density)}, but it must be from 0 to 1, like 0.35."
        )
    limits.GRID_CELLS.check(box.area)
    limits.ARRAY_CELLS.check(box.area if states > 2 else 8 * box.width)
    random_seed, stream = (
        whole_number(random_seed, "random_seed", 0),
        whole_number(stream, "the stream", 0),
    )
    bits = np.random.PCG64(random_seed)
    bits = bits.jumped(stream) if stream else bits
    threshold = round(float(density) * 2**32)

    packed = states == 2
    cells = np.empty((box.height, -(-box.width // 8) if packed else box.width), np.uint8)
    for band in box.bands(2):
        raw = bits.random_raw((band.area + 1) // 2).astype("<u8", copy=False)
        draws = raw.view("<u4")[: band.area].reshape(band.height, band.width)
        alive = draws < threshold
        if packed:
            cells[band.y : band.bottom] = np.packbits(alive, axis=1, bitorder="little")
        else:
            kinds = np.searchsorted(ends, draws, "right") if ends else draws % (states - 1)
            cells[band.y : band.bottom] = alive * (1 + kinds)
    store = Bitmap(cells, box.width) if packed else Raster(cells)
    store.soup = box.width, box.height, float(density), random_seed, states, stream
    store.soup += (list(shares),) * bool(ends)
    return Pattern(Plane(store))


def with_flips(cells: Cells, random_seed: int, stream: int) -> Cells:
    """A twin: the same but for a few cells, since a single flip too often heals by chance."""
    flips = max(1, cells.size // _ROW_CELLS_A_FLIP) if len(cells) == 1 else _FLIPS
    places = np.random.PCG64([random_seed, stream, 1]).random_raw(flips) % cells.size
    twin = cells.copy()
    twin.flat[places] = cells.flat[places] == 0
    return twin

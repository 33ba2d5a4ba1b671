"""Frames from any iterable, put by on disk, since a film must know its length and extent first."""

import os
import pickle
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import IO

import numpy as np
from numpy.typing import ArrayLike

from cellauto._core.grid import Grid
from cellauto._core.pattern import Pattern, sides_of
from cellauto._simulation.simulation import Simulation, seed_from
from cellauto._simulation.sources import Frames, PatternSource
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr
from cellauto._support.threads import usable_cores


def spooled(frames: Iterable[Pattern | ArrayLike], file: IO[bytes]) -> PatternSource:
    """`file` is empty, and must stay open for as long as the source is used."""
    if isinstance(frames, str | os.PathLike) or not isinstance(frames, Iterable):
        raise CellautoError(
            f"the frames must be arrays or patterns, such as sim.frames(100), not {short_repr(frames)}."
        )
    starts, rules, top_state, flat, first = [0], [], 1, True, None
    for number, frame in enumerate(frames):
        limits.FRAMES.check(number)
        with errors_at(f"frame {number}"):
            pattern = _as_frame(frame, number)
            if first and sides_of(pattern) != sides_of(first):
                raise CellautoError(
                    f"it is {_size(pattern)}, and the first is {_size(first)}. Give `frames` a "
                    "box, or use patterns on one grid, which know their place."
                )
        first = first or pattern
        top_state = max(top_state, _top_state(pattern))
        flat = flat and not isinstance(frame, Pattern | Simulation) and sides_of(pattern)[1] == 1
        file.write(zlib.compress(pickle.dumps(replace(pattern, _rule=None)), 1))
        starts.append(file.tell())
        rules.append(pattern._rule)
    if first is None:
        raise CellautoError("there are no frames. Give at least one.")
    if not (rules[0] and rules[0].states > top_state):  # its colours would not serve the rest
        rules[0] = None

    def read(number: int) -> Pattern:
        file.seek(starts[number])
        data = zlib.decompress(file.read(starts[number + 1] - starts[number]))
        pattern: Pattern = pickle.loads(data)
        return replace(pattern, _rule=rules[number])

    source = Frames(read, generations=len(starts) - 2, threads=usable_cores())
    source.top_state, source.one_row = top_state, source.one_row or flat
    source.last_generation = read(source.generations).generation
    return source


def _as_frame(frame: Pattern | ArrayLike, number: int) -> Pattern:
    """An array is a whole world, at the generation that its place in the list gives."""
    if isinstance(frame, Pattern | Simulation):
        return seed_from(frame, None).pattern
    pattern = Pattern.from_array(frame)
    height, width = np.shape(np.atleast_2d(frame))
    if not width * height:
        raise CellautoError("it has no cells. Give `frames` a box, or use patterns.")
    return replace(pattern, grid=Grid(width, height), generation=number)


def _top_state(pattern: Pattern) -> int:
    return pattern._plane.store.top_state | pattern.background


def _size(pattern: Pattern) -> str:
    return "x".join(str(side or "endless") for side in sides_of(pattern))

"""Turning any iterable of frames into a source of patterns, by way of a temporary file.

A film must know its length, and how far its cells reach, before its first frame. But an iterable
can be read only once, so the frames are all written to disk first, and read back as often as they
are needed.
"""

import os
import pickle
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import IO

import numpy as np
from numpy.typing import ArrayLike

from cellauto._core.grid import Grid
from cellauto._core.pattern import Pattern, grid_sides
from cellauto._core.rule import Rule
from cellauto._simulation.simulation import Simulation, seed_from
from cellauto._simulation.sources import Frames, PatternSource
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr
from cellauto._support.threads import usable_cores


class _Spool:
    """Patterns compressed in a file. Their rules stay in memory, since some cannot be pickled."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets = [0]  # pattern n lies between offsets n and n + 1 of the file
        self.rules: list[Rule | None] = []

    def append(self, pattern: Pattern) -> None:
        self._file.write(zlib.compress(pickle.dumps(replace(pattern, _rule=None)), 1))
        self._offsets.append(self._file.tell())
        self.rules.append(pattern._rule)

    def read(self, number: int) -> Pattern:
        start, end = self._offsets[number : number + 2]
        self._file.seek(start)
        pattern: Pattern = pickle.loads(zlib.decompress(self._file.read(end - start)))
        return replace(pattern, _rule=self.rules[number])


def spool_frames(frames: Iterable[Pattern | ArrayLike], file: IO[bytes]) -> PatternSource:
    """Check the frames, keep them in `file`, and return a source that reads them back.

    The file must be empty, and stay open for as long as the source is used.
    """
    if isinstance(frames, str | os.PathLike) or not isinstance(frames, Iterable):
        raise CellautoError(
            "the frames must be arrays or patterns, such as sim.frames(100), "
            f"not {short_repr(frames)}."
        )
    spool = _Spool(file)
    first: Pattern | None = None
    top_state = 1  # the highest state in any frame, which decides how many colours are needed
    all_rows = True  # whether each frame is an array of one row
    for number, frame in enumerate(frames):
        limits.FRAMES.check(number)
        with errors_at(f"frame {number}"):
            pattern = _as_pattern(frame, number)
            first = first or pattern
            _require_same_size(pattern, first)
        # The store holds each state XOR the background, so the background's bits count too.
        top_state = max(top_state, pattern._plane.store.top_state | pattern.background)
        is_array = not isinstance(frame, Pattern | Simulation)
        if not is_array or grid_sides(pattern)[1] != 1:  # the sides are (width, height)
            all_rows = False
        spool.append(pattern)
    if first is None:
        raise CellautoError("there are no frames. Give at least one.")
    if first._rule and first._rule.states <= top_state:
        spool.rules[0] = None  # the first rule chooses the colours, and would have too few

    last = len(spool.rules) - 1
    source = Frames(spool.read, generations=last, threads=usable_cores())
    source.top_state = top_state
    source.one_row = source.one_row or all_rows
    source.last_generation = spool.read(last).generation
    return source


def _as_pattern(frame: Pattern | ArrayLike, number: int) -> Pattern:
    """An array is taken as a whole world, whose generation is its place among the frames."""
    if isinstance(frame, Pattern | Simulation):
        return seed_from(frame, None).pattern
    pattern = Pattern.from_array(frame)
    height, width = np.shape(np.atleast_2d(frame))
    if not width * height:
        raise CellautoError("it has no cells. Give `frames` a box, or use patterns.")
    return replace(pattern, grid=Grid(width, height), generation=number)


def _require_same_size(pattern: Pattern, first: Pattern) -> None:
    if grid_sides(pattern) != grid_sides(first):
        raise CellautoError(
            f"it is {_size_text(pattern)}, and the first is {_size_text(first)}. Give `frames` a "
            "box, or use patterns on one grid, which know their place."
        )


def _size_text(pattern: Pattern) -> str:
    return "x".join(str(side or "endless") for side in grid_sides(pattern))

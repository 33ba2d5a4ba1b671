"""The run-length body that RLE and MCell files share, read and written with NumPy."""

from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from cellauto import _limits
from cellauto._core.box import Array
from cellauto._core.plane import Plane
from cellauto._errors import CellautoError, located

_ROW_END, _UNKNOWN = -1, -2
_LETTERS = 24  # A to X; a prefix adds a multiple of this


def read_runs(body: str, first_line: int, prefixes: str, multi_state: bool) -> Plane:
    """Read text such as `bo$2bo$3o`. White space may fall anywhere, even inside a count."""
    everything = np.frombuffer(body.encode("ascii", "replace"), np.uint8)
    visible = everything > ord(" ")
    text = everything[visible]

    def fail(index: int, cause: str, limit_count: int = 0) -> NoReturn:
        offset = int(np.flatnonzero(visible)[index])
        line = first_line + body.count("\n", 0, offset)
        with located(f"line {line}"):
            _limits.RUN_COUNT.check(limit_count)
            raise CellautoError(cause.format(repr(body[offset])))

    is_digit = (text >= ord("0")) & (text <= ord("9"))
    if len(text) and is_digit[-1]:
        fail(-1, "there is a count with nothing after it. The file may be cut short.")
    prefix_value = np.zeros(256, np.int16)
    prefix_value[list(prefixes.encode())] = _LETTERS * np.arange(1, len(prefixes) + 1)
    is_prefix = np.zeros(len(text), bool)
    if multi_state:
        is_prefix[:-1] = (
            (prefix_value[text[:-1]] > 0) & (text[1:] >= ord("A")) & (text[1:] <= ord("X"))
        )

    ends = np.flatnonzero(~is_digit & ~is_prefix)  # the last character of each run
    prefixed = is_prefix[ends - 1]
    states = _states(multi_state)[text[ends]] + prefixed * prefix_value[text[ends - 1]]
    if (wrong := (states == _UNKNOWN) | (states > 255)).any():
        fail(
            ends[wrong.argmax()], "{} is not a cell. Use b and o, or . and A to X, and $ for a row."
        )

    digits = np.diff(ends, prepend=-1) - 1 - prefixed
    counts = (digits == 0).astype(np.int64)
    counted = np.flatnonzero(digits)
    for place in range(min(int(digits.max(initial=0)), 18)):
        counted = counted[digits[counted] > place]
        digit = text[ends[counted] - prefixed[counted] - 1 - place] - ord("0")
        counts[counted] += digit * np.int64(10**place)
    if (vast := (digits > 18) | (counts > _limits.RUN_COUNT.most)).any():
        run = vast.argmax()
        fail(ends[run], "", 10**24 if digits[run] > 18 else int(counts[run]))
    if not counts.all():  # some programs take it for no cells, and some for one
        fail(ends[counts.argmin()], "{} has a count of 0. Remove the run.")
    return _laid_out(states, counts)


def _states(multi_state: bool) -> Array:
    """What each character stands for."""
    states = np.full(256, _UNKNOWN, np.int16)
    states[list(b"b.")] = 0
    states[list(b"oxyz*")] = 1
    states[ord("A") : ord("X") + 1] = np.arange(1, _LETTERS + 1)
    states[ord("$")] = _ROW_END
    if not multi_state:  # the whole file is in capitals
        states[list(b"BO")] = 0, 1
    return states


def _laid_out(states: Array, counts: Array) -> Plane:
    _limits.RUN_TOTAL.check(int(counts.sum(dtype=float)))
    row_end, live = states == _ROW_END, states > 0
    lengths = counts[live]
    _limits.LISTED_CELLS.check(int(lengths.sum()))
    ys = np.cumsum(counts * row_end)[live]
    along = np.cumsum(counts * ~row_end)
    xs = (along - np.maximum.accumulate(along * row_end))[live] - lengths
    return Plane.from_runs(xs, ys, lengths, states[live].astype(np.uint8))


def write_runs(plane: Plane, multi_state: bool) -> Iterator[str]:
    """The tokens of an RLE body, from the top-left of the pattern's box."""
    box = plane.store.box
    if box is None:
        return
    if max(box.width, box.height) > _limits.RUN_COUNT.most:
        raise CellautoError("the pattern is too wide or high for RLE. Save it as macrocell (.mc).")
    names = ["b", "o"]
    if multi_state:
        letters = [chr(ord("A") + i) for i in range(_LETTERS)]
        names = [".", *(prefix + letter for prefix in ["", *"pqrstuvwxy"] for letter in letters)]

    def token(count: int, name: str) -> str:
        return f"{count}{name}" if count > 1 else name

    at_x, at_y = box.x, box.y
    for xs, ys, states in plane.store.points():
        starts = np.ones(len(xs), bool)
        starts[1:] = (np.diff(xs) != 1) | (np.diff(ys) != 0) | (states[1:] != states[:-1])
        lengths = np.diff(np.flatnonzero(starts), append=len(xs))
        for x, y, state, length in zip(
            *(a[starts].tolist() for a in (xs, ys, states)), lengths.tolist()
        ):
            if y > at_y:
                yield token(y - at_y, "$")
                at_x, at_y = box.x, y
            if x > at_x:
                yield token(x - at_x, names[0])
            yield token(length, names[state])
            at_x = x + length

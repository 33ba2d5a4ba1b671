"""The run-length body that RLE and MCell files share, read and written with NumPy."""

import itertools
import re
from collections.abc import Iterator
from typing import NoReturn, SupportsIndex

import numpy as np

from cellauto._core.box import Array
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at

RLE_PREFIXES = "pqrstuvwxy"
_ROW_END, _UNKNOWN = -1, -2
_LETTERS = 24  # A to X; a prefix adds a multiple of this
STATE_NAMES = [
    ".",
    *(prefix + chr(ord("A") + i) for prefix in ["", *RLE_PREFIXES] for i in range(_LETTERS)),
]
_MOST_DIGITS = 18  # fit a machine integer
_RUNS_A_PLANE = 2**20
_CHUNK = 2**18  # characters read at once; each needs tens of bytes meanwhile
_DENSE = 8  # cells of a chunk's rectangle for each character, up to which it is filled directly
_BLANKS = bytes(range(ord(" ") + 1))


def read_runs(body: str, first_line: int, prefixes: str, multi_state: bool) -> Plane:
    """Read text such as `bo$2bo$3o`. White space may fall anywhere, even inside a count."""
    return Plane.union(_planes(_Runs(body, first_line, prefixes, multi_state)))


class _Runs:
    """Yields a state and a count for each character, a chunk of text at a time.

    A run's last character stands for it, and the others have a count of 0.
    """

    def __init__(self, body: str, first_line: int, prefixes: str, multi_state: bool) -> None:
        self._body, self._first_line = body, first_line
        self._states, self._prefixes = _states(multi_state), prefixes.encode() * multi_state
        self._done = 0  # characters, not counting blanks

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        rest = b""
        for start in range(0, len(self._body), _CHUNK):
            chunk = self._body[start : start + _CHUNK].encode("ascii", "replace")
            text = rest + chunk.translate(None, _BLANKS)
            waiting = start + _CHUNK < len(self._body) and text[-1:] in self._prefixes
            whole = text[: len(text) - waiting].rstrip(b"0123456789")
            if whole:
                yield self._read(whole)
            self._done, rest = self._done + len(whole), text[len(whole) :]
            if len(rest) > _MOST_DIGITS + 1:
                self._refuse_count(len(rest) - 1, limits.VAST)
        if rest:
            cause = "there is a count with nothing after it. The file may be cut short."
            self._fail(len(rest) - 1, cause)

    def _read(self, whole: bytes) -> tuple[Array, Array]:
        text = np.frombuffer(whole, np.uint8)
        states = np.frombuffer(whole.translate(self._states), np.int8).astype(np.int16)
        digits = text - np.uint8(ord("0"))
        is_digit = digits < 10
        counts = self._counts(digits, is_digit)
        for number, prefix in enumerate(self._prefixes, 1):
            if prefix in whole:
                at = np.flatnonzero(
                    (text[:-1] == prefix) & (text[1:] - np.uint8(ord("A")) < _LETTERS)
                )
                states[at + 1] += _LETTERS * number
                states[at], counts[at + 1], counts[at] = 0, counts[at], 0
                is_digit[at] = True
        if (wrong := (states == _UNKNOWN) | (states > 255)).any():
            cause = "{} is not a cell. Use b and o, or . and A to X, and $ for a row."
            self._fail(wrong.argmax(), cause)
        if counts.max() > limits.RUN_COUNT.most:
            count = int(counts[run := int((counts > limits.RUN_COUNT.most).argmax())])
            self._refuse_count(run, limits.VAST if count == 10**_MOST_DIGITS else count)
        if (zero := (counts == 0) & ~is_digit).any():  # some programs take it for 0, some for 1
            self._fail(zero.argmax(), "{} has a count of 0. Remove the run.")
        return states, counts

    @staticmethod
    def _counts(digits: Array, is_digit: Array) -> Array:
        """Nearly all counts have one digit or none, so only the others are looked at again."""
        short = (~is_digit).view(np.uint8)
        counted = is_digit[:-1] & ~is_digit[1:]
        short[1:] += (digits[:-1] - np.uint8(1)) * counted
        counts, longer = short.astype(np.int64), np.flatnonzero(counted[1:] & is_digit[:-2]) + 2
        for place in range(1, _MOST_DIGITS):
            counts[longer] += digits[longer - place - 1] * np.int64(10**place)
            longer = longer[(longer > place + 1) & is_digit.take(longer - place - 2, mode="clip")]
        counts[longer] = 10**_MOST_DIGITS
        return counts

    def _offset(self, place: SupportsIndex) -> int:
        """Where in the body the character is that has this place in the chunk."""
        left = self._done + int(place)
        for start in itertools.count(0, _CHUNK):
            chunk = self._body[start : start + _CHUNK].encode("ascii", "replace")
            if left < len(visible := np.flatnonzero(np.frombuffer(chunk, np.uint8) > ord(" "))):
                break
            left -= len(visible)
        return start + int(visible[left])

    def _line(self, offset: int) -> str:
        return f"line {self._first_line + self._body.count(chr(10), 0, offset)}"

    def _refuse_count(self, place: int, count: int) -> None:
        with errors_at(self._line(self._offset(place))):
            limits.RUN_COUNT.check(count)

    def _fail(self, place: SupportsIndex, cause: str) -> NoReturn:
        offset = self._offset(place)
        raise CellautoError(f"{self._line(offset)}: {cause.format(repr(self._body[offset]))}")


def _states(multi_state: bool) -> bytes:
    """What each character stands for, as a signed byte."""
    states = np.full(256, _UNKNOWN, np.int8)
    states[list(b"b.0123456789")] = 0
    states[list(b"oxyz*")] = 1
    states[ord("A") : ord("X") + 1] = np.arange(1, _LETTERS + 1)
    states[ord("$")] = _ROW_END
    if not multi_state:  # the whole file is in capitals
        states[list(b"BO")] = 0, 1
    return states.tobytes()


def _planes(runs: _Runs) -> Iterator[Plane]:
    """Sparse chunks wait for a million runs, since merging such planes costs more than making."""
    x = y = total = population = 0
    waiting: list[tuple[Array, ...]] = []
    for states, counts in runs:
        limits.RUN_TOTAL.check(total := total + int(counts.sum()))
        limits.LISTED_CELLS.check(population := population + int((counts * (states > 0)).sum()))
        ends = np.flatnonzero(states == _ROW_END)
        down, counts[ends] = counts[ends], 0
        along = x + np.cumsum(counts)
        starts, ys = np.append(0, along[ends]), y + np.append(0, np.cumsum(down))  # of each row
        lengths = np.diff(starts, append=along[-1])
        width, height = int(lengths.max()), int(ys[-1]) - y + 1
        if width * height <= _DENSE * len(states):  # then a row's end is just one more dead run
            states[ends], counts[ends] = 0, down * width - lengths[:-1]
            cells = np.zeros(width * height, np.uint8)
            cells[x : x + counts.sum()] = np.repeat(states.astype(np.uint8), counts)
            yield Plane(Raster(cells.reshape(height, width)), 0, y)
        else:
            live = np.flatnonzero(states > 0)
            row, counts = np.searchsorted(ends, live), counts[live]
            xs = along[live] - counts - starts[row]
            waiting.append((xs, ys[row], counts, states[live].astype(np.uint8)))
        x, y = int(lengths[-1]), int(ys[-1])
        if sum(len(chunk[0]) for chunk in waiting) >= _RUNS_A_PLANE:
            yield Plane.from_runs(*map(np.concatenate, zip(*waiting)))
            waiting.clear()
    if waiting:
        yield Plane.from_runs(*map(np.concatenate, zip(*waiting)))


def write_runs(plane: Plane, multi_state: bool, line_width: int, padding: tuple[int, int]) -> str:
    """An RLE body in lines that split no run. It starts `padding` before the pattern's box."""
    box = plane.store.box
    if box is None:
        return ""
    if max(box.width, box.height) > limits.RUN_COUNT.most:
        raise CellautoError("the pattern is too wide or high for RLE. Save it as macrocell (.mc).")
    line = re.compile(f".{{0,{line_width - 1}}}[^0-9{RLE_PREFIXES}]")
    parts, last_line, last_row = [], "", 0
    for xs, ys, states in plane.store.points():
        xs = (xs - box.x).astype(np.int64) + padding[0]
        ys = (ys - box.y).astype(np.int64) + padding[1]
        text = _spelt(*_runs_of(xs, ys, states, last_row), multi_state)
        *lines, last_line = line.findall(last_line + text)
        parts.append("\n".join([*lines, ""]))
        last_row = int(ys[-1])
    return "".join([*parts, last_line])


def _runs_of(xs: Array, ys: Array, states: Array, last_row: int) -> tuple[Array, Array]:
    """The states and counts of whole rows of cells, with the row ends and gaps before each."""
    breaks = (np.diff(xs) != 1) | (np.diff(ys) != 0) | (states[1:] != states[:-1])
    starts = np.flatnonzero(np.concatenate([[True], breaks]))
    xs, lengths = xs[starts], np.diff(starts, append=len(xs))
    down = np.diff(ys[starts], prepend=last_row)
    gaps = xs.copy()
    gaps[1:] -= (xs + lengths)[:-1] * (down[1:] == 0)
    counts = np.stack([down, gaps, lengths], axis=1).ravel()
    kinds = np.zeros((len(starts), 3), np.int16)
    kinds[:, 0], kinds[:, 2] = _ROW_END, states[starts]
    return kinds.ravel()[counts > 0], counts[counts > 0]


def _spelt(states: Array, counts: Array, multi_state: bool) -> str:
    names = np.array([*(STATE_NAMES if multi_state else "bo"), "$"], "S2")  # _ROW_END is the last
    # Each run gets a row of equal length, whose unused places hold zero.
    places = len(str(counts.max()))
    rows = np.zeros((len(counts), places + 2), np.uint8)
    rows[:, places:] = names.take(states).view(np.uint8).reshape(-1, 2)
    counted = np.flatnonzero(counts > 1)
    for place in range(places):
        counted = counted[counts[counted] >= 10**place]
        rows[counted, places - 1 - place] = ord("0") + counts[counted] // 10**place % 10
    return rows[rows > 0].tobytes().decode()

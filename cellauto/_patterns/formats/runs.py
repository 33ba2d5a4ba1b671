"""The run-length text that RLE and MCell files share, read and written with NumPy.

In `bo$2bo$3o`, each *run* is an optional count and a symbol. `b` or `.` is dead, `o` is alive, and
`$` ends a row. `A` to `X` are states 1 to 24, and a prefix letter, as in `pA`, adds 24 or a
multiple of it.

Text is read in chunks, so that memory follows the pattern rather than the file. `_RunParser` turns
a chunk into arrays of states and counts, with no Python loop over its characters. `_planes` then
lays those out, and the planes of all the chunks are merged.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NoReturn, SupportsIndex

import numpy as np

from cellauto._core.arrays import TOP_STATE
from cellauto._core.box import Array
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at

RLE_PREFIXES = "pqrstuvwxy"
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"
STATE_NAMES = [".", *(prefix + letter for prefix in ["", *RLE_PREFIXES] for letter in _LETTERS)]

# In an array of states, these stand for `$` and for a character that means nothing.
_ROW_END = -1
_UNKNOWN = -2

_MOST_DIGITS = 18  # in a count, so that it fits an int64
_OVERFLOW = 10**_MOST_DIGITS  # stands for any count with more digits
_CHUNK = 2**18  # characters read at once; each needs tens of bytes meanwhile
_RUNS_PER_PLANE = 2**20
# A chunk is dense if the rectangle of its cells has at most this much area for each character.
_DENSE_AREA_PER_CHARACTER = 8
_BLANKS = bytes(range(ord(" ") + 1))


# Reading


def read_runs(body: str, first_line: int, prefixes: str, multi_state: bool) -> Plane:
    """Read text such as `bo$2bo$3o`. White space may fall anywhere, even inside a count.

    `first_line` is the body's line in its file, for errors. Unless `multi_state`, there are no
    prefixes, and `B` and `O` mean `b` and `o`.
    """
    return Plane.union(_planes(_RunParser(body, first_line, prefixes, multi_state)))


class _RunParser:
    """Yields, for each chunk of text, arrays with a state and a count for each character.

    A run's last character carries its state and count, and the others have a count of 0. So
    `12bo` gives the states [0, 0, 0, 1] and the counts [0, 0, 12, 1].
    """

    def __init__(self, body: str, first_line: int, prefixes: str, multi_state: bool) -> None:
        self._body = body
        self._first_line = first_line
        self._state_table = _state_table(multi_state)
        self._prefixes = prefixes.encode() if multi_state else b""
        self._parsed = 0  # characters before the present chunk, not counting blanks

    def __iter__(self) -> Iterator[tuple[Array, Array]]:
        unfinished = b""  # the start of a run that the last chunk cut through
        for start in range(0, len(self._body), _CHUNK):
            text = unfinished + self._chunk_at(start).translate(None, _BLANKS)
            is_last = start + _CHUNK >= len(self._body)
            may_end_in_prefix = not is_last and text[-1:] in self._prefixes
            whole_runs = (text[:-1] if may_end_in_prefix else text).rstrip(b"0123456789")
            if whole_runs:
                yield self._parse(whole_runs)
            self._parsed += len(whole_runs)
            unfinished = text[len(whole_runs) :]
            if len(unfinished) > _MOST_DIGITS + 1:
                self._refuse_count(len(unfinished) - 1, limits.VAST)
        if unfinished:
            cause = "there is a count with nothing after it. The file may be cut short."
            self._fail(len(unfinished) - 1, cause)

    def _chunk_at(self, start: int) -> bytes:
        return self._body[start : start + _CHUNK].encode("ascii", "replace")

    def _parse(self, text: bytes) -> tuple[Array, Array]:
        characters = np.frombuffer(text, np.uint8)
        states = np.frombuffer(text.translate(self._state_table), np.int8).astype(np.int16)
        digits = characters - np.uint8(ord("0"))  # wraps round, so any other character is large
        is_inside_run = digits < 10
        counts = _run_counts(digits, is_inside_run)
        for multiple, prefix in enumerate(self._prefixes, 1):
            if prefix in text:  # hand each prefix's count on to the letter after it
                precedes_letter = characters[1:] - np.uint8(ord("A")) < len(_LETTERS)
                places = np.flatnonzero((characters[:-1] == prefix) & precedes_letter)
                states[places + 1] += len(_LETTERS) * multiple
                counts[places + 1] = counts[places]
                states[places] = 0
                counts[places] = 0
                is_inside_run[places] = True
        self._check(states, counts, is_inside_run)
        return states, counts

    def _check(self, states: Array, counts: Array, is_inside_run: Array) -> None:
        is_unknown = (states == _UNKNOWN) | (states > TOP_STATE)
        if is_unknown.any():
            cause = "{} is not a cell. Use b and o, or . and A to X, and $ for a row."
            self._fail(is_unknown.argmax(), cause)
        if counts.max() > limits.RUN_COUNT.most:
            place = int((counts > limits.RUN_COUNT.most).argmax())
            count = int(counts[place])
            self._refuse_count(place, limits.VAST if count == _OVERFLOW else count)
        is_zero = (counts == 0) & ~is_inside_run
        if is_zero.any():  # some programs take it for 0, and some for 1
            self._fail(is_zero.argmax(), "{} has a count of 0. Remove the run.")

    def _refuse_count(self, place: int, count: int) -> None:
        with errors_at(self._line_at(self._offset_of(place))):
            limits.RUN_COUNT.check(count)

    def _fail(self, place: SupportsIndex, cause: str) -> NoReturn:
        """Raise an error about a character of the chunk, which takes the place of {} in `cause`."""
        offset = self._offset_of(place)
        raise CellautoError(f"{self._line_at(offset)}: {cause.format(repr(self._body[offset]))}")

    def _offset_of(self, place: SupportsIndex) -> int:
        """The offset in the body, which has blanks, of a place in the chunk, which has none."""
        to_skip = self._parsed + int(place)
        for start in itertools.count(0, _CHUNK):
            visible = np.flatnonzero(np.frombuffer(self._chunk_at(start), np.uint8) > ord(" "))
            if to_skip < len(visible):
                break
            to_skip -= len(visible)
        return start + int(visible[to_skip])

    def _line_at(self, offset: int) -> str:
        number = self._first_line + self._body.count("\n", 0, offset)
        return f"line {number}"


def _state_table(multi_state: bool) -> bytes:
    """A table for `bytes.translate`, from each character to its state as a signed byte."""
    states = np.full(256, _UNKNOWN, np.int8)
    states[list(b"b.0123456789")] = 0
    states[list(b"oxyz*")] = 1
    states[ord("A") : ord("X") + 1] = np.arange(1, len(_LETTERS) + 1)
    states[ord("$")] = _ROW_END
    if not multi_state:  # a two-state file may be written in capitals
        states[list(b"BO")] = 0, 1
    return states.tobytes()


def _run_counts(digits: Array, is_digit: Array) -> Array:
    """For each character, the count written before it, or 1 if there is none. A digit gets 0.

    Nearly all counts have one digit or none, so only the others are looked at again.
    """
    # Each symbol starts at 1. Adding `digit - 1` makes that the digit before it, if there is one.
    units = (~is_digit).view(np.uint8)
    has_count = is_digit[:-1] & ~is_digit[1:]  # item i is about character i + 1
    units[1:] += (digits[:-1] - np.uint8(1)) * has_count
    counts = units.astype(np.int64)
    longer = np.flatnonzero(has_count[1:] & is_digit[:-2]) + 2  # the runs with digits still to add
    for power in range(1, _MOST_DIGITS):  # the tens, the hundreds and so on, reading leftwards
        counts[longer] += digits[longer - power - 1] * np.int64(10**power)
        has_more = (longer > power + 1) & is_digit.take(longer - power - 2, mode="clip")
        longer = longer[has_more]
    counts[longer] = _OVERFLOW
    return counts


def _planes(parser: _RunParser) -> Iterator[Plane]:
    """Lay out the runs of each chunk, from where the chunk before it stopped.

    A dense chunk becomes a raster at once. Sparse ones wait until there are a million runs, since
    merging such planes costs more than making them.
    """
    x = y = 0
    total_count = population = 0
    sparse_chunks: list[tuple[Array, ...]] = []  # each as the arguments of `Plane.from_runs`
    for states, counts in parser:
        total_count += int(counts.sum())
        limits.RUN_TOTAL.check(total_count)
        population += int((counts * (states > 0)).sum())
        limits.LISTED_CELLS.check(population)

        row_ends = np.flatnonzero(states == _ROW_END)
        rows_down = counts[row_ends]  # how far each `$` moves down: 3 for `3$`
        counts[row_ends] = 0
        # Where each run stops and each row starts, if the chunk's rows are laid end to end.
        run_stops = x + np.cumsum(counts)
        row_starts = np.append(0, run_stops[row_ends])
        row_lengths = np.diff(row_starts, append=run_stops[-1])
        row_ys = y + np.append(0, np.cumsum(rows_down))
        width, height = int(row_lengths.max()), int(row_ys[-1]) - y + 1

        if width * height <= _DENSE_AREA_PER_CHARACTER * len(states):
            # In the flattened raster, a `$` is a dead run that reaches the start of a later row.
            states[row_ends] = 0
            counts[row_ends] = rows_down * width - row_lengths[:-1]
            cells = np.zeros(width * height, np.uint8)
            cells[x : x + counts.sum()] = np.repeat(states.astype(np.uint8), counts)
            yield Plane(Raster(cells.reshape(height, width)), 0, y)
        else:
            live = np.flatnonzero(states > 0)
            rows = np.searchsorted(row_ends, live)
            lengths = counts[live]
            xs = run_stops[live] - lengths - row_starts[rows]
            sparse_chunks.append((xs, row_ys[rows], lengths, states[live].astype(np.uint8)))
        x, y = int(row_lengths[-1]), int(row_ys[-1])

        waiting_runs = sum(len(run_xs) for run_xs, *_ in sparse_chunks)
        if waiting_runs >= _RUNS_PER_PLANE:
            yield _join_chunks(sparse_chunks)
            sparse_chunks.clear()
    if sparse_chunks:
        yield _join_chunks(sparse_chunks)


def _join_chunks(chunks: list[tuple[Array, ...]]) -> Plane:
    xs, ys, lengths, states = map(np.concatenate, zip(*chunks))
    return Plane.from_runs(xs, ys, lengths, states)


# Writing


def write_runs(plane: Plane, multi_state: bool, line_width: int, padding: tuple[int, int]) -> str:
    """Write an RLE body, in lines that split no run.

    `padding` is the number of dead columns on the left of the cells, and of dead rows above them.
    """
    box = plane.store.box
    if box is None:
        return ""
    if max(box.width, box.height) > limits.RUN_COUNT.most:
        raise CellautoError("the pattern is too wide or high for RLE. Save it as macrocell (.mc).")
    # Matches as much text as fits on a line, ending in neither a digit nor a prefix letter.
    one_line = re.compile(f".{{0,{line_width - 1}}}[^0-9{RLE_PREFIXES}]")
    parts = []
    last_line = ""  # may have room for runs of the next batch
    last_row = 0
    for xs, ys, states in plane.store.points():
        xs = (xs - box.x).astype(np.int64) + padding[0]
        ys = (ys - box.y).astype(np.int64) + padding[1]
        text = _spell_runs(*_find_runs(xs, ys, states, last_row), multi_state)
        *full_lines, last_line = one_line.findall(last_line + text)
        parts.append("\n".join([*full_lines, ""]))
        last_row = int(ys[-1])
    return "".join([*parts, last_line])


def _find_runs(xs: Array, ys: Array, states: Array, last_row: int) -> tuple[Array, Array]:
    """The states and counts of the runs in some whole rows of live cells, below `last_row`."""
    breaks = (np.diff(xs) != 1) | (np.diff(ys) != 0) | (states[1:] != states[:-1])
    starts = np.flatnonzero(np.concatenate([[True], breaks]))
    lengths = np.diff(starts, append=len(xs))
    lefts = xs[starts]
    rows_down = np.diff(ys[starts], prepend=last_row)
    # The dead cells before each run: from the row's start, or from the previous run in its row.
    gaps = lefts.copy()
    gaps[1:] -= (lefts + lengths)[:-1] * (rows_down[1:] == 0)
    # Each live run comes after a run of row ends and a dead one. Either may be empty.
    counts = np.stack([rows_down, gaps, lengths], axis=1).ravel()
    symbols = np.zeros((len(starts), 3), np.int16)
    symbols[:, 0] = _ROW_END
    symbols[:, 2] = states[starts]
    return symbols.ravel()[counts > 0], counts[counts > 0]


def _spell_runs(states: Array, counts: Array, multi_state: bool) -> str:
    """The text of some runs, such as `12bo$`.

    Each run gets one row of a byte array, with its count right-aligned and then two places for its
    symbol. The unused places stay 0, and are dropped when the rows are joined.
    """
    state_names = STATE_NAMES if multi_state else ["b", "o"]
    names = np.array([*state_names, "$"], "S2")  # _ROW_END is the index of the last
    digits = len(str(counts.max()))
    rows = np.zeros((len(counts), digits + 2), np.uint8)
    rows[:, digits:] = names.take(states).view(np.uint8).reshape(-1, 2)
    longer = np.flatnonzero(counts > 1)  # the runs with digits still to write
    for power in range(digits):
        longer = longer[counts[longer] >= 10**power]
        rows[longer, digits - 1 - power] = ord("0") + counts[longer] // 10**power % 10
    return rows[rows > 0].tobytes().decode()

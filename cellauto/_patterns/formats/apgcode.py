"""Catagolue's apgcodes, such as xq4_153: a kind, a number, and the cells in strips of five rows.

The kind is `xs` for a still life, with its population, or `xp` for an oscillator or `xq` for a
spaceship, with its period. The cells are in extended Wechsler format:

- `0` to `v` is one column of a strip, as five bits with the top cell lowest.
- `w` is two empty columns, `x` is three, and `y0` to `yz` are 4 to 39.
- `z` starts the next strip.

With more than two states there is a *layer* of such text for each bit of the cells' numbers, and
`_` separates the layers. `_core.code_numbers` says which state each number stands for.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from cellauto._core.arrays import TOP_STATE
from cellauto._core.box import Array, Cells
from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._patterns.formats.sniffing import text_format
from cellauto._support import limits
from cellauto._support.errors import CellautoError

extensions = (".apg",)

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_CODE = re.compile(
    r"x(?P<kind>[spq])(?P<number>[0-9]{1,18})_(?P<layers>[0-9a-z]+(?:_[0-9a-z]+){0,9})"
)
_TOKEN = re.compile("y.|.")
_STRIP_ROWS = 5
_GAP_WIDTHS = {"w": 2, "x": 3} | {f"y{digit}": 4 + n for n, digit in enumerate(_DIGITS)}
_GAP_TOKENS = {width: token for token, width in _GAP_WIDTHS.items()}
_EMPTY_COLUMNS = re.compile("0{2,39}")


def recognises(source: Source) -> bool:
    """Whether the text is one word that starts like an apgcode."""
    return text_format(source) == "apgcode"


def read(source: Source) -> RawPattern:
    """Read a code. The cells of a multi-state one keep their numbers until they get a rule."""
    limits.APGCODE.check(len(source.text))
    code = _CODE.fullmatch(source.text.strip().lower())
    layers = [_TOKEN.findall(layer) for layer in code["layers"].split("_")] if code else []
    if not code or any(tokens[-1] == "y" for tokens in layers):  # a y needs a digit after it
        raise CellautoError("this is not a whole apgcode, such as xq4_153.")
    # Each cell's number, by its (x, y). A layer adds its bit to the cells that it holds.
    numbers: Counter[tuple[int, int]] = Counter()
    for bit, tokens in enumerate(layers):
        numbers.update(dict.fromkeys(_cells_of_layer(tokens), 1 << bit))
    promised = code["number"]
    if code["kind"] == "s" and int(promised) != len(numbers):
        raise CellautoError(
            f"xs{promised} promises {promised} cells, but the code has {len(numbers)}."
        )
    xs, ys = np.array(list(numbers), np.int64).reshape(-1, 2).T
    stored, code_numbers = _fit_in_bytes(np.array(list(numbers.values()), int))
    plane = Plane.from_points(xs, ys, stored)
    pattern = Pattern(plane, _code_numbers=code_numbers if len(layers) > 1 else None)
    box = plane.box
    return RawPattern(pattern, size=(box.width, box.height) if box else None)


def _cells_of_layer(tokens: list[str]) -> Iterator[tuple[int, int]]:
    x = y = 0
    for token in tokens:
        if token == "z":
            x, y = 0, y + _STRIP_ROWS
        elif token in _GAP_WIDTHS:
            x += _GAP_WIDTHS[token]
        else:
            column = _DIGITS.index(token)
            yield from ((x, y + row) for row in range(_STRIP_ROWS) if column >> row & 1)
            x += 1


def _fit_in_bytes(numbers: Array) -> tuple[Cells, Sequence[int]]:
    """A byte for each cell, and a table of the number that each byte stands for.

    If all the numbers fit a byte they stand for themselves. Otherwise each byte is an index into
    the sorted distinct numbers, among which 0 and 1 keep their places.
    """
    distinct = np.union1d(numbers, [0, 1])
    if distinct[-1] <= TOP_STATE:
        return numbers.astype(np.uint8), range(TOP_STATE + 1)
    if len(distinct) > TOP_STATE + 1:
        raise CellautoError(f"the apgcode has more than {TOP_STATE + 1} states. Check it.")
    return np.searchsorted(distinct, numbers).astype(np.uint8), tuple(distinct.tolist())


def encode(numbers: Array) -> str:
    """The layers of a code, without its kind and number, for a trimmed array of code numbers."""
    bits = range(int(numbers.max()).bit_length())
    return "_".join(_encode_layer(numbers >> bit & 1) for bit in bits)


def _encode_layer(cells: Array) -> str:
    height, width = cells.shape
    strips = np.pad(cells, ((0, -height % _STRIP_ROWS), (0, 0))).reshape(-1, _STRIP_ROWS, width)
    # The five cells of each column as one number, in a list [strip][x].
    columns = (strips << np.arange(_STRIP_ROWS)[:, None]).sum(axis=1).tolist()
    texts = ("".join(_DIGITS[column] for column in strip).rstrip("0") for strip in columns)
    layer = _EMPTY_COLUMNS.sub(lambda zeros: _GAP_TOKENS[len(zeros[0])], "z".join(texts))
    return layer.rstrip("z") or "0"

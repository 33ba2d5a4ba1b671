"""Catagolue's apgcodes, such as xq4_153: a kind, a number, and the cells in strips of five rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cellauto._core.arrays import TOP_STATE
from cellauto._core.box import Array, Cells
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern, Source
from cellauto._patterns.formats.sniffing import text_format
from cellauto._support import limits
from cellauto._support.errors import CellautoError

extensions = (".apg",)

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_CODE = re.compile(r"x([spq])([0-9]{1,18})_([0-9a-z]+(?:_[0-9a-z]+){0,9})")
_STRIP = 5


def recognises(source: Source) -> bool:
    return text_format(source) == "apgcode"


def read(source: Source) -> RawPattern:
    limits.APGCODE.check(len(source.text))
    found = _CODE.fullmatch(source.text.strip().lower())
    layers = found[3].split("_") if found else []
    if not found or any(re.sub("y.", "", layer).endswith("y") for layer in layers):
        raise CellautoError("this is not a whole apgcode, such as xq4_153.")
    states: Counter[tuple[int, int]] = Counter()
    for bit, layer in enumerate(layers):
        states.update(dict.fromkeys(_cells(layer), 1 << bit))
    if found[1] == "s" and int(found[2]) != len(states):
        raise CellautoError(
            f"xs{found[2]} promises {found[2]} cells, but the code has {len(states)}."
        )
    xs, ys = np.array(list(states), np.int64).reshape(-1, 2).T
    stored, numbers = _as_bytes(np.array(list(states.values()), int))
    plane = Plane.from_points(xs, ys, stored)
    pattern = replace(Pattern(plane), _code_numbers=numbers if layers[1:] else None)
    return RawPattern(pattern, size=plane.box[2:] if plane.box else None)


def _as_bytes(numbers: Array) -> tuple[Cells, Sequence[int]]:
    """A byte for each cell's number, and the number that each byte stands for."""
    distinct = np.union1d(numbers, [0, 1])
    if distinct[-1] <= TOP_STATE:
        return numbers.astype(np.uint8), range(TOP_STATE + 1)
    if len(distinct) > TOP_STATE + 1:
        raise CellautoError(f"the apgcode has more than {TOP_STATE + 1} states. Check it.")
    return np.searchsorted(distinct, numbers).astype(np.uint8), tuple(distinct.tolist())


def _cells(layer: str) -> Iterator[tuple[int, int]]:
    x = y = 0
    for token in re.findall("y.|.", layer):
        if token == "z":
            x, y = 0, y + _STRIP
        elif token[0] in "wxy":
            x += "wxy".index(token[0]) + 2 + _DIGITS.index(token[1:])
        else:
            yield from ((x, y + bit) for bit in range(_STRIP) if _DIGITS.index(token) >> bit & 1)
            x += 1


def encode(numbers: Array) -> str:
    """The part after the kind, for a trimmed array of code numbers: a layer for each bit."""
    bits = range(int(numbers.max()).bit_length())
    return "_".join(_layer(numbers >> bit & 1).rstrip("z") or "0" for bit in bits)


def _layer(cells: Array) -> str:
    padded = np.pad(cells, ((0, -len(cells) % _STRIP), (0, 0))).reshape(-1, _STRIP, cells.shape[1])
    columns = (padded << np.arange(_STRIP)[:, None]).sum(axis=1).tolist()
    strips = ("".join(_DIGITS[column] for column in strip).rstrip("0") for strip in columns)

    def gap(zeros: re.Match[str]) -> str:
        return "wx"[len(zeros[0]) - 2] if len(zeros[0]) < 4 else "y" + _DIGITS[len(zeros[0]) - 4]

    return re.sub("0{2,39}", gap, "z".join(strips))

"""Catagolue's apgcodes, such as xq4_153: a kind, a number, and the cells in strips of five rows."""

import re

import numpy as np

from cellauto import _limits
from cellauto._core.box import Cells
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern, Source
from cellauto._errors import CellautoError
from cellauto._formats.sniffing import text_format

extensions = (".apg",)

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_CODE = re.compile(r"x([spq])([0-9]{1,18})_([0-9a-z]+)")
_STRIP = 5


def recognises(source: Source) -> bool:
    return text_format(source) == "apgcode"


def read(source: Source) -> RawPattern:
    _limits.APGCODE.check(len(source.text))
    found = _CODE.fullmatch(source.text.strip().lower())
    if not found or re.sub("y.", "", found[3]).endswith("y"):
        raise CellautoError("this is not a whole two-state apgcode, such as xq4_153.")
    cells, x, y = [], 0, 0
    for token in re.findall("y.|.", found[3]):
        if token == "z":
            x, y = 0, y + _STRIP
        elif token[0] in "wxy":
            x += "wxy".index(token[0]) + 2 + _DIGITS.index(token[1:])
        else:
            cells += [(x, y + bit) for bit in range(_STRIP) if _DIGITS.index(token) >> bit & 1]
            x += 1
    if found[1] == "s" and int(found[2]) != len(cells):
        raise CellautoError(
            f"xs{found[2]} promises {found[2]} cells, but the code has {len(cells)}."
        )
    xs, ys = np.array(cells, np.int64).reshape(-1, 2).T
    plane = Plane.from_points(xs, ys)
    return RawPattern(Pattern(plane), size=plane.box[2:] if plane.box else None)


def encode(cells: Cells) -> str:
    """The part after the underscore, for one orientation of a trimmed two-state array."""
    padded = np.pad(cells, ((0, -len(cells) % _STRIP), (0, 0))).reshape(-1, _STRIP, cells.shape[1])
    columns = (padded << np.arange(_STRIP)[:, None]).sum(axis=1).tolist()
    strips = ("".join(_DIGITS[column] for column in strip).rstrip("0") for strip in columns)

    def gap(zeros: re.Match[str]) -> str:
        return "wx"[len(zeros[0]) - 2] if len(zeros[0]) < 4 else "y" + _DIGITS[len(zeros[0]) - 4]

    return re.sub("0{2,39}", gap, "z".join(strips))

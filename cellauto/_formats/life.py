"""Life 1.05 (blocks of pictures) and Life 1.06 (a coordinate pair a line)."""

import re

import numpy as np

from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern, Source
from cellauto._errors import CellautoError, brief, located, warn
from cellauto._formats.lines import numbered, require_two_states
from cellauto._formats.plaintext import read_picture

extensions = (".lif", ".life")

_SIGNATURE = re.compile(r"\s*#Life\s*1\.0([56])", re.IGNORECASE)
_PAIR = re.compile(r"([+-]?[0-9]{1,18})[\s,]+([+-]?[0-9]{1,18})")


def recognises(source: Source) -> bool:
    return _SIGNATURE.match(source.text) is not None


def read(source: Source) -> RawPattern:
    signature = _SIGNATURE.match(source.text)
    pictures = signature is not None and signature[1] == "5"
    rule = None
    cells: list[tuple[int, int]] = []
    blocks: list[tuple[tuple[int, int], list[tuple[int, str]]]] = [((0, 0), [])]
    for number, line in numbered(source.text):
        tag = line[:2].upper()
        if tag == "#R" and line[2:3].isspace():
            rule = line[2:].strip()
        elif line.upper() == "#N":
            rule = "B3/S23"
        elif tag == "#P" and pictures:
            blocks.append((_pair(number, line[2:].strip() or "0 0"), []))
        elif not line.startswith("#"):
            if pictures:
                blocks[-1][1].append((number, line))
            else:
                cells.append(_pair(number, line))
    for corner, rows in blocks:
        cells += [cell[:2] for cell in Pattern(read_picture(rows).moved(*corner)).cells()]
    xs, ys = np.array(cells, np.int64).reshape(-1, 2).T
    return RawPattern(Pattern(Plane.from_points(xs, ys)), rule)


def _pair(number: int, text: str) -> tuple[int, int]:
    if found := _PAIR.fullmatch(text):
        return int(found[1]), int(found[2])
    with located(f"line {number}"):
        raise CellautoError(f"expected x and y, two whole numbers, not {brief(text)}.")


def write(raw: RawPattern) -> bytes:
    require_two_states(raw, "Life 1.06")
    lines = ["#Life 1.06"]
    if raw.rule not in (None, "B3/S23"):
        lines.append(f"#R {raw.rule}")
        if ":" in raw.rule:
            warn("Other programs may read no grid from a Life 1.06 file. Use .rle to keep it.")
    lines += (f"{x} {y}" for x, y, _ in raw.cells.cells())
    return "\n".join([*lines, ""]).encode()

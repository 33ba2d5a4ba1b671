"""Life 1.05 (blocks of pictures) and Life 1.06 (a coordinate pair a line)."""

import re

import numpy as np

from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern, Source
from cellauto._errors import CellautoError, brief, located, warn
from cellauto._formats.lines import (
    integer,
    numbered,
    require_two_states,
    time_notes,
    with_time_notes,
)
from cellauto._formats.plaintext import read_picture
from cellauto._formats.sniffing import LIFE_SIGNATURE, text_format

extensions = (".lif", ".life")

_PAIR = re.compile(r"([+-]?[0-9]+)[\s,]+([+-]?[0-9]+)")


def recognises(source: Source) -> bool:
    return text_format(source) == "life"


def read(source: Source) -> RawPattern:
    signature = LIFE_SIGNATURE.search(source.text)
    pictures = signature is None or signature[1] == "5"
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
    vast = any(abs(x) + abs(y) >= 2**61 for x, y in cells)
    xs, ys = np.array(cells, object if vast else np.int64).reshape(-1, 2).T
    return with_time_notes(RawPattern(Pattern(Plane.from_points(xs, ys)), rule), source.text)


def _pair(number: int, text: str) -> tuple[int, int]:
    found = _PAIR.fullmatch(text)
    if found and len(text) < 100:  # the usual case, a million times over
        return int(found[1]), int(found[2])
    with located(f"line {number}"):
        if not found:
            raise CellautoError(f"expected x and y, two whole numbers, not {brief(text)}.")
        return integer(found[1]), integer(found[2])


def write(raw: RawPattern) -> bytes:
    require_two_states(raw, "Life 1.06")
    lines = ["#Life 1.06", *time_notes("#D", raw)]
    if raw.rule and raw.rule != "B3/S23":
        lines.append(f"#R {raw.rule}")
    if raw.generation % 2 and (raw.rule or "").startswith("B0"):
        warn("Other programs read no generation from Life 1.06, and B0 rules need it. Use .rle.")
    lines += (f"{x} {y}" for x, y, _ in raw.cells.cells())
    return "\n".join([*lines, ""]).encode()

"""Life 1.05 (blocks of pictures) and Life 1.06 (a coordinate pair a line)."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice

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
from cellauto._formats.plaintext import checked_row
from cellauto._formats.sniffing import LIFE_SIGNATURE, text_format

extensions = (".lif", ".life")

_CELLS_AT_ONCE = 2**20
_RULE = re.compile(r"(?im)^[ \t]*#(?:R[ \t]+(\S.*)|N[ \t]*$)")  # N is the normal rule, Life
_PAIR = re.compile(r"([+-]?[0-9]+)[\s,]+([+-]?[0-9]+)")


def recognises(source: Source) -> bool:
    return text_format(source) == "life"


def read(source: Source) -> RawPattern:
    signature = LIFE_SIGNATURE.search(source.text)
    cells = _cells(source.text, pictures=signature is None or signature[1] == "5")
    batches = iter(lambda: list(islice(cells, _CELLS_AT_ONCE)), [])
    plane, rule = Plane.union(map(_plane_of, batches)), None
    for found in _RULE.finditer(source.text):
        rule = found[1].strip() if found[1] else "B3/S23"
    return with_time_notes(RawPattern(Pattern(plane), rule), source.text)


def _cells(text: str, pictures: bool) -> Iterator[tuple[int, int]]:
    left = y = 0
    for number, line in numbered(text):
        if line[0] == "#":
            if pictures and line[:2].upper() == "#P":
                left, y = _pair(number, line[2:].strip() or "0 0")
        elif pictures:
            for x, mark in enumerate(checked_row(number, line), left):
                if mark != ".":
                    yield x, y
            y += 1
        else:
            yield _pair(number, line)


def _plane_of(cells: list[tuple[int, int]]) -> Plane:
    numbers = list(chain.from_iterable(cells))
    vast = max(-min(numbers), max(numbers)) >= 2**61
    return Plane.from_points(*np.array(numbers, object if vast else np.int64).reshape(-1, 2).T)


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
    file = io.StringIO()
    file.writelines(f"{line}\n" for line in lines)
    file.writelines(f"{x} {y}\n" for x, y, _ in raw.cells.cells())
    return file.getvalue().encode()

"""The settings of one output."""

import math
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, TypedDict

import numpy as np

from cellauto._core.box import Box
from cellauto._core.lattices import Lattice, lattice_for
from cellauto._core.palettes import PALETTES, parse_palette
from cellauto._core.pattern import Pattern
from cellauto._support import limits
from cellauto._support.errors import CellautoError, FieldError, LimitError, short_repr
from cellauto._support.fields import Fields, Positive, ReadBy, array_schema, comma_list, one_of
from cellauto._support.files import PathLike
from cellauto._support.limits import FRAME_SIDE, Limit
from cellauto._support.numbers import (
    parse_bytes,
    parse_integer,
    parse_integers,
    parse_number,
    parse_size,
)


def parse_box(value: Any) -> Box:
    box = Box(*parse_integers(value, 4, "[x, y, width, height]"))
    if box.width < 1 or box.height < 1:
        raise CellautoError(f"the box {box} is empty. Its width and height must be at least 1.")
    return box


def _window(value: Any) -> Box | str:
    if isinstance(value, str) and value.strip().isalpha():
        if (name := value.strip().lower()) not in ("fit", "follow"):
            raise CellautoError(
                f"{short_repr(value)} is not fit, follow, or a box [x, y, width, height]."
            )
        return name
    return parse_box(value)


def _palette(value: Any) -> Any:
    parse_palette(value)
    return {str(state): value[state] for state in value} if isinstance(value, Mapping) else value


def _size(value: Any) -> int | tuple[int, int]:
    first, *others = sides = parse_size(value)
    if first is None or None in others:
        raise CellautoError("a picture cannot be endless. Give pixels, as in [1920, 1080].")
    FRAME_SIDE.check(max(filter(None, sides)) * len(others))
    return (first, others[0] or 0) if others else first


def _words(value: Any) -> Any:
    """Without control characters, which no format can hold."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise CellautoError(f"expected text, not {short_repr(value)}.")
    limits.CAPTION.check(len(text := str(value)))
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
    return unicodedata.normalize("NFC", text).strip()


def _sheet(value: Any) -> list[int]:
    listed = comma_list(list(value) if isinstance(value, tuple | range | np.ndarray) else value)
    limits.PANELS.check(len(listed))
    moments = [parse_integer(each, 0) for each in listed]
    if not moments or len(set(moments)) < len(moments):
        raise CellautoError("list each generation once, as in [0, 1, 2, 4].")
    return moments


def _loop(value: Any) -> str | None:
    if (word := str(value).strip().lower()) not in ("seamless", "true", "false"):
        raise CellautoError(f"unknown value {short_repr(value)}. Write `loop: seamless`.")
    return None if word == "false" else "seamless"


def _plot(value: Any) -> Any:
    return "behaviour" if str(value).strip().lower() in ("behaviour", "behavior") else value


def _number(least: float, most: float) -> Any:
    schema = {"type": "number", "minimum": least, "maximum": most}
    return ReadBy(lambda value: parse_number(value, least, most), schema)


BoxField = Annotated[Any, ReadBy(parse_box, array_schema(4))]
Words = Annotated[str, ReadBy(_words, {"type": ["string", "number"]})]
_PALETTE = {"type": ["string", "array", "object"], "examples": list(PALETTES)}
_SIZE = {"anyOf": [{"type": ["integer", "string"]}, array_schema(2)]}
SizeField = Annotated[Any, ReadBy(_size, _SIZE)] | None
_SHEET = {"type": "array", "items": {"type": "integer"}}
_TRAIL = ReadBy(lambda value: parse_integer(value, 0, 254), {"type": "integer", "maximum": 254})
_BYTES = ReadBy(lambda value: max(parse_bytes(value), 1), {"type": ["integer", "string"]})
_WINDOW = {"anyOf": [{"enum": ["fit", "follow"]}, array_schema(4)]}


class Output(Fields):
    """A file to write. Its extension says what it is."""

    path: str
    fps: Annotated[float, _number(0.01, 1000), "Frames a second."] = 20
    every: Annotated[Positive, "Generations between frames or rows."] = 1
    growth: Annotated[float, _number(1, 1e6), "Multiplies each gap in turn."] = 1
    scale: Annotated[Positive | None, "Pixels a cell."] = None
    size: Annotated[SizeField, "The most pixels along a side, or the exact frame."] = None
    palette: Annotated[Any, ReadBy(_palette, _PALETTE)] = "classic"
    window: Annotated[Any, ReadBy(_window, _WINDOW), "The part shown."] = None
    zoom_from: Annotated[BoxField, "A box from which a film zooms to the window."] = None
    grid_lines: bool = False
    label: Annotated[bool, "Show the generation."] = False
    caption: Annotated[Words, "A line of text below."] = ""
    legend: Annotated[bool, "Show a key to the states."] = False
    lattice: Annotated[str, one_of("square", "hexagonal", "triangular")] | None = None
    trail: Annotated[int, _TRAIL, "Generations over which dead cells fade."] = 0
    inset: Annotated[str | None, "A measure to plot beside a film."] = None
    loop: Annotated[str, ReadBy(_loop, {"enum": ["seamless"]})] | None = None
    max_bytes: Annotated[int, _BYTES, "The largest that the file may be."] = 0
    sheet: Annotated[Any, ReadBy(_sheet, _SHEET), "Generations, side by side."] = ()
    plot: Annotated[Annotated[str, ReadBy(_plot)] | None, "A measure, or one of its columns."] = (
        None
    )
    against: Annotated[list[str], ReadBy(comma_list), "A varied key, or two for a heat map."] = []
    view: Annotated[str, one_of("butterfly", "verdicts", "soups", "summary")] | None = None
    short_forms = [{"type": "string"}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        return {"path": os.fspath(short)} if isinstance(short, str | os.PathLike) else short

    def check(self) -> None:
        try:
            FRAME_SIDE.check(self.scale or 1)  # or not even one cell fits
        except LimitError as error:
            raise FieldError(str(error), ("scale",)) from None

    @property
    def extension(self) -> str:
        return Path(self.path).suffix.lower()

    @property
    def frame(self) -> tuple[int, int] | None:
        """The picture's exact size, if that was given."""
        return self.size if isinstance(self.size, tuple) else None

    def lattice_of(self, seed: Pattern) -> Lattice:
        name = self.lattice or ("square" if self.scale == 1 else None)
        return lattice_for(seed, name, whole=self.window is None and not self.zoom_from)

    @property
    def needs_study(self) -> bool:
        return bool(self.against) or self.view == "summary"

    def require_only(self, accepted: frozenset[str]) -> None:
        """Refuse an option that would have no effect."""
        if unused := self.given - accepted - {"path", *["loop"] * (self.loop is None)}:
            takes = ", ".join(sorted(accepted)) or "no options"
            raise CellautoError(f"`{min(unused)}` means nothing here. This output takes {takes}.")

    def settings(self) -> dict[str, Any]:
        """The options that were given, without the path."""
        return {name: getattr(self, name) for name in sorted(self.given - {"path"})}

    def moments(self, generations: int) -> Iterator[int]:
        """The generations shown, counted from the first. Growing gaps end on the last."""
        if self.sheet:
            yield from sorted(self.sheet)
            return
        if self.growth == 1:
            yield from range(0, generations + 1, self.every)
            return
        at, gap = 0, Fraction(self.every)
        while at < generations:
            yield at
            at += round(gap)
            gap = Fraction(round(gap * Fraction(self.growth) * 2**60), 2**60)
        yield generations

    def checked_count(self, generations: int, limit: Limit) -> int:
        """How many moments there are, which must be within the limit."""
        if self.growth == 1:
            count = generations // self.every + 1
        else:
            rate = Fraction(self.growth) - 1
            total = 1 + generations * rate / self.every
            estimate = (math.log(total.numerator) - math.log(total.denominator)) / math.log1p(rate)
            limit.check(int(estimate))  # before counting them one by one
            count = sum(1 for _ in self.moments(generations))
        limit.check(count)
        return count


class OutputOptions(TypedDict, total=False):
    """The same options as keyword arguments, for type checkers."""

    fps: float
    every: int
    growth: float
    scale: int | None
    size: int | str | Sequence[int] | None
    palette: str | Sequence[str] | Mapping[Any, str]
    window: str | Sequence[int] | None
    zoom_from: Sequence[int] | None
    grid_lines: bool
    label: bool
    caption: str
    legend: bool
    lattice: str | None
    trail: int
    inset: str | None
    loop: str | None
    max_bytes: int | str
    sheet: Sequence[int]
    plot: str | None
    against: str | Sequence[str]
    view: str | None


def output_at(path: PathLike, options: Mapping[str, Any]) -> Output:
    return Output.from_arguments({**options, "path": str(path)})


PICTURE_OPTIONS = frozenset(
    {"scale", "size", "palette", "window", "grid_lines", "label"}
    | {"caption", "legend", "lattice", "trail"}
)
FILM_OPTIONS = frozenset({"fps", "zoom_from", "inset", "loop", "max_bytes"})
TIMING_OPTIONS = frozenset({"every", "growth"})
STILL_EXTENSIONS, FILM_EXTENSIONS = (".png", ".svg", ".pdf"), (".gif", ".mp4", ".webp")

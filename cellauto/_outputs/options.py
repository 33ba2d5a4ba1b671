"""The options of an output, each declared once, as a field of `Output`.

A field's annotation says how its value is read, which `OptionGroup` it is in, and what its
`cellauto run` flag looks like. A plain string there describes the option to editors, and a `ReadBy`
pairs a function that parses the value with its JSON Schema. `kinds` says which groups each kind of
output takes. So a new picture option is one field here, and its line in `OutputOptions` for type
checkers.

The command line lists its flags from this module, which must therefore load without NumPy. That
is why `_core` is imported inside functions.
"""

import math
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypedDict

from cellauto._support import limits
from cellauto._support.errors import CellautoError, FieldError, LimitError, short_repr
from cellauto._support.fields import (
    Fields,
    Positive,
    ReadBy,
    array_schema,
    comma_list,
    one_of,
    split_annotation,
)
from cellauto._support.limits import FRAME_SIDE, Limit
from cellauto._support.numbers import (
    parse_bytes,
    parse_integer,
    parse_integers,
    parse_number,
    parse_size,
)

if TYPE_CHECKING:
    from cellauto._core.box import Box
    from cellauto._core.lattices import Lattice
    from cellauto._core.pattern import Pattern

# A trail is the fading mark that a dead cell leaves. Each cell's countdown starts at the trail's
# length plus 1, and must fit in a byte.
_LONGEST_TRAIL = 254  # generations
# Under `growth`, the gap between frames is a fraction. It is rounded to this denominator, or its
# digits would grow for ever.
_GAP_DENOMINATOR = 2**60
_CONTROL_CHARACTERS = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"


class OptionGroup(Enum):
    """A set of options that kinds of output take together."""

    PICTURE = auto()  # how cells are drawn, in a still or a film
    FILM = auto()  # for moving pictures only
    TIMING = auto()  # which generations are shown or measured


class OptionFlag(NamedTuple):
    """How an option appears among the flags of `cellauto run`."""

    metavar: str | None  # what --help calls its value, or None for a switch
    help: str
    bare_value: str | None = None  # what the flag means when it is given no value


def _read_box(value: Any) -> "Box":
    from cellauto._core.box import Box

    box = Box(*parse_integers(value, 4, "[x, y, width, height]"))
    if box.width < 1 or box.height < 1:
        raise CellautoError(f"the box {box} is empty. Its width and height must be at least 1.")
    return box


def _read_window(value: Any) -> "Box | str":
    if not (isinstance(value, str) and value.strip().isalpha()):
        return _read_box(value)
    name = value.strip().lower()
    if name not in ("fit", "follow"):
        raise CellautoError(
            f"{short_repr(value)} is not fit, follow, or a box [x, y, width, height]."
        )
    return name


def _read_palette(value: Any) -> Any:
    """Check a palette, and keep it in a form that a recipe can hold as JSON."""
    from cellauto._core.palettes import parse_palette

    parse_palette(value)
    if isinstance(value, Mapping):
        return {str(state): colour for state, colour in value.items()}
    return value


class _PaletteReader(ReadBy):
    """Reads `palette`. Its schema names the palettes, so it is made only when it is needed."""

    def __init__(self) -> None:
        self.function = _read_palette

    @cached_property
    def schema(self) -> dict[str, Any]:  # type: ignore[override]
        from cellauto._core.palettes import PALETTES

        return {"type": ["string", "array", "object"], "examples": list(PALETTES)}


def _read_size(value: Any) -> int | tuple[int, int]:
    """One number is the most pixels along a side, and two are the exact frame."""
    given = parse_size(value)
    sides = [side for side in given if side is not None]
    if len(sides) < len(given):
        raise CellautoError("a picture cannot be endless. Give pixels, as in [1920, 1080].")
    if len(sides) == 1:
        return sides[0]
    FRAME_SIDE.check(max(sides))
    return sides[0], sides[1]


def _read_caption(value: Any) -> str:
    """Text with spaces in place of control characters, which no format can hold."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise CellautoError(f"expected text, not {short_repr(value)}.")
    text = str(value)
    limits.CAPTION.check(len(text))
    text = re.sub(_CONTROL_CHARACTERS, " ", text)
    return unicodedata.normalize("NFC", text).strip()


def _read_sheet(value: Any) -> list[int]:
    """The generations of a sheet, which is a still that shows several side by side."""
    import numpy as np

    if isinstance(value, tuple | range | np.ndarray):
        value = list(value)
    items = comma_list(value)
    limits.PANELS.check(len(items))
    generations = [parse_integer(item, 0) for item in items]
    if not generations or len(set(generations)) < len(generations):
        raise CellautoError("list each generation once, as in [0, 1, 2, 4].")
    return generations


def _read_loop(value: Any) -> str | None:
    word = str(value).strip().lower()
    if word not in ("seamless", "true", "false"):
        raise CellautoError(f"unknown value {short_repr(value)}. Write `loop: seamless`.")
    return None if word == "false" else "seamless"


def _read_plot(value: Any) -> Any:
    return "behaviour" if str(value).strip().lower() in ("behaviour", "behavior") else value


def _number_between(least: float, most: float) -> Any:
    schema = {"type": "number", "minimum": least, "maximum": most}
    return ReadBy(lambda value: parse_number(value, least, most), schema)


BoxField = Annotated[Any, ReadBy(_read_box, array_schema(4))]
CaptionField = Annotated[str, ReadBy(_read_caption, {"type": ["string", "number"]})]
_SIZE = ReadBy(_read_size, {"anyOf": [{"type": ["integer", "string"]}, array_schema(2)]})
SizeField = Annotated[Any, _SIZE] | None


class Output(Fields):
    """A file to write. Its extension says what it is."""

    path: str
    fps: Annotated[
        float,
        _number_between(0.01, 1000),
        OptionGroup.FILM,
        OptionFlag("N", "Frames a second. Default: 20."),
        "Frames a second.",
    ] = 20
    every: Annotated[
        Positive,
        OptionGroup.TIMING,
        OptionFlag("N", "Generations between frames."),
        "Generations between frames or rows.",
    ] = 1
    growth: Annotated[
        float,
        _number_between(1, 1e6),
        OptionGroup.TIMING,
        "Multiplies each gap in turn.",
    ] = 1
    scale: Annotated[
        Positive | None,
        OptionGroup.PICTURE,
        OptionFlag("N", "Pixels a cell."),
        "Pixels a cell.",
    ] = None
    size: Annotated[
        SizeField,
        OptionGroup.PICTURE,
        OptionFlag("WxH", "The exact frame, such as 1920x1080, or the world's longest side."),
        "The most pixels along a side, or the exact frame.",
    ] = None
    palette: Annotated[
        Any,
        _PaletteReader(),
        OptionGroup.PICTURE,
        OptionFlag("NAME", "See 'cellauto list palettes'. Or viridis, or 0=transparent,1=teal."),
    ] = "classic"
    window: Annotated[
        Any,
        ReadBy(_read_window, {"anyOf": [{"enum": ["fit", "follow"]}, array_schema(4)]}),
        OptionGroup.PICTURE,
        OptionFlag("WINDOW", "fit, follow or X,Y,W,H."),
        "The part shown.",
    ] = None
    zoom_from: Annotated[
        BoxField,
        OptionGroup.FILM,
        "A box from which a film zooms to the window.",
    ] = None
    grid_lines: Annotated[bool, OptionGroup.PICTURE] = False
    label: Annotated[
        bool,
        OptionGroup.PICTURE,
        OptionFlag(None, "Show the generation."),
        "Show the generation.",
    ] = False
    caption: Annotated[
        CaptionField,
        OptionGroup.PICTURE,
        OptionFlag("TEXT", "A line below the picture."),
        "A line of text below.",
    ] = ""
    legend: Annotated[
        bool,
        OptionGroup.PICTURE,
        OptionFlag(None, "Show a key to the states."),
        "Show a key to the states.",
    ] = False
    lattice: Annotated[
        Annotated[str, one_of("square", "hexagonal", "triangular")] | None,
        OptionGroup.PICTURE,
        OptionFlag("NAME", "square, hexagonal or triangular. Default: the rule's own."),
    ] = None
    trail: Annotated[
        int,
        ReadBy(
            lambda value: parse_integer(value, 0, _LONGEST_TRAIL),
            {"type": "integer", "maximum": _LONGEST_TRAIL},
        ),
        OptionGroup.PICTURE,
        OptionFlag("N", "Dead cells fade over N generations."),
        "Generations over which dead cells fade.",
    ] = 0
    inset: Annotated[
        str | None,
        OptionGroup.FILM,
        OptionFlag("MEASURE", "Plot it beside the film."),
        "A measure to plot beside a film.",
    ] = None
    loop: Annotated[
        Annotated[str, ReadBy(_read_loop, {"enum": ["seamless"]})] | None,
        OptionGroup.FILM,
        OptionFlag("[seamless]", "Film whole periods.", bare_value="seamless"),
    ] = None
    max_bytes: Annotated[
        int,
        ReadBy(lambda value: max(parse_bytes(value), 1), {"type": ["integer", "string"]}),
        OptionGroup.FILM,
        OptionFlag("SIZE", "Shrink the file to fit, as in 2MB."),
        "The largest that the file may be.",
    ] = 0
    sheet: Annotated[
        Any,
        ReadBy(_read_sheet, {"type": "array", "items": {"type": "integer"}}),
        OptionFlag("N,...", "Those generations side by side, in a still."),
        "Generations, side by side.",
    ] = ()
    plot: Annotated[
        Annotated[str, ReadBy(_read_plot)] | None,
        "A measure, or one of its columns.",
    ] = None
    against: Annotated[list[str], ReadBy(comma_list), "A varied key, or two for a heat map."] = []
    # Which output of a comparison or a study is meant: a film of each world with its twin and their
    # difference, or a table with a row for each rule, for each soup, or for each case's means.
    view: Annotated[str, one_of("butterfly", "verdicts", "soups", "summary")] | None = None
    short_forms = [{"type": "string"}]  # a bare path can stand for a whole output

    @classmethod
    def expanded(cls, short: Any) -> Any:
        return {"path": os.fspath(short)} if isinstance(short, str | os.PathLike) else short

    def check(self) -> None:
        try:
            FRAME_SIDE.check(self.scale or 1)  # a larger scale would not let one cell fit
        except LimitError as error:
            raise FieldError(str(error), ("scale",)) from None

    @property
    def extension(self) -> str:
        """The path's last suffix, in lower case and with its dot."""
        return Path(self.path).suffix.lower()

    @property
    def frame(self) -> tuple[int, int] | None:
        """The picture's exact width and height, if `size` gives both."""
        return self.size if isinstance(self.size, tuple) else None

    @property
    def needs_study(self) -> bool:
        """Whether only a study can write this output."""
        return bool(self.against) or self.view == "summary"

    def lattice_of(self, seed: "Pattern") -> "Lattice":
        """The lattice on which to draw a world. At a pixel a cell, the default is square."""
        from cellauto._core.lattices import lattice_for

        name = self.lattice or ("square" if self.scale == 1 else None)
        return lattice_for(seed, name, whole=self.window is None and not self.zoom_from)

    def require_only(self, accepted: frozenset[str]) -> None:
        """Refuse any option but these, since it would have no effect."""
        unused = self.given - accepted - {"path"}
        if self.loop is None:  # `loop: false` asks for nothing
            unused.discard("loop")
        if unused:
            takes = ", ".join(sorted(accepted)) or "no options"
            raise CellautoError(f"`{min(unused)}` means nothing here. This output takes {takes}.")

    def settings(self) -> dict[str, Any]:
        """The options that were given, without the path."""
        return {name: getattr(self, name) for name in sorted(self.given - {"path"})}

    def moments(self, generations: int) -> Iterator[int]:
        """The generations to show in a run of this length, counted from its start.

        When the gaps grow, the run's last generation is always included.
        """
        if self.sheet:
            yield from sorted(self.sheet)
            return
        if self.growth == 1:
            yield from range(0, generations + 1, self.every)
            return
        moment = 0
        gap = Fraction(self.every)
        while moment < generations:
            yield moment
            moment += round(gap)
            gap *= Fraction(self.growth)
            gap = Fraction(round(gap * _GAP_DENOMINATOR), _GAP_DENOMINATOR)
        yield generations

    def checked_count(self, generations: int, limit: Limit) -> int:
        """Count the frames or rows in a run of this length, and refuse more than the limit."""
        if self.growth == 1:
            count = generations // self.every + 1
        else:
            # Counting one by one could take for ever, so first check an estimate. The gaps are a
            # geometric series, whose sum gives growth ** count = 1 + generations * rate / every.
            rate = Fraction(self.growth) - 1
            total = 1 + generations * rate / self.every
            estimate = (math.log(total.numerator) - math.log(total.denominator)) / math.log1p(rate)
            limit.check(int(estimate))
            count = sum(1 for _ in self.moments(generations))
        limit.check(count)
        return count


class OutputOptions(TypedDict, total=False):
    """The fields of `Output` as keyword arguments, for type checkers. A test keeps them in step."""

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


def output_at(path: str | os.PathLike[str], options: Mapping[str, Any]) -> Output:
    """An output from a path and keyword arguments, which are checked."""
    return Output.from_arguments({**options, "path": str(path)})


# For each field, the extras in its `Annotated`: its reader, group, flag and description.
_ANNOTATION_EXTRAS = {
    name: split_annotation(annotation)[1] for name, annotation in Output.keys.items()
}


def _options_in(group: OptionGroup) -> frozenset[str]:
    return frozenset(name for name, extras in _ANNOTATION_EXTRAS.items() if group in extras)


PICTURE_OPTIONS = _options_in(OptionGroup.PICTURE)
FILM_OPTIONS = _options_in(OptionGroup.FILM)
TIMING_OPTIONS = _options_in(OptionGroup.TIMING)
OPTION_FLAGS = {
    name: extra
    for name, extras in _ANNOTATION_EXTRAS.items()
    for extra in extras
    if isinstance(extra, OptionFlag)
}

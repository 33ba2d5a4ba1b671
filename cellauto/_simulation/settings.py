"""The settings for a seed and a grid, which experiment files and `Simulation` both take.

Each class is a `Fields`, whose annotated attributes are the keys. In an annotation, `ReadBy` names
the function that converts the value as written, and a final string describes the key. A short form
is a value written in place of the whole mapping, such as `grid: 64` for `grid: {size: 64}`.
`expanded` spells it out, and `short_forms` holds its JSON Schema.

The classes' names and docstrings go into the public JSON Schema. Their keys and defaults go into
the digests of stored work, so those cannot change.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np

from cellauto._core.box import Array
from cellauto._core.catagolue import SQUARE_SYMMETRIES, parse_symmetry
from cellauto._core.grid import EDGE_LETTERS, Grid, parse_edges
from cellauto._core.pattern import Pattern
from cellauto._support.errors import CellautoError, FieldError, short_repr
from cellauto._support.fields import (
    Count,
    Fields,
    Integer,
    Point,
    Positive,
    ReadBy,
    Share,
    Size,
    one_of,
)

_EDGES_SCHEMA = {"enum": list(EDGE_LETTERS)}
_SHARES_SCHEMA = {
    "type": ["object", "string"],
    "additionalProperties": {"type": ["number", "string"]},
}


class GridSpec(Fields):
    """A bounded grid. Without one the world is the infinite plane."""

    size: Size | None = None
    edges: Annotated[str, ReadBy(parse_edges, _EDGES_SCHEMA)] | None = None
    # As in Golly, one pair of joined edges may be reversed (`twist`) or offset (`shift`).
    twist: Annotated[str, one_of("x", "y")] | None = None
    shift: Point | None = None
    short_forms = [{"type": ["string", "array", "integer"]}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        """The short forms are a size alone, and from Python a `Grid`."""
        if not isinstance(short, Grid):
            return {"size": short}
        size = short.width, short.height
        return {"size": size, "edges": short.edges, "twist": short.twist, "shift": short.shift}


def _read_shares(value: Any) -> Any:
    """Split text such as tree=0.6,fire=0.01. States are looked up once the rule is known."""
    if not isinstance(value, str):
        return value
    pairs = [re.split("[=:]", part) for part in re.split("[,;]", value) if part.strip()]
    states = {pair[0].strip() for pair in pairs}
    if len(states) < len(pairs) or any(len(pair) != 2 for pair in pairs):
        raise CellautoError(
            f"expected each state once, as in tree=0.6,fire=0.01, not {short_repr(value)}."
        )
    return {state.strip(): share for state, share in pairs}


def symmetry_among(names: Sequence[str]) -> ReadBy:
    """The reader for a key whose value is one of these soup symmetries."""
    return ReadBy(partial(parse_symmetry, among=names), {"enum": list(names)})


class SoupSpec(Fields):
    """Random cells. Without a size it fills the grid."""

    size: Size | None = None
    density: Share = 0.5
    states: Positive = 2
    shares: Annotated[
        Any, ReadBy(_read_shares, _SHARES_SCHEMA), "Of each state, by name or number."
    ] = None
    symmetry: Annotated[str, symmetry_among(SQUARE_SYMMETRIES), "As Catagolue names it."] = "C1"
    short_forms = [{"enum": [None, True]}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        """`soup:` with no value, or with true, takes every default."""
        return {} if short is None or str(short).lower() == "true" else short

    def check(self) -> None:
        if self.shares is not None and self.given & {"density", "states"}:
            raise FieldError("give `shares`, or `density` and `states`, but not both.", ("shares",))


def _read_pattern(value: Any) -> str | Pattern | Array | None:
    if not isinstance(value, str | Pattern | np.ndarray | None):
        raise CellautoError(f"expected text, not {short_repr(value)}.")
    return value


class SeedItem(Fields):
    """A pattern or a soup. It is advanced, flipped, rotated and then placed."""

    pattern: Annotated[
        Any, ReadBy(_read_pattern, {"type": "string"}), "A name, a file, an apgcode, or RLE text."
    ] = None
    soup: SoupSpec = SoupSpec()
    at: Annotated[Point | None, "The top-left of its box."] = None
    flip: Annotated[str, one_of("x", "y")] | None = None
    rotate: Annotated[Integer, "Degrees clockwise."] = 0
    advance: Count = 0  # generations to run it alone before it is placed
    short_forms = [{"type": "string"}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        """The short forms are the word soup, and a pattern alone."""
        if isinstance(short, Pattern | np.ndarray):
            return {"pattern": short}
        if not isinstance(short, str):
            return short
        if short.strip().isdigit():
            raise CellautoError("`seed` is the starting pattern. For a number, use `random_seed`.")
        return {"soup": {}} if short.strip().lower() == "soup" else {"pattern": short}

    def check(self) -> None:
        has_pattern = self.pattern is not None
        has_soup = "soup" in self.given
        if has_pattern == has_soup:
            raise CellautoError("a seed item needs either `pattern` or `soup`, and not both.")


def lists_picture_rows(seed: Sequence[SeedItem]) -> bool:
    """Whether a seed is like [.O., ..O, OOO], whose rows would be laid on top of each other."""
    unplaced = [item.pattern for item in seed if item.at is None and isinstance(item.pattern, str)]
    pictures = [text for text in unplaced if re.fullmatch("[.Oo* ]+", text)]
    return sum(len(text.split()) for text in pictures) > 1

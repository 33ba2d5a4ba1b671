"""The keys of an experiment file."""

from __future__ import annotations

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from cellauto._core.grid import EDGE_LETTERS, checked_edges
from cellauto._errors import CellautoError, brief
from cellauto._fields import (
    Count,
    FieldError,
    Fields,
    Integer,
    Point,
    Positive,
    Share,
    Size,
    as_list,
    one_of,
    read_by,
)
from cellauto._limits import MAX_GENERATIONS
from cellauto._numbers import parse_integer
from cellauto._render.measures import CSV_COLUMNS
from cellauto._render.options import BoxField, Output

VERSION = 1
SETTLED = "settled"
_EDGES = {"enum": list(EDGE_LETTERS)}


def _version(value: Any) -> int:
    if (version := parse_integer(value, 1)) > VERSION:
        raise CellautoError(
            f"this file is version {version}, and this cellauto reads {VERSION}. Upgrade it."
        )
    return version


class GridSpec(Fields):
    """A bounded grid. Without one the world is the infinite plane."""

    size: Size | None = None
    edges: Annotated[str, read_by(checked_edges, _EDGES)] | None = None
    twist: Annotated[str, one_of("x", "y")] | None = None
    shift: Point | None = None

    @classmethod
    def _expanded(cls, short: Any) -> Any:
        return {"size": short}


class CountsSpec(Fields):
    """A rule as counts of live neighbours."""

    birth: Any = None
    survival: Any = None
    states: Integer = 2


class NeighbourhoodSpec(Fields):
    """A shape at some radius, or rows of weights with the cell in the middle."""

    shape: str | None = None
    radius: Integer | None = None
    weights: list[list[Integer]] | None = None

    @classmethod
    def _expanded(cls, short: Any) -> Any:
        return {"shape" if isinstance(short, str) else "weights": short}


class SoupSpec(Fields):
    """Random cells. Without a size it fills the grid."""

    size: Size | None = None
    density: Share = 0.5
    states: Positive = 2

    @classmethod
    def _expanded(cls, short: Any) -> Any:
        return {} if short is None or str(short).lower() == "true" else short


class SeedItem(Fields):
    """A pattern or a soup. It is advanced, flipped, rotated and then placed."""

    pattern: str | None = Field(None, description="A name, a file, an apgcode, or RLE text.")
    soup: SoupSpec = Field(default_factory=SoupSpec)
    at: Point | None = Field(None, description="The top-left of its box.")
    flip: Annotated[str, one_of("x", "y")] | None = None
    rotate: Integer = Field(0, description="Degrees clockwise.")
    advance: Count = 0

    @classmethod
    def _expanded(cls, short: Any) -> Any:
        if not isinstance(short, str):
            return short
        if short.strip().isdigit():
            raise CellautoError("`seed` is the starting pattern. For a number, use `random_seed`.")
        return {"soup": {}} if short.strip().lower() == "soup" else {"pattern": short}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.pattern is None) == ("soup" not in self.model_fields_set):
            raise CellautoError("a seed item needs either `pattern` or `soup`, and not both.")
        return self


def _rule(value: Any) -> Any:
    if isinstance(value, dict):
        return CountsSpec.checked(value).model_dump(exclude_unset=True)
    if not isinstance(value, str):
        raise CellautoError("a rule is text such as B3/S23. For several, use `rules`.")
    return value


def _generations(value: Any) -> int | str:
    if isinstance(value, str) and value.strip().isalpha():
        if value.strip().lower() != SETTLED:
            raise CellautoError(f"expected a whole number or `{SETTLED}`, not {brief(value)}.")
        return SETTLED
    return parse_integer(value, 0)


def _outputs(value: Any) -> Any:
    return [] if value is None else as_list(value)


class CompareSpec(Fields):
    """The soups on which rules are classified."""

    size: Positive | None = None
    density: Share | None = None
    generations: Count | None = None
    soups: Positive | None = None


Version = Annotated[int, read_by(_version, {"const": VERSION})]
RuleField = Annotated[Any, read_by(_rule, {"type": ["string", "object"]})]


class Experiment(Fields):
    """A run of cellauto: a seed, a rule and the files to make."""

    version: Version = VERSION
    title: str | None = None
    rule: RuleField = Field(None, description="By default the seed's own rule, or B3/S23.")
    rules: list[RuleField] | None = Field(None, description="Several rules, side by side.")
    neighbourhood: NeighbourhoodSpec | None = None
    grid: GridSpec | None = None
    seed: Annotated[list[SeedItem], BeforeValidator(as_list)]
    random_seed: Count = 0
    generations: Annotated[Any, read_by(_generations, {"type": ["integer", "string"]})] = 100
    max_generations: Positive = Field(
        MAX_GENERATIONS, description="The bound for `generations: settled`."
    )
    probes: dict[str, BoxField] = Field(default_factory=dict, description="Boxes to count in.")
    engine: str = "auto"
    compare: CompareSpec = Field(default_factory=CompareSpec)
    outputs: Annotated[list[Output], BeforeValidator(_outputs)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.rule is not None and self.rules is not None:
            raise FieldError("give `rule` or `rules`, but not both.", ("rules",))
        loose = [item.pattern or "" for item in self.seed if item.at is None]
        rows = [row for text in loose if re.fullmatch("[.Oo* ]+", text) for row in text.split()]
        if len(rows) > 1:
            raise FieldError("put the rows of a picture on lines below `seed: |`.", ("seed",))
        if self.generations == SETTLED and len(self.rules or ()) > 1:
            raise FieldError(
                "several rules settle at different times. Give a number.", ("generations",)
            )
        for name in self.probes.keys() & set(CSV_COLUMNS):
            raise FieldError(
                "a column of measures has this name. Choose another.", ("probes", name)
            )
        for key in ("rules", "seed"):
            if getattr(self, key) == []:
                raise FieldError("the list is empty. Give at least one item.", (key,))
        return self

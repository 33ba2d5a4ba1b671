"""The keys of an experiment file."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Self

import numpy as np

from cellauto._analysis.classify.settings import USUAL, Settings
from cellauto._core.box import Array
from cellauto._core.catagolue import SQUARE_SYMMETRIES, symmetry_called
from cellauto._core.grid import EDGE_LETTERS, Grid, checked_edges
from cellauto._core.neighbourhood import NeighbourhoodSpec
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._outputs.options import BoxField, Output, Words
from cellauto._outputs.series import CSV_COLUMNS
from cellauto._rules.parsing import parse_rule
from cellauto._rules.written.spec import RuleSpec
from cellauto._support import limits
from cellauto._support.errors import CellautoError, FieldError, errors_in_key, short_repr
from cellauto._support.fields import (
    Count,
    Fields,
    Integer,
    Point,
    Positive,
    ReadBy,
    Share,
    Size,
    as_list,
    comma_list,
    one_of,
    standard_key,
)
from cellauto._support.limits import MAX_GENERATIONS
from cellauto._support.numbers import parse_integer

VERSION = 1
SETTLED = "settled"
_EDGES = {"enum": list(EDGE_LETTERS)}
_VARY = {"type": ["object", "null"], "additionalProperties": {"type": ["array", "object"]}}
_SHARES = {"type": ["object", "string"], "additionalProperties": {"type": ["number", "string"]}}


def _version(value: Any) -> int:
    if (version := parse_integer(value, 1)) > VERSION:
        raise CellautoError(
            f"this file is version {version}, and this cellauto reads {VERSION}. Upgrade it."
        )
    return version


class GridSpec(Fields):
    """A bounded grid. Without one the world is the infinite plane."""

    size: Size | None = None
    edges: Annotated[str, ReadBy(checked_edges, _EDGES)] | None = None
    twist: Annotated[str, one_of("x", "y")] | None = None
    shift: Point | None = None
    short_forms = [{"type": ["string", "array", "integer"]}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        if isinstance(short, Grid):
            own = {"edges": short.edges, "twist": short.twist, "shift": short.shift}
            return {"size": (short.width, short.height), **own}
        return {"size": short}


def _shares(value: Any) -> Any:
    """Also from text such as tree=0.6,fire=0.01. They are read once the rule is known."""
    if not isinstance(value, str):
        return value
    pairs = [re.split("[=:]", part) for part in re.split("[,;]", value) if part.strip()]
    if any(len(pair) != 2 for pair in pairs) or len({pair[0].strip() for pair in pairs}) < len(
        pairs
    ):
        raise CellautoError(
            f"expected each state once, as in tree=0.6,fire=0.01, not {short_repr(value)}."
        )
    return {state.strip(): share for state, share in pairs}


def symmetry_among(names: Sequence[str]) -> ReadBy:
    return ReadBy(partial(symmetry_called, among=names), {"enum": list(names)})


class SoupSpec(Fields):
    """Random cells. Without a size it fills the grid."""

    size: Size | None = None
    density: Share = 0.5
    states: Positive = 2
    shares: Annotated[Any, ReadBy(_shares, _SHARES), "Of each state, by name or number."] = None
    symmetry: Annotated[str, symmetry_among(SQUARE_SYMMETRIES), "As Catagolue names it."] = "C1"
    short_forms = [{"enum": [None, True]}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        return {} if short is None or str(short).lower() == "true" else short

    def check(self) -> None:
        if self.shares is not None and self.given & {"density", "states"}:
            raise FieldError("give `shares`, or `density` and `states`, but not both.", ("shares",))


def _pattern(value: Any) -> str | Pattern | Array | None:
    if not isinstance(value, str | Pattern | np.ndarray | None):
        raise CellautoError(f"expected text, not {short_repr(value)}.")
    return value


class SeedItem(Fields):
    """A pattern or a soup. It is advanced, flipped, rotated and then placed."""

    pattern: Annotated[
        Any, ReadBy(_pattern, {"type": "string"}), "A name, a file, an apgcode, or RLE text."
    ] = None
    soup: SoupSpec = SoupSpec()
    at: Annotated[Point | None, "The top-left of its box."] = None
    flip: Annotated[str, one_of("x", "y")] | None = None
    rotate: Annotated[Integer, "Degrees clockwise."] = 0
    advance: Count = 0
    short_forms = [{"type": "string"}]

    @classmethod
    def expanded(cls, short: Any) -> Any:
        if not isinstance(short, str):
            return {"pattern": short} if isinstance(short, Pattern | np.ndarray) else short
        if short.strip().isdigit():
            raise CellautoError("`seed` is the starting pattern. For a number, use `random_seed`.")
        return {"soup": {}} if short.strip().lower() == "soup" else {"pattern": short}

    def check(self) -> None:
        if (self.pattern is None) == ("soup" not in self.given):
            raise CellautoError("a seed item needs either `pattern` or `soup`, and not both.")


def _rule(value: Any) -> Any:
    if callable(value):
        return parse_rule(value)
    if isinstance(value, int):  # reading it will say how to write one
        return str(value)
    if not isinstance(value, str | dict | Rule):
        raise CellautoError("a rule is text such as B3/S23. For several, use `rules`.")
    return value


def _generations(value: Any) -> int | str:
    if isinstance(value, str) and value.strip().isalpha():
        if value.strip().lower() != SETTLED:
            raise CellautoError(f"expected a whole number or `{SETTLED}`, not {short_repr(value)}.")
        return SETTLED
    return parse_integer(value, 0)


def _outputs(value: Any) -> Any:
    return [] if value is None else as_list(value)


class SoupTrials(Fields):
    """What comparisons and sweeps both say of their soups. Without a value, it is the usual."""

    soups: Positive | None = None
    generations: Count | None = None

    def settings(self, size: int | None, density: float, random_seed: int) -> Settings:
        generations = USUAL.generations if self.generations is None else self.generations
        return Settings(size, density, generations, self.soups or USUAL.soups, random_seed)


class CompareSpec(SoupTrials):
    """The soups on which rules are classified."""

    size: Positive | None = None
    density: Share | None = None


Version = Annotated[int, ReadBy(_version, {"const": VERSION})]
RuleField = Annotated[Any, ReadBy(_rule, RuleSpec)]


class Panel(Fields):
    """One of several worlds side by side. A rule alone is short for this."""

    rule: RuleField = None
    label: Annotated[Words, "In place of the rule's name and verdict."] = ""
    seed: Annotated[list[SeedItem] | None, ReadBy(as_list), "In place of the experiment's."] = None
    short_forms = [{"type": ["string", "object"]}]

    @classmethod
    def checked(cls, data: Any) -> Self:
        if isinstance(data, dict) and not cls.keys.keys().isdisjoint(map(standard_key, data)):
            return super().checked(data)
        return data if isinstance(data, cls) else cls(rule=_rule(data))

    def check(self) -> None:
        if self.seed == []:
            raise FieldError("the list is empty. Give at least one item.", ("seed",))


class Experiment(Fields):
    """A run of cellauto: a seed, a rule and the files to make."""

    version: Version = VERSION
    title: str | None = None
    rule: Annotated[RuleField, "By default the seed's own rule, or B3/S23."] = None
    rules: Annotated[list[Panel] | None, "Several rules, side by side."] = None
    neighbourhood: NeighbourhoodSpec | None = None
    grid: GridSpec | None = None
    seed: Annotated[list[SeedItem], ReadBy(as_list)] = []
    random_seed: Count = 0
    generations: Annotated[Any, ReadBy(_generations, {"type": ["integer", "string"]})] = 100
    max_generations: Annotated[Positive, "The bound for `generations: settled`."] = MAX_GENERATIONS
    probes: Annotated[dict[str, BoxField], "Boxes to count in."] = {}
    vary: Annotated[Any, ReadBy(lambda keys: keys, _VARY), "Dotted keys, and their values."] = None
    repeats: Annotated[Positive | None, "Runs of each, with random_seed counting up."] = None
    measures: Annotated[list[str], ReadBy(comma_list), "See `cellauto list measures`."] = []
    average_from: Annotated[Count | None, "Give means from this generation on."] = None
    engine: str = "auto"
    compare: CompareSpec = CompareSpec()
    outputs: Annotated[list[Output], ReadBy(_outputs)] = []

    def check(self) -> None:
        if "seed" not in self.given and not (self.rules and all(each.seed for each in self.rules)):
            raise FieldError("the key `seed` is needed, and is missing.", ("seed",))
        if self.rule is not None and self.rules is not None:
            raise FieldError("give `rule` or `rules`, but not both.", ("rules",))
        loose = [i.pattern for i in self.seed if i.at is None and isinstance(i.pattern, str)]
        rows = [row for text in loose if re.fullmatch("[.Oo* ]+", text) for row in text.split()]
        if len(rows) > 1:
            raise FieldError("put the rows of a picture on lines below `seed: |`.", ("seed",))
        if self.generations == SETTLED and len(self.rules or ()) > 1:
            raise FieldError(
                "several rules settle at different times. Give a number.", ("generations",)
            )
        if self.average_from is not None:
            with errors_in_key("average_from"):
                self._check_span(self.average_from)
        for name in self.probes.keys() & set(CSV_COLUMNS):
            raise FieldError(
                "a column of measures has this name. Choose another.", ("probes", name)
            )
        for key in ("rules", "seed"):
            if key in self.given and getattr(self, key) == []:
                raise FieldError("the list is empty. Give at least one item.", (key,))

    def _check_span(self, first: int) -> None:
        if self.generations == SETTLED or first > self.generations:
            raise CellautoError(
                f"it is {first:,}, and `generations` is {self.generations}. "
                "Give a number of generations that is at least as large."
            )
        limits.ROWS.check(self.generations - first)

"""What a rule is, whatever family it comes from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.choice import Choice, is_deterministic, stays_uniform
from cellauto._core.forms import Form, after_uniform, weights_in
from cellauto._core.grid import Grid
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.files import PathLike

Colour = tuple[int, int, int]

DEFAULT_RULE = "B3/S23"


class Definition(ABC):
    """A family's own description of one rule. Subclasses are frozen dataclasses."""

    @abstractmethod
    def __str__(self) -> str:
        """The canonical spelling, which the family parses back to an equal value."""

    @abstractmethod
    def lower(self) -> Form:
        """The rule as a `Tally` or a `Tree`."""

    def describe(self) -> str:
        """What the rule does, in words."""
        return f"A rule with {lowered(self).states} states."

    def colours(self) -> Mapping[int, Colour] | None:
        """The colours of states that are kinds of cell. None if they are stages of dying."""
        return None

    def name_in_files(self) -> str:
        """The text that names this rule in a pattern file."""
        return str(self)

    def file_text(self) -> str | None:
        """The rule file that it comes from, which may change while its name does not."""
        return None

    def on_many_rows(self) -> Definition:
        """A 1-D rule as Golly runs it on the plane, each row alone, if Golly can."""
        return self

    def state_names(self) -> Sequence[str]:
        return ("dead", "alive") if self.colours() is None else ()

    def has_parity(self) -> bool:
        """As its form would show, but lowering can be slow."""
        return False

    def has_triangles(self) -> bool:
        return False

    def soup_states(self) -> int | None:
        """How many states its soups should have, if the family knows."""
        return None

    def has_values(self) -> bool:
        """Whether its states stand for evenly spaced values from 0 to 1."""
        return False

    def require_accurate(self) -> None:  # noqa: B027
        """Refuse settings under which its states are too coarse for the model it stands for."""


@lru_cache(maxsize=64)
def lowered(definition: Definition) -> Form:
    return definition.lower()


@dataclass(frozen=True, slots=True, repr=False, init=False)
class Rule:
    """An immutable rule. `Rule(text)` is `parse_rule(text)`; `grid` is set by a suffix there."""

    _definition: Definition
    grid: Grid | None

    def __init__(self, _definition: Definition | RuleLike, grid: Grid | None = None) -> None:
        if not isinstance(_definition, Definition):
            from cellauto._rules.parsing import parse_rule

            parsed = parse_rule(_definition)
            _definition, grid = parsed._definition, grid or parsed.grid
        object.__setattr__(self, "_definition", _definition)
        object.__setattr__(self, "grid", grid)

    def __str__(self) -> str:
        return f"{self._definition}:{self.grid}" if self.grid else str(self._definition)

    def __repr__(self) -> str:
        return f"<Rule {self}>"

    @property
    def states(self) -> int:
        """How many states a cell can be in, counting the dead one."""
        return self.form.states

    @property
    def form(self) -> Form:
        """The rule as engines take it."""
        return lowered(self._definition)

    @property
    def one_dimensional(self) -> bool:
        """Whether its world is one row."""
        return self.form.reach[1] == 0


RuleLike = Rule | PathLike | Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class RuleText:
    """What a family is asked to parse."""

    text: str  # without a grid suffix or outer spaces
    neighbourhood: Neighbourhood | None  # given beside the text, if at all
    parse: Callable[[str], Definition]  # for rules that wrap another

    def error(self, position: int, cause: str) -> CellautoError:
        """An error that points at one character."""
        start = max(0, position - 50)
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : start + 100])
        return CellautoError(
            f"cannot read the rule\n  {shown}\n  {' ' * (position - start)}^ {cause}"
        )


class Family(Protocol):
    """A notation for rules."""

    def parse(self, rule: RuleText) -> Definition | None:
        """None if the text is not in this family's notation; an error if it is, but is wrong."""


def rule_in_words(rule: Rule) -> str:
    form, words = rule.form, rule._definition.describe()
    if after_uniform(form)[0] or not stays_uniform(form, 0):
        words += (
            "\n" if "\n" in words else " "
        ) + "Empty space does not stay empty under this rule."
    return words


def for_world(rule: Rule, grid: Grid | None, box: Box | None) -> Rule:
    """As it runs on that grid or, without one, on cells in that box."""
    one_row = grid.height == 1 if grid else box is None or (box.y, box.height) == (0, 1)
    return rule if one_row else on_many_rows(rule)


def on_many_rows(rule: Rule) -> Rule:
    return Rule(rule._definition.on_many_rows(), rule.grid)


def without_grid(rule: Rule) -> Rule:
    return Rule(rule._definition)


def is_stochastic(rule: Rule) -> bool:
    return not is_deterministic(rule.form)


def require_deterministic(rule: Rule, purpose: str) -> None:
    if is_stochastic(rule):
        raise CellautoError(
            f"{purpose} needs a certain future, and the rule {short_repr(str(rule))} has chance in it. "
            "Run it for a number of generations, or use `compare`."
        )


def weights_of(rule: Rule) -> Array:
    """[y, x], with the cell in the middle: non-zero for each cell that the rule looks at.

    Where that depends on a cell's time and place, it is any that some cell looks at.
    """
    form = rule.form
    forms = list(filter(None, form.forms)) if isinstance(form, Choice) else [form]
    each = [weights_in(part, form.reach) for part in forms]
    alike = all(np.array_equal(weights, each[0]) for weights in each)
    return each[0] if alike else np.any(each, axis=0).astype(int)

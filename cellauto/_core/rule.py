"""What a rule is, whatever family it comes from.

A `Family` parses a `RuleText` into a `Definition`, which prints itself, describes itself and lowers
to a form for the engines. The public `Rule` wraps a definition, together with any grid that the
rule's text named. Built-in families and plugins use these same classes.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.choice import Choice, is_deterministic, stays_uniform
from cellauto._core.forms import Form, padded_weights, uniform_successors
from cellauto._core.grid import Grid
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.files import PathLike

Colour = tuple[int, int, int]  # red, green and blue, from 0 to 255

DEFAULT_RULE = "B3/S23"

_QUOTED_LENGTH = 100  # the most characters of a rule's text that an error shows


class Definition(ABC):
    """A family's own description of one rule.

    Make each subclass a frozen dataclass: equal definitions count as the same rule, and share one
    cached form. A subclass must write `__str__` and `lower`. Every other method is optional, and
    its default suits a Life-like rule. A definition that wraps another should pass on to it the
    methods whose answers it does not change.
    """

    @abstractmethod
    def __str__(self) -> str:
        """The canonical spelling, which the family parses back to an equal value."""

    @abstractmethod
    def lower(self) -> Form:
        """Build the form that engines run, usually a `Tally` or a `Tree`. The result is cached."""

    def describe(self) -> str:
        """What the rule does, in whole sentences, for `cellauto explain`."""
        return f"A rule with {cached_form(self).states} states."

    def colours(self) -> Mapping[int, Colour] | None:
        """The colour of each state, for a rule whose states are different kinds of cell.

        States that are left out get colours from the palette. The default, None, means that the
        states above 1 are stages of dying, which are drawn as a fade.
        """
        return None

    def name_in_files(self) -> str:
        """The text that names this rule in a pattern file. By default it is `str(self)`.

        Override it if the canonical spelling would not survive there: Golly stops reading a rule
        at a space, and a path means nothing on another machine. It must parse back to this rule.
        """
        return str(self)

    def file_text(self) -> str | None:
        """The whole text of the rule file that this rule was read from, or None if there is none.

        A file can change while its name does not, so stored results hold a digest of this text.
        """
        return None

    def on_many_rows(self) -> Definition:
        """The definition to run when the world has more than one row. By default it is this one.

        A form that looks only along its own row is 1-D, and needs a world of one row. To run each
        row of a taller world separately, as Golly does, return a definition whose form has a row
        of zero weights above and below.
        """
        return self

    def state_names(self) -> Sequence[str]:
        """The names of states 0, 1, 2 and so on, for legends, measures and experiment files.

        The list may stop short, and the remaining states are then known by number. The default is
        "dead" and "alive", or no names if the rule has `colours`.
        """
        return ("dead", "alive") if self.colours() is None else ()

    def has_parity(self) -> bool:
        """Whether a cell's rule depends on whether its x, y or generation is even.

        Patterns under such a rule keep their parity when they are moved or centred. The answer
        must agree with the form; it is asked separately because lowering can be slow.
        """
        return False

    def has_triangles(self) -> bool:
        """Whether cells are drawn as triangles, with the flat side up where x + y is even.

        A rule that returns True also has a parity.
        """
        return False

    def soup_states(self) -> int | None:
        """How many states a random soup should use by default, counting state 0.

        Return every state for a rule such as a cyclic one, and 2 where the higher states only mark
        cells. The default, None, leaves the choice to the caller.
        """
        return None

    def has_values(self) -> bool:
        """Whether the states stand for evenly spaced values from 0 to 1, as in Lenia.

        If so, an array of floats is scaled to the states when it is given as cells.
        """
        return False

    def require_accurate(self) -> None:  # noqa: B027
        """Raise `CellautoError` if whole-number states are too coarse for this rule's parameters.

        It is for a rule that approximates a continuous model. It is called before a run and not
        on parsing, so that files which hold such parameters still open.
        """


@lru_cache(maxsize=64)
def cached_form(definition: Definition) -> Form:
    """A definition's form, cached because lowering can be slow."""
    return definition.lower()


@dataclass(frozen=True, slots=True, repr=False, init=False)
class Rule:
    """An immutable rule. `Rule(text)` is `parse_rule(text)`.

    `grid` is the grid that a suffix of the text names, as in `B3/S23:T64,64`, or None.
    """

    _definition: Definition
    grid: Grid | None

    def __init__(self, _definition: Definition | RuleLike, grid: Grid | None = None) -> None:
        if not isinstance(_definition, Definition):
            from cellauto._rules.parsing import parse_rule

            parsed = parse_rule(_definition)
            _definition = parsed._definition
            grid = grid or parsed.grid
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
        return cached_form(self._definition)

    @property
    def one_dimensional(self) -> bool:
        """Whether the rule's world is a single row."""
        _, reach_y = self.form.reach
        return reach_y == 0


RuleLike = Rule | PathLike | Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class RuleText:
    """The text that a family is asked to parse, with what it needs to do so."""

    text: str  # without a grid suffix or outer spaces
    neighbourhood: Neighbourhood | None  # one that the user gave beside the text
    parse: Callable[[str], Definition]  # parses an inner rule, for a notation that wraps another

    def error(self, position: int, cause: str) -> CellautoError:
        """Make an error that quotes the text and points at one character of it."""
        start = max(0, position - _QUOTED_LENGTH // 2)
        excerpt = self.text[start : start + _QUOTED_LENGTH]
        printable = "".join(c if c.isprintable() else " " for c in excerpt)
        indent = " " * (position - start)
        return CellautoError(f"cannot read the rule\n  {printable}\n  {indent}^ {cause}")


class Family(Protocol):
    """A notation for rules. Any module or object with a `parse` function is one."""

    def parse(self, rule: RuleText) -> Definition | None:
        """Read a rule, or return None if the text is not in this family's notation.

        Raise `rule.error(...)` if the text is in the notation but has a mistake.
        """


def describe_rule(rule: Rule) -> str:
    """The rule's own description, with a warning if it fills empty space."""
    form = rule.form
    description = rule._definition.describe()
    empty_space_comes_alive = uniform_successors(form)[0] != 0
    if empty_space_comes_alive or not stays_uniform(form, 0):
        return add_sentences(description, ["Empty space does not stay empty under this rule."])
    return description


def add_sentences(description: str, sentences: Sequence[str]) -> str:
    """Extend a description: on new lines if it has several lines, and otherwise on the same one."""
    separator = "\n" if "\n" in description else " "
    return separator.join([description, *sentences])


def rule_for_world(rule: Rule, grid: Grid | None, box: Box | None) -> Rule:
    """The rule as it runs on a grid or, without a grid, on the cells in a box (None if empty).

    Only a rule that looks along one row can change; see `Definition.on_many_rows`.
    """
    if grid:
        return rule if grid.height == 1 else on_many_rows(rule)
    is_one_row = box is None or (box.y == 0 and box.height == 1)
    return rule if is_one_row else on_many_rows(rule)


def on_many_rows(rule: Rule) -> Rule:
    """The rule as it runs on a world of more than one row, with its grid kept."""
    return Rule(rule._definition.on_many_rows(), rule.grid)


def without_grid(rule: Rule) -> Rule:
    """The same rule, without the grid that its text named."""
    return Rule(rule._definition)


def is_stochastic(rule: Rule) -> bool:
    """Whether a cell's next state can depend on a random draw."""
    return not is_deterministic(rule.form)


def require_deterministic(rule: Rule, purpose: str) -> None:
    """Refuse a stochastic rule. `purpose` names what needs the rule, and starts the message."""
    if is_stochastic(rule):
        raise CellautoError(
            f"{purpose} needs a certain future, and the rule {short_repr(str(rule))} has chance "
            "in it. Run it for a number of generations, or use `compare`."
        )


def neighbour_weights(rule: Rule) -> Array:
    """The rule's neighbourhood as an array [y, x], with the cell in the middle.

    An entry is non-zero for each cell that the rule looks at. If that depends on a cell's time and
    place, the entry is 1 wherever any cell looks.
    """
    form = rule.form
    parts = list(filter(None, form.forms)) if isinstance(form, Choice) else [form]
    weights = [padded_weights(part, form.reach) for part in parts]
    if all(np.array_equal(other, weights[0]) for other in weights):
        return weights[0]
    return np.asarray(np.any(weights, axis=0), int)

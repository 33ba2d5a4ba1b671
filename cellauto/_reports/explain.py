"""A rule explained in words: what `ca.explain` returns and `cellauto explain` prints.

An explanation has four parts: a few facts such as the rule's names, a description, a drawing of
its neighbourhood, and a command that films it. The facts include Langton's lambda, which is the
share of neighbourhoods that lead to a live cell, and the densities that mean-field theory predicts
to stay constant.
"""

import math
import os
import shlex
import textwrap
from typing import Any

import numpy as np

from cellauto._analysis.classify.theory import fixed_points, langtons_lambda
from cellauto._core.box import Array
from cellauto._core.choice import Choice, stays_uniform
from cellauto._core.forms import padded_weights
from cellauto._core.grid import grid_in_words
from cellauto._core.rule import Rule, RuleLike, describe_rule, neighbour_weights
from cellauto._rules.catalogue import NamedRule
from cellauto._rules.families.functions import TabulatedFunction
from cellauto._rules.names import caption_for_rule, catalogue_entries_for
from cellauto._rules.parameters import base_definition
from cellauto._rules.parsing import parse_rule
from cellauto._rules.written.rule import WrittenRule

_LINE_WIDTH = 88
_LARGEST_RANGE_DRAWN = 15  # a larger neighbourhood is drawn at a smaller scale
_LARGEST_DENOMINATOR = 2**25  # beyond this, lambda is shown only as a decimal
_LONGEST_RULE_IN_COMMAND = 30  # characters; a longer rule goes by its name if it has one


def explain(rule: RuleLike) -> str:
    """Say in words what a rule does, and draw its neighbourhood, as `cellauto explain` does.

    `rule` is a `Rule`, any notation or name, a mapping, or the path of a .rule or YAML file.
    """
    explanation = RuleExplanation(rule)
    facts = [f"{name:<12}{value}" for name, value in explanation.facts()]
    return "\n".join([*facts, "", explanation.body()])


class RuleExplanation:
    """What can be said about a rule without running it, as text or as a record."""

    def __init__(self, rule: RuleLike) -> None:
        self._rule = parsed = parse_rule(rule)
        self._spelling = str(rule if isinstance(rule, str | os.PathLike) else parsed)
        self._entries = catalogue_entries_for(parsed)  # in the catalogue of named rules
        self._grid = grid_in_words(parsed.grid) if parsed.grid else None
        # The catalogue's few words on how the rule behaves.
        self._character = self._entries[0].character if self._entries else None
        self._lambda = langtons_lambda(parsed.form)
        self._fixed_points = fixed_points(parsed.form)

    def record(self) -> dict[str, Any]:
        """Everything as plain data, for `--json`."""
        points = self._fixed_points
        return {
            "rule": str(self._rule),
            "names": self._names(),
            "namesakes": self._namesakes(),
            "states": self._rule.states,
            "grid": self._grid,
            "character": self._character,
            "description": describe_rule(self._rule),
            "neighbourhood": _draw_neighbourhood(self._rule),
            "lambda": self._lambda,
            "mean_field": None if points is None else [point._asdict() for point in points],
            "command": _film_command(self._rule, self._entries, self._spelling),
        }

    def facts(self) -> list[tuple[str, object]]:
        """The labelled lines that start the text, without those that do not apply."""
        facts = {
            "rule": caption_for_rule(self._rule, None),
            "names": ", ".join(self._names()),
            "states": self._rule.states,
            "grid": self._grid,
            "lambda": self._lambda_in_words(),
            "mean field": self._mean_field_in_words(),
        }
        return [(name, value) for name, value in facts.items() if value]

    def body(self) -> str:
        """The paragraphs that follow the facts."""
        prose = [self._character, describe_rule(self._rule)]
        prose += [
            f"Other sources, such as LifeViewer, give the name {name} to a different rule: {text}."
            for name, text in self._namesakes().items()
        ]
        paragraphs = [_wrap(paragraph) for paragraph in prose if paragraph]
        paragraphs += [
            "Its neighbourhood, with the cell in brackets:",
            "\n".join(f"  {row}" for row in _draw_neighbourhood(self._rule)),
        ]
        is_python_function = isinstance(base_definition(self._rule), TabulatedFunction)
        if not is_python_function:  # no command can name a function
            command = _film_command(self._rule, self._entries, self._spelling)
            paragraphs.append(f"To see it: {command}")
        return "\n\n".join(paragraphs)

    def _names(self) -> list[str]:
        return [name for entry in self._entries for name in (entry.name, *entry.aliases)]

    def _namesakes(self) -> dict[str, str]:
        """The different rules that other sources call by one of this rule's names."""
        return {name: text for entry in self._entries for name, text in entry.namesakes.items()}

    def _lambda_in_words(self) -> str | None:
        if self._lambda is None:
            return None
        words = f"{self._lambda:.4f} of neighbourhoods lead to a state other than 0"
        is_read = (neighbour_weights(self._rule) != 0).ravel()
        is_read[len(is_read) // 2] = True  # the cell itself
        cells = min(int(is_read.sum()), 64)  # capped, so that the power below stays small
        neighbourhoods = self._rule.states**cells
        if neighbourhoods > _LARGEST_DENOMINATOR:
            return words
        return f"{round(self._lambda * neighbourhoods)}/{neighbourhoods} = {words}"

    def _mean_field_in_words(self) -> str | None:
        if self._fixed_points is None:
            return None
        if not self._fixed_points:
            return "keeps every density"
        densities = ", ".join(
            f"{point.density:g} ({'stable' if point.stable else 'unstable'})"
            for point in self._fixed_points
        )
        return f"keeps the densities {densities}"


def _wrap(paragraph: str) -> str:
    """Break long lines, and keep the breaks that are there."""
    lines = paragraph.split("\n")
    return "\n".join(part for line in lines for part in textwrap.wrap(line, _LINE_WIDTH))


def _draw_neighbourhood(rule: Rule) -> list[str]:
    """The neighbourhood as rows of text, followed by any notes on how to read it."""
    weights, notes = _weights_to_draw(rule)
    reach_x, reach_y = rule.form.reach
    reach = max(reach_x, reach_y)
    step = math.ceil(reach / _LARGEST_RANGE_DRAWN)
    if step > 1:
        notes.append(f"(range {reach}: one mark for each {step} cells)")
    sampled = weights[reach_y % step :: step, reach_x % step :: step]  # includes the centre
    return _draw_weights(sampled.astype(int), reach_x // step, reach_y // step) + notes


def _weights_to_draw(rule: Rule) -> tuple[Array, list[str]]:
    """One cell's neighbours, with a note if other cells have different ones."""
    weights = neighbour_weights(rule)
    notes = []
    form = rule.form
    # In a choice, cells can follow different forms. The first is that of (0, 0) at generation 0.
    form_at_origin = form.forms[form.sources.flat[0]] if isinstance(form, Choice) else None
    if form_at_origin:
        weights_at_origin = padded_weights(form_at_origin, form.reach)
        if not np.array_equal(weights_at_origin != 0, weights != 0):
            weights = weights_at_origin
            notes.append("(for the cell (0, 0) at generation 0)")
    # Weights are worth drawing only if the rule defines them, in a neighbourhood of its own. Any
    # others, such as powers of two, are just how the form tells the neighbours apart.
    if not hasattr(base_definition(rule), "neighbourhood"):
        weights = weights != 0
    return weights, notes


def _draw_weights(weights: Array, centre_x: int, centre_y: int) -> list[str]:
    """Rows of `#` and `.`, or of numbers if the weights differ, with the centre in brackets."""
    symbols = {0: ".", 1: "#"} if np.isin(weights, (0, 1)).all() else {0: "."}
    marks = [[symbols.get(weight, str(weight)) for weight in row] for row in weights.tolist()]
    width = max(len(mark) for row in marks for mark in row)
    rows = [[f" {mark:>{width}} " for mark in row] for row in marks]
    rows[centre_y][centre_x] = f"[{marks[centre_y][centre_x]:>{width}}]"
    return ["".join(row).rstrip() for row in rows]


def _film_command(rule: Rule, entries: list[NamedRule], spelling: str) -> str:
    """A shell command that films the rule from a seed that suits it.

    `entries` are the rule's own in the catalogue. A rule with none, such as Life with noise,
    borrows the seed of the rule that it is based on.
    """
    related = entries or catalogue_entries_for(Rule(base_definition(rule)))
    entry = related[0] if related else None
    seed = entry.seed if entry else None
    words = ["cellauto", "run", seed or "soup", "--rule", _rule_argument(rule, entries, spelling)]
    # A soup needs a finite grid, and so does a rule under which empty space does not stay empty.
    runs_on_the_plane = seed and stays_uniform(rule.form, 0)
    if not rule.grid and not runs_on_the_plane:
        words += ["--grid", "200x1" if rule.one_dimensional else "200x200"]
    words += _soup_flags(rule, entry)
    words += ["-o", "run.png" if rule.one_dimensional else "run.gif"]
    return " ".join(map(_quote, words))


def _rule_argument(rule: Rule, entries: list[NamedRule], spelling: str) -> str:
    """A short way to name the rule on a command line."""
    is_inline_yaml = str(rule).startswith("{")
    text = spelling if is_inline_yaml else str(rule)
    if entries and len(text) > _LONGEST_RULE_IN_COMMAND and rule == Rule(entries[0].rule):
        return entries[0].name
    return text


def _soup_flags(rule: Rule, entry: NamedRule | None) -> list[str]:
    """The flags that make a soup suit the rule."""
    shares = entry.shares if entry else _equal_shares(rule)
    if shares:
        return ["--shares", ",".join(f"{state}={share}" for state, share in shares.items())]
    if entry and entry.density and not entry.seed:
        return ["--density", str(entry.density)]
    return []


def _equal_shares(rule: Rule) -> dict[str, float]:
    """An equal share of a soup for each state, if the rule is written out as named states.

    It is empty for any other rule, and for one with only two states.
    """
    if not isinstance(base_definition(rule), WrittenRule) or rule.states <= 2:
        return {}
    share = 1000 // rule.states / 1000  # rounded down, so that they add up to 1 at most
    return dict.fromkeys(rule._definition.state_names()[1:], share)


def _quote(word: str) -> str:
    """Quote a word for this system's shell.

    cmd.exe knows only double quotes, but inside those PowerShell would expand a $.
    """
    quoted = shlex.quote(word)
    if os.name == "nt" and quoted != word and "$" not in word:
        return f'"{word}"'
    return quoted

"""Alternating rules, in which two rules take turns: `B3/S23|B36/S125`.

The first rule makes generation 1 and the second generation 2. The pair is lowered to a choice that
picks one of their two forms by the parity of the generation.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from cellauto._core.choice import Choice, alternate_forms, is_deterministic
from cellauto._core.rule import Colour, Definition, RuleText, cached_form


@dataclass(frozen=True, slots=True)
class Alternating(Definition):
    """Two deterministic rules that take turns. They have the same states and lattice."""

    first: Definition
    second: Definition

    def __str__(self) -> str:
        return f"{self.first}|{self.second}"

    def lower(self) -> Choice:
        return alternate_forms(cached_form(self.first), cached_form(self.second))

    def describe(self) -> str:
        return (
            "Two rules take turns.\n"
            f"{self.first} makes the odd generations. {self.first.describe()}\n"
            f"{self.second} makes the even ones. {self.second.describe()}"
        )

    def colours(self) -> Mapping[int, Colour] | None:
        return self.first.colours()

    def name_in_files(self) -> str:
        return f"{self.first.name_in_files()}|{self.second.name_in_files()}"

    def file_text(self) -> str | None:
        joined = (self.first.file_text() or "") + (self.second.file_text() or "")
        return joined or None

    def has_parity(self) -> bool:
        return True

    def has_triangles(self) -> bool:
        return self.first.has_triangles()


def parse(rule: RuleText) -> Definition | None:
    """Read any two rules with a bar between them."""
    if "|" not in rule.text:
        return None
    bar = rule.text.index("|")
    halves = [half.strip() for half in rule.text.split("|")]
    if len(halves) > 2:
        raise rule.error(rule.text.index("|", bar + 1), "only two rules can take turns.")
    if not all(halves):
        raise rule.error(bar, "a rule belongs on each side, as in B3/S23|B36/S125.")
    first, second = map(rule.parse, halves)
    if cause := _why_incompatible(first, second):
        raise rule.error(bar, cause)
    return Alternating(first, second)


def _why_incompatible(first: Definition, second: Definition) -> str | None:
    first_form = cached_form(first)
    second_form = cached_form(second)
    if first_form.states != second_form.states:
        return (
            f"these have {first_form.states} and {second_form.states} states. Make them the same."
        )
    if _lattice(first) != _lattice(second):
        return "these are on different lattices. Make both 1-D, 2-D or triangular."
    if not (is_deterministic(first_form) and is_deterministic(second_form)):
        return "rules with chance cannot take turns. Add synchrony or noise after both."
    return None


def _lattice(definition: Definition) -> str:
    if definition.has_triangles():
        return "triangular"
    _, vertical_reach = cached_form(definition).reach
    return "2-D" if vertical_reach else "1-D"

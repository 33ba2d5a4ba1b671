"""Two rules that take turns, written A|B."""

from collections.abc import Mapping
from dataclasses import dataclass

from cellauto._core.choice import Choice, in_turn
from cellauto._core.rule import Colour, Definition, Rule, RuleText, is_stochastic, lowered


@dataclass(frozen=True, slots=True)
class Alternating(Definition):
    first: Definition
    second: Definition

    def __str__(self) -> str:
        return f"{self.first}|{self.second}"

    def lower(self) -> Choice:
        return in_turn(lowered(self.first), lowered(self.second))

    def describe(self) -> str:
        return (
            f"Two rules take turns.\n{self.first} makes the odd generations. "
            f"{self.first.describe()}\n{self.second} makes the even ones. {self.second.describe()}"
        )

    def colours(self) -> Mapping[int, Colour] | None:
        return self.first.colours()

    def name_in_files(self) -> str:
        return "|".join(each.name_in_files() for each in (self.first, self.second))

    def file_text(self) -> str | None:
        return "".join(each.file_text() or "" for each in (self.first, self.second)) or None

    def has_parity(self) -> bool:
        return True

    def has_triangles(self) -> bool:
        return self.first.has_triangles()


def parse(rule: RuleText) -> Definition | None:
    if (bar := rule.text.find("|")) < 0:
        return None
    if (another := rule.text.find("|", bar + 1)) > 0:
        raise rule.error(another, "only two rules can take turns.")
    halves = [half.strip() for half in rule.text.split("|")]
    if not all(halves):
        raise rule.error(bar, "a rule belongs on each side, as in B3/S23|B36/S125.")
    first, second = map(rule.parse, halves)
    a, b = Rule(first), Rule(second)
    if a.states != b.states:
        raise rule.error(bar, f"these have {a.states} and {b.states} states. Make them the same.")
    if (a.one_dimensional, a._definition.has_triangles()) != (
        b.one_dimensional,
        b._definition.has_triangles(),
    ):
        raise rule.error(bar, "these are on different lattices. Make both 1-D, 2-D or triangular.")
    if is_stochastic(a) or is_stochastic(b):
        raise rule.error(
            bar, "rules with chance cannot take turns. Add synchrony or noise after both."
        )
    return Alternating(first, second)

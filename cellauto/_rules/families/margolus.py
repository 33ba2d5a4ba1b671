"""Norman Margolus's block rules, in LifeViewer's and MCell's spellings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cellauto._core.choice import Choice, by_phase
from cellauto._core.forms import Tally
from cellauto._core.rule import Colour, Definition, RuleText
from cellauto._rules.families.fading import checked_states
from cellauto._rules.parameters import Model
from cellauto._rules.spelling import Values
from cellauto._support.errors import CellautoError
from cellauto._support.numbers import parse_integer

_BLOCKS = 16
_WORTH = np.array([[1, 2], [4, 8]])
_PREFIX = re.compile(r"(?i)m\s*s?\s*,\s*d\s*|m\s*(?=[0-9]+\s*[,;])")
# Twelve numbers are more than any other notation starts with, so a miscounted list is ours too.
_BARE_LIST = re.compile(r"[\[({]?\s*+(?=(?:[0-9]++[,;\s]++){11}[0-9])")
_ENTRY = re.compile(r"[^,;\s\])}]+")


@dataclass(frozen=True, slots=True)
class Margolus(Model):
    """Each 2x2 block is replaced by its entry. States above 1 are walls, as in MCell."""

    entries: tuple[int, ...]
    states: int = 2
    backwards: bool = False
    in_catalogue = False

    @property
    def title(self) -> str:
        return "M" + ",".join(map(str, self.entries)) + f"/{self.states}" * (self.states > 2)

    @property
    def values(self) -> Values:
        return {"backwards": int(self.backwards)}

    @property
    def shown(self) -> Values:
        return self.values if self.backwards else {}

    def with_value(self, parameter: str, given: Any) -> Model:
        word = {"true": 1, "yes": 1, "false": 0, "no": 0}.get(str(given).lower(), given)
        if (backwards := bool(parse_integer(word, 0, 1))) and not self._reversible:
            twice = next(entry for entry in self.entries if self.entries.count(entry) > 1)
            raise CellautoError(
                f"this rule cannot run backwards, since two different blocks become {twice}. "
                "Use one whose 16 entries all differ, such as Critters."
            )
        return replace(self, backwards=backwards)

    @property
    def _reversible(self) -> bool:
        return len(set(self.entries)) == _BLOCKS

    def inverted(self) -> "Margolus":
        """The same rule with live and dead cells exchanged."""
        full = _BLOCKS - 1
        return replace(self, entries=tuple(full - entry for entry in reversed(self.entries)))

    def lower(self) -> Choice:
        """To undo a step, take the blocks of the generation before."""
        entries = np.argsort(self.entries) if self.backwards else np.array(self.entries)
        forms = [self._for_corner(entries, row, column) for row, column in np.ndindex(2, 2)]
        generations, ys, xs = np.indices((2, 2, 2))
        shift = generations + self.backwards
        return by_phase(forms, (ys + shift) % 2 * 2 + (xs + shift) % 2)

    def _for_corner(self, entries: Any, row: int, column: int) -> Tally:
        """A wall outweighs any block, and its block keeps its cells."""
        weights = np.pad(_WORTH, ((1 - row, row), (1 - column, column)))
        values = [0, 1, *[_BLOCKS] * (self.states - 2)]
        table = np.repeat(np.arange(self.states)[:, None], _BLOCKS + 1, axis=1)
        table[:2, :_BLOCKS] = entries & _WORTH[row, column] != 0
        sums = np.arange(_WORTH.sum() * values[-1] + 1)
        return Tally(weights, values, table, np.minimum(sums, _BLOCKS))

    def describe(self) -> str:
        changes = (f"{old}→{new}" for old, new in enumerate(self.entries) if old != new)
        return " ".join(filter(None, [
            "The plane is cut into 2x2 blocks, which start at even coordinates in even generations "
            "and at odd ones in odd. A block's live cells are worth 1 at the top left, 2 at the "
            "top right, 4 at the bottom left and 8 at the bottom right, and their sum changes so: "
            f"{', '.join(changes) or 'never'}.",
            "A state above 1 is a wall, and holds its whole block still." * (self.states > 2),
            "Here it runs backwards, undoing one step at a time." if self.backwards
            else "It is reversible: with backwards=1 it retraces its steps." * self._reversible,
        ]))  # fmt: skip

    def colours(self) -> Mapping[int, Colour] | None:
        walls = dict.fromkeys(range(2, self.states), (200, 90, 40))
        return {1: (0, 0, 0), **walls} if walls else None

    def soup_states(self) -> int:
        return 2

    def has_parity(self) -> bool:
        return True


def parse(rule: RuleText) -> Definition | None:
    start = _PREFIX.match(rule.text) or _BARE_LIST.match(rule.text)
    if not start:
        return None
    end = rule.text.find("/") if "/" in rule.text else len(rule.text)
    parts = list(_ENTRY.finditer(rule.text, start.end(), end))
    for part in parts:
        if not re.fullmatch(r"0?[0-9]|1[0-5]", part[0]):
            raise rule.error(part.start(), "each entry is a block, from 0 to 15.")
    if len(parts) != _BLOCKS:
        raise rule.error(end, f"a block rule has 16 entries, and this has {len(parts)}.")
    states = checked_states(rule, end + 1, rule.text[end + 1 :].strip()) if rule.text[end:] else 2
    return Margolus(tuple(int(part[0]) for part in parts), states)

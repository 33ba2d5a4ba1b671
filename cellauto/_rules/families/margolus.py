"""Norman Margolus's block rules, in LifeViewer's and MCell's spellings.

    M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15       LifeViewer's; /3 after it gives 3 states
    MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15    MCell's

The plane is cut into 2x2 blocks, which shift by one cell diagonally in each generation. A block is
a number from 0 to 15, with a bit for each cell, and entry n of the list is what block n becomes.

    1 2
    4 8

The rule is lowered to a choice among four tallies, one for each corner that a cell can be in. The
parity of the cell's place and generation says which corner that is.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import Choice, choose_by_phase
from cellauto._core.forms import Tally
from cellauto._core.rule import Colour, Definition, RuleText
from cellauto._rules.families.generations import parse_state_count
from cellauto._rules.parameters import Model
from cellauto._rules.spelling import ParameterValues
from cellauto._support.errors import CellautoError
from cellauto._support.numbers import parse_integer

_BLOCKS = 16
_CORNER_BITS = np.array([[1, 2], [4, 8]])
_TRUTH_WORDS = {"true": 1, "yes": 1, "false": 0, "no": 0}

# MCell's "MS,D", or LifeViewer's "M" before a number and a separator.
_PREFIX = re.compile(r"(?i)m\s*s?\s*,\s*d\s*|m\s*(?=[0-9]+\s*[,;])")
# A list without a prefix, perhaps in brackets. No other notation starts with twelve numbers, so
# twelve are enough to claim the text, and a list of the wrong length gets this family's error.
_BARE_LIST = re.compile(r"[\[({]?\s*+(?=(?:[0-9]++[,;\s]++){11}[0-9])")
_ENTRY = re.compile(r"[^,;\s\])}]+")
_VALID_ENTRY = re.compile(r"0?[0-9]|1[0-5]")


@dataclass(frozen=True, slots=True)
class Margolus(Model):
    """A rule that replaces each 2x2 block n by the block `entries[n]`.

    States above 1 are walls, as in MCell: a block with a wall in it does not change. If the entries
    all differ, the rule is reversible, and the parameter `backwards` makes it run in reverse.
    """

    entries: tuple[int, ...]
    states: int = 2
    backwards: bool = False
    in_catalogue = False

    @property
    def title(self) -> str:
        title = "M" + ",".join(map(str, self.entries))
        return f"{title}/{self.states}" if self.states > 2 else title

    @property
    def values(self) -> ParameterValues:
        return {"backwards": int(self.backwards)}

    @property
    def shown_values(self) -> ParameterValues:
        return self.values if self.backwards else {}

    @property
    def _is_reversible(self) -> bool:
        return len(set(self.entries)) == _BLOCKS

    def with_value(self, parameter: str, given: Any) -> Model:
        number = _TRUTH_WORDS.get(str(given).lower(), given)
        backwards = bool(parse_integer(number, 0, 1))
        if backwards and not self._is_reversible:
            repeated = next(entry for entry in self.entries if self.entries.count(entry) > 1)
            raise CellautoError(
                f"this rule cannot run backwards, since two different blocks become {repeated}. "
                "Use one whose 16 entries all differ, such as Critters."
            )
        return replace(self, backwards=backwards)

    def inverted(self) -> "Margolus":
        """The same rule with live and dead cells exchanged."""
        full_block = _BLOCKS - 1
        return replace(self, entries=tuple(full_block - entry for entry in reversed(self.entries)))

    def lower(self) -> Choice:
        # To undo a step, apply the inverse permutation to the blocks of the generation before.
        entries = np.argsort(self.entries) if self.backwards else np.array(self.entries)
        tallies = [self._corner_tally(entries, row, column) for row, column in np.ndindex(2, 2)]
        # For each parity of the generation, y and x, find the cell's row and column in its block.
        generation, y, x = np.indices((2, 2, 2))
        shift = generation + self.backwards
        rows = (y + shift) % 2
        columns = (x + shift) % 2
        tally_indices = 2 * rows + columns
        return choose_by_phase(tallies, tally_indices)

    def _corner_tally(self, entries: Array, row: int, column: int) -> Tally:
        """The rule for a cell in one corner of its block. The sum is the block's number.

        `table[state, sum]` is the cell's next state. A wall is worth 16 where a live cell is worth
        1, so any sum with a wall in it is 16 or more. Those sums share one last column of the
        table, in which every state stays as it is.
        """
        # Pad the block's bits to 3x3, so that this corner is in the middle.
        weights = np.pad(_CORNER_BITS, ((1 - row, row), (1 - column, column)))
        values = [0, 1] + [_BLOCKS] * (self.states - 2)
        # Every state stays as it is, except that 0 and 1 take this corner's bit of the new block.
        table = np.repeat(np.arange(self.states)[:, None], _BLOCKS + 1, axis=1)
        table[:2, :_BLOCKS] = (entries & _CORNER_BITS[row, column]) != 0
        sums = np.arange(_CORNER_BITS.sum() * max(values) + 1)
        return Tally(weights, values, table, columns=np.minimum(sums, _BLOCKS))

    def describe(self) -> str:
        changes = [f"{old}→{new}" for old, new in enumerate(self.entries) if old != new]
        sentences = [
            "The plane is cut into 2x2 blocks, which start at even coordinates in even generations "
            "and at odd ones in odd. A block's live cells are worth 1 at the top left, 2 at the "
            "top right, 4 at the bottom left and 8 at the bottom right, and their sum changes so: "
            f"{', '.join(changes) or 'never'}."
        ]
        if self.states > 2:
            sentences.append("A state above 1 is a wall, and holds its whole block still.")
        if self.backwards:
            sentences.append("Here it runs backwards, undoing one step at a time.")
        elif self._is_reversible:
            sentences.append("It is reversible: with backwards=1 it retraces its steps.")
        return " ".join(sentences)

    def colours(self) -> Mapping[int, Colour] | None:
        if self.states == 2:
            return None
        return {1: (0, 0, 0)} | dict.fromkeys(range(2, self.states), (200, 90, 40))

    def soup_states(self) -> int:
        return 2

    def has_parity(self) -> bool:
        return True


def parse(rule: RuleText) -> Definition | None:
    """Read 16 entries, with either prefix or with none."""
    prefix = _PREFIX.match(rule.text) or _BARE_LIST.match(rule.text)
    if not prefix:
        return None
    listed, slash, state_count = rule.text.partition("/")
    end = len(listed)
    entries = []
    for found in _ENTRY.finditer(listed, prefix.end()):
        if not _VALID_ENTRY.fullmatch(found[0]):
            raise rule.error(found.start(), "each entry is a block, from 0 to 15.")
        entries.append(int(found[0]))
    if len(entries) != _BLOCKS:
        raise rule.error(end, f"a block rule has 16 entries, and this has {len(entries)}.")
    states = parse_state_count(rule, end + 1, state_count.strip()) if slash else 2
    return Margolus(tuple(entries), states)

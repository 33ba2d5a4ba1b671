"""The History form of a two-state rule, which remembers and marks where cells have lived."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cellauto._core.forms import Tally, block_table
from cellauto._core.rule import Colour, Definition, Rule, RuleText, lowered, on_many_rows
from cellauto._rules.families.non_totalistic import BLOCK_BITS
from cellauto._support import limits

_SUFFIX = "history"
_BOUNDARY = 6
_IF_ALIVE = (1, 1, 1, 3, 3, 5, 6)  # each state's successor, by what the plain rule says
_IF_DEAD = (0, 2, 2, 4, 4, 4, 6)


@dataclass(frozen=True, slots=True)
class History(Definition):
    plain: Definition

    def __str__(self) -> str:
        name = str(self.plain)
        return f"{'Life' if name == 'B3/S23' else name}History"

    def lower(self) -> Tally:
        """A boundary cell weighs more than any live neighbours can, so one sum tells of both."""
        plain = _as_tally(self.plain)
        assert plain is not None
        heavy = plain.highest + 1
        values = [heavy if state == _BOUNDARY else state % 2 for state in range(7)]
        near, live = np.divmod(np.arange(heavy * plain.highest + 1), heavy)
        outcomes = plain.table[:, plain.columns]
        columns = outcomes[0, live] + 2 * (outcomes[1, live] & (near == 0))
        table = [
            [(_IF_ALIVE if column >> state % 2 & 1 else _IF_DEAD)[state] for column in range(4)]
            for state in range(7)
        ]
        return Tally(plain.weights, values, table, columns)

    def on_many_rows(self) -> Definition:
        return History(on_many_rows(Rule(self.plain))._definition)

    def soup_states(self) -> int:
        return 2

    def file_text(self) -> str | None:
        return self.plain.file_text()

    def describe(self) -> str:
        return (
            f"{self.plain} with a memory. Odd states are alive. State 2 was once alive; 3 and 4 "
            "are marked cells, on and off; 5 is a starting cell, which dies to 4; and 6 is a "
            f"boundary, which kills live neighbours. {self.plain.describe()}"
        )

    def colours(self) -> Mapping[int, Colour]:
        return {
            1: (0, 0, 0),
            2: (200, 220, 245),
            3: (20, 130, 60),
            4: (245, 150, 140),
            5: (190, 130, 0),
            6: (130, 130, 130),
        }


def _as_tally(plain: Definition) -> Tally | None:
    """The rule as a sum of live cells with no negative weight, if it can be one."""
    form = lowered(plain)
    if isinstance(form, Tally) and form.values.tolist() == [0, 1] and form.lowest == 0:
        return form
    table = block_table(form)
    return None if table is None else Tally(BLOCK_BITS, (0, 1), [table, table])


def parse(rule: RuleText) -> Definition | None:
    name, ending = rule.text[: -len(_SUFFIX)].rstrip(), rule.text[-len(_SUFFIX) :]
    if not name or ending.lower() != _SUFFIX:
        return None
    if not name.endswith("--"):  # one hyphen only joins the words, as in Life-History
        name = name.removesuffix("-")
    plain = None if name.lower().endswith(_SUFFIX) else rule.parse(name)
    if plain is None or (tally := _as_tally(plain)) is None:
        raise rule.error(
            len(name), "History needs a two-state rule without negative weights or a parity."
        )
    limits.NEIGHBOUR_SUM.check(tally.highest * (tally.highest + 1))
    return History(plain)

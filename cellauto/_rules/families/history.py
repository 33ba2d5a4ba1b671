"""History rules, such as `LifeHistory` or `B36/S23History`, which record where cells have lived.

Any two-state rule without a parity, called the plain rule here, can take the suffix. The odd states
count as alive and the even ones as dead, and the plain rule decides births and deaths.

    0  dead                      3, 4  a marked cell, alive and dead
    1  alive                     5     a starting cell, alive; it dies to 4
    2  dead, but once alive      6     a boundary, which kills its live neighbours

It is lowered to a tally, which sums the neighbours with the plain rule's weights. A live neighbour
is worth 1, and a boundary is worth more than any sum of live cells: 9 under Life. Dividing the sum
by that number gives the boundaries as the quotient, and the live neighbours as the remainder.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cellauto._core.forms import Tally, block_table
from cellauto._core.rule import DEFAULT_RULE, Colour, Definition, RuleText, cached_form
from cellauto._rules.families.non_totalistic import BLOCK_BITS
from cellauto._support import limits

BOUNDARY = 6
HISTORY_COLOURS = {
    1: (0, 0, 0),
    2: (200, 220, 245),
    3: (20, 130, 60),
    4: (245, 150, 140),
    5: (190, 130, 0),
    6: (130, 130, 130),
}

_SUFFIX = "history"
_STATES = range(7)
# What each state becomes, if the plain rule says that the cell will be alive or dead.
_IF_ALIVE = (1, 1, 1, 3, 3, 5, 6)
_IF_DEAD = (0, 2, 2, 4, 4, 4, 6)


@dataclass(frozen=True, slots=True)
class History(Definition):
    """The seven-state History version of the two-state rule `plain`."""

    plain: Definition

    def __str__(self) -> str:
        name = str(self.plain)
        return "LifeHistory" if name == DEFAULT_RULE else f"{name}History"

    def lower(self) -> Tally:
        plain = _as_live_cell_tally(self.plain)
        assert plain is not None
        boundary_value = plain.highest + 1  # `highest` is the plain rule's greatest sum
        values = [boundary_value if state == BOUNDARY else state % 2 for state in _STATES]

        sums = np.arange(boundary_value * plain.highest + 1)
        boundaries, live_sums = np.divmod(sums, boundary_value)
        outcomes = plain.table[:, plain.columns]  # [dead or alive, sum] is 1 for alive next
        born = outcomes[0, live_sums]
        survives = outcomes[1, live_sums] & (boundaries == 0)
        # table[state, column] is the next state. Birth adds 1 to a sum's column, and survival 2.
        table = [_table_row(state) for state in _STATES]
        return Tally(plain.weights, values, table, columns=born + 2 * survives)

    def on_many_rows(self) -> Definition:
        return History(self.plain.on_many_rows())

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
        return dict(HISTORY_COLOURS)


def _table_row(state: int) -> list[int]:
    """A cell's next state in the four columns: no birth or survival, birth, survival, and both."""
    alive = _IF_ALIVE[state]
    dead = _IF_DEAD[state]
    return [dead, dead, alive, alive] if state % 2 else [dead, alive, dead, alive]


def _as_live_cell_tally(plain: Definition) -> Tally | None:
    """The rule as a two-state tally with no negative weight, or None if it cannot be one."""
    form = cached_form(plain)
    # Use the form itself if it sums live cells and nothing else, and no sum is negative.
    if isinstance(form, Tally) and form.values.tolist() == [0, 1] and form.lowest == 0:
        return form
    # Otherwise weight the 3x3 square by powers of two, so that each arrangement has its own sum.
    table = block_table(form)
    return None if table is None else Tally(BLOCK_BITS, (0, 1), [table, table])


def name_before_suffix(text: str) -> str:
    """Trim the text that comes before a suffix such as History.

    One hyphen only joins the words, as in Life-History, but two belong to a name such as Conway--.
    """
    name = text.rstrip()
    return name if name.endswith("--") else name.removesuffix("-")


def parse(rule: RuleText) -> Definition | None:
    """Read a two-state rule that is followed by the word History."""
    prefix = rule.text[: -len(_SUFFIX)]
    ending = rule.text[-len(_SUFFIX) :]
    if not prefix.strip() or ending.lower() != _SUFFIX:
        return None
    name = name_before_suffix(prefix)
    # A repeated suffix is refused unparsed, so that a long text cannot recurse deeply.
    if not name.lower().endswith(_SUFFIX):
        plain = rule.parse(name)
        if tally := _as_live_cell_tally(plain):
            # The greatest sum is that of a cell whose neighbours are all boundaries.
            limits.NEIGHBOUR_SUM.check(tally.highest * (tally.highest + 1))
            return History(plain)
    raise rule.error(
        len(name), "History needs a two-state rule without negative weights or a parity."
    )

"""Short proofs, from its table alone, that a rule has no spaceship.

They let a search say that none can exist, rather than that none was found. A spaceship must advance
at its front and retreat at its back. So each proof shows that, under the rule, a pattern can never
get far from where it began, or else can never give up ground. docs/search.md has more.
"""

import numpy as np

from cellauto._core.forms import Tally, block_table
from cellauto._core.neighbourhood import MOORE
from cellauto._core.rule import Rule
from cellauto._rules.families.totalistic import Totalistic

# A 3x3 block is a number of nine bits, with an octal digit for each row, from the top.
# So 0o400 is the top left cell alone, and 0o007 is the whole bottom row.
_BLOCKS = np.arange(0o1000)
_LONE_CORNERS = [0o400, 0o100, 0o004, 0o001]
_SIDES = 0o700, 0o007, 0o444, 0o111  # top, bottom, left and right

_STAYS_IN_ITS_BOX = "nothing is ever born outside a pattern's box"


def why_no_ships(rule: Rule) -> str | None:
    """The reason why no spaceship can exist under a rule, or None if no proof here applies."""
    form = rule.form
    if form.background_after(0, 1):  # every proof needs empty space to stay empty
        return None
    table = block_table(form)  # the next state for each block; None unless two states and range 1
    if table is not None:
        if table[_LONE_CORNERS].all():
            return "every pattern grows at its corners for ever"
        # A cell just outside a pattern's box has live neighbours on one side only.
        if not any(table[_BLOCKS & side].any() for side in _SIDES):
            return _STAYS_IN_ITS_BOX
    elif isinstance(form, Tally) and _no_birth_from_one_side(form):
        return _STAYS_IN_ITS_BOX
    return _life_like_proof(rule)


def _no_birth_from_one_side(form: Tally) -> bool:
    """Whether a dead cell stays dead when all its live neighbours lie to one side of it."""
    weights = form.weights
    # A tally adds up weight * values[state] over the neighbours. `lowest` is the least such sum.
    if form.lowest or form.values[0] or weights.min() < 0:
        return False  # the sums from one side would not run from 0 up
    rx, ry = form.reach
    # The neighbours above, below, to the left and to the right.
    sides = weights[:ry], weights[ry + 1 :], weights[:, :rx], weights[:, rx + 1 :]
    greatest_sum = max(int(side.sum()) for side in sides) * int(form.values.max())
    next_states_of_dead_cell = form.table[0, form.columns[: greatest_sum + 1]]  # by sum
    return not next_states_of_dead_cell.any()


def _life_like_proof(rule: Rule) -> str | None:
    """The proofs that go by the birth and survival counts of a Life-like rule."""
    definition = rule._definition
    if not isinstance(definition, Totalistic):
        return None
    if definition.states != 2 or definition.neighbourhood != MOORE or definition.state_weights:
        return None
    birth = set(definition.birth)
    survival = set(definition.survival)
    # Both proofs are David Eppstein's. The first is for rules with S01234, or with B23 and S0.
    if survival >= {0, 1, 2, 3, 4} or (birth >= {2, 3} and 0 in survival):
        return "no side of a pattern's box ever moves inwards"
    # The second is for rules with none of B2, B4, B5 and S0 to S5. B1 was dealt with earlier.
    if not birth & {2, 4, 5} and not survival & {0, 1, 2, 3, 4, 5}:
        return "no pattern gets far outside the diamond round it"
    return None

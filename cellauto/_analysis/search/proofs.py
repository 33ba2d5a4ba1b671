"""Short proofs, from its table alone, that a rule has no spaceship.

They let a search say that none can exist, rather than that none was found. docs/search.md gives
the arguments.
"""

import numpy as np

from cellauto._core.forms import Tally, block_table
from cellauto._core.neighbourhood import MOORE
from cellauto._core.rule import Rule
from cellauto._rules.families.totalistic import Totalistic

# A 3x3 block is a number of nine bits, with an octal digit for each row.
_BLOCKS = np.arange(0o1000)
_LONE_CORNERS = [0o400, 0o100, 0o004, 0o001]
_SIDES = 0o700, 0o007, 0o444, 0o111

_STAYS_IN_ITS_BOX = "nothing is ever born outside a pattern's box"


def why_no_ships(rule: Rule) -> str | None:
    """The reason why no spaceship can exist under a rule, or None if no proof here applies."""
    form = rule.form
    if form.background_after(0, 1):  # every proof needs empty space to stay empty
        return None
    table = block_table(form)
    if table is not None:
        if table[_LONE_CORNERS].all():
            return "every pattern grows at its corners for ever"
        if not any(table[_BLOCKS & side].any() for side in _SIDES):
            return _STAYS_IN_ITS_BOX
    elif isinstance(form, Tally) and _no_birth_from_one_side(form):
        return _STAYS_IN_ITS_BOX
    return _life_like_proof(rule)


def _no_birth_from_one_side(form: Tally) -> bool:
    """Whether a dead cell stays dead when all its live neighbours lie to one side of it."""
    weights = form.weights
    if form.lowest or form.values[0] or weights.min() < 0:
        return False  # the sums from one side would not run from 0 up
    rx, ry = form.reach
    sides = weights[:ry], weights[ry + 1 :], weights[:, :rx], weights[:, rx + 1 :]
    greatest_sum = max(int(side.sum()) for side in sides) * int(form.values.max())
    return not form.table[0, form.columns[: greatest_sum + 1]].any()


def _life_like_proof(rule: Rule) -> str | None:
    """The proofs that go by the birth and survival counts of a Life-like rule."""
    definition = rule._definition
    if not isinstance(definition, Totalistic):
        return None
    if definition.states != 2 or definition.neighbourhood != MOORE or definition.state_weights:
        return None
    birth = set(definition.birth)
    survival = set(definition.survival)
    if survival >= {0, 1, 2, 3, 4} or (birth >= {2, 3} and 0 in survival):
        return "no side of a pattern's box ever moves inwards"
    if not birth & {2, 4, 5} and not survival & {0, 1, 2, 3, 4, 5}:
        return "no pattern gets far outside the diamond round it"
    return None

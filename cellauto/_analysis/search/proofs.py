"""Short proofs that a rule has no spaceship. docs/search.md gives the arguments."""

import numpy as np

from cellauto._core.forms import Tally, block_table
from cellauto._core.neighbourhood import MOORE
from cellauto._core.rule import Rule
from cellauto._rules.families.totalistic import Totalistic

_CORNERS, _SIDES = (256, 64, 4, 1), (0o700, 0o007, 0o444, 0o111)  # of a 3x3 block


def why_no_ships(rule: Rule) -> str | None:
    form, own = rule.form, rule._definition
    if form.background_after(0, 1):
        return None
    table = block_table(form)
    if table is not None and table[list(_CORNERS)].all():
        return "every pattern grows at its corners for ever"
    if table is not None:
        boxed = not any(table[np.arange(512) & side].any() for side in _SIDES)
    else:
        boxed = isinstance(form, Tally) and _stays_in_its_box(form)
    if boxed:
        return "nothing is ever born outside a pattern's box"
    if not isinstance(own, Totalistic) or (own.states, own.neighbourhood) != (2, MOORE):
        return None
    birth, survival = set(own.birth), set(own.survival)
    if own.state_weights:
        return None
    if survival >= {0, 1, 2, 3, 4} or (birth >= {2, 3} and 0 in survival):
        return "no side of a pattern's box ever moves inwards"
    if not birth & {2, 4, 5} and not survival & {0, 1, 2, 3, 4, 5}:
        return "no pattern gets far outside the diamond round it"
    return None


def _stays_in_its_box(form: Tally) -> bool:
    (rx, ry), weights = form.reach, form.weights
    if form.lowest or form.values[0] or weights.min() < 0:
        return False
    halves = weights[:ry], weights[ry + 1 :], weights[:, :rx], weights[:, rx + 1 :]
    most = max(int(half.sum()) for half in halves) * int(form.values.max())
    return not form.table[0, form.columns[: most + 1]].any()

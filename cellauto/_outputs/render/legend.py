"""Choosing the entries of a picture's legend: a name for each colour of cell.

The entries are the rule's states or, if the palette colours cells by age, a few sample ages. Each
is a name and an index into the picture's table of colours.
"""

from collections.abc import Sequence

from cellauto._core.forms import Tally, is_generations_form
from cellauto._core.palettes import AGES
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._outputs.render.painter import Painter

_MOST_ENTRIES = 32  # with more states than this, only a sample is listed
_SAMPLE_STEPS = 8  # the sample is state 0, and then this many even steps from 1 to the last state
# The ages to list, in generations. A cell's colour stops changing at the age `AGES`.
_AGE_NAMES = {0: "dead", 1: "newborn", 4: "age 4", 16: "16", AGES: f"{AGES} or more"}


def legend_of(
    seeds: Sequence[Pattern], painters: Sequence[Painter], by_age: bool
) -> list[tuple[str, int]]:
    """The names and colour indices of all the worlds' states or ages, with each pair once."""
    entries = []
    for seed, painter in zip(seeds, painters):
        names = _AGE_NAMES if by_age else _state_names(seed._rule, len(painter.state_indices))
        for state, name in names.items():
            entries.append((name.replace("_", " "), int(painter.state_indices[state])))
    return list(dict.fromkeys(entries))


def _state_names(rule: Rule | None, count: int) -> dict[int, str]:
    """The states to list, and their names. `count` is how many states there are."""
    states = list(range(count))
    if count > _MOST_ENTRIES:
        steps = range(_SAMPLE_STEPS + 1)
        states = [0, *(1 + (count - 2) * step // _SAMPLE_STEPS for step in steps)]
    rule_names = dict(enumerate(rule._definition.state_names())) if rule else {}
    names = {state: rule_names.get(state, str(state)) for state in states}
    # Under a Generations rule, the states from 2 up are stages of dying. Call them so, unless the
    # rule has its own names for them.
    if rule and count > 2 and isinstance(rule.form, Tally) and is_generations_form(rule.form):
        for state in states:
            if state > 1 and names[state].isdecimal():
                names[state] = f"dying {state - 1}" if count > 3 else "dying"
    return names

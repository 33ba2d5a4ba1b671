"""The key to a picture's colours."""

from collections.abc import Sequence

from cellauto._core.forms import Tally, fades
from cellauto._core.palettes import AGES
from cellauto._core.pattern import Pattern
from cellauto._outputs.render.painter import Painter

_MOST_ENTRIES, _SAMPLES = 32, 8


def legend_of(
    seeds: Sequence[Pattern], painters: Sequence[Painter], by_age: bool
) -> list[tuple[str, int]]:
    """Names and colours, each pair once. Very many states are only sampled."""
    entries: dict[tuple[str, int], None] = {}
    for seed, painter in zip(seeds, painters):
        rule, last = seed._rule, len(painter.states) - 1
        shown = range(last + 1) if last < _MOST_ENTRIES else _samples(last)
        names = dict(zip(shown, map(str, shown))) | dict(
            enumerate(rule._definition.state_names() if rule else ())
        )
        if rule and last > 1 and isinstance(rule.form, Tally) and fades(rule.form):
            names |= {
                state: f"dying {state - 1}" if last > 2 else "dying"
                for state in shown
                if state > 1 and names[state].isdecimal()
            }
        if by_age:
            names = {0: "dead", 1: "newborn", 4: "age 4", 16: "16", AGES: f"{AGES} or more"}
        for state in names if by_age else shown:
            entries[names[state].replace("_", " "), int(painter.states[state])] = None
    return list(entries)


def _samples(last: int) -> list[int]:
    return [0, *(1 + (last - 1) * n // _SAMPLES for n in range(_SAMPLES + 1))]

"""The rules one small change away from a rule."""

from collections.abc import Iterator
from dataclasses import replace

from cellauto._core.rule import Definition, Rule
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.elementary import Elementary
from cellauto._rules.families.non_totalistic import NonTotalistic
from cellauto._rules.families.totalistic import SUFFIXES, Totalistic
from cellauto._support.errors import CellautoError

CLASSES = [blocks for count in range(9) for blocks in hensel.classes(count).values()]


def has_digits(rule: Totalistic) -> bool:
    return rule.neighbourhood in SUFFIXES and not rule.state_weights


def around(rule: Rule) -> list[str]:
    """The rule itself comes first."""
    own = rule._definition
    return list(dict.fromkeys(map(str, [own, *_changed(own)])))


def _changed(rule: Definition) -> Iterator[Definition]:
    if isinstance(rule, Elementary):
        yield from (Elementary(rule.number ^ 1 << bit) for bit in range(8))
    elif isinstance(rule, Totalistic):
        yield from (replace(rule, birth=counts) for counts in _near(rule.birth, rule))
        yield from (replace(rule, survival=counts) for counts in _near(rule.survival, rule))
    elif isinstance(rule, NonTotalistic) and None not in map(
        hensel.spell, (rule.birth, rule.survival)
    ):
        yield from (replace(rule, birth=rule.birth ^ each).simplest() for each in CLASSES)
        yield from (replace(rule, survival=rule.survival ^ each).simplest() for each in CLASSES)
    else:
        raise CellautoError(
            f"{rule} has no digits to vary. "
            "Use a rule like B3/S23, 345/2/4, B3/S2-i34q, Bosco or Rule 30."
        )


def _near(counts: Counts, rule: Totalistic) -> Iterator[Counts]:
    """With one digit more or less; in a wide rule, with one end of a range moved by one."""
    most = rule.neighbourhood.size * max(rule.state_weights or (1,))
    ends = {end for low, high in counts.runs for end in (low - 1, low, high, high + 1)}
    for count in range(most + 1) if has_digits(rule) else sorted(ends - {-1, most + 1}):
        yield counts.toggled(count)

"""Lists the rules that are one small change away from a rule, for the space `around:RULE`.

A change flips one bit of an elementary rule, one count of a totalistic rule, or one Hensel class of
an isotropic rule.
"""

from collections.abc import Iterator
from dataclasses import replace

from cellauto._core.rule import Definition, Rule
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.elementary import ELEMENTARY_CASES, Elementary
from cellauto._rules.families.non_totalistic import NonTotalistic
from cellauto._rules.families.totalistic import Totalistic
from cellauto._support.errors import CellautoError


def rules_around(rule: Rule) -> list[str]:
    """The canonical texts of a rule and then of each rule one change away, without repeats."""
    definitions = [rule._definition, *_variants(rule._definition)]
    return list(dict.fromkeys(map(str, definitions)))


def _variants(rule: Definition) -> Iterator[Definition]:
    if isinstance(rule, Elementary):
        for bit in range(ELEMENTARY_CASES):
            yield Elementary(rule.number ^ (1 << bit))
    elif isinstance(rule, Totalistic):
        for birth in _count_variants(rule.birth, rule):
            yield replace(rule, birth=birth)
        for survival in _count_variants(rule.survival, rule):
            yield replace(rule, survival=survival)
    elif isinstance(rule, NonTotalistic) and rule.is_isotropic:
        for blocks in hensel.all_classes():
            yield replace(rule, birth=rule.birth ^ blocks).simplest()
        for blocks in hensel.all_classes():
            yield replace(rule, survival=rule.survival ^ blocks).simplest()
    else:
        raise CellautoError(
            f"{rule} has no digits to vary. "
            "Use a rule like B3/S23, 345/2/4, B3/S2-i34q, Bosco or Rule 30."
        )


def _count_variants(counts: Counts, rule: Totalistic) -> Iterator[Counts]:
    """The counts with one added or removed. In a wide rule, only the end of a range may move."""
    if rule.is_spelt_in_digits:
        candidates = set(range(rule.highest_count + 1))
    else:
        ends = {end for low, high in counts.runs for end in (low - 1, low, high, high + 1)}
        candidates = ends - {-1, rule.highest_count + 1}
    return (counts.toggled(count) for count in sorted(candidates))

"""Lists the rules that are one small change away from a rule, for the space `around:RULE`.

What one change is depends on the kind of rule:

    elementary    one bit of its number flips                         Rule 30 -> Rule 31
    totalistic    one neighbour count is added or removed             B3/S23 -> B36/S23
    isotropic     one Hensel class is added or removed                B3/S2-i34q -> B3/S2-i3

A Hensel class, such as 4q, is an arrangement of live neighbours with its rotations and reflections.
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
        # `birth`, `survival` and each class are sets of arrangements, so ^ adds or removes a class.
        # `simplest` makes the result a `Totalistic` if only the count of neighbours now matters.
        for hensel_class in hensel.all_classes():
            yield replace(rule, birth=rule.birth ^ hensel_class).simplest()
        for hensel_class in hensel.all_classes():
            yield replace(rule, survival=rule.survival ^ hensel_class).simplest()
    else:
        raise CellautoError(
            f"{rule} has no digits to vary. "
            "Use a rule like B3/S23, 345/2/4, B3/S2-i34q, Bosco or Rule 30."
        )


def _count_variants(counts: Counts, rule: Totalistic) -> Iterator[Counts]:
    """Each set that differs from `counts`, a rule's births or its survivals, by one count.

    In a rule that is spelt with a digit for each count, as B3/S23 is, any count may change. Other
    rules, such as Larger than Life, can have very many counts, so there a range of counts may only
    grow or shrink at one end: 34-45 gives 33-45, 35-45, 34-44 and 34-46.
    """
    if rule.is_spelt_in_digits:
        candidates = set(range(rule.highest_count + 1))
    else:
        ends = {end for low, high in counts.runs for end in (low - 1, low, high, high + 1)}
        candidates = ends - {-1, rule.highest_count + 1}  # no cell can have these two counts
    return (counts.toggled(count) for count in sorted(candidates))

"""Conway's test at little cost, for a comparison."""

from dataclasses import replace
from functools import lru_cache

from cellauto._analysis.search.conway import CANNOT_EXIST, MOSTLY, SoupStatistics, statistics_of
from cellauto._analysis.search.hauls import USUAL_SOUPS, Haul, Soups
from cellauto._analysis.search.running import haul_of
from cellauto._core.rule import Rule, is_stochastic
from cellauto._engines.soups.counting import can_count

_BATCH = 50
_PLAIN_GLANCE, _LEAST_EFFORT = 4096, 128  # generations, in all and for each soup


@lru_cache(maxsize=64)
def quick_conway_test(rule: Rule) -> SoupStatistics | None:
    """From the first soups of the usual search, and few of them. None for a rule with chance."""
    if is_stochastic(rule):
        return None
    soups, haul, effort = Soups(rule), Haul(), 0
    if not can_count(rule.form):
        while effort < _PLAIN_GLANCE:
            haul.add(one := haul_of(soups, range(haul.soups, haul.soups + 1)))
            effort += _LEAST_EFFORT + min(one.lifespans, default=_PLAIN_GLANCE // 4)
        outlook = statistics_of(soups, haul)
        # So few soups can show that a rule passes, but not that it fails.
        decided = outlook.conway or outlook.ships == CANNOT_EXIST
        return outlook if decided else replace(outlook, conway=None)
    while True:
        end = min(max(_BATCH, 2 * haul.soups), USUAL_SOUPS)
        haul.add(haul_of(soups, range(haul.soups, end)))
        outlook = statistics_of(soups, haul)
        hopeless = outlook.ships == CANNOT_EXIST or outlook.die + outlook.settle < MOSTLY / 2
        if hopeless or outlook.conway or haul.soups >= USUAL_SOUPS:
            return outlook

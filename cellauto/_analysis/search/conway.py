"""Conway's test of whether a rule is like Life: soups mostly settle, some live long, ships arise.

`statistics_of` applies the test to the haul of any search. `quick_conway_test` runs just enough
soups to give an answer beside the verdicts of a comparison.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from cellauto._analysis.search.hauls import DEFAULT_SOUPS, Haul, SoupSequence, commonest_first
from cellauto._analysis.search.names import speed_of
from cellauto._analysis.search.proofs import why_no_ships
from cellauto._analysis.search.running import haul_of
from cellauto._core.rule import Rule, is_stochastic
from cellauto._engines.soups.counting import fits_soup_kernel

SETTLING_SHARE = 0.5  # more than this share of the soups must die or settle
LONG_LIVED_SHARE = 0.01  # at least this share must take longer than LONG_LIFE to do so
LONG_LIFE = 96  # generations; a multiple of 8, since lifespans are rounded up to those
NO_SHIP_CAN_EXIST = "none can exist"

_SHIP_PREFIXES = "xq", "ov_q"  # of apgcodes; the second is for a ship too large to spell out
_FIRST_QUICK_SOUPS = 50
# Without the compiled soup kernel, a quick test has a budget of work, counted in generations.
# A soup costs _COST_OF_STARTING plus its lifespan, or plus _COST_IF_UNSETTLED if it has none.
_QUICK_BUDGET = 4096
_COST_OF_STARTING = 128
_COST_IF_UNSETTLED = 1024


@dataclass(frozen=True, slots=True)
class SoupStatistics:
    """A summary of a rule's soups, with the outcome of Conway's test.

    The five fates (`die` to `linger`) and `long_lived` are shares of all the soups. A soup lingers
    if it is still active when it is stopped, without growing steadily or exploding. A field that
    ends in `_soup` is a soup's name, as `cellauto run` takes it.
    """

    conway: bool | None  # None if too few soups were run to say that it fails
    soups: int
    die: float
    settle: float
    grow: float
    explode: float
    linger: float
    long_lived: float
    median_lifespan: int | None
    longest_lifespan: int | None
    longest_soup: str | None
    kinds: int  # how many different objects the soups left
    ships: str  # "found", "none can exist" or "none found in N soups"
    ship: str | None  # the apgcode of the commonest spaceship, which the next fields describe
    ship_speed: str | None
    ship_count: int
    ship_soup: str | None

    def record(self) -> dict[str, Any]:
        """The fields as a flat row."""
        return asdict(self)


def statistics_of(soups: SoupSequence, haul: Haul) -> SoupStatistics:
    """Summarise a haul of at least one soup, and apply Conway's test to it."""
    lifespans = haul.lifespans  # counts the soups that died or settled, by their lifespan
    mostly_settle = lifespans.total() > SETTLING_SHARE * haul.soups
    long_lived = sum(count for age, count in lifespans.items() if age > LONG_LIFE) / haul.soups
    ship = next(iter(ships_in(haul)), None)
    longest_soup = None
    if lifespans:
        _lifespan, soup_number = haul.longest[0]
        longest_soup = soups.source(soup_number)
    return SoupStatistics(
        conway=mostly_settle and long_lived >= LONG_LIVED_SHARE and bool(ship),
        soups=haul.soups,
        **haul.shares(),
        long_lived=long_lived,
        median_lifespan=_lower_median(lifespans),
        longest_lifespan=max(lifespans, default=None),
        longest_soup=longest_soup,
        kinds=len(haul.objects),
        ships="found" if ship else _describe_lack_of_ships(soups.rule, haul.soups),
        ship=ship,
        ship_speed=speed_of(ship, soups.rule) if ship else None,
        ship_count=haul.objects[ship].times if ship else 0,
        ship_soup=soups.source(haul.objects[ship].soup) if ship else None,
    )


def ships_in(haul: Haul) -> list[str]:
    """The apgcodes of a haul's spaceships, commonest first."""
    ships = {code: seen for code, seen in haul.objects.items() if code.startswith(_SHIP_PREFIXES)}
    return commonest_first(ships)


@lru_cache(maxsize=64)
def quick_conway_test(rule: Rule) -> SoupStatistics | None:
    """Apply the test to the first few soups of the default search. None for a stochastic rule."""
    if is_stochastic(rule):
        return None
    if fits_soup_kernel(rule.form):
        return _test_until_decided(SoupSequence(rule))
    return _test_within_budget(SoupSequence(rule))


def _test_until_decided(soups: SoupSequence) -> SoupStatistics:
    """Double the soups until the rule passes, plainly cannot, or has had a full search."""
    haul = Haul()
    while True:
        total = min(max(_FIRST_QUICK_SOUPS, 2 * haul.soups), DEFAULT_SOUPS)
        haul.add(haul_of(soups, range(haul.soups, total)))
        statistics = statistics_of(soups, haul)
        rarely_settles = statistics.die + statistics.settle < SETTLING_SHARE / 2
        cannot_pass = rarely_settles or statistics.ships == NO_SHIP_CAN_EXIST
        if statistics.conway or cannot_pass or haul.soups >= DEFAULT_SOUPS:
            return statistics


def _test_within_budget(soups: SoupSequence) -> SoupStatistics:
    """For a rule that the soup kernel does not take: run soups until the budget is spent."""
    haul = Haul()
    spent = 0
    while spent < _QUICK_BUDGET:
        one_soup = haul_of(soups, range(haul.soups, haul.soups + 1))
        haul.add(one_soup)
        spent += _COST_OF_STARTING + min(one_soup.lifespans, default=_COST_IF_UNSETTLED)
    statistics = statistics_of(soups, haul)
    if statistics.conway or statistics.ships == NO_SHIP_CAN_EXIST:
        return statistics
    # So few soups can show that a rule passes, but not that it fails.
    return replace(statistics, conway=None)


def _lower_median(counts: Counter[int]) -> int | None:
    if not counts:
        return None
    values = sorted(counts)
    running_totals = np.cumsum([counts[value] for value in values])
    return values[int(np.searchsorted(running_totals, running_totals[-1] / 2))]


def _describe_lack_of_ships(rule: Rule, soups: int) -> str:
    if why_no_ships(rule):
        return NO_SHIP_CAN_EXIST
    return "none found in 1 soup" if soups == 1 else f"none found in {soups:,} soups"

"""Conway's test: soups mostly settle, some live long, and ships arise."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from cellauto._analysis.search.hauls import Haul, Soups, commonest_first
from cellauto._analysis.search.names import speed_of
from cellauto._analysis.search.proofs import why_no_ships

MOSTLY = 0.5  # more than this share of soups must die or settle
LONG_LIFE, SOME = 96, 0.01  # and at least this share, after more generations: whole strides
CANNOT_EXIST = "none can exist"


@dataclass(frozen=True, slots=True)
class SoupStatistics:
    """What a rule's soups come to. The fates and `long_lived` are shares of all the soups."""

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
    kinds: int
    ships: str  # "found", "none can exist" or "none found in N soups"
    ship: str | None  # the commonest
    ship_speed: str | None
    ship_count: int
    ship_soup: str | None

    def record(self) -> dict[str, Any]:
        return asdict(self)


def statistics_of(soups: Soups, haul: Haul) -> SoupStatistics:
    shares, ages = haul.shares(), sorted(haul.lifespans)
    long_lived = sum(haul.lifespans[age] for age in ages if age > LONG_LIFE) / haul.soups
    younger = np.cumsum([haul.lifespans[age] for age in ages])
    ship = next(iter(ships_in(haul)), None)
    none_found = f"none found in {haul.soups:,} soup{'s' * (haul.soups > 1)}"
    return SoupStatistics(
        conway=haul.lifespans.total() > MOSTLY * haul.soups and long_lived >= SOME and bool(ship),
        soups=haul.soups,
        **shares,
        long_lived=long_lived,
        median_lifespan=ages[np.searchsorted(younger, younger[-1] / 2)] if ages else None,
        longest_lifespan=ages[-1] if ages else None,
        longest_soup=soups.source(haul.longest[0][1]) if ages else None,
        kinds=len(haul.objects),
        ships="found" if ship else CANNOT_EXIST if why_no_ships(soups.rule) else none_found,
        ship=ship,
        ship_speed=ship and speed_of(ship, soups.rule),
        ship_count=haul.objects[ship].times if ship else 0,
        ship_soup=ship and soups.source(haul.objects[ship].soup),
    )


def ships_in(haul: Haul) -> list[str]:
    ships = {code: seen for code, seen in haul.objects.items() if code.startswith(("xq", "ov_q"))}
    return commonest_first(ships)

"""The text in which the command line and the web pages report a search and Conway's test."""

from cellauto._analysis.search.conway import (
    LONG_LIFE,
    LONG_LIVED_SHARE,
    NO_SHIP_CAN_EXIST,
    SETTLING_SHARE,
    SoupStatistics,
)
from cellauto._analysis.search.hauls import Haul
from cellauto._analysis.search.names import common_names
from cellauto._analysis.search.proofs import why_no_ships
from cellauto._core.rule import Rule

CONWAY_IN_WORDS = (
    f"A rule passes Conway's test if more than {SETTLING_SHARE:.0%} of small soups settle or die, "
    f"at least {LONG_LIVED_SHARE:.0%} take more than {LONG_LIFE} generations to do so, "
    "and a spaceship arises."
)
CONWAY_HEADINGS = "Conway's test", "soups", "settle or die", "live long", "commonest ship"
_OUTCOMES = {True: "passes", False: "fails", None: "undecided"}


def conway_cells(statistics: SoupStatistics | None, rule: Rule) -> list[str]:
    """The text of a rule's row in a table, with one entry for each of the `CONWAY_HEADINGS`.

    `statistics` is None for a stochastic rule, to which the test does not apply.
    """
    if statistics is None:
        return ["not for chance", "-", "-", "-", "-"]
    return [
        _OUTCOMES[statistics.conway],
        f"{statistics.soups:,}",
        percent(statistics.die + statistics.settle),
        percent(statistics.long_lived),
        _describe_ship(statistics, rule),
    ]


def conway_outcome_in_words(statistics: SoupStatistics, rule: Rule) -> str:
    """Say whether a rule passes Conway's test and why, in text that starts "passes" or "fails"."""
    outcome, _soup_count, ended, long_lived, ship = conway_cells(statistics, rule)
    if condition := _first_unmet_condition(statistics):
        outcome += f", as it needs {condition}"
    if statistics.ships == NO_SHIP_CAN_EXIST:
        ship += f", since {why_no_ships(rule)}"
    ship_heading = "Commonest ship" if statistics.ship else "Ships"
    return (
        f"{outcome}. Of the soups, {ended} settle or die, and {long_lived} take more than "
        f"{LONG_LIFE} generations to. {ship_heading}: {ship}."
    )


def fates_in_words(haul: Haul) -> str:
    """Text such as "2 die (2%), 98 settle (98%)". Fates that no soup met are left out."""
    return ", ".join(
        f"{haul.fates[fate]:,} {fate} ({percent(share)})"
        for fate, share in haul.shares().items()
        if share
    )


def percent(share: float) -> str:
    """A share as a percentage. It is never rounded to 0% or 100%, which mean none and all."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{100 * share:.3g}%"


def _first_unmet_condition(statistics: SoupStatistics) -> str | None:
    if statistics.die + statistics.settle <= SETTLING_SHARE:
        return f"more than {SETTLING_SHARE:.0%} to settle or die"
    if statistics.long_lived < LONG_LIVED_SHARE:
        return f"{LONG_LIVED_SHARE:.0%} to live long"
    if not statistics.ship:
        return "a ship"
    return None


def _describe_ship(statistics: SoupStatistics, rule: Rule) -> str:
    """The commonest ship's name, apgcode and speed, or else the words for there being none."""
    if statistics.ship is None:
        return statistics.ships  # "none can exist" or "none found in N soups"
    name = common_names(rule, [statistics.ship]).get(statistics.ship)
    return ", ".join(filter(None, [name, statistics.ship, statistics.ship_speed]))

"""A search's outcome in words."""

from cellauto._analysis.search.conway import CANNOT_EXIST, LONG_LIFE, MOSTLY, SOME, SoupStatistics
from cellauto._analysis.search.hauls import Haul
from cellauto._analysis.search.names import names_under
from cellauto._analysis.search.proofs import why_no_ships
from cellauto._core.rule import Rule

CONWAY_IN_WORDS = (
    f"A rule passes Conway's test if more than {MOSTLY:.0%} of small soups settle or die, at least "
    f"{SOME:.0%} take more than {LONG_LIFE} generations to do so, and a spaceship arises."
)
HEADINGS = "Conway's test", "soups", "settle or die", "live long", "commonest ship"


def glance_cells(outlook: SoupStatistics | None, rule: Rule) -> list[str]:
    """Under HEADINGS."""
    if outlook is None:
        return ["not for chance", *"----"]
    shares = map(percent, (outlook.die + outlook.settle, outlook.long_lived))
    passes = {True: "passes", False: "fails", None: "undecided"}[outlook.conway]
    return [passes, f"{outlook.soups:,}", *shares, _ship_in_words(outlook, rule)]


def outlook_in_words(outlook: SoupStatistics, rule: Rule) -> str:
    passes, _, ended, long_lived, ship = glance_cells(outlook, rule)
    why = f", since {why_no_ships(rule)}" * (outlook.ships == CANNOT_EXIST)
    faults = {
        f"it needs more than {MOSTLY:.0%} to settle or die": outlook.die + outlook.settle <= MOSTLY,
        f"it needs {SOME:.0%} to live long": outlook.long_lived < SOME,
        "it needs a ship": not outlook.ship,
    }
    fault = next((f", as {words}" for words, holds in faults.items() if holds), "")
    return (
        f"{passes}{fault}. Of the soups, {ended} settle or die, and {long_lived} take more than "
        f"{LONG_LIFE} generations to. {'Commonest ship' if outlook.ship else 'Ships'}: {ship}{why}."
    )


def _ship_in_words(outlook: SoupStatistics, rule: Rule) -> str:
    if outlook.ship is None:
        return outlook.ships
    name = names_under(rule, [outlook.ship]).get(outlook.ship)
    return ", ".join(filter(None, [name, outlook.ship, outlook.ship_speed]))


def fates_in_words(haul: Haul) -> str:
    shares = haul.shares().items()
    return ", ".join(f"{haul.fates[fate]:,} {fate} ({percent(s)})" for fate, s in shares if s)


def percent(share: float) -> str:
    """Only none and all are 0% and 100%."""
    return (
        "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{100 * share:.3g}%"
    )

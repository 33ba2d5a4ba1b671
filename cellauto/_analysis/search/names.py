"""What finds are called, and how fast they go."""

from collections.abc import Iterable

from cellauto._core.rule import Rule
from cellauto._core.symmetry import symmetries
from cellauto._engines.soups.counting import can_count
from cellauto._objects.naming import cycle_from, names_in, speed

_GROWERS_OF_LIFE = {
    "yl30_5": "gosper-glider-gun",
    "yl288_32_24_24": "block-laying-switch-engine",
    "yl384_59_32_32": "glider-producing-switch-engine",
}


def names_under(rule: Rule, codes: Iterable[str]) -> dict[str, str]:
    """An object keeps its name in any rule like Life in which it lives, as on Catagolue."""
    like_life = can_count(rule.form) and len(symmetries(rule.form)) == 8
    growers = _GROWERS_OF_LIFE if str(rule) == "B3/S23" else {}
    return names_in(codes, None if like_life else rule) | growers


def speed_of(ship: str, rule: Rule) -> str | None:
    cycle = cycle_from(ship, rule.form)
    return speed(cycle.displacement, cycle.period) if cycle else None

"""The common names and speeds of the objects that a search finds, from their apgcodes."""

from collections.abc import Iterable

from cellauto._core.rule import Rule
from cellauto._core.symmetry import symmetries
from cellauto._engines.soups.counting import fits_soup_kernel
from cellauto._objects.naming import common_names_by_code, cycle_from_apgcode, format_speed

_SYMMETRIES_OF_A_SQUARE = 8
# The code of a gun or puffer is "yl", its period, the cells gained in a period, and any movement.
_GUNS_AND_PUFFERS_OF_LIFE = {
    "yl30_5": "gosper-glider-gun",
    "yl288_32_24_24": "block-laying-switch-engine",
    "yl384_59_32_32": "glider-producing-switch-engine",
}


def common_names(rule: Rule, codes: Iterable[str]) -> dict[str, str]:
    """The names, by apgcode, of those objects that have one under this rule.

    As on Catagolue, an object keeps its name in every isotropic two-state rule in which it lives.
    """
    # The soup kernel takes just the two-state rules on a 3x3 block.
    like_life = (
        fits_soup_kernel(rule.form) and len(symmetries(rule.form)) == _SYMMETRIES_OF_A_SQUARE
    )
    names = common_names_by_code(codes, None if like_life else rule)
    if str(rule) == "B3/S23":
        return names | _GUNS_AND_PUFFERS_OF_LIFE
    return names


def speed_of(ship: str, rule: Rule) -> str | None:
    """The speed of the ship with this apgcode, in words. None if the code holds no cells."""
    cycle = cycle_from_apgcode(ship, rule.form)
    return format_speed(cycle.displacement, cycle.period) if cycle else None

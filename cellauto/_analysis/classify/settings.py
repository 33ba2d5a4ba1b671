"""The conditions under which a rule is judged. Every default is here."""

import math
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

from cellauto._support import limits
from cellauto._support.errors import errors_at
from cellauto._support.numbers import parse_integer, parse_number

JUDGED_AT = 1000  # generations at the latest, since every finite world settles in the end
SEED_SIDE = 8
# Primes, because rules that add their neighbours modulo 2 cancel out on a power of two.
SIDE, ROW_LENGTH = 131, 401
_WIDEST_RANGE = 25  # past it, a larger world would cost minutes
_LEAST = {"size": SEED_SIDE, "generations": 8, "soups": 1, "random_seed": 0}


@dataclass(frozen=True, slots=True)
class Settings:
    """A verdict belongs to a rule and these. A `size` of None is chosen to suit the rule."""

    size: int | None = None
    density: float = 0.5
    generations: int = JUDGED_AT
    soups: int = 5
    random_seed: int = 0

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            with errors_at(name):
                if (value := getattr(self, name)) is not None or name != "size":
                    object.__setattr__(self, name, parse_integer(value, least))
        with errors_at("density"):
            object.__setattr__(self, "density", parse_number(self.density, 0, 1))


USUAL = Settings()


class Needs(NamedTuple):
    """What a rule asks of its torus."""

    reach: tuple[int, int] = (1, 1)
    even: bool = False  # sides, for a rule with a parity


def sized(settings: Settings, needs: Needs) -> Settings:
    """With a size. Rules that see further make larger things, and need more room."""
    reach = needs.reach
    dimensions, least = (2, SIDE) if reach[1] else (1, ROW_LENGTH)
    wanted = least * math.sqrt(min(max(reach), _WIDEST_RANGE))
    allowed = (limits.TRIAL_CELLS.most / settings.soups) ** (1 / dimensions)
    size = settings.size or _prime_up_to(max(least, int(min(wanted, allowed))))
    size += needs.even and size % 2
    limits.TRIAL_CELLS.check(settings.soups * size**dimensions)
    return replace(settings, size=size)


def settings_in_words(settings: Settings, one_row: bool) -> str:
    size, density, generations, soups, random_seed = astuple(settings)
    world = f"a ring of {size} cells" if one_row else f"a {size}x{size} torus"
    return (
        f"{soups} soup{'s' * (soups > 1)} at {100 * density:g}% on {world}, "
        f"{generations:,} generations, random seed {random_seed}"
    )


def _prime_up_to(most: int) -> int:
    return next(n for n in range(most, 1, -1) if all(n % k for k in range(2, math.isqrt(n) + 1)))

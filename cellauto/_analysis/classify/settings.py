"""The settings under which a rule is classified, their defaults, and the size of the torus."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from cellauto._support import limits
from cellauto._support.errors import errors_at
from cellauto._support.numbers import parse_integer, parse_number

# The verdict is taken here at the latest, since every finite world settles in the end.
VERDICT_GENERATION = 1000
SEED_SIDE = 8  # of the small seeds whose growth is measured

# The default sizes in two dimensions and in one. They are primes, because rules that add their
# neighbours modulo 2 cancel out on a power of two.
DEFAULT_SIDE = 131
DEFAULT_ROW_LENGTH = 401

_MAX_RANGE_FOR_SIZE = 25  # a longer range gets no larger torus, which would cost minutes
_MINIMUMS = {"size": SEED_SIDE, "generations": 8, "soups": 1, "random_seed": 0}


@dataclass(frozen=True, slots=True)
class Settings:
    """The conditions of a classification. A verdict holds for a rule under these.

    A `size` of None is chosen to suit the rule. Numbers may be given as text.
    """

    size: int | None = None
    density: float = 0.5
    generations: int = VERDICT_GENERATION
    soups: int = 5
    random_seed: int = 0

    def __post_init__(self) -> None:
        for name, minimum in _MINIMUMS.items():
            if name == "size" and self.size is None:
                continue
            with errors_at(name):
                object.__setattr__(self, name, parse_integer(getattr(self, name), minimum))
        with errors_at("density"):
            object.__setattr__(self, "density", parse_number(self.density, 0, 1))


DEFAULT_SETTINGS = Settings()


class TorusNeeds(NamedTuple):
    """The properties of a rule that decide the size of its torus."""

    reach: tuple[int, int] = (1, 1)  # how far a cell looks along x and along y
    even: bool = False  # whether the sides must be even, as for a rule with a parity


def with_torus_size(settings: Settings, needs: TorusNeeds) -> Settings:
    """The settings with a size that suits a rule: their own or a default, made even if need be."""
    dimensions = 2 if needs.reach[1] else 1
    size = settings.size or _default_size(max(needs.reach), dimensions, settings.soups)
    if needs.even:
        size += size % 2
    limits.TRIAL_CELLS.check(settings.soups * size**dimensions)
    return replace(settings, size=size)


def settings_in_words(settings: Settings, one_row: bool) -> str:
    """Text such as "5 soups at 50% on a 131x131 torus, 1,000 generations, random seed 0"."""
    size = settings.size
    world = f"a ring of {size} cells" if one_row else f"a {size}x{size} torus"
    soups = "1 soup" if settings.soups == 1 else f"{settings.soups} soups"
    return (
        f"{soups} at {100 * settings.density:g}% on {world}, "
        f"{settings.generations:,} generations, random seed {settings.random_seed}"
    )


def _default_size(rule_range: int, dimensions: int, soups: int) -> int:
    """A prime that grows with the range, since rules that see further make larger objects."""
    min_size = DEFAULT_SIDE if dimensions == 2 else DEFAULT_ROW_LENGTH
    ideal_size = min_size * math.sqrt(min(rule_range, _MAX_RANGE_FOR_SIZE))
    max_size = (limits.TRIAL_CELLS.most / soups) ** (1 / dimensions)  # by the cells in all soups
    size = max(min_size, int(min(ideal_size, max_size)))
    while not _is_prime(size):
        size -= 1
    return size


def _is_prime(number: int) -> bool:
    return all(number % divisor for divisor in range(2, math.isqrt(number) + 1))

"""The input and the output of a search: its numbered soups, and the counts of what they left.

"Haul" is apgsearch's word for such counts. A soup's fate is to die, settle, grow steadily, explode,
or linger, which is to be still active when it is given up.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from cellauto._core.box import Cells
from cellauto._core.catagolue import ROW, hashed_soups, soup_source, symmetry_order
from cellauto._core.rule import Rule
from cellauto._engines.native.host import can_run_kernels
from cellauto._engines.soups.counting import fits_soup_kernel
from cellauto._engines.soups.fates import FATES, SoupLimits

DEFAULT_SOUPS = 1000
DEFAULT_SYMMETRY = "C1"
DEFAULT_ROOT = "cellauto"
LONGEST_KEPT = 10  # how many of the longest-lived soups a haul remembers

# When a soup is given up. It explodes past `most_cells`. From `confined_age` it is stopped if it no
# longer spreads, from `growth_age` if it grows steadily, and at `last_age` in any case.
# With these bounds, the compiled soup kernel stops a puffer near where apgsearch does.
_KERNEL_BOUNDS = SoupLimits(most_cells=6000, confined_age=2**13, growth_age=2**15, last_age=2**16)
# Without the kernel a soup costs a hundred times as much, so it is given up sooner.
_PYTHON_BOUNDS = SoupLimits(most_cells=2000, confined_age=2**11, growth_age=2**11, last_age=2**13)

_Key = TypeVar("_Key")


@dataclass(frozen=True, slots=True)
class SoupSequence:
    """A rule's endless sequence of soups, numbered from 0.

    As on Catagolue, a soup's cells come from a hash of the `root` followed by the soup's number.
    """

    rule: Rule
    symmetry: str = DEFAULT_SYMMETRY
    root: str = DEFAULT_ROOT

    @property
    def shape(self) -> str:
        """Catagolue's name for the soups' shape: the symmetry, or a single row for a 1-D rule."""
        return ROW if self.rule.one_dimensional else self.symmetry

    @property
    def compiled(self) -> bool:
        """Whether the soup kernel runs them on this machine."""
        return fits_soup_kernel(self.rule.form) and can_run_kernels()

    @property
    def bounds(self) -> SoupLimits:
        """When to give a soup up. It depends on the rule and the symmetry, never on the machine."""
        bounds = _KERNEL_BOUNDS if fits_soup_kernel(self.rule.form) else _PYTHON_BOUNDS
        # More cells are allowed for each copy in a symmetric soup, and for a longer range.
        scale = symmetry_order(self.shape) * max(1, *self.rule.form.reach)
        return bounds._replace(most_cells=bounds.most_cells * scale)

    def cells(self, numbers: range) -> Cells:
        """The soups with these numbers, as an array [soup, y, x]."""
        return hashed_soups((f"{self.root}{number}" for number in numbers), self.shape)

    def source(self, number: int) -> str:
        """The name by which `cellauto run` and `load_pattern` know a soup."""
        return soup_source(self.shape, f"{self.root}{number}")

    def number_of(self, source: str) -> int:
        """The number of the soup with this name."""
        prefix = self.source(0).removesuffix("0")
        return int(source.removeprefix(prefix))


class Occurrences(NamedTuple):
    """How often something occurred, and the number of the first soup that had it."""

    times: int
    soup: int


class SteadyGrowth(NamedTuple):
    """The steady growth of a soup's population: `gain` cells in every `period` generations."""

    period: int
    gain: int


@dataclass(slots=True)
class Haul:
    """Object counts, fates and lifespans from a set of soups.

    Merging hauls gives the same totals however the soups were divided.
    """

    fates: Counter[str] = field(default_factory=Counter)
    lifespans: Counter[int] = field(default_factory=Counter)  # of the soups that die or settle
    # The longest-lived soups as (lifespan, soup number). A tie goes to the lower number.
    longest: list[tuple[int, int]] = field(default_factory=list)
    objects: dict[str, Occurrences] = field(default_factory=dict)  # by apgcode
    growths: dict[SteadyGrowth, Occurrences] = field(default_factory=dict)

    @property
    def soups(self) -> int:
        """How many soups it covers."""
        return self.fates.total()

    def shares(self) -> dict[str, float]:
        """The share of the soups that met each fate."""
        return {fate: self.fates[fate] / self.soups for fate in FATES}

    def add(self, other: Haul) -> None:
        """Merge in the haul of some other soups."""
        self.fates.update(other.fates)
        self.lifespans.update(other.lifespans)
        longest = sorted([*self.longest, *other.longest], key=lambda pair: (-pair[0], pair[1]))
        self.longest = longest[:LONGEST_KEPT]
        for code, seen in other.objects.items():
            add_occurrences(self.objects, code, seen)
        for growth, seen in other.growths.items():
            add_occurrences(self.growths, growth, seen)


def add_occurrences(counts: dict[_Key, Occurrences], key: _Key, seen: Occurrences) -> None:
    """Add to the count of one object or growth, keeping the lowest soup number."""
    if before := counts.get(key):
        seen = Occurrences(before.times + seen.times, min(before.soup, seen.soup))
    counts[key] = seen


def commonest_first(objects: dict[str, Occurrences]) -> list[str]:
    """The objects' apgcodes, commonest first. A tie goes to the shorter code."""
    return sorted(objects, key=lambda code: (-objects[code].times, len(code), code))

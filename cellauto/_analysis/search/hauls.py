"""The soups of a search, and what some of them came to."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from cellauto._core.box import Cells
from cellauto._core.catagolue import ROW, copies_in, hashed_soups, soup_source
from cellauto._core.rule import Rule
from cellauto._engines.native.code_cache import can_run_kernels
from cellauto._engines.soups.counting import can_count
from cellauto._engines.soups.fates import FATES, Bounds

LONGEST_KEPT = 10
USUAL_SOUPS, USUAL_SYMMETRY, USUAL_ROOT = 1000, "C1", "cellauto"


_IN_KERNEL = Bounds(6000, 2**13, 2**15, 2**16)  # a puffer stops near where apgsearch stops one
_OUTSIDE_KERNEL = Bounds(2000, 2**11, 2**11, 2**13)  # where a soup costs a hundred times as much


@dataclass(frozen=True, slots=True)
class Soups:
    """A rule's endless list of soups, numbered from 0."""

    rule: Rule
    symmetry: str = USUAL_SYMMETRY
    root: str = USUAL_ROOT

    @property
    def shape(self) -> str:
        """The symmetry, unless a 1-D rule needs a row."""
        return ROW if self.rule.one_dimensional else self.symmetry

    @property
    def compiled(self) -> bool:
        """Whether the soup kernel runs them on this machine."""
        return can_count(self.rule.form) and can_run_kernels()

    @property
    def bounds(self) -> Bounds:
        """When to give a soup up. They follow from the rule, so every machine counts alike."""
        usual = _IN_KERNEL if can_count(self.rule.form) else _OUTSIDE_KERNEL
        times = copies_in(self.shape) * max(1, *self.rule.form.reach)
        return usual._replace(most_cells=usual.most_cells * times)

    def cells(self, numbers: range) -> Cells:
        return hashed_soups((f"{self.root}{number}" for number in numbers), self.shape)

    def source(self, number: int) -> str:
        return soup_source(self.shape, f"{self.root}{number}")


class Seen(NamedTuple):
    times: int
    soup: int  # the first


class Growth(NamedTuple):
    """A population that gains the same in each period."""

    period: int
    gain: int


@dataclass(slots=True)
class Haul:
    """It is the same however its soups were shared out."""

    fates: Counter[str] = field(default_factory=Counter)
    lifespans: Counter[int] = field(default_factory=Counter)  # of those that die or settle
    longest: list[tuple[int, int]] = field(default_factory=list)  # lifespans, with their soups
    objects: dict[str, Seen] = field(default_factory=dict)  # by apgcode
    growths: dict[Growth, Seen] = field(default_factory=dict)

    @property
    def soups(self) -> int:
        return self.fates.total()

    def shares(self) -> dict[str, float]:
        return {fate: self.fates[fate] / self.soups for fate in FATES}

    def add(self, other: Haul) -> None:
        self.fates.update(other.fates)
        self.lifespans.update(other.lifespans)
        by_age = sorted([*self.longest, *other.longest], key=lambda pair: (-pair[0], pair[1]))
        self.longest = by_age[:LONGEST_KEPT]
        for code, seen in other.objects.items():
            self.objects[code] = together(self.objects.get(code), seen)
        for growth, seen in other.growths.items():
            self.growths[growth] = together(self.growths.get(growth), seen)


def together(before: Seen | None, now: Seen) -> Seen:
    return Seen(before.times + now.times, min(before.soup, now.soup)) if before else now


def commonest_first(objects: dict[str, Seen]) -> list[str]:
    return sorted(objects, key=lambda code: (-objects[code].times, len(code), code))

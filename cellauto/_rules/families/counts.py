"""Sets of neighbour counts, such as the counts at which a cell is born: `2,4-6`.

A set is kept as runs of consecutive counts, here (2, 2) and (4, 6), because a rule with a large or
weighted neighbourhood can have millions of counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cellauto._core.box import Array
from cellauto._support.errors import CellautoError, short_repr

# Matches 3, 34-45 or 34..45.
_RUN = re.compile(r"\s*([0-9]{1,12})\s*(?:(?:-|\.\.)\s*([0-9]{1,12})\s*)?")


@dataclass(frozen=True, slots=True)
class Counts:
    """An immutable set of counts.

    `runs` holds pairs (low, high) that include both ends. They ascend and never touch, so equal
    sets have equal runs.
    """

    runs: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of_runs(cls, runs: Iterable[tuple[int, int]]) -> Counts:
        """The union of some runs, which may overlap and come in any order."""
        merged: list[tuple[int, int]] = []
        for low, high in sorted(runs):
            if merged and low <= merged[-1][1] + 1:
                last_low, last_high = merged[-1]
                merged[-1] = (last_low, max(high, last_high))
            else:
                merged.append((low, high))
        return cls(tuple(merged))

    @classmethod
    def of(cls, counts: Iterable[int]) -> Counts:
        """The set of some single counts."""
        return cls.of_runs((count, count) for count in counts)

    @classmethod
    def parse(cls, given: object) -> Counts:
        """Read a count, text such as "2,4-6", or a list of either. None is the empty set."""
        if isinstance(given, np.ndarray):
            given = given.tolist()
        items = given if isinstance(given, list | tuple | set | frozenset | range) else [given]
        parts = [part for item in items if item is not None for part in str(item).split(",")]
        return cls.of_runs(parse_run(part) for part in parts if part.strip())

    def __iter__(self) -> Iterator[int]:
        return (count for low, high in self.runs for count in range(low, high + 1))

    def __contains__(self, count: int) -> bool:
        return any(low <= count <= high for low, high in self.runs)

    def __str__(self) -> str:
        return ",".join(run_text(low, high) for low, high in self.runs)

    @property
    def highest(self) -> int:
        """The greatest count, or 0 for the empty set."""
        return self.runs[-1][1] if self.runs else 0

    def up_to(self, limit: int) -> Counts:
        """The counts that are at most `limit`."""
        return Counts(tuple((low, min(high, limit)) for low, high in self.runs if low <= limit))

    def toggled(self, count: int) -> Counts:
        """The set with one count added if it was absent, or removed if it was present."""
        if count not in self:
            return Counts.of_runs([*self.runs, (count, count)])
        below = self.up_to(count - 1).runs
        above = ((max(low, count + 1), high) for low, high in self.runs if high > count)
        return Counts((*below, *above))

    def decremented(self) -> Counts:
        """Each count less one. A count of 0 is dropped."""
        return Counts(tuple((max(low - 1, 0), high - 1) for low, high in self.runs if high))

    def mask(self, lowest: int, highest: int) -> Array:
        """For each sum from `lowest` to `highest`, 1 if it is in the set and 0 if not."""
        mask = np.zeros(highest - lowest + 1, np.uint8)
        for low, high in self.runs:
            mask[low - lowest : high - lowest + 1] = 1
        return mask

    def digits(self) -> str:
        """The counts run together, as in the 23 of B3/S23."""
        return "".join(map(str, self))

    def in_words(self) -> str:
        """The counts as a phrase, such as "2, 3 or 5 to 8"."""
        parts: list[str] = []
        for low, high in self.runs:
            if high > low + 1:
                parts.append(f"{low} to {high}")
            else:
                parts += map(str, range(low, high + 1))
        return listed_in_words(parts)


def parse_run(text: str) -> tuple[int, int]:
    """Read `3`, `34-45` or `34..45` as its lowest and highest count."""
    found = _RUN.fullmatch(text)
    if not found:
        raise CellautoError(f"{short_repr(text)} is not a count like 3 or a range like 34-45.")
    low = int(found[1])
    high = int(found[2] or found[1])
    if low > high:
        raise CellautoError(f"the range {low} to {high} is backwards. Put the smaller count first.")
    return low, high


def run_text(low: int, high: int) -> str:
    """Write a run as `3` or `34-45`."""
    return f"{low}-{high}" if high > low else str(low)


def listed_in_words(parts: list[str], last: str = "or") -> str:
    """Join phrases as in "a, b or c". `last` is the word before the final one."""
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}"

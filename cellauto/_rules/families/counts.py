"""Sets of neighbour counts, kept as runs because a wide rule can have millions of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cellauto._core.box import Array
from cellauto._support.errors import CellautoError, short_repr

_RUN = re.compile(r"\s*([0-9]{1,12})\s*(?:(?:-|\.\.)\s*([0-9]{1,12})\s*)?")


@dataclass(frozen=True, slots=True)
class Counts:
    runs: tuple[tuple[int, int], ...] = ()  # inclusive, ascending and apart

    @classmethod
    def of_runs(cls, runs: Iterable[tuple[int, int]]) -> Counts:
        merged: list[tuple[int, int]] = []
        for low, high in sorted(runs):
            if merged and low <= merged[-1][1] + 1:
                merged[-1] = merged[-1][0], max(high, merged[-1][1])
            else:
                merged.append((low, high))
        return cls(tuple(merged))

    @classmethod
    def of(cls, counts: Iterable[int]) -> Counts:
        return cls.of_runs((count, count) for count in counts)

    @classmethod
    def parse(cls, listed: object) -> Counts:
        """From a count, text such as "2,4-6", or a list of either."""
        listed = listed.tolist() if isinstance(listed, np.ndarray) else listed
        items = listed if isinstance(listed, list | tuple | set | frozenset | range) else [listed]
        parts = [part for item in items if item is not None for part in str(item).split(",")]
        return cls.of_runs(parse_run(part) for part in parts if part.strip())

    def __iter__(self) -> Iterator[int]:
        return (count for low, high in self.runs for count in range(low, high + 1))

    def __contains__(self, count: int) -> bool:
        return any(low <= count <= high for low, high in self.runs)

    @property
    def most(self) -> int:
        return self.runs[-1][1] if self.runs else 0

    def up_to(self, most: int) -> Counts:
        return Counts(tuple((low, min(high, most)) for low, high in self.runs if low <= most))

    def toggled(self, count: int) -> Counts:
        if count not in self:
            return Counts.of_runs([*self.runs, (count, count)])
        above = ((max(low, count + 1), high) for low, high in self.runs if high > count)
        return Counts((*self.up_to(count - 1).runs, *above))

    def less_one(self) -> Counts:
        return Counts(tuple((max(low - 1, 0), high - 1) for low, high in self.runs if high))

    def mask(self, lowest: int, highest: int) -> Array:
        """For each sum from lowest to highest, whether it is one of these counts."""
        mask = np.zeros(highest - lowest + 1, np.uint8)
        for low, high in self.runs:
            mask[low - lowest : high - lowest + 1] = 1
        return mask

    def digits(self) -> str:
        return "".join(map(str, self))

    def __str__(self) -> str:
        return ",".join(f"{low}-{high}" if high > low else str(low) for low, high in self.runs)

    def in_words(self) -> str:
        parts: list[str] = []
        for low, high in self.runs:
            parts += [f"{low} to {high}"] if high > low + 1 else map(str, range(low, high + 1))
        return listed_in_words(parts)


def listed_in_words(parts: list[str], last: str = "or") -> str:
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def parse_run(text: str) -> tuple[int, int]:
    if not (found := _RUN.fullmatch(text)):
        raise CellautoError(f"{short_repr(text)} is not a count like 3 or a range like 34-45.")
    low, high = int(found[1]), int(found[2] or found[1])
    if low > high:
        raise CellautoError(f"the range {low} to {high} is backwards. Put the smaller count first.")
    return low, high

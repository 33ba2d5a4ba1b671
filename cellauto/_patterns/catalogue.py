"""The named patterns that ship with cellauto, which are listed in `catalogue.yaml`."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cellauto._rules.catalogue import index_by_name, read_entries
from cellauto._support.registry import folded_name


@dataclass(frozen=True, slots=True)
class NamedPattern:
    """One entry of the catalogue. Its cells stay as RLE text until it is loaded."""

    name: str
    kind: str  # such as still-life, oscillator or gun
    rle: str
    credit: str = ""  # who found it, and when
    rule: str = "B3/S23"
    period: int | None = None
    lifespan: int | None = None  # the generations that it takes to settle
    aliases: list[str] = field(default_factory=list)


@cache
def named_patterns() -> list[NamedPattern]:
    """Every entry, in the order of the file."""
    return [NamedPattern(**entry) for entry in read_entries(Path(__file__).with_suffix(".yaml"))]


def find_pattern(name: str) -> NamedPattern | None:
    """The entry with this name or alias, however it is capitalised or hyphenated."""
    return index_by_name(named_patterns).get(folded_name(name))

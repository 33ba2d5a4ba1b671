"""The named patterns that ship with cellauto."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cellauto._rules.catalogue import by_name, read_entries
from cellauto._support.registry import folded_name


@dataclass(frozen=True, slots=True)
class NamedPattern:
    name: str
    kind: str
    rle: str
    credit: str = ""
    rule: str = "B3/S23"
    period: int | None = None
    lifespan: int | None = None
    aliases: list[str] = field(default_factory=list)


@cache
def named_patterns() -> list[NamedPattern]:
    return [NamedPattern(**entry) for entry in read_entries(Path(__file__).with_suffix(".yaml"))]


def find_pattern(name: str) -> NamedPattern | None:
    return by_name(named_patterns).get(folded_name(name))

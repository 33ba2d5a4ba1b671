"""The named rules that ship with cellauto."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from cellauto._support.files import shipped_folder
from cellauto._support.registry import folded_name


@dataclass(frozen=True, slots=True)
class NamedRule:
    name: str
    rule: str
    character: str
    family: str
    aliases: list[str] = field(default_factory=list)
    density: float | None = None  # of a soup that shows it well
    seed: str | None = None  # or a pattern that does
    shares: dict[str, float] | None = None  # of each state, in a better soup than `density`
    written: dict[str, Any] | None = None  # the states and transitions that `rule` stands for
    namesakes: dict[str, str] = field(default_factory=dict)  # what LifeViewer means by its names


def read_entries(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def named_rules() -> list[NamedRule]:
    files = sorted(
        shipped_folder("rules").glob("*.yaml"), key=lambda path: path.stem != "life-like"
    )
    return [
        NamedRule(family=path.stem, **entry)
        for path in files
        for entry in read_entries(path)["rules"]
    ]


def find_rule(name: str) -> NamedRule | None:
    return by_name(named_rules).get(folded_name(name))


def namesake_of(name: str) -> str | None:
    """The different rule that LifeViewer means by one of our names, if there is one."""
    entry = find_rule(name)
    namesakes = entry.namesakes.items() if entry else ()
    return next(
        (rule for theirs, rule in namesakes if folded_name(theirs) == folded_name(name)), None
    )


@cache
def by_name(entries: Any) -> dict[str, Any]:
    return {
        folded_name(name): entry for entry in entries() for name in (entry.name, *entry.aliases)
    }

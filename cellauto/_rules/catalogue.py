"""The catalogue of named rules, read from the YAML files in the shipped `rules` folder.

This module only reads the entries. `lookup` turns an entry into a definition.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from cellauto._support.files import shipped_folder
from cellauto._support.registry import folded_name


@dataclass(frozen=True, slots=True)
class NamedRule:
    """One entry of the catalogue: a rule's names and text, and a good way to show it."""

    name: str
    rule: str  # the rule's text, such as B36/S23
    character: str  # how it behaves, in a few words
    family: str  # the name of the YAML file that lists it, without the extension
    aliases: list[str] = field(default_factory=list)
    density: float | None = None  # of a soup that shows the rule well
    seed: str | None = None  # a pattern that shows it well, in place of a soup
    # The fraction of a soup's cells in each state, where one `density` would not make a good soup.
    shares: dict[str, float] | None = None
    # For a rule that has no notation, its states and transitions as a user would write them.
    written: dict[str, Any] | None = None
    # LifeViewer uses some of our names for other rules. This maps such a name to LifeViewer's rule.
    namesakes: dict[str, str] = field(default_factory=dict)


def read_entries(path: Path) -> Any:
    """Load one of our own catalogue files, with PyYAML's fast C loader if it is installed."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(path.read_bytes(), loader)


@cache
def named_rules() -> list[NamedRule]:
    """Every entry of the catalogue, with the Life-like rules first."""
    files = shipped_folder("rules").glob("*.yaml")
    return [
        NamedRule(family=path.stem, **entry)
        for path in sorted(files, key=lambda path: path.stem != "life-like")
        for entry in read_entries(path)["rules"]
    ]


def find_rule(name: str) -> NamedRule | None:
    """The entry with this name or alias, ignoring case and punctuation."""
    return index_by_name(named_rules).get(folded_name(name))


def namesake_of(name: str) -> str | None:
    """The different rule that LifeViewer means by one of our names, if there is one."""
    entry = find_rule(name)
    if entry is None:
        return None
    for shared_name, rule in entry.namesakes.items():
        if folded_name(shared_name) == folded_name(name):
            return rule
    return None


@cache
def index_by_name(list_entries: Callable[[], Iterable[Any]]) -> dict[str, Any]:
    """Index a catalogue, of rules or of patterns, by each name and alias.

    The keys are folded: they are in lower case, without spaces and most punctuation. It takes the
    function that lists the entries, since a list could not be the cache's key.
    """
    return {
        folded_name(name): entry
        for entry in list_entries()
        for name in (entry.name, *entry.aliases)
    }

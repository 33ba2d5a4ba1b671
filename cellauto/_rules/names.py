"""Goes from a rule back to its names in the catalogue, for captions and reports."""

from collections.abc import Mapping
from functools import cache

from cellauto._core.rule import Definition, Rule
from cellauto._rules.catalogue import NamedRule, find_rule, named_rules
from cellauto._rules.lookup import definition_of_entry
from cellauto._rules.parameters import Model, base_definition, noise_and_synchrony
from cellauto._rules.spelling import split_spelling, with_values


def caption_for_rule(rule: Rule, typed: object) -> str:
    """A caption for a rule, given the text or mapping that the user typed for it.

    It is the catalogue's name if the user typed one, and otherwise the rule's text. A model's
    parameters are shown too, unless the user typed its name alone.
    """
    entry = _typed_entry(typed)
    plain = base_definition(rule)
    common = noise_and_synchrony(rule._definition)
    typed_name_alone = entry is not None and isinstance(typed, str) and "=" not in typed
    if isinstance(plain, Model) and not typed_name_alone:
        title = entry.name if entry and not plain.in_catalogue else plain.title
        return with_values(title, {**plain.shown_values, **common})
    return with_values(entry.name, common) if entry else str(rule)


def _typed_entry(typed: object) -> NamedRule | None:
    """The entry that the user named. With another neighbourhood it would be a different rule."""
    if isinstance(typed, Mapping) and "neighbourhood" not in typed:
        typed = typed.get("name")
    return find_rule(split_spelling(typed).name) if isinstance(typed, str) else None


def catalogue_entries_for(rule: Rule) -> list[NamedRule]:
    """The catalogue's entries for a rule. A model matches its entry whatever its parameters."""
    definition = rule._definition
    if isinstance(definition, Model) and definition.in_catalogue:
        return [entry for entry in named_rules() if entry.name == definition.title]
    return _entries_by_definition().get(definition, [])


@cache
def _entries_by_definition() -> dict[Definition, list[NamedRule]]:
    entries: dict[Definition, list[NamedRule]] = {}
    for entry in named_rules():
        entries.setdefault(definition_of_entry(entry), []).append(entry)
    return entries

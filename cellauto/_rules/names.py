"""Goes from a rule back to its names in the catalogue of named rules, for captions and reports.

A caption uses the name that the user typed, if the catalogue has it. `catalogue_entries_for` finds
every name of a rule, by comparing its definition with that of each entry. A `Model` is a rule with
parameters of its own, such as `Ising temperature=2.3`, and its `title` is the name without them.
"""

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
    definition = base_definition(rule)
    noise_values = noise_and_synchrony(rule._definition)
    typed_name_alone = entry is not None and isinstance(typed, str) and "=" not in typed
    if isinstance(definition, Model) and not typed_name_alone:
        title = entry.name if entry and not definition.in_catalogue else definition.title
        return with_values(title, {**definition.shown_values, **noise_values})
    return with_values(entry.name, noise_values) if entry else str(rule)


def _typed_entry(typed: object) -> NamedRule | None:
    """The catalogue entry that the user named, or None.

    A mapping that also gives a neighbourhood names no entry, since that makes it a different rule.
    """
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

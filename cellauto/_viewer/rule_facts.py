"""What the page shows of a rule."""

from collections.abc import Iterator
from typing import Any

from cellauto._core.lattices import lattice_for
from cellauto._core.palettes import PALETTES
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule, rule_in_words
from cellauto._rules.families.totalistic import SUFFIXES, Totalistic
from cellauto._rules.parameters import UNDISTURBED, Model, base_definition, noise_and_synchrony
from cellauto._rules.parsing import names_of


def rule_facts(world: Pattern) -> dict[str, Any]:
    rule = world._running_rule
    definition, entries = base_definition(rule), names_of(rule)
    facts = {
        "text": rule._definition.name_in_files() if rule._definition.file_text() else str(rule),
        "name": entries[0].name if entries else "",
        "about": " ".join([*(entry.character for entry in entries[:1]), rule_in_words(rule)]),
        "density": (entries and entries[0].density) or 0.35,
        "oneRow": rule.one_dimensional,
        "lattice": type(lattice_for(world, None)).__name__,
        "states": list(rule._definition.state_names()),
        "parameters": list(_parameters(rule)),
        "light": PALETTES["classic"].for_states(rule.states, rule).tolist(),
        "dark": PALETTES["night"].for_states(rule.states, rule).tolist(),
    }
    if isinstance(definition, Totalistic) and definition.neighbourhood in SUFFIXES:
        counts = {"birth": list(definition.birth), "survival": list(definition.survival)}
        facts["counts"] = counts | {"most": definition.neighbourhood.size}
    return facts


def _parameters(rule: Rule) -> Iterator[dict[str, Any]]:
    """Those that are numbers."""
    if isinstance(model := base_definition(rule), Model):
        for name, value in model.values.items():
            if not isinstance(value, str):
                whole = isinstance(value, int)
                yield {"name": name, "value": value, "whole": whole, "bounds": model.bounds(name)}
    for name, chance in (UNDISTURBED | noise_and_synchrony(rule._definition)).items():
        yield {"name": name, "value": chance, "whole": False, "bounds": (0, 1)}

"""What the page needs to know about a rule, to describe it, draw it and offer its controls.

The facts go to the viewer's page as JSON. They come from the rule itself and, for a named rule,
from its entry in the catalogue.
"""

from collections.abc import Iterator
from typing import Any

from cellauto._core.lattices import lattice_for
from cellauto._core.palettes import PALETTES
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule, describe_rule
from cellauto._rules.families.totalistic import SHAPE_SUFFIXES, Totalistic
from cellauto._rules.names import catalogue_entries_for
from cellauto._rules.parameters import (
    COMMON_PARAMETERS,
    Model,
    base_definition,
    noise_and_synchrony,
)

_DEFAULT_DENSITY = 0.35  # of a soup, unless the catalogue suggests one


def rule_facts(world: Pattern) -> dict[str, Any]:
    """Describe a world's rule, as JSON for the page."""
    rule = world._running_rule
    entry = next(iter(catalogue_entries_for(rule)), None)  # None if the rule has no name
    description = describe_rule(rule)
    facts = {
        "text": rule_text(rule),
        "name": entry.name if entry else "",
        # An entry's `character` says in a few words how the rule behaves.
        "about": f"{entry.character} {description}" if entry else description,
        "density": entry.density if entry and entry.density else _DEFAULT_DENSITY,
        "oneRow": rule.one_dimensional,
        "lattice": type(lattice_for(world, None)).__name__,  # a key of LATTICES in lattices.js
        "states": list(rule._definition.state_names()),
        "parameters": list(_numeric_parameters(rule)),
        # The colour of each state, under each of the page's themes.
        "light": PALETTES["classic"].for_states(rule.states, rule).tolist(),
        "dark": PALETTES["night"].for_states(rule.states, rule).tolist(),
    }
    definition = base_definition(rule)  # without any noise or asynchrony
    # A rule that counts neighbours gets a button for each birth and survival count, but only on the
    # small neighbourhoods that a suffix can name, such as the V of B2/S3V.
    if isinstance(definition, Totalistic) and definition.neighbourhood in SHAPE_SUFFIXES:
        facts["counts"] = {
            "birth": list(definition.birth),
            "survival": list(definition.survival),
            "most": definition.neighbourhood.size,  # the highest count
        }
    return facts


def rule_text(rule: Rule) -> str:
    """What the page's rule box shows: the rule's notation, or the name in its rule file."""
    return rule._definition.name_in_files() if rule._definition.file_text() else str(rule)


def _numeric_parameters(rule: Rule) -> Iterator[dict[str, Any]]:
    """The parameters that get a slider: a model's own, and every rule's synchrony and noise.

    A model is a rule with named parameters. "whole" says that a value must be an integer.
    """
    model = base_definition(rule)
    if isinstance(model, Model):
        for name, value in model.values.items():
            if not isinstance(value, str):
                whole = isinstance(value, int)
                yield {"name": name, "value": value, "whole": whole, "bounds": model.bounds(name)}
    for name, probability in (COMMON_PARAMETERS | noise_and_synchrony(rule._definition)).items():
        yield {"name": name, "value": probability, "whole": False, "bounds": (0, 1)}

"""The entry point: turns whatever a user gives as a rule into a `Rule`.

A Python function is called for every case, to make a table of its answers. A mapping of keys goes
to `mappings`. Text is split into a name, parameters and a grid suffix, as in
`HighLife noise=0.01:T64,64`. The name is then YAML in braces, a YAML file, or something for
`lookup` to find: a notation, a rule file or a name in the catalogue of named rules.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cellauto._core.grid import parse_grid_suffix
from cellauto._core.neighbourhood import Neighbourhood, parse_neighbourhood
from cellauto._core.rule import DEFAULT_RULE, Rule, RuleLike
from cellauto._rules.families.functions import RuleFunction, tabulate
from cellauto._rules.families.generations import MAX_STATES
from cellauto._rules.lookup import find_definition, is_plugin_notation, with_neighbourhood
from cellauto._rules.mappings import mapping_in_braces, rule_from_mapping, rule_from_yaml_file
from cellauto._rules.parameters import with_parameters
from cellauto._rules.spelling import YAML_EXTENSIONS, Spelling, is_rule_path, split_spelling
from cellauto._support.errors import CellautoError, short_repr, whole_number
from cellauto._support.fields import errors_with_keys

# The start of a notation such as {976, {2, 1}, {1, 1}}, which is in braces but is not YAML.
_MATHEMATICA_LIST = re.compile(r"\{\s*[0-9]+\s*,")
_PARAMETER_BEFORE_BAR = re.compile(r"[^{=]*=[^|]*\|")  # as in "B3/S23 noise=0.1|B36/S23"
_MAX_PARAMETERS_IN_NOTATION = 16  # parts like `n=3` that a plugin's notation may have


def parse_rule(
    rule: RuleLike | RuleFunction = DEFAULT_RULE,
    neighbourhood: Any = None,
    *,
    neighborhood: Any = None,
    states: int | None = None,
    unordered: bool = False,
    **parameters: Any,
) -> Rule:
    """Read a rule: any notation, a catalogue name, a .rule or .yaml file, a mapping or a function.

    `neighbourhood` is a shape's name, `{"shape": ..., "radius": ...}`, or rows of weights.
    `parameters` are a model's own, or the `synchrony` and `noise` that any rule takes.

    A function is called as `rule(cell, neighbours)`, with the neighbours' states in reading
    order, once for each case of its `states` (default 2). It returns a state, or
    `{state: probability}`. If only how many neighbours are in each state matters,
    `unordered=True` passes them sorted, which allows many more states.
    """
    shape = neighborhood if neighbourhood is None else neighbourhood
    if callable(rule):
        found = _rule_from_function(rule, shape, states, unordered)
    elif states is not None or unordered:
        raise CellautoError(
            "`states` and `unordered` are for functions. Write B2/S/3 for 3 states."
        )
    else:
        neighbourhood = None if shape is None else parse_neighbourhood(shape)
        with errors_with_keys():
            found = resolve_rule(rule, neighbourhood)
    with errors_with_keys():
        return Rule(with_parameters(found._definition, parameters), found.grid)


def resolve_rule(
    rule: RuleLike, neighbourhood: Neighbourhood | None = None, folder: Path | None = None
) -> Rule:
    """Read a rule from text, a path or a mapping, as `parse_rule` does.

    `folder` is that of the file which names the rule, and is searched first for rule files.
    """
    if isinstance(rule, Rule):
        return Rule(with_neighbourhood(rule._definition, neighbourhood), rule.grid)
    if isinstance(rule, Mapping):
        return rule_from_mapping(rule, neighbourhood, folder, resolve_rule)
    if isinstance(rule, str | os.PathLike):
        return _rule_from_text(os.fsdecode(rule), neighbourhood, folder)
    raise CellautoError(f"a rule is text such as 'B3/S23' or 'Rule 30', not {short_repr(rule)}.")


def _rule_from_function(
    function: RuleFunction, shape: Any, states: int | None, unordered: bool
) -> Rule:
    states = whole_number(2 if states is None else states, "states", 2, MAX_STATES)
    neighbourhood = parse_neighbourhood("moore" if shape is None else shape)
    return Rule(tabulate(function, states, neighbourhood, unordered))


def _rule_from_text(text: str, neighbourhood: Neighbourhood | None, folder: Path | None) -> Rule:
    if _PARAMETER_BEFORE_BAR.match(text) and not is_rule_path(text):
        raise CellautoError(
            "rules that take turns have no parameters of their own. Leave them out."
        )
    name, parameters, suffix = _split_allowing_for_plugins(text, neighbourhood)
    with errors_with_keys():
        if name.startswith("{") and not _MATHEMATICA_LIST.match(name):
            found = resolve_rule(mapping_in_braces(name), neighbourhood, folder)
        elif name.lower().endswith(YAML_EXTENSIONS):
            found = resolve_rule(rule_from_yaml_file(name, folder, resolve_rule), neighbourhood)
        else:
            found = Rule(find_definition(name, neighbourhood, folder))
        definition = with_parameters(found._definition, parameters)
    return Rule(definition, parse_grid_suffix(suffix) if suffix else found.grid)


def _split_allowing_for_plugins(text: str, neighbourhood: Neighbourhood | None) -> Spelling:
    """Split a rule's text, leaving in its name any parts like `n=3` that belong to a notation.

    Only a plugin's notation has such parts. For `Foo n=3 noise=0.1`, the plugins are offered the
    whole text and then `Foo n=3`. If they read neither, the name is `Foo`, with two parameters.
    """
    usual_split = split_spelling(text)
    max_parts_in_name = min(len(usual_split.parameters), _MAX_PARAMETERS_IN_NOTATION)
    for parts_in_name in range(max_parts_in_name, 0, -1):
        spelling = split_spelling(text, parts_in_name)
        if is_plugin_notation(spelling.name, neighbourhood):
            return spelling
    return usual_split

"""Reads rules that are given as keys and values: from Python, in braces, or in a YAML file.

A mapping says which rule it means in one of three ways:

    {name: HighLife, noise: 0.01}                  by a name or a notation
    {birth: [3], survival: [2, 3]}                 by its counts
    {states: [empty, tree], transitions: [...]}    written out

Any key that `RuleSpec` does not list is a parameter of that rule. A `name` can be any rule's text,
so the functions here are handed `resolve`, which is `parsing.resolve_rule`.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cellauto._core.neighbourhood import MOORE, Neighbourhood, NeighbourhoodSpec
from cellauto._core.rule import DEFAULT_RULE, Definition, Rule
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.generations import MAX_STATES
from cellauto._rules.families.totalistic import Totalistic
from cellauto._rules.parameters import with_parameters
from cellauto._rules.spelling import YAML_EXTENSIONS, mentions_rule_path, split_spelling
from cellauto._rules.written.spec import RESERVED_KEYS, RuleSpec, read_written_rule
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import (
    CellautoError,
    FieldError,
    errors_at,
    errors_in_key,
    require_known_keys,
    whole_number,
)
from cellauto._support.fields import standard_key
from cellauto._support.files import user_path
from cellauto._support.numbers import parse_integer

# resolve(rule, neighbourhood, folder), where `folder` is searched first for rule files.
Resolve = Callable[[Any, Neighbourhood | None, Path | None], Rule]

# The keys that say which rule is meant.
_DEFINING_KEYS = ("name", "birth", "survival", "states", "transitions")


def gives_only_parameters(rule: object) -> bool:
    """Whether this is a mapping that gives parameters without saying which rule they are for."""
    if not isinstance(rule, Mapping) or not rule:
        return False
    return set(map(standard_key, rule)).isdisjoint(_DEFINING_KEYS)


def rule_from_mapping(
    given: Mapping[Any, Any],
    neighbourhood: Neighbourhood | None,
    folder: Path | None,
    resolve: Resolve,
) -> Rule:
    """Build the rule that a mapping describes, and apply its parameters.

    Parameters may be listed under `parameters`, or be keys of the mapping itself. If a parameter is
    given in both ways, the mapping's own key wins.
    """
    rule_keys = {key: value for key, value in given.items() if standard_key(key) in RESERVED_KEYS}
    other_keys = {key: value for key, value in given.items() if key not in rule_keys}
    spec = RuleSpec.checked(rule_keys)  # `spec.given` tells which keys the user wrote
    neighbourhood = _agreed_neighbourhood(spec, neighbourhood)

    definition: Definition
    listed_parameters = spec.parameters
    grid = None
    is_written_out = "transitions" in spec.given or isinstance(spec.states, Mapping | list)
    if is_written_out:
        _refuse_unknown_keys(other_keys, spec.parameters)
        definition, listed_parameters = read_written_rule(spec, neighbourhood or MOORE)
    elif "name" in spec.given or gives_only_parameters(given):
        _refuse_counts_beside_name(spec)
        named_rule = resolve(spec.name or DEFAULT_RULE, neighbourhood, folder)
        definition = named_rule._definition
        grid = named_rule.grid
    else:
        _refuse_unknown_keys(other_keys, {})
        definition = _read_counts(spec, neighbourhood or MOORE)

    with errors_in_key("parameters"):
        if not isinstance(listed_parameters, Mapping):
            raise CellautoError("expected names and values, like {synchrony: 0.9}.")
        definition = with_parameters(definition, listed_parameters)
    return Rule(with_parameters(definition, other_keys, _DEFINING_KEYS), grid)


def _agreed_neighbourhood(spec: RuleSpec, outer: Neighbourhood | None) -> Neighbourhood | None:
    """The mapping's own neighbourhood or else the caller's, `outer`. If both exist, they match."""
    if not spec.neighbourhood:
        return outer
    with errors_in_key("neighbourhood"):
        inner = spec.neighbourhood.made()
        if outer not in (None, inner):
            raise CellautoError(f"it disagrees with the {outer} one given. Keep one.")
    return inner


def _refuse_unknown_keys(keys: Mapping[Any, Any], declared_parameters: Any) -> None:
    """Report a misspelt key early, before it can be reported as a missing one."""
    known_keys = list(RuleSpec.keys)
    if isinstance(declared_parameters, Mapping):
        known_keys += map(standard_key, declared_parameters)
    require_known_keys(map(standard_key, keys), known_keys, "rule")


def _refuse_counts_beside_name(spec: RuleSpec) -> None:
    for key in ("birth", "states", "survival"):
        if key in spec.given:
            raise FieldError(f"give a rule's `name` or its `{key}`, but not both.", (key,))


def _read_counts(spec: RuleSpec, neighbourhood: Neighbourhood) -> Totalistic:
    """Read `{birth: [3], survival: [2, 3], states: 2}`."""
    given = vars(spec)
    if "birth" not in given and "survival" not in given:
        raise CellautoError(
            "a rule needs `birth` or `survival`, as in {birth: [3], survival: [2, 3]}."
        )
    with errors_at("birth"):
        birth = Counts.parse(spec.birth)
    with errors_at("survival"):
        survival = Counts.parse(spec.survival)
    with errors_at("states"):
        number = parse_integer(given.get("states", 2))
        states = whole_number(number, "the state count", 2, MAX_STATES)
    return Totalistic(birth, survival, states, neighbourhood)


def mapping_in_braces(text: str) -> Any:
    """Parse one line of YAML in braces, which is how a written rule prints."""
    limits.YAML_BYTES.check(len(text))
    data = Document.parse(text, "the rule").data
    # Callers check untrusted text for paths, but YAML's escapes could hide one from them.
    if mentions_rule_path(str(data.get("name"))):
        raise CellautoError("a rule in braces cannot name a file. Write NAME synchrony=0.9.")
    return data


def rule_from_yaml_file(name: str, folder: Path | None, resolve: Resolve) -> Rule:
    """Read the rule of an experiment file, or of a file that holds only a rule's keys."""
    document = Document.read((folder or Path()) / user_path(name))
    data = document.data
    with document.at():
        if not _holds_a_rule(data):
            raise CellautoError("this file has no `rule`. Add one, or name the rule itself.")

    is_experiment = "rule" in data
    neighbourhood = None
    if is_experiment and data.get("neighbourhood"):
        with document.at("neighbourhood"):
            neighbourhood = NeighbourhoodSpec.checked(data["neighbourhood"]).made()
    rule = data["rule"] if is_experiment else data
    with document.at("rule") if is_experiment else document.at():
        if _names_a_yaml_file(rule):  # files that name each other could go round for ever
            raise CellautoError("this rule is in yet another YAML file. Name that file instead.")
        return resolve(rule, neighbourhood, document.folder)


def _holds_a_rule(data: Any) -> bool:
    """Whether a YAML file has the key `rule`, or is itself the mapping of a rule.

    A file with a `seed` and no `rule` is an experiment that leaves its rule to the default.
    """
    if not isinstance(data, dict):
        return False
    return "rule" in data or not ("seed" in data or gives_only_parameters(data))


def _names_a_yaml_file(rule: Any) -> bool:
    while isinstance(rule, dict):
        rule = rule.get("name")
    return split_spelling(str(rule)).name.lower().endswith(YAML_EXTENSIONS)

"""Rules given as keys and values: from Python, in braces, or in a YAML file of their own."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cellauto._core.neighbourhood import MOORE, Neighbourhood, NeighbourhoodSpec
from cellauto._core.rule import Rule
from cellauto._rules.families.totalistic import from_counts
from cellauto._rules.parameters import UNDISTURBED, with_parameters
from cellauto._rules.spelling import YAML_EXTENSIONS, mentions_rule_path, split_spelling
from cellauto._rules.written.spec import RuleSpec, written_rule
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, FieldError, errors_in_key, require_known_keys
from cellauto._support.fields import standard_key
from cellauto._support.files import user_path

Resolve = Callable[[Any, Neighbourhood | None, Path | None], Rule]

_DEFINING = ("name", "birth", "survival", "states", "transitions")


def only_adjusts(rule: object) -> bool:
    """Whether it is a mapping that gives parameters, and leaves the rule itself unsaid."""
    return (
        isinstance(rule, Mapping)
        and bool(rule)
        and set(map(standard_key, rule)).isdisjoint(_DEFINING)
    )


def from_mapping(
    given: Mapping[Any, Any],
    neighbourhood: Neighbourhood | None,
    folder: Path | None,
    resolve: Resolve,
) -> Rule:
    own_keys = RuleSpec.keys.keys() - UNDISTURBED.keys()
    spec = RuleSpec.checked({k: v for k, v in given.items() if standard_key(k) in own_keys})
    parameters = {k: v for k, v in given.items() if standard_key(k) not in own_keys}
    if spec.neighbourhood:
        with errors_in_key("neighbourhood"):
            if neighbourhood not in (None, own := spec.neighbourhood.made()):
                raise CellautoError(f"it disagrees with the {neighbourhood} one given. Keep one.")
        neighbourhood = own
    listed, grid = spec.parameters, None
    if "transitions" in spec.given or isinstance(spec.states, Mapping | list):
        _refuse_slips(parameters, listed)
        definition, listed = written_rule(spec, neighbourhood or MOORE)
        rule = Rule(definition)
    elif "name" in spec.given or only_adjusts(given):
        for key in sorted(spec.given & {"birth", "survival", "states"}):
            raise FieldError(f"give a rule's `name` or its `{key}`, but not both.", (key,))
        rule = resolve(spec.name or "B3/S23", neighbourhood, folder)
        grid = rule.grid
    else:
        _refuse_slips(parameters, {})
        rule = Rule(from_counts(vars(spec), neighbourhood))
    with errors_in_key("parameters"):
        if not isinstance(listed, Mapping):
            raise CellautoError("expected names and values, like {synchrony: 0.9}.")
        adjusted = with_parameters(rule._definition, listed)
    return Rule(with_parameters(adjusted, parameters, _DEFINING), grid)


def _refuse_slips(parameters: Mapping[Any, Any], declared: Any) -> None:
    """First, because a misspelt key would otherwise be reported as a missing one."""
    known = [*RuleSpec.keys, *map(standard_key, declared if isinstance(declared, Mapping) else ())]
    require_known_keys(map(standard_key, parameters), known, "rule")


def from_braces(
    text: str, neighbourhood: Neighbourhood | None, folder: Path | None, resolve: Resolve
) -> Rule:
    """One line of YAML, which is how a written rule prints."""
    limits.YAML_BYTES.check(len(text))
    data = Document.parse(text, "the rule").data
    if mentions_rule_path(str(data.get("name"))):  # YAML's escapes could hide it from other checks
        raise CellautoError("a rule in braces cannot name a file. Write NAME synchrony=0.9.")
    return resolve(data, neighbourhood, folder)


def from_yaml_file(name: str, folder: Path | None, resolve: Resolve) -> Rule:
    """The file is an experiment with a `rule`, or has the keys of a rule alone."""
    document = Document.read((folder or Path()) / user_path(name))
    data, shape = document.data, None
    with document.at():
        if not isinstance(data, dict) or (
            "rule" not in data and ("seed" in data or only_adjusts(data))
        ):
            raise CellautoError("this file has no `rule`. Add one, or name the rule itself.")
    place = ("rule",) * ("rule" in data)
    if place and data.get("neighbourhood"):
        with document.at("neighbourhood"):
            shape = NeighbourhoodSpec.checked(data["neighbourhood"]).made()
    with document.at(*place):
        rule = inner = data["rule"] if place else data
        while isinstance(inner, dict):
            inner = inner.get("name")
        if split_spelling(str(inner)).name.lower().endswith(YAML_EXTENSIONS):
            raise CellautoError("this rule is in yet another YAML file. Name that file instead.")
        return resolve(rule, shape, document.folder)

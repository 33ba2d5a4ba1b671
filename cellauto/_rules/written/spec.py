"""The keys that a rule's mapping may have, and the reader of a rule written as transitions.

    states: [empty, tree, fire]
    parameters: {growth: 0.01}
    transitions:
      - {from: empty, to: tree, chance: growth}
      - {from: tree, to: fire, near: {fire: 1+}}
      - {from: fire, to: empty}

Reading takes two passes. `RuleSpec` checks the keys but keeps most values as they were given, since
a transition can only be read once the states and parameters are known. `read_written_rule` then
reads those values.
"""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from cellauto._core.neighbourhood import Neighbourhood, NeighbourhoodSpec
from cellauto._core.palettes import rgb
from cellauto._core.rule import Colour
from cellauto._core.states import parse_state
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.generations import MAX_STATES
from cellauto._rules.parameters import COMMON_PARAMETERS
from cellauto._rules.written.rule import ANY_STATE, WrittenRule
from cellauto._rules.written.transitions import OR_MORE, Chance, Transition, parameters_used
from cellauto._support.errors import (
    CellautoError,
    FieldError,
    errors_in_key,
    short_repr,
    suggestion,
)
from cellauto._support.fields import Fields, ReadBy, Share, as_list, standard_key
from cellauto._support.numbers import parse_integer, parse_number

Key = TypeVar("Key")
Value = TypeVar("Value")

_IDENTIFIER = re.compile(r"[^\W\d]\w{0,39}")  # the name of a state or a parameter
_RULE_NAME = re.compile(r"\w[\w '&+,()/-]{0,59}")  # nothing that would end a pattern file's header

# Pieces of JSON Schema, which tell an editor about the values that `RuleSpec` does not read itself.
_ONE = {"type": ["string", "integer"]}  # one state or one count
_SOME = {"anyOf": [_ONE, {"type": "array", "items": _ONE}]}  # one of those, or a list of them
_CHANCE = {"type": ["number", "string"], "minimum": 0, "maximum": 1}
_STATES = {"anyOf": [_SOME, {"type": "object", "additionalProperties": {"type": "string"}}]}


def _raw(schema: dict[str, Any]) -> ReadBy:
    """Mark a key whose value is kept as given, for the second pass."""
    return ReadBy(lambda value: value, schema)


def _raw_map(schema: dict[str, Any]) -> ReadBy:
    """Like `_raw`, for a mapping from names to values of this schema."""
    return _raw({"type": "object", "additionalProperties": schema})


# In a `Fields` class, each annotated attribute is a key that the user may give. `Annotated` holds
# the key's type, and may add how to read its value and a line of help.


class TransitionSpec(Fields):
    """A change of state, for a cell whose neighbours are as `near` says."""

    # `from` is a Python keyword, so it cannot be declared as the other keys are.
    keys = {"from": Annotated[Any, _raw(_SOME), "A state, a list of them, or any."]}
    to: Annotated[Any, _raw(_ONE)]
    near: Annotated[Any, _raw_map(_SOME), "Counts of neighbours by state: 3, 1-8 or 2+."] = {}
    chance: Annotated[Any, _raw(_CHANCE), "A number from 0 to 1, or a parameter."] = 1
    chance_each: Annotated[Any, _raw_map(_CHANCE), "A try for each neighbour in a state."] = {}


class RuleSpec(Fields):
    """A rule's name, its birth and survival counts, or its states and transitions."""

    name: Annotated[Any, _raw({"type": "string"})] = None
    birth: Annotated[Any | None, _raw(_SOME)] = None
    survival: Annotated[Any | None, _raw(_SOME)] = None
    states: Annotated[Any, _raw(_STATES), "How many, their names, or names with colours."] = None
    neighbourhood: NeighbourhoodSpec | None = None
    parameters: Annotated[Any, _raw_map(_CHANCE | {"maximum": 1e9})] = {}
    transitions: Annotated[list[TransitionSpec], ReadBy(as_list)] = []
    synchrony: Annotated[Share, "The chance that a cell takes its next state."] = 1
    noise: Annotated[Share, "The chance that a cell then turns into another state."] = 0
    # Not keys, but schemas: of the text that may stand in for the mapping, and of any unlisted key.
    short_forms = [{"type": "string"}]
    other_keys = {"type": ["number", "string"], "description": "A parameter of the rule."}

    @classmethod
    def expanded(cls, short: Any) -> Any:
        # The text `Life` is short for {name: Life}.
        return {"name": short}


# The keys that can never be parameters.
RESERVED_KEYS = RuleSpec.keys.keys() - COMMON_PARAMETERS.keys()


def read_written_rule(
    spec: RuleSpec, neighbourhood: Neighbourhood
) -> tuple[WrittenRule, dict[str, float]]:
    """Read a written rule. Return it, and any `synchrony` and `noise` listed under `parameters`.

    Every rule takes those two, so the caller applies them. But if a transition uses one of those
    names as its chance, that is the rule's own parameter, and stays in the rule.
    """
    _require_transitions(spec)
    with errors_in_key("states"):
        names, colours = _read_states(spec.states)
    with errors_in_key("parameters"):
        values = _read_mapping(
            spec.parameters, "{growth: 0.01}", _read_parameter_name, _read_probability
        )
    transitions = []
    for number, transition in enumerate(spec.transitions):
        with errors_in_key("transitions", number):
            transitions.append(_read_transition(transition, names, values))
    with errors_in_key("name"):
        name = _read_rule_name(spec.name)

    unused_names = values.keys() - parameters_used(transitions)
    common_values = {key: values[key] for key in COMMON_PARAMETERS if key in unused_names}
    parameters = tuple((key, value) for key, value in values.items() if key not in common_values)
    rule = WrittenRule(names, colours, parameters, tuple(transitions), neighbourhood, name)
    return rule, common_values


def _require_transitions(spec: RuleSpec) -> None:
    for key in ("birth", "survival"):
        if key in spec.given:
            raise FieldError(
                "give birth and survival counts, or transitions, but not both.", (key,)
            )
    if not spec.transitions:
        place = ("transitions",) if "transitions" in spec.given else ()
        raise FieldError(
            "a rule needs `transitions`, such as [{from: 0, to: 1, near: {1: 3}}].", place
        )


def _read_states(given: Any) -> tuple[tuple[str, ...], tuple[Colour, ...]]:
    """Read the states' names and colours from a count, a list, or a mapping of names to colours."""
    if given is None:
        raise CellautoError("transitions need `states`, such as [empty, tree, fire].")
    if isinstance(given, str) and "," in given:
        given = given.split(",")
    if not isinstance(given, Mapping | list | tuple):
        given = range(parse_integer(given, 2, MAX_STATES))
    if not 2 <= len(given) <= MAX_STATES:
        raise CellautoError(f"a rule has 2 to {MAX_STATES} states, and this one has {len(given)}.")

    has_colours = isinstance(given, Mapping)
    names: list[str] = []
    colours = []
    for number, key in enumerate(given):
        name = standard_key(key)
        with errors_in_key(name if has_colours else number):
            if name in names or name == ANY_STATE:
                raise CellautoError(f"the name {name} is taken. Choose another.")
            # A state may be called by its own number, but by no other.
            names.append(name if name == str(number) else _read_identifier(key))
            if has_colours:
                colours.append(rgb(given[key]))
    return tuple(names), tuple(colours)


def _read_rule_name(given: Any) -> str:
    name = " ".join(str(given or "").split())
    if name and not _RULE_NAME.fullmatch(name):
        raise CellautoError("a rule's name is up to 60 letters, digits, spaces and hyphens.")
    return name


def _read_identifier(given: Any) -> str:
    name = standard_key(given)
    is_yaml_null = name == "null" or given is None
    if not _IDENTIFIER.fullmatch(name) or is_yaml_null:
        raise CellautoError(
            f"{short_repr(given)} cannot be a name. "
            "Use letters, digits and _, starting with a letter."
        )
    return name


def _read_parameter_name(given: Any) -> str:
    name = _read_identifier(given)
    if name in RESERVED_KEYS:
        raise CellautoError(f"{name} is a key of every rule. Choose another name.")
    return name


def _read_probability(given: Any) -> float:
    return parse_number(given, 0, 1)


def _read_mapping(
    given: Any, example: str, read_key: Callable[[Any], Key], read_value: Callable[[Any], Value]
) -> dict[Key, Value]:
    """Read each key and value of a mapping, and refuse two keys that mean the same."""
    if not isinstance(given, Mapping):
        raise CellautoError(f"expected keys and values, like {example}, not {short_repr(given)}.")
    result = {}
    for given_key, value in given.items():
        with errors_in_key(str(given_key)):
            key = read_key(given_key)
            if key in result:
                raise CellautoError("this is given twice. Keep one.")
            result[key] = read_value(value)
    return result


def _read_transition(
    spec: TransitionSpec, names: tuple[str, ...], parameters: Mapping[str, float]
) -> Transition:
    def read_state(given: Any) -> int:
        return parse_state(given, names, len(names))

    def read_chance(given: Any) -> Chance:
        name = standard_key(given)
        if name in parameters:
            return name
        if isinstance(given, str) and _IDENTIFIER.fullmatch(name):
            hint = suggestion(name, parameters, "Use a number, or list it under `parameters`.")
            raise CellautoError(f"unknown parameter {short_repr(given)}. {hint}")
        return _read_probability(given)

    with errors_in_key("from"):
        sources = _read_sources(getattr(spec, "from"), names)
    with errors_in_key("to"):
        target = read_state(spec.to)
    with errors_in_key("near"):
        near = _read_mapping(spec.near, f"{{{names[1]}: 1-3}}", read_state, _read_counts)
    with errors_in_key("chance"):
        chance = read_chance(spec.chance)
    with errors_in_key("chance_each"):
        example = f"{{{names[1]}: 0.3}}"
        chance_each = _read_mapping(spec.chance_each, example, read_state, read_chance)
    return Transition(sources, target, tuple(near.items()), chance, tuple(chance_each.items()))


def _read_sources(given: Any, names: tuple[str, ...]) -> tuple[int, ...]:
    """Read a transition's `from`, which is a state, a list of states, or `any`."""
    listed = list(given) if isinstance(given, tuple | set) else as_list(given)
    if not listed:
        raise CellautoError("the list is empty. Give a state, or `any`.")
    if list(map(standard_key, listed)) == [ANY_STATE]:
        return tuple(range(len(names)))
    return tuple(sorted({parse_state(item, names, len(names)) for item in listed}))


def _read_counts(given: Any) -> Counts:
    """Read counts such as 3, 1-8 or 2+, or a list of them."""
    listed = given if isinstance(given, list | tuple | set | range) else [given]
    # An open range such as 2+ is rewritten as a range from 2 to the huge number OR_MORE.
    return Counts.parse([re.sub(r"(?<=[0-9])\s*\+", f"-{OR_MORE}", str(item)) for item in listed])

"""The keys of a rule that is given as a mapping, and reading a written rule from them."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from cellauto._core.neighbourhood import Neighbourhood, NeighbourhoodSpec
from cellauto._core.palettes import rgb
from cellauto._core.rule import Colour
from cellauto._core.states import state_called
from cellauto._rules.families.counts import Counts
from cellauto._rules.parameters import UNDISTURBED
from cellauto._rules.written.rule import ANY, Written, parameters_used
from cellauto._rules.written.transitions import OR_MORE, Chance, Transition
from cellauto._support.errors import (
    CellautoError,
    FieldError,
    errors_in_key,
    short_repr,
    suggestion,
)
from cellauto._support.fields import Fields, ReadBy, Share, as_list, standard_key
from cellauto._support.numbers import parse_integer, parse_number

Value = TypeVar("Value")

_WORD = re.compile(r"[^\W\d]\w{0,39}")
_NAME = re.compile(r"\w[\w '&+,()/-]{0,59}")  # nothing that would end a pattern file's header
_ONE = {"type": ["string", "integer"]}
_SOME = {"anyOf": [_ONE, {"type": "array", "items": _ONE}]}
_CHANCE = {"type": ["number", "string"], "minimum": 0, "maximum": 1}
_STATES = {
    "anyOf": [_SOME, {"type": "object", "additionalProperties": {"type": "string"}}],
}


def _later(schema: dict[str, Any]) -> ReadBy:
    """For a value that can only be read once the states and parameters are known."""
    return ReadBy(lambda value: value, schema)


def _by_state(schema: dict[str, Any]) -> ReadBy:
    return _later({"type": "object", "additionalProperties": schema})


class TransitionSpec(Fields):
    """A change of state, for a cell whose neighbours are as `near` says."""

    keys = {"from": Annotated[Any, _later(_SOME), "A state, a list of them, or any."]}
    to: Annotated[Any, _later(_ONE)]
    near: Annotated[Any, _by_state(_SOME), "Counts of neighbours by state: 3, 1-8 or 2+."] = {}
    chance: Annotated[Any, _later(_CHANCE), "A number from 0 to 1, or a parameter."] = 1
    chance_each: Annotated[Any, _by_state(_CHANCE), "A try for each neighbour in a state."] = {}


class RuleSpec(Fields):
    """A rule's name, its birth and survival counts, or its states and transitions."""

    name: Annotated[Any, _later({"type": "string"})] = None
    birth: Annotated[Any | None, _later(_SOME)] = None
    survival: Annotated[Any | None, _later(_SOME)] = None
    states: Annotated[Any, _later(_STATES), "How many, their names, or names with colours."] = None
    neighbourhood: NeighbourhoodSpec | None = None
    parameters: Annotated[Any, _by_state(_CHANCE | {"maximum": 1e9})] = {}
    transitions: Annotated[list[TransitionSpec], ReadBy(as_list)] = []
    synchrony: Annotated[Share, "The chance that a cell takes its next state."] = 1
    noise: Annotated[Share, "The chance that a cell then turns into another state."] = 0
    short_forms = [{"type": "string"}]
    other_keys = {"type": ["number", "string"], "description": "A parameter of the rule."}

    @classmethod
    def expanded(cls, short: Any) -> Any:
        return {"name": short}


def written_rule(spec: RuleSpec, neighbourhood: Neighbourhood) -> tuple[Written, dict[str, Any]]:
    """The rule, and any synchrony and noise that were listed among its parameters."""
    for key in spec.given & {"birth", "survival"}:
        raise FieldError("give birth and survival counts, or transitions, but not both.", (key,))
    if not spec.transitions:
        raise FieldError(
            "a rule needs `transitions`, such as [{from: 0, to: 1, near: {1: 3}}].",
            ("transitions",) * ("transitions" in spec.given),
        )
    with errors_in_key("states"):
        names, colours = _states(spec.states)
    with errors_in_key("parameters"):
        values = _mapped(
            spec.parameters, "{growth: 0.01}", _parameter, lambda v: parse_number(v, 0, 1)
        )
    transitions = []
    for number, each in enumerate(spec.transitions):
        with errors_in_key("transitions", number):
            transitions.append(_transition(each, names, values))
    with errors_in_key("name"):
        if (name := " ".join(str(spec.name or "").split())) and not _NAME.fullmatch(name):
            raise CellautoError("a rule's name is up to 60 letters, digits, spaces and hyphens.")
    unused = values.keys() - parameters_used(transitions)
    shared = {key: values.pop(key) for key in UNDISTURBED if key in unused}
    parameters = tuple(values.items())
    return Written(names, colours, parameters, tuple(transitions), neighbourhood, name), shared


def _states(given: Any) -> tuple[tuple[str, ...], tuple[Colour, ...]]:
    if given is None:
        raise CellautoError("transitions need `states`, such as [empty, tree, fire].")
    if isinstance(given, str) and "," in given:
        given = given.split(",")
    if not isinstance(given, Mapping | list | tuple):
        given = range(parse_integer(given, 2, 256))
    if not 2 <= len(given) <= 256:
        raise CellautoError(f"a rule has 2 to 256 states, and this one has {len(given)}.")
    names, colours = [], []
    for number, key in enumerate(given):
        with errors_in_key(standard_key(key) if isinstance(given, Mapping) else number):
            name = standard_key(key)
            if name in names or name == ANY:
                raise CellautoError(f"the name {name} is taken. Choose another.")
            names.append(name if name == str(number) else _word(key))
            colours += [rgb(given[key])] if isinstance(given, Mapping) else []
    return tuple(names), tuple(colours)


def _word(given: Any) -> str:
    name = standard_key(given)
    if not _WORD.fullmatch(name) or name == "null" or given is None:
        raise CellautoError(
            f"{short_repr(given)} cannot be a name. Use letters, digits and _, starting with a letter."
        )
    return name


def _parameter(given: Any) -> str:
    if (name := _word(given)) in RuleSpec.keys.keys() - UNDISTURBED.keys():
        raise CellautoError(f"{name} is a key of every rule. Choose another name.")
    return name


def _mapped(
    given: Any, example: str, read_key: Callable[[Any], Any], read: Callable[[Any], Value]
) -> dict[Any, Value]:
    if not isinstance(given, Mapping):
        raise CellautoError(f"expected keys and values, like {example}, not {short_repr(given)}.")
    found = {}
    for key, value in given.items():
        with errors_in_key(str(key)):
            if (known := read_key(key)) in found:
                raise CellautoError("this is given twice. Keep one.")
            found[known] = read(value)
    return found


def _transition(
    spec: TransitionSpec, names: tuple[str, ...], values: Mapping[str, float]
) -> Transition:
    def state(given: Any) -> int:
        return state_called(given, names, len(names))

    def chance(given: Any) -> Chance:
        if (name := standard_key(given)) in values:
            return name
        if isinstance(given, str) and _WORD.fullmatch(name):
            hint = suggestion(name, values, "Use a number, or list it under `parameters`.")
            raise CellautoError(f"unknown parameter {short_repr(given)}. {hint}")
        return parse_number(given, 0, 1)

    with errors_in_key("from"):
        listed = getattr(spec, "from")
        listed = list(listed) if isinstance(listed, tuple | set) else as_list(listed)
        everything = [standard_key(each) for each in listed] == [ANY]
        sources = range(len(names)) if everything else sorted(set(map(state, listed)))
        if not sources:
            raise CellautoError("the list is empty. Give a state, or `any`.")
    with errors_in_key("to"):
        target = state(spec.to)
    with errors_in_key("near"):
        near = _mapped(spec.near, f"{{{names[1]}: 1-3}}", state, _counts)
    with errors_in_key("chance"):
        whole = chance(spec.chance)
    with errors_in_key("chance_each"):
        each = _mapped(spec.chance_each, f"{{{names[1]}: 0.3}}", state, chance)
    return Transition(tuple(sources), target, tuple(near.items()), whole, tuple(each.items()))


def _counts(given: Any) -> Counts:
    listed = given if isinstance(given, list | tuple | set | range) else [given]
    ranges = (re.sub(r"(?<=[0-9])\s*\+", f"-{OR_MORE}", str(each)) for each in listed)
    return Counts.parse(list(ranges))

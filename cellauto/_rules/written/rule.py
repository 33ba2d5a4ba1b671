"""The definition of a written rule: one that a user writes out as named states and transitions.

Most of this file prints such a rule, as YAML or in words; other modules lower it to a form.

Its canonical text is one line of YAML, which parses back to the same rule:

    {states: [empty, tree], transitions: [{from: empty, to: tree, near: {tree: 1+}, chance: 0.1}]}

A written rule from the catalogue prints as its name and parameters instead.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cellauto._core.forms import Form
from cellauto._core.neighbourhood import MOORE, Neighbourhood
from cellauto._core.rule import Colour
from cellauto._rules.families.counts import Counts, listed_in_words, run_text
from cellauto._rules.parameters import Model
from cellauto._rules.spelling import number_text
from cellauto._rules.written.lowering import lower_cases
from cellauto._rules.written.transitions import (
    OR_MORE,
    Chance,
    Transition,
    cases_for_each_state,
    parameters_used,
    require_reachable,
)
from cellauto._support.errors import warn
from cellauto._support.numbers import parse_number

ANY_STATE = "any"  # a transition's `from`, when it applies to every state


@dataclass(frozen=True, slots=True)
class WrittenRule(Model):
    """A rule given as named states and a list of transitions.

    A cell tries the transitions in order. One that applies to its state and its neighbours is taken
    with that transition's probability, its `chance`. A cell that takes none stays as it is. A
    transition that could never be taken is refused when the rule is made.
    """

    names: tuple[str, ...]  # of the states
    state_colours: tuple[Colour, ...]  # one for each state, or empty if the user gave none
    parameters: tuple[tuple[str, float], ...]  # pairs of a name and a probability
    transitions: tuple[Transition, ...]
    neighbourhood: Neighbourhood
    name: str = field(default="", compare=False)
    is_catalogue_entry: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        require_reachable(self.transitions, len(self.names), self.neighbourhood)

    @property
    def title(self) -> str:
        return self.name or "/".join(self.names)

    @property
    def in_catalogue(self) -> bool:
        return self.is_catalogue_entry

    @property
    def values(self) -> dict[str, float]:
        return dict(self.parameters)

    def with_value(self, parameter: str, given: Any) -> Model:
        if parameter not in parameters_used(self.transitions):
            warn(f"No transition uses the parameter {parameter}, so its value changes nothing.")
        values = self.values | {parameter: parse_number(given, 0, 1)}
        return replace(self, parameters=tuple(values.items()))

    def lower(self) -> Form:
        cases = cases_for_each_state(self.transitions, len(self.names), self.neighbourhood)
        return lower_cases(cases, self.values, self.neighbourhood)

    def colours(self) -> Mapping[int, Colour]:
        return dict(enumerate(self.state_colours))

    def state_names(self) -> Sequence[str]:
        return self.names

    # These name their base class because a bare super() fails in a dataclass with slots.
    def __str__(self) -> str:
        return Model.__str__(self) if self.in_catalogue else _rule_as_yaml(self)

    def name_in_files(self) -> str:
        return Model.name_in_files(self) if self.in_catalogue else _rule_as_yaml(self)

    def describe(self) -> str:
        states = [
            name if name == str(number) else f"{name} ({number})"
            for number, name in enumerate(self.names)
        ]
        lines = [
            f"A cell is {listed_in_words(states)}, and looks at its {self.neighbourhood} "
            "neighbourhood. Of these transitions it takes the first that applies and wins its "
            "chance, and otherwise stays as it is."
        ]
        for number, transition in enumerate(self.transitions, 1):
            lines.append(f"{number}. {_transition_in_words(transition, self)}")
        return "\n".join(lines)


def _rule_as_yaml(rule: WrittenRule) -> str:
    colours = [f"'#{bytes(colour).hex()}'" for colour in rule.state_colours]
    keys = {
        "name": f'"{rule.name}"' if rule.name else "",
        "states": dict(zip(rule.names, colours)) if colours else rule.names,
        "neighbourhood": _neighbourhood_value(rule.neighbourhood),
        "parameters": rule.values,
        "transitions": [_transition_keys(each, rule.names) for each in rule.transitions],
    }
    return _flow_yaml(keys)


def _neighbourhood_value(neighbourhood: Neighbourhood) -> Any:
    """The value of the key `neighbourhood`, which is empty for the default."""
    if neighbourhood == MOORE:
        return ""
    if neighbourhood.shape:
        return {"shape": neighbourhood.shape_name, "radius": neighbourhood.radius}
    return neighbourhood.weights.tolist()


def _transition_keys(transition: Transition, names: Sequence[str]) -> dict[str, Any]:
    """A transition as the keys that a user would write. A key at its default is left empty."""
    sources = [names[state] for state in transition.sources]
    return {
        "from": ANY_STATE if len(sources) == len(names) else _unwrap_single(sources),
        "to": names[transition.target],
        "near": {names[state]: _counts_value(counts) for state, counts in transition.near},
        "chance": "" if transition.chance == 1 else transition.chance,
        "chance_each": {names[state]: chance for state, chance in transition.chance_each},
    }


def _counts_value(counts: Counts) -> str | list[str]:
    """Neighbour counts as a user would write them: `3`, `2-4`, `1+`, or a list of those."""
    runs = [f"{low}+" if high == OR_MORE else run_text(low, high) for low, high in counts.runs]
    return _unwrap_single(runs)


def _unwrap_single(items: list[str]) -> str | list[str]:
    return items[0] if len(items) == 1 else items


def _flow_yaml(value: Any) -> str:
    """Write YAML on one line. Text is not quoted, and keys with empty values are left out."""
    if isinstance(value, dict):
        pairs = [
            f"{key}: {_flow_yaml(item)}" for key, item in value.items() if item not in ("", {})
        ]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow_yaml, value)) + "]"
    return number_text(value) if isinstance(value, float) else str(value)


def _transition_in_words(transition: Transition, rule: WrittenRule) -> str:
    """A sentence such as "A cell that is tree becomes fire if ..., with chance 0.5."."""

    def state_name(state: int) -> str:
        return f"state {state}" if rule.names[state].isdecimal() else rule.names[state]

    def chance_text(chance: Chance) -> str:
        if isinstance(chance, str):
            return f"{chance} ({number_text(rule.values[chance])})"
        return number_text(chance)

    if len(transition.sources) == len(rule.names):
        sentence = "Any cell"
    else:
        sentence = f"A cell that is {listed_in_words(list(map(state_name, transition.sources)))}"
    sentence += f" becomes {state_name(transition.target)}"

    conditions = []
    for state, counts in transition.near:
        how_many = counts.in_words().replace(f"to {OR_MORE}", "or more")
        conditions.append(f"{how_many} of its neighbours are {state_name(state)}")
    if conditions:
        sentence += f" if {listed_in_words(conditions, 'and')}"

    chances = []
    if transition.chance != 1:
        chances.append(chance_text(transition.chance))
    if transition.chance_each:
        per_neighbour = [
            f"{chance_text(chance)} for each {state_name(state)} neighbour"
            for state, chance in transition.chance_each
        ]
        chances.append(listed_in_words(per_neighbour, "and"))
    if chances:
        sentence += f", with chance {', and then '.join(chances)}"
    return sentence + "."

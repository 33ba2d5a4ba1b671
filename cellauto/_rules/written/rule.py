"""A written rule as a value, in one line of YAML, and in words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cellauto._core.forms import Form
from cellauto._core.neighbourhood import MOORE, Neighbourhood
from cellauto._core.rule import Colour
from cellauto._rules.families.counts import Counts, listed_in_words
from cellauto._rules.parameters import Model
from cellauto._rules.spelling import number_text
from cellauto._rules.written.lowering import form_of
from cellauto._rules.written.transitions import (
    OR_MORE,
    Chance,
    Transition,
    cases_of,
    require_reachable,
)
from cellauto._support.errors import warn
from cellauto._support.numbers import parse_number

ANY = "any"  # as a transition's `from`


@dataclass(frozen=True, slots=True)
class Written(Model):
    names: tuple[str, ...]
    state_colours: tuple[Colour, ...]  # of every state, or of none
    parameters: tuple[tuple[str, float], ...]
    transitions: tuple[Transition, ...]
    neighbourhood: Neighbourhood
    name: str = field(default="", compare=False)
    catalogued: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        require_reachable(self.transitions, len(self.names), self.neighbourhood)

    @property
    def title(self) -> str:
        return self.name or "/".join(self.names)

    @property
    def in_catalogue(self) -> bool:
        return self.catalogued

    @property
    def values(self) -> dict[str, float]:
        return dict(self.parameters)

    def with_value(self, parameter: str, given: Any) -> Model:
        if parameter not in parameters_used(self.transitions):
            warn(f"No transition uses the parameter {parameter}, so its value changes nothing.")
        values = self.values | {parameter: parse_number(given, 0, 1)}
        return replace(self, parameters=tuple(values.items()))

    def lower(self) -> Form:
        by_state = cases_of(self.transitions, len(self.names), self.neighbourhood)
        return form_of(by_state, self.values, self.neighbourhood)

    def colours(self) -> Mapping[int, Colour]:
        return dict(enumerate(self.state_colours))

    def state_names(self) -> Sequence[str]:
        return self.names

    def __str__(self) -> str:
        return Model.__str__(self) if self.catalogued else _as_yaml(self)

    def name_in_files(self) -> str:
        return super(Written, self).name_in_files() if self.catalogued else _as_yaml(self)

    def describe(self) -> str:
        named = [f"{name} ({n})" if name != str(n) else name for n, name in enumerate(self.names)]
        return "\n".join([
            f"A cell is {listed_in_words(named)}, and looks at its {self.neighbourhood} "
            "neighbourhood. Of these transitions it takes the first that applies and wins its "
            "chance, and otherwise stays as it is.",
            *(f"{n}. {_in_words(self, each)}" for n, each in enumerate(self.transitions, 1)),
        ])  # fmt: skip


def parameters_used(transitions: Iterable[Transition]) -> set[Chance]:
    return {
        chance for each in transitions for chance in (each.chance, *dict(each.chance_each).values())
    }


def _flow(value: Any) -> str:
    """Flow-style YAML, for values that need no quotes. Empty ones are left out."""
    if isinstance(value, dict):
        pairs = (f"{key}: {_flow(item)}" for key, item in value.items() if item not in ("", {}))
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    return number_text(value) if isinstance(value, float) else str(value)


def _one_or_all(items: Sequence[str]) -> Any:
    return items[0] if len(items) == 1 else items


def _runs(counts: Counts) -> Iterator[str]:
    for low, high in counts.runs:
        yield f"{low}+" if high == OR_MORE else str(Counts(((low, high),)))


def _as_yaml(rule: Written) -> str:
    names, seen = rule.names, rule.neighbourhood
    colours = [f"'#{bytes(colour).hex()}'" for colour in rule.state_colours]
    shape = {"shape": seen.shape_name, "radius": seen.radius}
    transitions = [
        {
            "from": ANY
            if len(each.sources) == len(names)
            else _one_or_all([names[s] for s in each.sources]),
            "to": names[each.target],
            "near": {names[state]: _one_or_all(list(_runs(counts))) for state, counts in each.near},
            "chance": "" if each.chance == 1 else each.chance,
            "chance_each": {names[state]: chance for state, chance in each.chance_each},
        }
        for each in rule.transitions
    ]
    return _flow(
        {
            "name": rule.name and f'"{rule.name}"',
            "states": dict(zip(names, colours)) or names,
            "neighbourhood": ""
            if seen == MOORE
            else shape
            if seen.shape
            else seen.weights.tolist(),
            "parameters": rule.values,
            "transitions": transitions,
        }
    )


def _in_words(rule: Written, transition: Transition) -> str:
    def state(number: int) -> str:
        return f"state {number}" if rule.names[number].isdecimal() else rule.names[number]

    def chance(given: Chance) -> str:
        if isinstance(given, str):
            return f"{given} ({number_text(rule.values[given])})"
        return number_text(given)

    sources = listed_in_words(list(map(state, transition.sources)))
    words = (
        "Any cell" if len(transition.sources) == len(rule.names) else f"A cell that is {sources}"
    )
    words += f" becomes {state(transition.target)}"
    conditions = [
        f"{counts.in_words()} of its neighbours are {state(n)}".replace(f"to {OR_MORE}", "or more")
        for n, counts in transition.near
    ]
    tries = [f"{chance(each)} for each {state(n)} neighbour" for n, each in transition.chance_each]
    chances = [chance(transition.chance)] * (transition.chance != 1)
    chances += [listed_in_words(tries, "and")] * bool(tries)
    words += f" if {listed_in_words(conditions, 'and')}" * bool(conditions)
    return words + f", with chance {', and then '.join(chances)}" * bool(chances) + "."

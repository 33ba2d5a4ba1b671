"""Setting one key of a document by its path, through any short forms on the way."""

from collections import deque
from collections.abc import Sequence
from typing import Any, get_args, get_origin

from cellauto._support.document import Document, as_yaml_types
from cellauto._support.errors import CellautoError, Place, errors_at, require_known_keys, short_repr
from cellauto._support.fields import Fields, ReadBy, split_annotation, standard_key
from cellauto._support.numbers import parse_integer

RANGE_KEYS = "from", "to", "steps"
_LIES_IN = {
    "density": "seed.soup",
    "symmetry": "seed.soup",
    "shares": "seed.soup",
    "edges": "grid",
} | dict.fromkeys(
    ("synchrony", "noise", "temperature", "infect", "recover", "growth", "lightning"), "rule"
)


def set_key(
    document: Document,
    model: type[Fields],
    path: Sequence[str | int],
    value: Any,
    flag: str,
    trusted: bool = True,
) -> Place:
    """A list's item goes by its number, which a list of one may leave out."""
    holder, steps = document.data, deque(map(str, path))
    place: Place = ()
    kind: type[Fields] | None = model  # of the holder, or of its items
    with errors_at(flag):
        while True:
            key, many = _key_in(holder, steps, place), False
            if kind and isinstance(key, str):
                if not place and key not in kind.keys and key in _LIES_IN and "seed" in kind.keys:
                    raise CellautoError(
                        f"unknown key {short_repr(key)}. Write {_LIES_IN[key]}.{key}."
                    )
                if not kind.other_keys:
                    require_known_keys([key], kind.keys, ".".join(map(str, place)) or "experiment")
                kind, many = _contents(kind.keys.get(key))
            place += (key,)
            if not steps:
                break
            child = holder.get(key) if isinstance(holder, dict) else holder[key]
            if many and not isinstance(child, list):
                child = [] if child is None else [child]
                _renumber_lines(document, place)
            elif kind and not many and not isinstance(child, dict | None):
                child = kind.expanded(child)
            holder[key] = holder = {} if child is None else child
    holder[key], document.flags[place], document.assigned[place] = as_yaml_types(value), flag, value
    if trusted:
        document.trusted.add(place)
    if value is None and isinstance(holder, dict):
        del holder[key]
    return place


def _key_in(holder: Any, steps: deque[str], place: Place) -> str | int:
    """Take the next step, as an index or a key."""
    name = ".".join(map(str, place))
    if isinstance(holder, dict) and place == ("vary",):  # whose keys have dots of their own
        rest = [steps.popleft() for _ in range(len(steps))]
        if len(rest) > 1 and rest[-1] in RANGE_KEYS:
            steps.append(rest.pop())
        dotted = ".".join(rest)
        return next((key for key in holder if standard_key(key) == standard_key(dotted)), dotted)
    if isinstance(holder, dict):
        return steps.popleft() if place == ("probes",) else standard_key(steps.popleft())
    if not isinstance(holder, list):
        raise CellautoError(
            f"{name} is {short_repr(holder)}, which has no parts. Set {name} as a whole."
        )
    if not steps[0].isdecimal() and len(holder) > 1:
        raise CellautoError(f"{name} has {len(holder)} items. Name one, as in {name}.0.{steps[0]}.")
    index = parse_integer(steps.popleft()) if steps[0].isdecimal() else 0
    if index > len(holder):
        raise CellautoError(f"{name} has no item {index}: it has {len(holder)}, counted from 0.")
    holder += [None] * (index == len(holder))  # the next number adds an item
    return index


def _contents(annotation: Any) -> tuple[type[Fields] | None, bool]:
    """The settings that a field holds, if it holds any, and whether it is a list."""
    kind, notes = split_annotation(annotation)
    if many := get_origin(kind) is list:
        kind, notes = split_annotation(get_args(kind)[0])
    kind = next(
        (n.schema for n in notes if isinstance(n, ReadBy) and isinstance(n.schema, type)), kind
    )
    return kind if isinstance(kind, type) and issubclass(kind, Fields) else None, many


def _renumber_lines(document: Document, place: Place) -> None:
    """The value at this place has become the first item of a list."""
    inside = {key: line for key, line in document.lines.items() if key[: len(place)] == place}
    document.lines |= {(*place, 0, *key[len(place) :]): line for key, line in inside.items()}

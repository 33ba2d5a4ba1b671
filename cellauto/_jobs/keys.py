"""Setting one key of a job's settings by its path, as the flag `--set` and a study's `vary` do.

The settings are a `Document`, which has not been checked yet. It may use short forms on the way to
the key, so those are spelt out first. To set `seed.soup.density` in `seed: soup`, the seed becomes
the list `[soup]`, its one item becomes `{soup: {}}`, and then the density goes in. The settings
classes, which are subclasses of `Fields`, say what each short form means.

A path is what the user typed. A place is the full tuple of keys and list indices that it leads to,
here `("seed", 0, "soup", "density")`.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any, get_args, get_origin

from cellauto._support.document import Document, as_yaml_types
from cellauto._support.errors import CellautoError, Place, errors_at, require_known_keys, short_repr
from cellauto._support.fields import Fields, ReadBy, split_annotation, standard_key
from cellauto._support.numbers import parse_integer

RANGE_KEYS = "from", "to", "steps"  # of a range of values under `vary`

# Keys that people try at the top level of an experiment, and where each belongs.
_PARENT_OF = {
    **dict.fromkeys(("density", "symmetry", "shares"), "seed.soup"),
    "edges": "grid",
    **dict.fromkeys(
        ("synchrony", "noise", "temperature", "infect", "recover", "growth", "lightning"), "rule"
    ),
}


def set_key(
    document: Document,
    model: type[Fields],
    path: Sequence[str | int],
    value: Any,
    flag: str,
    trusted: bool = True,
) -> Place:
    """Set the key at `path` in a document that `model` describes, and return its full place.

    The path names a list's item by its index, which may be left out if the list has one item.
    A value of None removes the key.

    Errors about the value will name `flag` in place of a line. A `trusted` value comes from the
    user, and not from a file that a stranger may have written.
    """
    with errors_at(flag):
        container, place = _open_path(document, model, path)
    key = place[-1]
    container[key] = as_yaml_types(value)
    if value is None and isinstance(container, dict):
        del container[key]
    document.flags[place] = flag
    document.assigned[place] = value
    if trusted:
        document.trusted.add(place)
    return place


def _open_path(
    document: Document, model: type[Fields], path: Sequence[str | int]
) -> tuple[Any, Place]:
    """Walk down a path, making what is missing. Return the last container and the full place."""
    steps = deque(map(str, path))
    place: Place = ()
    container = document.data
    settings: type[Fields] | None = model  # the class of the container, or of its items
    while True:
        key = _take_key(container, steps, place)
        is_list = False
        if settings and isinstance(key, str):
            _require_known_key(key, settings, place)
            settings, is_list = _settings_class(settings.keys.get(key))
        place += (key,)
        if not steps:
            return container, place

        # Go one level down, and spell out a lone item as a list or a short form as a mapping.
        child = container.get(key) if isinstance(container, dict) else container[key]
        if is_list and not isinstance(child, list):
            child = [] if child is None else [child]
            _copy_lines_to_first_item(document, place)
        elif settings and not is_list and not isinstance(child, dict | None):
            child = settings.expanded(child)
        if child is None:
            child = {}
        container[key] = child
        container = child


def _take_key(container: Any, steps: deque[str], place: Place) -> str | int:
    """Remove the next step from a path, and return it as a key or an index of the container."""
    if isinstance(container, list):
        return _take_index(container, steps, _dotted(place))
    if not isinstance(container, dict):
        name = _dotted(place)
        raise CellautoError(
            f"{name} is {short_repr(container)}, which has no parts. Set {name} as a whole."
        )
    if place == ("vary",):
        return _take_varied_key(container, steps)
    if place == ("probes",):  # a probe's name is kept as it was typed
        return steps.popleft()
    return standard_key(steps.popleft())


def _take_varied_key(varied: dict[str, Any], steps: deque[str]) -> str:
    """Remove the steps that name one key under `vary`, and return that key as the file spells it.

    Such a key has dots of its own, so it takes all the remaining steps, except a final `from`, `to`
    or `steps`. In `vary.seed.soup.density.to`, the key is `seed.soup.density`.
    """
    parts = list(steps)
    steps.clear()
    if len(parts) > 1 and parts[-1] in RANGE_KEYS:
        steps.append(parts.pop())
    dotted = ".".join(parts)
    return next((key for key in varied if standard_key(key) == standard_key(dotted)), dotted)


def _take_index(items: list[Any], steps: deque[str], name: str) -> int:
    """The index that the path gives, or 0 if it gives none. One past the end adds an item."""
    if steps[0].isdecimal():
        index = parse_integer(steps.popleft())
    elif len(items) > 1:
        raise CellautoError(f"{name} has {len(items)} items. Name one, as in {name}.0.{steps[0]}.")
    else:
        index = 0
    if index > len(items):
        raise CellautoError(f"{name} has no item {index}: it has {len(items)}, counted from 0.")
    if index == len(items):
        items.append(None)
    return index


def _require_known_key(key: str, settings: type[Fields], place: Place) -> None:
    is_top_of_experiment = not place and "seed" in settings.keys
    if is_top_of_experiment and key in _PARENT_OF and key not in settings.keys:
        raise CellautoError(f"unknown key {short_repr(key)}. Write {_PARENT_OF[key]}.{key}.")
    if not settings.other_keys:
        require_known_keys([key], settings.keys, _dotted(place) or "experiment")


def _settings_class(annotation: Any) -> tuple[type[Fields] | None, bool]:
    """The class of settings that a key holds, if any, and whether the key holds a list."""
    kind, notes = split_annotation(annotation)
    is_list = get_origin(kind) is list
    if is_list:
        kind, notes = split_annotation(get_args(kind)[0])
    for note in notes:  # a key's reader may name the class that describes its value
        if isinstance(note, ReadBy) and isinstance(note.schema, type):
            kind = note.schema
            break
    if isinstance(kind, type) and issubclass(kind, Fields):
        return kind, is_list
    return None, is_list


def _copy_lines_to_first_item(document: Document, place: Place) -> None:
    """Keep the line numbers of a value that has just become the first item of a list."""
    depth = len(place)
    for inner, line in list(document.lines.items()):
        if inner[:depth] == place:
            document.lines[*place, 0, *inner[depth:]] = line


def _dotted(place: Place) -> str:
    return ".".join(map(str, place))

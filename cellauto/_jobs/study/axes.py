"""Reading `vary`: each key, its values, and what they are called in tables and plots."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

import numpy as np

from cellauto._core.grid import Grid, grid_in_words
from cellauto._core.pattern import Pattern
from cellauto._jobs.keys import RANGE_KEYS
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, Place, errors_in_key, short_repr
from cellauto._support.fields import Fields, ReadBy, standard_key
from cellauto._support.numbers import parse_integer, parse_number

Label = int | float | str

_FIXED = "outputs", "vary", "repeats", "measures", "title", "compare", "version"
_EXAMPLE = "Give a list, like [0.1, 0.5], or a range, like {from: 0.1, to: 0.5, steps: 5}."


@dataclass(frozen=True, slots=True)
class Axis:
    key: str  # as it was typed
    values: Sequence[Any]
    labels: Sequence[Label]
    place: Place  # in the document

    @property
    def name(self) -> str:
        return standard_key(self.key)


def axis_of(key: str, values: Sequence[Any], place: Place) -> Axis:
    """Its labels are numbers if all its values are."""
    labels: list[Any] = list(map(_number_in, values))
    if None in labels:
        labels = [_in_words(value, n + 1) for n, value in enumerate(values)]
    seen: set[Label] = set()
    for index, label in enumerate(labels):
        with errors_in_key(index):
            if label in seen:
                raise CellautoError(
                    f"{short_repr(label)} is listed twice. For more runs, use `repeats`."
                )
        seen.add(label)
    return Axis(key, values, labels, place)


def axes_in(document: Document, given: Any, place: Place, repeats: int) -> list[Axis]:
    with document.at(*place):
        if not isinstance(given, Mapping):
            raise CellautoError(
                f"expected keys and their values, like {{rule: [Life, Seeds]}}, not {short_repr(given)}."
            )
    counted, axes = [], dict[str, Axis]()
    for keys, values in _flattened(given):
        with document.at(*place, *keys):
            counted.append((keys, *_counted(values)))
    with document.at(*place):  # before any range is spelt out
        limits.STUDY_RUNS.check(repeats * math.prod(count for _, count, _ in counted))
    for keys, _, values in counted:
        with document.at(*place, *keys):
            key = ".".join(str(part).strip() for part in keys)
            axis = axis_of(_variable(key), list(values), (*place, *keys))
            if axes.setdefault(axis.name, axis) is not axis:
                raise CellautoError(f"{key} is varied twice. Keep one.")
    return list(axes.values())


def _flattened(given: Mapping[Any, Any]) -> Iterator[tuple[Place, Any]]:
    """Keys may be nested, as in the rest of the file, as well as dotted."""
    for key, value in given.items():
        if isinstance(value, Mapping) and value and not _is_range(value):
            yield from (((key, *keys), values) for keys, values in _flattened(value))
        else:
            yield (key,), value


def _is_range(value: Mapping[Any, Any]) -> bool:
    listed = any(isinstance(item, list | Mapping) for item in value.values())
    return not listed and any(standard_key(key) in (*RANGE_KEYS, "start") for key in value)


def _variable(key: str) -> str:
    if (first := standard_key(key).partition(".")[0]) in _FIXED:
        raise CellautoError(f"`{first}` is the same for a whole study, and cannot be varied.")
    if first == "rules":
        raise CellautoError("a run has one rule. Vary `rule`.")
    return key


def _number_in(value: Any) -> int | float | None:
    if isinstance(value, str | int | float) and not re.search("[, ]", str(value).strip()):
        with suppress(CellautoError):
            return parse_integer(str(value))
        with suppress(CellautoError):
            return float(f"{parse_number(value, -1e300, 1e300):.15g}")  # 35% is 0.35 exactly
    return None


def _in_words(value: Any, number: int, inner: bool = False) -> str:
    """What `--set` would take, where there is such a thing."""
    if isinstance(value, Mapping):
        pairs = (f"{key}: {_in_words(item, number, True)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_in_words(item, number, True) for item in value) + "]"
    if isinstance(value, Pattern | np.ndarray):
        return f"pattern {number}"
    if callable(value):
        return f"{getattr(value, '__name__', 'function').strip('<>')} {number}"
    text = "null" if value is None else str(value).strip()
    if isinstance(value, Grid):
        return grid_in_words(value)
    return json.dumps(text) if inner and not re.fullmatch(r"[\w./=+^% -]+", text) else text


def _end(value: Any) -> Decimal:
    if (number := _number_in(value)) is None:
        number = parse_integer(value) if "," in str(value) else parse_number(value, -1e300, 1e300)
    return Decimal(repr(number))


class _Range(Fields):
    """So many evenly spaced values, with both ends among them."""

    keys = {
        "from": Annotated[Any, ReadBy(_end)],
        "to": Annotated[Any, ReadBy(_end)],
        "steps": Annotated[Any, ReadBy(lambda value: parse_integer(value, 2))],
    }


def _counted(values: Any) -> tuple[int, Iterable[Any]]:
    if isinstance(values, np.ndarray):
        values = values.tolist()
    if isinstance(values, Mapping) and values:
        first, last, steps = (getattr(_Range.checked(values), key) for key in RANGE_KEYS)
        exact = (first + (last - first) * n / (steps - 1) for n in range(steps))
        return steps, (int(x) if x == int(x) else float(f"{x:.12g}") for x in exact)
    if not isinstance(values, list) or not values:
        raise CellautoError(f"{short_repr(values)} has no values to go through. {_EXAMPLE}")
    return len(values), (v.item() if isinstance(v, np.generic) else v for v in values)

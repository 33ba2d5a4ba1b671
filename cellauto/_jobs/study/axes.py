"""Reading `vary` into the axes of a study.

An axis is one varied key, with its values and a label for each value. Labels stand for the values
in tables, plots and file names. Values are given as a list, or as a range of evenly spaced numbers.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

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

_KEYS_OF_WHOLE_STUDY = "outputs", "vary", "repeats", "measures", "title", "compare", "version"
_LARGEST_NUMBER = 1e300


@dataclass(frozen=True, slots=True)
class Axis:
    """One varied key, with its values and their labels."""

    key: str  # dotted, and spelt as it was typed
    values: Sequence[Any]
    labels: Sequence[Label]
    place: Place  # the path of keys to its values in the study's file

    @property
    def name(self) -> str:
        """The key in its standard spelling, for comparing with others."""
        return standard_key(self.key)


def make_axis(key: str, values: Sequence[Any], place: Place) -> Axis:
    """Label some values: with numbers if they are all numbers, and otherwise with text."""
    labels: list[Any] = [_as_number(value) for value in values]
    if None in labels:
        labels = [_as_text(value, position) for position, value in enumerate(values, 1)]
    seen: set[Label] = set()
    for index, label in enumerate(labels):
        if label in seen:
            with errors_in_key(index):
                raise CellautoError(
                    f"{short_repr(label)} is listed twice. For more runs, use `repeats`."
                )
        seen.add(label)
    return Axis(key, values, labels, place)


def read_axes(document: Document, repeats: int) -> list[Axis]:
    """The axes under a document's `vary`. With the repeats, they must not make too many runs."""
    varied = document.data.get("vary")
    if varied is None:
        return []
    with document.at("vary"):
        if not isinstance(varied, Mapping):
            raise CellautoError(
                "expected keys and their values, like {rule: [Life, Seeds]}, "
                f"not {short_repr(varied)}."
            )
    entries = []
    for path, given in _flatten(varied):
        with document.at("vary", *path):
            entries.append((path, _read_values(given)))
    with document.at("vary"):  # before any range is spelt out
        limits.STUDY_RUNS.check(repeats * math.prod(values.length for _, values in entries))

    axes: dict[str, Axis] = {}
    for path, values in entries:
        with document.at("vary", *path):
            key = ".".join(str(part).strip() for part in path)
            _require_can_vary(key)
            axis = make_axis(key, list(values.items), ("vary", *path))
            if axis.name in axes:
                raise CellautoError(f"{key} is varied twice. Keep one.")
        axes[axis.name] = axis
    return list(axes.values())


def _flatten(varied: Mapping[Any, Any]) -> Iterator[tuple[Place, Any]]:
    """Yield the path of each varied key, and its values. Keys may be nested as well as dotted."""
    for key, value in varied.items():
        if isinstance(value, Mapping) and value and not _is_range(value):
            for inner_path, values in _flatten(value):
                yield (key, *inner_path), values
        else:
            yield (key,), value


def _require_can_vary(key: str) -> None:
    top_key = standard_key(key).partition(".")[0]
    if top_key in _KEYS_OF_WHOLE_STUDY:
        raise CellautoError(f"`{top_key}` is the same for a whole study, and cannot be varied.")
    if top_key == "rules":
        raise CellautoError("a run has one rule. Vary `rule`.")


# Values


class _LazyValues(NamedTuple):
    """The values of one key, which can be counted before they are made."""

    length: int
    items: Iterable[Any]


def _read_values(given: Any) -> _LazyValues:
    """Read a list, an array or a range."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, Mapping) and given:
        span = _Range.checked(given)
        first, last, steps = (getattr(span, key) for key in RANGE_KEYS)
        return _LazyValues(steps, _evenly_spaced(first, last, steps))
    if not isinstance(given, list) or not given:
        raise CellautoError(
            f"{short_repr(given)} has no values to go through. "
            "Give a list, like [0.1, 0.5], or a range, like {from: 0.1, to: 0.5, steps: 5}."
        )
    plain = (value.item() if isinstance(value, np.generic) else value for value in given)
    return _LazyValues(len(given), plain)


def _is_range(mapping: Mapping[Any, Any]) -> bool:
    """Whether it is meant as a range, and not as nested keys.

    `start` is not a key of a range, but it counts here so that the error names the right ones.
    """
    if any(isinstance(value, list | Mapping) for value in mapping.values()):
        return False
    return any(standard_key(key) in (*RANGE_KEYS, "start") for key in mapping)


def _read_range_end(value: Any) -> Decimal:
    """Read an end as a decimal, so that steps of 0.1 are exact."""
    number = _as_number(value)
    if number is None and "," in str(value):  # such as 1,000
        number = parse_integer(value)
    elif number is None:
        number = parse_number(value, -_LARGEST_NUMBER, _LARGEST_NUMBER)
    return Decimal(repr(number))


class _Range(Fields):
    """Evenly spaced values, with both ends among them.

    The keys are listed in a dictionary, since `from` cannot be the name of an attribute.
    """

    keys = {
        "from": Annotated[Any, ReadBy(_read_range_end)],
        "to": Annotated[Any, ReadBy(_read_range_end)],
        "steps": Annotated[Any, ReadBy(lambda value: parse_integer(value, 2))],
    }


def _evenly_spaced(first: Decimal, last: Decimal, steps: int) -> Iterator[int | float]:
    """Yield a range's values. Whole ones are ints, so that keys such as `grid` can take them."""
    for step in range(steps):
        exact = first + (last - first) * step / (steps - 1)
        yield int(exact) if exact == int(exact) else float(f"{exact:.12g}")


# Labels


def _as_number(value: Any) -> int | float | None:
    """The number that a value is or spells, if any. Text with a comma or a space may be a list."""
    if isinstance(value, str | int | float) and not re.search("[, ]", str(value).strip()):
        with suppress(CellautoError):
            return parse_integer(str(value))
        with suppress(CellautoError):
            number = parse_number(value, -_LARGEST_NUMBER, _LARGEST_NUMBER)
            return float(f"{number:.15g}")  # so that 35% is exactly 0.35
    return None


def _as_text(value: Any, position: int, is_nested: bool = False) -> str:
    """A value as the text that `--set` would take for it.

    A pattern, an array or a function has no such text. It is named by its position in the list of
    values, as in "pattern 2".
    """
    if isinstance(value, Mapping):
        pairs = (f"{key}: {_as_text(item, position, True)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_as_text(item, position, True) for item in value) + "]"
    if isinstance(value, Pattern | np.ndarray):
        return f"pattern {position}"
    if callable(value):
        name = getattr(value, "__name__", "function").strip("<>")
        return f"{name} {position}"
    if isinstance(value, Grid):
        return grid_in_words(value)
    text = "null" if value is None else str(value).strip()
    needs_quotes = is_nested and not re.fullmatch(r"[\w./=+^% -]+", text)
    return json.dumps(text) if needs_quotes else text

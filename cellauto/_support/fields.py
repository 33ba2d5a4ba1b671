"""Checking nested settings, as people type them, with errors that say where the mistake is.

A validation library would do much of this, but takes longer to import than most runs take.
"""

import inspect
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Self, Union, get_args, get_origin

from cellauto._support.errors import (
    CellautoError,
    FieldError,
    Place,
    errors_in_key,
    short_repr,
    suggestion,
)
from cellauto._support.numbers import (
    parse_integer,
    parse_integers,
    parse_number,
    parse_size,
    require_separate,
)

_TRUE, _FALSE = ("true", "yes", "on", "y", "t", "1"), ("false", "no", "off", "n", "f", "0")
_IN_WORDS: dict[type, str] = {str: "text", list: "a list", dict: "keys and values"}


@dataclass(eq=False)
class ReadBy:
    """In `Annotated`, the function that reads a value, and its JSON Schema for editors.

    The schema may be that of some `Fields`. With no schema, the function only prepares the value
    to be read as the annotated type.
    """

    function: Callable[[Any], Any]
    schema: dict[str, Any] | type | None = None


class Fields:
    """Settings whose keys may be in any case or spelling, and none of which may be unknown.

    A subclass annotates each key, and gives it a default unless it is needed. Text in `Annotated`
    describes the key to editors.
    """

    keys: ClassVar[dict[str, Any]] = {}
    short_forms: ClassVar[list[dict[str, Any]]] = []  # the schemas of what `expanded` takes
    other_keys: ClassVar[dict[str, Any] | bool] = False  # the schema of those taken out beforehand

    def __init_subclass__(cls) -> None:
        cls.keys = cls.keys | inspect.get_annotations(cls)

    def __init__(self, **given: Any) -> None:
        vars(self).update(given)

    @property
    def given(self) -> set[str]:
        """The keys that were not left to their defaults."""
        return set(vars(self))

    def changed(self, **values: Any) -> Self:
        return type(self)(**vars(self) | values)

    @classmethod
    def expanded(cls, short: Any) -> Any:
        """The keys and values that a short form, such as a bare string, stands for."""
        return short

    def check(self) -> None:
        """Refuse keys that do not go together."""

    @classmethod
    def checked(cls, data: Any) -> Self:
        if isinstance(data, cls):
            return data
        data = _as(dict, data if isinstance(data, dict) else cls.expanded(data))
        data = {standard_key(key): value for key, value in data.items()}
        for key in data:
            if key not in cls.keys:
                raise FieldError(f"unknown key. {suggestion(key, cls.keys)}", (key,))
        given = {}
        for key, kind in cls.keys.items():
            if key in data:
                given[key] = _read_at(key, kind, data[key])
            elif not hasattr(cls, key):
                raise FieldError(f"the key `{key}` is needed, and is missing.", (key,))
        (fields := cls(**given)).check()
        return fields

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        with errors_with_keys():
            return cls.checked({k: v for k, v in arguments.items() if v is not None})


@contextmanager
def errors_with_keys(*outer: str) -> Iterator[None]:
    """For settings that came from Python, and have no lines to name."""
    try:
        yield
    except FieldError as error:
        place = place_in_words((*outer, *error.place))
        raise CellautoError(f"{place}: {error}".lstrip(": ")) from None


def split_annotation(kind: Any) -> tuple[Any, list[Any]]:
    """The type inside any `Annotated` and `| None`, and what those add, None included."""
    if get_origin(kind) not in (Annotated, Union, UnionType):
        return kind, []
    inner, notes = split_annotation(get_args(kind)[0])
    return inner, [*notes, *(None if note is NoneType else note for note in get_args(kind)[1:])]


def _read_at(key: str | int, kind: Any, value: Any) -> Any:
    with errors_in_key(key):
        return _read(*split_annotation(kind), value)


def _read(kind: Any, notes: list[Any], value: Any) -> Any:
    if value is None and None in notes:
        return None
    for note in notes:
        if isinstance(note, ReadBy):
            value = note.function(value)
            if note.schema is not None:
                return value
    if get_origin(kind) is list:
        return [_read_at(n, get_args(kind)[0], item) for n, item in enumerate(_as(list, value))]
    if get_origin(kind) is dict:
        items = _as(dict, value).items()
        return {_as(str, key): _read_at(key, get_args(kind)[1], item) for key, item in items}
    if kind is bool:
        if (word := str(value).lower()) not in _TRUE + _FALSE:
            raise CellautoError(f"expected true or false, not {short_repr(value)}.")
        return word in _TRUE
    return value if kind is Any else _as(str, value) if kind is str else kind.checked(value)


def _as(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise CellautoError(f"expected {_IN_WORDS[kind]}, not {short_repr(value)}.")
    return value


def place_in_words(place: Place) -> str:
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")


def standard_key(key: object) -> str:
    name = re.sub(r"[\s-]+", "_", str(key).strip().lower())
    return (
        name.replace("neighbor", "neighbour").replace("color", "colour").replace("center", "centre")
    )


def one_of(*choices: str) -> Any:
    def check(value: Any) -> str:
        if (name := standard_key(value).replace("_", "-")) not in choices:
            raise CellautoError(f"unknown value {short_repr(value)}. {suggestion(name, choices)}")
        return name

    return ReadBy(check, {"enum": list(choices)})


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def comma_list(value: Any) -> Any:
    if not isinstance(value, str):
        return as_list(value)
    items = value.split(",")
    for before, after in itertools.pairwise(items):
        require_separate(before.strip(), after, ", " in value)
    return items


def array_schema(length: int, item: Any = "integer") -> dict[str, Any]:
    return {"type": "array", "items": {"type": item}, "minItems": length, "maxItems": length}


_WHOLE = {"type": ["integer", "string"]}

Integer = Annotated[int, ReadBy(parse_integer, _WHOLE)]
Count = Annotated[int, ReadBy(lambda v: parse_integer(v, 0), _WHOLE | {"minimum": 0})]
Positive = Annotated[int, ReadBy(lambda v: parse_integer(v, 1), _WHOLE | {"minimum": 1})]
Share = Annotated[
    float,
    ReadBy(
        lambda v: parse_number(v, 0, 1), {"type": ["number", "string"], "minimum": 0, "maximum": 1}
    ),
]
Point = Annotated[
    tuple[int, int], ReadBy(lambda v: parse_integers(v, 2, "[x, y]"), array_schema(2))
]
Size = Annotated[
    tuple[int | None, ...],
    ReadBy(parse_size, {"anyOf": [array_schema(2, ["integer", "string", "null"]), _WHOLE]}),
]

"""Checking nested settings, as people type them, with errors that say where the mistake is.

Settings are declared as a subclass of `Fields`, much like a dataclass:

    class Film(Fields):
        path: str
        fps: Annotated[Positive, "Frames a second."] = 10

`Film.checked({"path": "a.gif", "FPS": "25"})` then reads each value by its annotation. The extras
in an `Annotated` are called notes. A `ReadBy` note gives the function that parses the value, and a
string describes the key in the JSON Schema that text editors use.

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

_TRUE = "true", "yes", "on", "y", "t", "1"
_FALSE = "false", "no", "off", "n", "f", "0"
_BRITISH = {"neighbor": "neighbour", "color": "colour", "center": "centre"}
_IN_WORDS: dict[type, str] = {str: "text", list: "a list", dict: "keys and values"}


@dataclass(eq=False)
class ReadBy:
    """A note in `Annotated`: the function that reads a value, and its JSON Schema for editors.

    The schema may be that of some `Fields`. With no schema, the function only prepares the value
    to be read as the annotated type.
    """

    function: Callable[[Any], Any]
    schema: dict[str, Any] | type | None = None


class Fields:
    """The base of checked settings. A key may be typed in any case, and an unknown one is refused.

    A subclass annotates each key, and gives it a default unless it is required.
    """

    keys: ClassVar[dict[str, Any]] = {}  # each key's annotation
    short_forms: ClassVar[list[dict[str, Any]]] = []  # the schemas of what `expanded` takes
    other_keys: ClassVar[dict[str, Any] | bool] = False  # the schema of any that are not listed

    def __init_subclass__(cls) -> None:
        cls.keys = cls.keys | inspect.get_annotations(cls)

    def __init__(self, **given: Any) -> None:
        vars(self).update(given)

    @property
    def given(self) -> set[str]:
        """The keys that were not left to their defaults."""
        return set(vars(self))

    def changed(self, **values: Any) -> Self:
        """A copy with other values for some keys, which are not checked."""
        return type(self)(**vars(self) | values)

    @classmethod
    def expanded(cls, short: Any) -> Any:
        """The keys and values that a short form, such as a bare string, stands for."""
        return short

    def check(self) -> None:
        """Refuse keys that do not go together."""

    @classmethod
    def checked(cls, data: Any) -> Self:
        """Read settings from a mapping or a short form. A mistake raises a `FieldError`."""
        if isinstance(data, cls):
            return data
        typed = _require_type(dict, data if isinstance(data, dict) else cls.expanded(data))
        typed = {standard_key(key): value for key, value in typed.items()}
        for key in typed:
            if key not in cls.keys:
                raise FieldError(f"unknown key. {suggestion(key, cls.keys)}", (key,))
        values = {}
        for key, annotation in cls.keys.items():
            if key in typed:
                values[key] = _read_at(key, annotation, typed[key])
            elif not hasattr(cls, key):
                raise FieldError(f"the key `{key}` is needed, and is missing.", (key,))
        settings = cls(**values)
        settings.check()
        return settings

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        """Read settings from a function's keyword arguments, where None stands for the default."""
        with errors_with_keys():
            return cls.checked(
                {key: value for key, value in arguments.items() if value is not None}
            )


@contextmanager
def errors_with_keys(*outer: str) -> Iterator[None]:
    """Put a `FieldError`'s keys into its message, for settings that have no lines to name."""
    try:
        yield
    except FieldError as error:
        place = place_in_words((*outer, *error.place))
        raise CellautoError(f"{place}: {error}".lstrip(": ")) from None


def split_annotation(annotation: Any) -> tuple[Any, list[Any]]:
    """Split an annotation into its bare type and a list of its notes.

    An optional type has None among its notes. For example, `Annotated[int, note] | None` gives
    `(int, [note, None])`.
    """
    if get_origin(annotation) not in (Annotated, Union, UnionType):
        return annotation, []
    first, *others = get_args(annotation)
    kind, inner_notes = split_annotation(first)
    return kind, inner_notes + [None if note is NoneType else note for note in others]


def _read_at(key: str | int, annotation: Any, value: Any) -> Any:
    with errors_in_key(key):
        return _read(annotation, value)


def _read(annotation: Any, value: Any) -> Any:
    """A value as its annotation has it: by any `ReadBy` notes, and then by its type."""
    kind, notes = split_annotation(annotation)
    if value is None and None in notes:
        return None
    for note in notes:
        if isinstance(note, ReadBy):
            value = note.function(value)
            if note.schema is not None:
                return value
    if get_origin(kind) is list:
        (item_kind,) = get_args(kind)
        items = enumerate(_require_type(list, value))
        return [_read_at(index, item_kind, item) for index, item in items]
    if get_origin(kind) is dict:
        _, item_kind = get_args(kind)
        items = _require_type(dict, value).items()
        return {_require_type(str, key): _read_at(key, item_kind, item) for key, item in items}
    if kind is bool:
        return _read_bool(value)
    if kind is str:
        return _require_type(str, value)
    return value if kind is Any else kind.checked(value)


def _read_bool(value: Any) -> bool:
    word = str(value).lower()
    if word not in _TRUE + _FALSE:
        raise CellautoError(f"expected true or false, not {short_repr(value)}.")
    return word in _TRUE


def _require_type(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise CellautoError(f"expected {_IN_WORDS[kind]}, not {short_repr(value)}.")
    return value


def place_in_words(place: Place) -> str:
    """A place as messages write it, such as `outputs[1].fps`."""
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
    return "".join(parts).lstrip(".")


def standard_key(key: object) -> str:
    """A key in lower case, with underscores and British spelling."""
    name = re.sub(r"[\s-]+", "_", str(key).strip().lower())
    for american, british in _BRITISH.items():
        name = name.replace(american, british)
    return name


def one_of(*choices: str) -> Any:
    """A note for `Annotated` that allows only some words, in any case or spelling."""

    def check(value: Any) -> str:
        name = standard_key(value).replace("_", "-")
        if name not in choices:
            raise CellautoError(f"unknown value {short_repr(value)}. {suggestion(name, choices)}")
        return name

    return ReadBy(check, {"enum": list(choices)})


def as_list(value: Any) -> Any:
    """A list as it is, and any other value as a list of one."""
    return value if isinstance(value, list) else [value]


def comma_list(value: Any) -> Any:
    """`as_list`, but text is split at its commas."""
    if not isinstance(value, str):
        return as_list(value)
    items = value.split(",")
    for before, after in itertools.pairwise(items):
        require_separate(before.strip(), after, ", " in value)
    return items


def array_schema(length: int, item: Any = "integer") -> dict[str, Any]:
    """The JSON Schema of a list of a fixed length."""
    return {"type": "array", "items": {"type": item}, "minItems": length, "maxItems": length}


_WHOLE_NUMBER_SCHEMA = {"type": ["integer", "string"]}  # a string, for 1e6 or 2^20

Integer = Annotated[int, ReadBy(parse_integer, _WHOLE_NUMBER_SCHEMA)]
Count = Annotated[int, ReadBy(lambda v: parse_integer(v, 0), _WHOLE_NUMBER_SCHEMA | {"minimum": 0})]
Positive = Annotated[
    int, ReadBy(lambda v: parse_integer(v, 1), _WHOLE_NUMBER_SCHEMA | {"minimum": 1})
]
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
    ReadBy(
        parse_size,
        {"anyOf": [array_schema(2, ["integer", "string", "null"]), _WHOLE_NUMBER_SCHEMA]},
    ),
]

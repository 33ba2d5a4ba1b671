"""YAML as plain text, lists and mappings, with the line of every value.

Scalars stay text, because YAML would read 030 as 24, 10:20 as 620 and `no` as false. Each setting
converts its own text later, when it is checked.

A "place" is the path of keys and indices to a value, such as ("outputs", 1, "fps"). A `Document`
keeps the line or the command-line flag that set each place, so that errors can name it. `_Loader`
builds a document from the events of PyYAML's parser, and refuses common slips as it goes.
"""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from cellauto._support import limits
from cellauto._support.errors import CellautoError, FieldError, Place, errors_at, short_repr
from cellauto._support.fields import place_in_words, standard_key
from cellauto._support.files import decode, no_such_file, read_bytes
from cellauto._support.numbers import require_separate

_NULLS = ("", "~", "null", "Null", "NULL")
_MAY_BE_EMPTY = ("birth", "survival", "outputs", "soup", "title")  # keys that need no value
# The mappings at these places keep their keys as typed, since those become the names of columns.
KEYS_AS_TYPED = ("probes",), ("vary",)
_PASTED_INDENT = re.compile("^[ \u00a0]+", re.MULTILINE)  # web pages make spaces non-breaking
# What a line near a syntax error may hold, and the fix for that.
_HINTS = (
    (r"\x00", "Save the file as UTF-8."),
    (r"^```", "Remove the ``` lines round the text."),
    (r"\u00a0", "Replace the non-breaking spaces with plain ones."),
    (r"^\s*\t", "Indent with spaces, not tabs."),
    (r"[\[{,:]\s*#[0-9a-fA-F]{3}", 'A # starts a comment, so put a colour in quotes: "#ff0000".'),
    (r"\{[\w.]+(:[0-9]+)?\}", 'Put a path that holds {...} in quotes: "run-{rule}.gif".'),
    (r"[\u201c\u201d\u2018\u2019]", "Use straight quotes, not curly ones."),
    (r"(?:^|:)\s*[*!.][*.Oo]*\s*$|x\s*=", "Put a pattern of several lines below `pattern: |`."),
    (r":.*: ", "Put text that holds a colon in quotes."),
)


@dataclass
class Document:
    """Nested settings that are not checked yet, and the line or the flag that each came from."""

    data: Any
    name: str = ""
    folder: Path = Path()  # where the files that it names are
    lines: dict[Place, int] = field(default_factory=dict)
    flags: dict[Place, str] = field(default_factory=dict)  # for values set on the command line
    assigned: dict[Place, Any] = field(default_factory=dict)  # the values that those flags set
    trusted: set[Place] = field(default_factory=set)  # what the user gave, not a stranger's file
    piped: bytes | None = None  # the starting pattern's file content, if it came through a pipe

    @classmethod
    def read(cls, path: Path) -> Document:
        """The document in a YAML file."""
        if not os.path.isfile(path):
            raise no_such_file(path)
        with errors_at(str(path)):
            content = read_bytes(path, limits.YAML_BYTES)
        return replace(cls.from_bytes(content, str(path)), folder=path.parent)

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> Document:
        """The document in a YAML file's content. `name` is for messages."""
        with errors_at(name):
            limits.YAML_BYTES.check(len(content))
            try:
                text = decode(content, "strict")
            except UnicodeError:
                raise CellautoError("the text is not UTF-8 or UTF-16. Save it as UTF-8.") from None
        return cls.parse(text, name)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Document:
        """A document of Python values. Its outputs are the caller's own, and may go anywhere."""
        document = cls(as_yaml_types(settings), "the experiment")
        document.trusted.add(("outputs",))
        return document

    @classmethod
    def parse(cls, text: str, name: str) -> Document:
        """The document in YAML text. `name` is for messages."""
        document = cls(None, name)
        text = _PASTED_INDENT.sub(lambda indent: " " * len(indent[0]), text)
        try:
            events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            _Loader(document, events).load()
        except yaml.YAMLError as error:
            raise _syntax_error(error, text, name) from None
        return document

    def without(self, *keys: str) -> Document:
        """A copy that can be changed, without some top-level keys. The data must be a mapping."""
        return replace(
            self,
            data={standard_key(k): as_yaml_types(v) for k, v in self.data.items() if k not in keys},
            lines={place: n for place, n in self.lines.items() if not set(place[:1]) & set(keys)},
            flags=dict(self.flags),
            assigned=dict(self.assigned),
            trusted=set(self.trusted),
        )

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Name the file, line and key in any error raised inside."""
        try:
            yield
        except CellautoError as error:
            deeper = error.place if isinstance(error, FieldError) else ()
            kind = CellautoError if isinstance(error, FieldError) else type(error)
            raise kind(f"{self.where((*place, *deeper))}: {error}".removeprefix(": ")) from None

    def is_trusted(self, *place: str | int) -> bool:
        """Whether the user gave a place's value, rather than a file that may be a stranger's."""
        return any(outer in self.trusted for outer in _with_outer_places(place))

    def where(self, place: Place) -> str:
        """A place in words for a message: the flag that set it, or its file, line and keys."""
        if flag := self._flag_behind(place):
            return flag
        if not self.lines:
            return f"{self.name}, {place_in_words(place)}" if self.name and place else self.name
        found: Place = ()
        for part in place:
            # A single item may stand for a list, so an index may be absent.
            if (*found, part) in self.lines:
                found = (*found, part)
        line = f"{self.name}, line {self.lines[found]}"
        return f"{line}, {place_in_words(found or place)}" if place else line

    def _flag_behind(self, place: Place) -> str | None:
        """The command line's flag that set the value at a place, or that changed its item."""
        for outer in reversed(_with_outer_places(place)):
            if outer in self.flags:
                return self.flags[outer]
        if flag := self.flags.get((*place, "path")):  # an output that the command line named
            return flag
        # Otherwise blame any --set within the same item, such as the same entry of `outputs`.
        for other, flag in self.flags.items():
            if other[:2] == place[:2] and "--set" in flag:
                return f"{flag} (at {'.'.join(map(str, place))})"
        return None


def _with_outer_places(place: Place) -> list[Place]:
    """The places that lead to one, from the whole document down to itself."""
    return [place[:length] for length in range(len(place) + 1)]


class _Loader:
    """Builds a document's data and lines from the events of YAML's parser."""

    def __init__(self, document: Document, events: Iterator[Any]) -> None:
        self._document = document
        self._events = events

    def load(self) -> None:
        document = self._document
        has_started = False
        for event in self._events:
            if not isinstance(event, yaml.DocumentStartEvent):
                continue
            first = next(self._events)
            is_empty = getattr(first, "value", None) == ""
            if has_started and not is_empty:
                raise CellautoError(
                    f"{document.name}, line {_line_of(first)}: a second document starts here. "
                    "Give each experiment its own file."
                )
            has_started = True
            document.data = self._value(first, ()) or document.data
        if document.data is None:
            raise CellautoError(
                f"{document.name}: the file is empty. Start with a line like `seed: glider`."
            )

    def _value(self, event: Any, place: Place) -> Any:
        """The value that starts with an event."""
        self._document.lines.setdefault(place, _line_of(event))
        with self._document.at(*place):
            limits.YAML_DEPTH.check(len(place))
            limits.YAML_VALUES.check(len(self._document.lines))
            if isinstance(event, yaml.AliasEvent):
                raise CellautoError(
                    f"aliases such as *{event.anchor} are not allowed. Write the value out."
                )
            if event.tag:
                raise CellautoError(
                    "a leading ! makes a YAML tag. Put the text in quotes or below a |."
                )
            if isinstance(event, yaml.ScalarEvent):
                return _scalar(event, place)
        if isinstance(event, yaml.SequenceStartEvent):
            return self._list(place)
        return self._mapping(place)

    def _events_until(self, end: type) -> Iterator[Any]:
        return itertools.takewhile(lambda event: not isinstance(event, end), self._events)

    def _list(self, place: Place) -> list[Any]:
        items: list[Any] = []
        starts = []
        for event in self._events_until(yaml.SequenceEndEvent):
            starts.append(event)
            items.append(self._value(event, (*place, len(items))))
        with self._document.at(*place):
            _require_no_split_numbers(starts, _has_any_length(place))
        return items

    def _mapping(self, place: Place) -> dict[str, Any]:
        lines = self._document.lines
        mapping: dict[str, Any] = {}
        for event in self._events_until(yaml.MappingEndEvent):
            with errors_at(f"{self._document.name}, line {_line_of(event)}"):
                if not isinstance(event, yaml.ScalarEvent):
                    raise CellautoError("a key must be a plain word.")
                key = event.value if place in KEYS_AS_TYPED else standard_key(event.value)
                if key in mapping:
                    raise CellautoError(
                        f"duplicate key {short_repr(key)}, also on line {lines[*place, key]}. "
                        "Keep one."
                    )
            lines[*place, key] = _line_of(event)
            mapping[key] = self._value(next(self._events), (*place, key))
        return mapping


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _scalar(event: Any, place: Place) -> str | None:
    """A scalar's text, or None for a null. A value that seems to have gone missing is refused."""
    if event.style or event.value not in _NULLS:
        return str(event.value)
    if event.value or not place:
        return None
    key = place[-1]
    if isinstance(key, str) and key[:1].isdigit():  # as in {density: 0,35}
        raise CellautoError(
            "a comma ends a value here. Write 0.35, or [3, 4]. If the braces are part "
            'of a rule, put it in quotes: "{976, {2, 1}, {1, 1}}".'
        )
    if key not in _MAY_BE_EMPTY:
        raise CellautoError("the value is missing. If it starts with #, put it in quotes.")
    return None


def _has_any_length(place: Place) -> bool:
    """Whether the list at a place may have any number of items, unlike a point or a box.

    That is so for the values that a study or a sweep runs through, and for an output's `sheet`.
    """
    if not place or isinstance(place[-1], int):
        return False
    return place[0] in ("vary", "sweep") or place[-1] == "sheet"


def _require_no_split_numbers(items: list[Any], any_length: bool) -> None:
    """Refuse [500, 1,000], which YAML reads as three numbers. `items` are the parser's events."""
    if not all(isinstance(item, yaml.ScalarEvent) for item in items):
        return
    pairs = list(itertools.pairwise(items))
    # These neighbours have only a comma between them. That is more suspect if others have a space.
    unspaced = [(a, b) for a, b in pairs if b.start_mark.index == a.end_mark.index + 1]
    others_are_spaced = any_length and len(unspaced) < len(pairs)
    for before, after in unspaced:
        if not (before.style or after.style):  # neither is in quotes
            require_separate(before.value, after.value, others_are_spaced)


def as_yaml_types(value: Any) -> Any:
    """A copy in the types that YAML would give, apart from cellauto's own values."""
    if isinstance(value, Mapping):
        return {key: as_yaml_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(as_yaml_types, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _syntax_error(error: yaml.YAMLError, text: str, name: str) -> CellautoError:
    """The parser's error with its line, and a hint from what that line or one near it holds."""
    lines = text.split("\n")
    marks = [getattr(error, kind, None) for kind in ("problem_mark", "context_mark")]
    indices = [min(mark.line, len(lines) - 1) for mark in marks if mark]
    if not indices:  # a character that YAML forbids
        indices = [text.count("\n", 0, getattr(error, "position", 0))]
    suspects = [*indices, max(indices[0] - 1, 0)]  # an unclosed bracket is noticed a line late
    hints = (
        (index, hint)
        for index in suspects
        for symptom, hint in _HINTS
        if re.search(symptom, lines[index][:300])
    )
    index, hint = next(hints, (indices[0], "Check the indentation, brackets and quotes."))
    problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable text")
    return CellautoError(f"{name}, line {index + 1}: this is not valid YAML ({problem}). {hint}")

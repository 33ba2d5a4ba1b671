"""YAML as plain text, lists and mappings, with the line of every value.

Scalars stay text, because YAML would read 030 as 24, 10:20 as 620 and `no` as false. Each field
converts its own.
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
_MAY_BE_EMPTY = ("birth", "survival", "outputs", "soup", "title")
KEYS_AS_TYPED = ("probes",), ("vary",)  # they become the names of columns
_PASTED_INDENT = re.compile("^[ \u00a0]+", re.MULTILINE)  # web pages make spaces non-breaking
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
    """Settings, and where each came from."""

    data: Any
    name: str = ""
    folder: Path = Path()  # where the files that it names are
    lines: dict[Place, int] = field(default_factory=dict)
    flags: dict[Place, str] = field(default_factory=dict)  # for values set on the command line
    assigned: dict[Place, Any] = field(default_factory=dict)  # and those values
    trusted: set[Place] = field(default_factory=set)  # what the user gave, not a stranger's file
    piped: bytes | None = None  # the content of the one seed, if it came through a pipe

    @classmethod
    def read(cls, path: Path) -> Document:
        if not os.path.isfile(path):
            raise no_such_file(path)
        with errors_at(str(path)):
            content = read_bytes(path, limits.YAML_BYTES)
        return replace(cls.from_bytes(content, str(path)), folder=path.parent)

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> Document:
        with errors_at(name):
            limits.YAML_BYTES.check(len(content))
            try:
                text = decode(content, "strict")
            except UnicodeError:
                raise CellautoError("the text is not UTF-8 or UTF-16. Save it as UTF-8.") from None
        return cls.parse(text, name)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Document:
        """From Python. Its outputs are the caller's own, and may go anywhere."""
        document = cls(as_yaml_types(settings), "the experiment")
        document.trusted.add(("outputs",))
        return document

    @classmethod
    def parse(cls, text: str, name: str) -> Document:
        document = cls(None, name)
        text = _PASTED_INDENT.sub(lambda indent: " " * len(indent[0]), text)
        try:
            document.load(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
        except yaml.YAMLError as error:
            raise _syntax_error(error, text, name) from None
        return document

    def without(self, *keys: str) -> Document:
        """A copy that can be changed. The data must be a mapping."""
        return replace(
            self,
            data={standard_key(k): as_yaml_types(v) for k, v in self.data.items() if k not in keys},
            lines={place: n for place, n in self.lines.items() if not set(place[:1]) & set(keys)},
            flags=dict(self.flags),
            assigned=dict(self.assigned),
            trusted=set(self.trusted),
        )

    def load(self, events: Iterator[Any]) -> None:
        documents = 0
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                documents, first = documents + 1, next(events)
                if documents > 1 and getattr(first, "value", None) != "":
                    raise CellautoError(
                        f"{self.name}, line {first.start_mark.line + 1}: a second document starts "
                        "here. Give each experiment its own file."
                    )
                self.data = self._value(first, events, ()) or self.data
        if self.data is None:
            raise CellautoError(
                f"{self.name}: the file is empty. Start with a line like `seed: glider`."
            )

    def _value(self, event: Any, events: Iterator[Any], place: Place) -> Any:
        self.lines.setdefault(place, event.start_mark.line + 1)
        with self.at(*place):
            limits.YAML_DEPTH.check(len(place))
            limits.YAML_VALUES.check(len(self.lines))
            if isinstance(event, yaml.AliasEvent):
                raise CellautoError(
                    f"aliases such as *{event.anchor} are not allowed. Write the value out."
                )
            if event.tag:
                raise CellautoError(
                    "a leading ! makes a YAML tag. Put the text in quotes or below a |."
                )
            if isinstance(event, yaml.ScalarEvent):
                if event.style or event.value not in _NULLS:
                    return event.value
                key = place[-1] if place else None
                if not event.value and isinstance(key, str) and key[:1].isdigit():
                    raise CellautoError(
                        "a comma ends a value here. Write 0.35, or [3, 4]. If the braces are part "
                        'of a rule, put it in quotes: "{976, {2, 1}, {1, 1}}".'
                    )
                if not event.value and place and key not in _MAY_BE_EMPTY:
                    raise CellautoError(
                        "the value is missing. If it starts with #, put it in quotes."
                    )
                return None
        if isinstance(event, yaml.SequenceStartEvent):
            return self._list(events, place)
        return self._mapping(events, place)

    def _list(self, events: Iterator[Any], place: Place) -> list[Any]:
        items: list[Any] = []
        starts = []
        while not isinstance(event := next(events), yaml.SequenceEndEvent):
            starts.append(event)
            items.append(self._value(event, events, (*place, len(items))))
        with self.at(*place):
            _require_no_split_numbers(starts, _lists_choices(place))
        return items

    def _mapping(self, events: Iterator[Any], place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            line = event.start_mark.line + 1
            with errors_at(f"{self.name}, line {line}"):
                if not isinstance(event, yaml.ScalarEvent):
                    raise CellautoError("a key must be a plain word.")
                key = event.value if place in KEYS_AS_TYPED else standard_key(event.value)
                if key in mapping:
                    first = self.lines[*place, key]
                    raise CellautoError(
                        f"duplicate key {short_repr(key)}, also on line {first}. Keep one."
                    )
            self.lines[*place, key] = line
            mapping[key] = self._value(next(events), events, (*place, key))
        return mapping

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
        return any(place[:n] in self.trusted for n in range(len(place) + 1))

    def where(self, place: Place) -> str:
        if flagged := [place[:n] for n in range(len(place) + 1) if place[:n] in self.flags]:
            return self.flags[flagged[-1]]
        if flag := self.flags.get((*place, "path")):  # an output that the command line named
            return flag
        sets = (flag for at, flag in self.flags.items() if at[:2] == place[:2] and "--set" in flag)
        if flag := next(sets, None):  # it has changed another part of the same item
            return f"{flag} (at {'.'.join(map(str, place))})"
        if not self.lines:
            return f"{self.name}, {place_in_words(place)}" if self.name and place else self.name
        found: Place = ()
        for part in place:  # a single item may stand for a list, so an index may be absent
            found = (*found, part) if (*found, part) in self.lines else found
        shown = found if found or not place else place
        return f"{self.name}, line {self.lines[found]}" + (
            f", {place_in_words(shown)}" if shown else ""
        )


def _lists_choices(place: Place) -> bool:
    """Whether the list at a place has any length, unlike a point or a box."""
    if not place or isinstance(place[-1], int):
        return False
    return place[0] in ("vary", "sweep") or place[-1] == "sheet"


def _require_no_split_numbers(items: list[Any], any_length: bool) -> None:
    """Refuse [500, 1,000], which YAML reads as three numbers. `items` are the parser's events."""
    if not all(isinstance(item, yaml.ScalarEvent) for item in items):
        return
    pairs = list(itertools.pairwise(items))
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
    marks = [getattr(error, kind, None) for kind in ("problem_mark", "context_mark")]
    lines = text.split("\n")
    numbers = [min(mark.line, len(lines) - 1) for mark in marks if mark]
    if not numbers:  # a character that YAML forbids
        numbers = [text.count("\n", 0, getattr(error, "position", 0))]
    near = [*numbers, max(numbers[0] - 1, 0)]  # an unclosed bracket is noticed a line late
    hinted = ((n, hint) for n in near for sign, hint in _HINTS if re.search(sign, lines[n][:300]))
    number, hint = next(hinted, (numbers[0], "Check the indentation, brackets and quotes."))
    problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable text")
    return CellautoError(f"{name}, line {number + 1}: this is not valid YAML ({problem}). {hint}")

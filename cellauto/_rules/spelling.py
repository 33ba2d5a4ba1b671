"""Splits a rule's text into its name, parameters and grid suffix, and writes parameters back.

    Ising temperature=2.3 noise=0.01:T64,64      as users type it
    Ising(temperature=2.3,noise=0.01):T64,64     as pattern files have it

Nothing here knows what a name or a parameter means.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cellauto._support.errors import CellautoError
from cellauto._support.fields import standard_key

GOLLY_EXTENSIONS = (".rule", ".table", ".tree")  # in the order that Golly tries them
YAML_EXTENSIONS = (".yaml", ".yml")

_EXTENSION = re.compile("|".join(map(re.escape, GOLLY_EXTENSIONS + YAML_EXTENSIONS)), re.IGNORECASE)
_PASTED_PREFIX = re.compile(r"(?i)^\s*(?:rule\s*[=:]|oca:)")  # from an RLE header or LifeWiki
# A word and a single `=`, after a separator: the `noise=` of "Life noise=0.1". Group 1 is the word.
_PARAMETER_KEY = re.compile(r"(?<=[\s(,;])([^\W\d]\w*)\s*=(?!=)")
_SEPARATORS = " \t\n(,;"  # what may come before a parameter

# Web pages and word processors put long dashes, and characters with no width, into a rule.
# These are their code points, and a table for `str.translate` that restores the plain text.
_DASHES = [*range(0x2010, 0x2015), 0x2212]
_INVISIBLE = [0xAD, 0x200B, 0x200E, 0x2060, 0xFEFF]
_UNDO_TYPOGRAPHY = dict.fromkeys(_DASHES, "-") | dict.fromkeys(_INVISIBLE, "")

ParameterValues = Mapping[str, float | str]


class Spelling(NamedTuple):
    """The three parts of a rule's text."""

    name: str  # a name, a notation, a path, or YAML in braces
    parameters: dict[str, str]
    suffix: str  # the grid, without its colon


def is_rule_path(text: str) -> bool:
    """Whether the text is the path of a Golly rule file or a YAML file, by its extension."""
    return text.lower().endswith(GOLLY_EXTENSIONS + YAML_EXTENSIONS)


def mentions_rule_path(text: str) -> bool:
    """Whether a rule file's extension appears anywhere in the text.

    This is the test for untrusted text, which must not open a file whatever surrounds the path.
    """
    return bool(_EXTENSION.search(text.translate(_UNDO_TYPOGRAPHY)))


def split_spelling(text: str, kept: int = 0) -> Spelling:
    """Split a rule's text into its parts.

    `kept` is how many of the leading `key=value` parts to leave in the name, for a notation that
    has such parts itself.
    """
    text = text.strip()
    if is_rule_path(text):
        return Spelling(text, {}, "")
    text = _PASTED_PREFIX.sub("", text.translate(_UNDO_TYPOGRAPHY)).strip()

    # Cut the text at each `key=`. The first piece is the rest of the name, and the others are
    # values: "Ising temperature=2.3 noise=0.01" gives "Ising ", "2.3 " and "0.01".
    start = _end_of_path_or_braces(text)
    keys = list(_PARAMETER_KEY.finditer(text, start))[kept:]
    piece_starts = [start, *(key.end() for key in keys)]
    piece_ends = [*(key.start() for key in keys), len(text)]
    pieces = [text[first:last] for first, last in zip(piece_starts, piece_ends)]

    # The suffix follows the last colon, which may come before the parameters or after them.
    suffix = ""
    for index in reversed(range(len(pieces))):
        if ":" in pieces[index]:
            pieces[index], _, suffix = pieces[index].rpartition(":")
            break

    parameters: dict[str, str] = {}
    for found, value in zip(keys, pieces[1:]):
        key = standard_key(found[1])
        if key in parameters:
            raise CellautoError(f"the parameter {key} is given twice. Keep one.")
        parameters[key] = value.rstrip(_SEPARATORS + ")").strip()
    name = text[:start] + pieces[0]
    if keys:
        name = name.rstrip(_SEPARATORS)
        suffix = suffix.rstrip(_SEPARATORS)
    return Spelling(name.strip(), parameters, suffix)


def _end_of_path_or_braces(text: str) -> int:
    """Where a leading path or YAML mapping ends, or 0. Either may hold `=` and `:` of its own."""
    if text.startswith("{"):
        return text.rfind("}") + 1 if "}" in text else len(text)
    return max((found.end() for found in _EXTENSION.finditer(text)), default=0)


def number_text(number: float | str) -> str:
    """A parameter's value as canonical text has it: 1e-5 rather than Python's 1e-05."""
    return str(number).replace("e-0", "e-")


def with_values(name: str, values: ParameterValues) -> str:
    """Spell a rule as `name key=value key=value`."""
    return " ".join([name, *_assignments(values)])


def with_values_in_files(name: str, values: ParameterValues) -> str:
    """Spell a rule as `name(key=value,key=value)`, for a pattern file.

    It must be one word. Golly stops reading a rule at a space, and so would run the rule without
    its parameters.
    """
    return f"{name}({','.join(_assignments(values))})" if values else name


def _assignments(values: ParameterValues) -> list[str]:
    return [f"{key}={number_text(value)}" for key, value in values.items()]

"""The parts of a rule's text: `NAME parameter=value...:SUFFIX`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cellauto._support.errors import CellautoError
from cellauto._support.fields import standard_key

GOLLY_EXTENSIONS = (".rule", ".table", ".tree")  # in the order that Golly tries them
YAML_EXTENSIONS = (".yaml", ".yml")
_EXTENSION = re.compile("|".join(map(re.escape, GOLLY_EXTENSIONS + YAML_EXTENSIONS)), re.IGNORECASE)
_PARAMETER = re.compile(r"(?<=[\s(,;])([^\W\d]\w*)\s*=(?!=)")
_BETWEEN = " \t\n(,;"
# What web pages and word processors do to a rule: long dashes, and characters with no width.
_DASHES, _INVISIBLE = [*range(0x2010, 0x2015), 0x2212], [0xAD, 0x200B, 0x200E, 0x2060, 0xFEFF]
_TYPOGRAPHY = dict.fromkeys(_DASHES, "-") | dict.fromkeys(_INVISIBLE, "")

Values = Mapping[str, float | str]  # of parameters


class Spelling(NamedTuple):
    name: str  # or a notation, a path, or YAML in braces
    parameters: dict[str, str]
    suffix: str


def is_rule_path(text: str) -> bool:
    return text.lower().endswith(GOLLY_EXTENSIONS + YAML_EXTENSIONS)


def mentions_rule_path(text: str) -> bool:
    """For text from a stranger, which must not open a file, whatever is wrapped round it."""
    return bool(_EXTENSION.search(text.translate(_TYPOGRAPHY)))


def split_spelling(text: str, kept: int = 0) -> Spelling:
    """`kept` leaves that many of the first parameters in the name."""
    if is_rule_path(text := text.strip()):
        return Spelling(text, {}, "")
    text = re.sub(r"(?i)^\s*(?:rule\s*[=:]|oca:)", "", text.translate(_TYPOGRAPHY)).strip()
    if text.startswith("{"):
        whole = text.rfind("}") + 1 or len(text)
    else:
        whole = max((found.end() for found in _EXTENSION.finditer(text)), default=0)
    starts = list(_PARAMETER.finditer(text, whole))[kept:]
    ends = [*(found.start() for found in starts), len(text)]
    parts, suffix = (
        [text[whole : ends[0]], *(text[a.end() : b] for a, b in zip(starts, ends[1:]))],
        "",
    )
    if marked := [n for n, part in enumerate(parts) if ":" in part]:
        parts[marked[-1]], _, suffix = parts[marked[-1]].rpartition(":")
    parameters: dict[str, str] = {}
    for found, value in zip(starts, parts[1:]):
        if (key := standard_key(found[1])) in parameters:
            raise CellautoError(f"the parameter {key} is given twice. Keep one.")
        parameters[key] = value.rstrip(_BETWEEN + ")").strip()
    name = text[:whole] + parts[0]
    if starts:
        name, suffix = name.rstrip(_BETWEEN), suffix.rstrip(_BETWEEN)
    return Spelling(name.strip(), parameters, suffix)


def number_text(number: float | str) -> str:
    return str(number).replace("e-0", "e-")


def with_values(name: str, values: Values) -> str:
    return " ".join([name, *(f"{key}={number_text(value)}" for key, value in values.items())])


def with_values_in_files(name: str, values: Values) -> str:
    """One word, because Golly stops reading a rule at a space and would run the plain one."""
    listed = ",".join(f"{key}={number_text(value)}" for key, value in values.items())
    return f"{name}({listed})" if listed else name

"""Rule names in pattern files that mean one rule here and another in LifeViewer."""

import re
from pathlib import Path

from cellauto._core.rule import Rule, without_grid
from cellauto._rules.catalogue import find_rule, namesake_of
from cellauto._rules.parameters import base_definition
from cellauto._rules.parsing import catalogued, resolve_rule
from cellauto._rules.spelling import split_spelling
from cellauto._support.errors import CellautoError, short_repr

_WRAPPER = re.compile(r"(?i)(?:history|super|investigator)$")


def without_nickname(text: str, folder: Path | None, given: Rule | None, overrides: bool) -> str:
    """A file's rule or, if that is ambiguous, the `given` rule that `overrides` it.

    A name with parameters is ours, since LifeViewer has none. So is that of a user's rule file.
    """
    name, parameters, suffix = split_spelling(text)
    if parameters or (given and name == base_definition(given).name_in_files()):
        return text
    for part in name.split("|")[:2]:
        nickname = _WRAPPER.sub("", part.strip()).strip()
        entry = find_rule(nickname)
        theirs = namesake_of(nickname)
        if entry is None or theirs is None:
            continue
        ours = resolve_rule(nickname, folder=folder)
        if ours._definition != catalogued(entry):
            continue
        if given and overrides:
            return without_grid(given)._definition.name_in_files() + (
                f":{suffix}" if suffix else ""
            )
        spelling = ours._definition.name_in_files()
        raise CellautoError(
            f"its rule {short_repr(nickname)} is ambiguous: it is {spelling} in cellauto, "
            f"and {theirs} in LifeViewer. Write one of those in the file"
            + (", or give it as the rule." if overrides else ".")
        )
    return text

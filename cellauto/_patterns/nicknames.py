"""Rule names in pattern files that mean one rule in our catalogue and another in LifeViewer.

A file does not say which program it was made for. So such a name is an error, unless the user has
given a rule to run instead.
"""

import re
from pathlib import Path

from cellauto._core.rule import Rule
from cellauto._rules.catalogue import find_rule, namesake_of
from cellauto._rules.lookup import definition_of_entry
from cellauto._rules.parameters import base_definition
from cellauto._rules.parsing import resolve_rule
from cellauto._rules.spelling import split_spelling
from cellauto._support.errors import CellautoError, short_repr

_WRAPPER_SUFFIX = re.compile(r"(?i)(?:history|super|investigator)$")  # as in LifeHistory


def resolve_nickname(text: str, folder: Path | None, given: Rule | None, overrides: bool) -> str:
    """Check the rule `text` from a pattern file, and return the text to use.

    That is `text` itself, unless it is ambiguous. If so, and the user has `given` a rule that
    `overrides` the file's, it is that rule's name with the file's grid suffix. Otherwise it raises.

    A name with parameters is not ambiguous, since LifeViewer has no parameters. Nor is the name of
    the given rule, or that of a user's rule file, which is looked for in `folder`.
    """
    name, parameters, suffix = split_spelling(text)
    if parameters or (given and name == base_definition(given).name_in_files()):
        return text
    for part in name.split("|")[:2]:  # an alternating rule has two names, as in A|B
        nickname = _WRAPPER_SUFFIX.sub("", part.strip()).strip()
        entry = find_rule(nickname)
        in_lifeviewer = namesake_of(nickname)  # the different rule that it means there, if any
        if entry is None or in_lifeviewer is None:
            continue
        definition = resolve_rule(nickname, folder=folder)._definition
        if definition != definition_of_entry(entry):  # a rule file has taken the name
            continue
        if given and overrides:
            given_name = given._definition.name_in_files()
            return f"{given_name}:{suffix}" if suffix else given_name
        alternative = ", or give it as the rule" if overrides else ""
        raise CellautoError(
            f"its rule {short_repr(nickname)} is ambiguous: it is {definition.name_in_files()} in "
            f"cellauto, and {in_lifeviewer} in LifeViewer. "
            f"Write one of those in the file{alternative}."
        )
    return text

"""Finds the definition that a notation, a name or the path of a Golly rule file stands for.

A path is simply loaded. For any other text, the first of these that fits is taken:

1. a notation that one of the families reads;
2. a rule file of the user's, in the given folder or in one of CELLAUTO_PATH;
3. a name in our catalogue;
4. a rule file of Golly's, if Golly is installed.

The caller has already removed any parameters (`noise=0.1`) and any grid suffix (`:T64,64`).
"""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from cellauto._core.neighbourhood import MOORE, Neighbourhood
from cellauto._core.rule import DEFAULT_RULE, Definition, RuleText
from cellauto._rules.catalogue import NamedRule, find_rule, named_rules
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.totalistic import Totalistic
from cellauto._rules.parameters import (
    noise_and_synchrony,
    with_parameters,
    without_noise_and_synchrony,
)
from cellauto._rules.rule_folders import find_golly_rule, find_user_rule, load_rule_path
from cellauto._rules.spelling import is_rule_path
from cellauto._rules.written.rule import WrittenRule
from cellauto._rules.written.spec import RuleSpec, read_written_rule
from cellauto._support.errors import CellautoError, short_repr, suggestion
from cellauto._support.fields import errors_with_keys
from cellauto._support.registry import FAMILIES

# Rules that have a class but no notation, as "module:class" under `families`. They are known only
# through the catalogue, so that a user's file or plugin of the same name comes first.
_MODELS = {
    "Ising": "ising:Ising",
    "Lenia": "lenia:Lenia",
    "Nobili32": "nobili:Nobili",
    "Hutton32": "nobili:Hutton",
}
# Other programs' notations that we do not run, and would otherwise report as typing mistakes. Each
# regular expression maps to what the error calls such rules.
_UNSUPPORTED_NOTATIONS = {
    r"r[0-9]+,.*,n[@w].*l": "triangular rules with their own weights",
    r"b[0-8]*/?s[0-8]*/?f[0-8]*/?k[0-8]*/?l[0-8]*": "BSFKL rules",
}
# Only the start of a text is matched against those expressions, since `.*` is slow on a long text.
_MAX_MATCHED_LENGTH = 200


def find_definition(
    text: str, neighbourhood: Neighbourhood | None = None, folder: Path | None = None
) -> Definition:
    """The definition that some text stands for, over `neighbourhood` if one is given."""
    if not text:
        raise CellautoError("the rule is empty. Give one such as B3/S23, or a name such as Life.")
    if text == DEFAULT_RULE and neighbourhood is None:  # spares most runs a search for plugins
        return Totalistic(Counts.of([3]), Counts.of([2, 3]))
    if is_rule_path(text):
        return with_neighbourhood(load_rule_path(text, folder), neighbourhood)

    # A family's error is held back, since text that looks like a bad notation may be a good name.
    notation_error = None
    try:
        parsed = _parse_notation(text, neighbourhood, folder)
        if parsed is not None:
            _require_neighbourhood(parsed, neighbourhood)
            return parsed
    except CellautoError as error:
        notation_error = error
    if named := _find_by_name(text, folder):
        return with_neighbourhood(named, neighbourhood)
    raise _unsupported_notation_error(text) or notation_error or _unknown_name_error(text)


def is_plugin_notation(text: str, neighbourhood: Neighbourhood | None) -> bool:
    """Whether a plugin's family reads this text without an error."""
    try:
        return _parse_notation(text, neighbourhood, None, plugins_only=True) is not None
    except CellautoError:
        return False


def _parse_notation(
    text: str, neighbourhood: Neighbourhood | None, folder: Path | None, plugins_only: bool = False
) -> Definition | None:
    """Ask every family to read the text, and refuse it if two of them read it differently.

    If none reads it, the first error that any of them raised is raised again.
    """
    rule = RuleText(text, neighbourhood, partial(find_definition, folder=folder))
    readings: dict[Definition, str] = {}  # maps each result to the name of the family that gave it
    first_error = None
    for name, family in FAMILIES.items():
        if plugins_only and not FAMILIES.is_plugin(name):
            continue
        try:
            definition = family.parse(rule)
            if definition is not None:
                readings[definition] = name
        except CellautoError as error:
            first_error = first_error or error
        except Exception as error:
            if not FAMILIES.is_plugin(name):
                raise
            FAMILIES.report_broken(name, error)
    if len(readings) > 1:
        raise CellautoError(
            f"the rule {short_repr(text)} is ambiguous: the families "
            f"{' and '.join(readings.values())} both read it. Spell it another way."
        )
    if first_error and not readings:
        raise first_error
    return next(iter(readings), None)


def _find_by_name(name: str, folder: Path | None) -> Definition | None:
    if users_rule := find_user_rule(name, folder):
        return users_rule
    if entry := find_rule(name):
        return definition_of_entry(entry)
    return find_golly_rule(name)


def definition_of_entry(entry: NamedRule) -> Definition:
    """The definition of an entry in the catalogue."""
    if entry.written:  # the entry lists states and transitions, rather than giving a notation
        spec = RuleSpec.checked(entry.written)
        neighbourhood = spec.neighbourhood.made() if spec.neighbourhood else MOORE
        written, _ = read_written_rule(spec, neighbourhood)
        return replace(written, name=entry.name, is_catalogue_entry=True)
    if reference := _MODELS.get(entry.rule):
        model: Definition = resolve_name(f"cellauto._rules.families.{reference}")()
        return model
    return find_definition(entry.rule)


def with_neighbourhood(definition: Definition, neighbourhood: Neighbourhood | None) -> Definition:
    """The same rule with its neighbours counted over another neighbourhood, if one is given.

    Only a totalistic rule, or one that is written out as transitions, can change its neighbourhood.
    Any other rule is refused unless it has this neighbourhood already.
    """
    plain = without_noise_and_synchrony(definition)
    if not neighbourhood or getattr(plain, "neighbourhood", None) == neighbourhood:
        return definition
    if isinstance(plain, Totalistic):
        plain = replace(plain, neighbourhood=neighbourhood)
    elif isinstance(plain, WrittenRule):
        with errors_with_keys():
            plain = replace(plain, neighbourhood=neighbourhood, is_catalogue_entry=False)
    _require_neighbourhood(plain, neighbourhood)
    return with_parameters(plain, noise_and_synchrony(definition))


def _require_neighbourhood(definition: Definition, neighbourhood: Neighbourhood | None) -> None:
    """Refuse a neighbourhood that is not the rule's. A rule that names none counts as Moore."""
    if neighbourhood not in (None, getattr(definition, "neighbourhood", MOORE)):
        raise CellautoError(
            f"the rule {short_repr(str(definition))} has its own neighbourhood, which disagrees "
            f"with the {neighbourhood} one given. Leave one out, or give birth and survival counts."
        )


def _unsupported_notation_error(text: str) -> CellautoError | None:
    for pattern, kind in _UNSUPPORTED_NOTATIONS.items():
        if re.fullmatch(pattern, text[:_MAX_MATCHED_LENGTH], re.IGNORECASE):
            return CellautoError(
                f"cannot run {short_repr(text)}: {kind} are not supported. "
                "Use a .rule file that emulates it."
            )
    return None


def _unknown_name_error(name: str) -> CellautoError:
    if name.isdigit():
        return CellautoError(
            f"the rule {short_repr(name)} is ambiguous. Write 'Rule {name[:9]}' for a "
            "one-dimensional rule, or birth and survival counts as in B3/S23."
        )
    hint = suggestion(
        name,
        (spelling for entry in named_rules() for spelling in (entry.name, *entry.aliases)),
        "Use a notation such as B3/S23, a name from `cellauto list rules`, or put its .rule file "
        "beside the pattern or in a folder of CELLAUTO_PATH. Golly's rules need Golly installed.",
    )
    return CellautoError(f"unknown rule name {short_repr(name)}. {hint}")

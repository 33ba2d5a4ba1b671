"""From whatever a user calls a rule to the rule itself."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cellauto._core.grid import parse_grid_suffix
from cellauto._core.neighbourhood import MOORE, Neighbourhood, parse_neighbourhood
from cellauto._core.rule import DEFAULT_RULE, Definition, Rule, RuleLike, RuleText
from cellauto._rules.catalogue import NamedRule, find_rule, named_rules
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.functions import RuleFunction, tabulate
from cellauto._rules.families.rule_files import parse_rule_file
from cellauto._rules.families.totalistic import Totalistic
from cellauto._rules.hints import foreign_notation, unknown_name
from cellauto._rules.mappings import from_braces, from_mapping, from_yaml_file
from cellauto._rules.parameters import (
    Model,
    base_definition,
    noise_and_synchrony,
    undisturbed,
    with_parameters,
)
from cellauto._rules.spelling import (
    GOLLY_EXTENSIONS,
    YAML_EXTENSIONS,
    Spelling,
    is_rule_path,
    split_spelling,
    with_values,
)
from cellauto._rules.written.rule import Written
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, whole_number
from cellauto._support.fields import errors_with_keys
from cellauto._support.files import decode, no_such_file, read_bytes, user_path
from cellauto._support.golly import golly_folder
from cellauto._support.registry import FAMILIES, folded_name

# Known only through the catalogue, so that a user's file or plugin of the same name comes first.
_MODELS = {
    "Ising": "ising:Ising",
    "Lenia": "lenia:Lenia",
    "Nobili32": "nobili:Nobili",
    "Hutton32": "nobili:Hutton",
}
_NUMBERS_IN_BRACES = re.compile(r"\{\s*[0-9]+\s*,")  # as Mathematica writes a list
_MOST_IN_A_NOTATION = 16  # things like parameters, in the text of a plugin's family


def parse_rule(
    rule: RuleLike | RuleFunction = DEFAULT_RULE,
    neighbourhood: Any = None,
    *,
    neighborhood: Any = None,
    states: int | None = None,
    unordered: bool = False,
    **parameters: Any,
) -> Rule:
    """Read a rule: any notation, a catalogue name, a .rule or .yaml file, a mapping or a function.

    `neighbourhood` is a shape's name, `{"shape": ..., "radius": ...}`, or rows of weights.
    `parameters` are a model's own, or the `synchrony` and `noise` that any rule takes.

    A function is called as `rule(cell, neighbours)`, with the neighbours' states in reading
    order, once for each case of its `states` (default 2). It returns a state, or
    `{state: probability}`. If only how many neighbours are in each state matters,
    `unordered=True` passes them sorted, which allows many more states.
    """
    shape = neighborhood if neighbourhood is None else neighbourhood
    if callable(rule):
        count = whole_number(2 if states is None else states, "states", 2, 256)
        seen = parse_neighbourhood("moore" if shape is None else shape)
        rule, shape = Rule(tabulate(rule, count, seen, unordered)), None
    elif states is not None or unordered:
        raise CellautoError(
            "`states` and `unordered` are for functions. Write B2/S/3 for 3 states."
        )
    seen_by = None if shape is None else parse_neighbourhood(shape)
    with errors_with_keys():
        found = resolve_rule(rule, seen_by)
        return Rule(with_parameters(found._definition, parameters), found.grid)


def resolve_rule(
    rule: RuleLike, neighbourhood: Neighbourhood | None = None, folder: Path | None = None
) -> Rule:
    """`parse_rule` for text from a file, whose `folder` is searched first for rule files."""
    if isinstance(rule, Rule):
        return Rule(_reshaped(rule._definition, neighbourhood), rule.grid)
    if isinstance(rule, Mapping):
        return from_mapping(rule, neighbourhood, folder, resolve_rule)
    if not isinstance(rule, str | os.PathLike):
        raise CellautoError(
            f"a rule is text such as 'B3/S23' or 'Rule 30', not {short_repr(rule)}."
        )
    if re.match(r"[^{=]*=[^|]*\|", text := os.fsdecode(rule)) and not is_rule_path(text):
        raise CellautoError(
            "rules that take turns have no parameters of their own. Leave them out."
        )
    name, parameters, suffix = _spelling(os.fsdecode(rule), neighbourhood)
    with errors_with_keys():
        if name.startswith("{") and not _NUMBERS_IN_BRACES.match(name):
            found = from_braces(name, neighbourhood, folder, resolve_rule)
        elif name.lower().endswith(YAML_EXTENSIONS):
            found = resolve_rule(from_yaml_file(name, folder, resolve_rule), neighbourhood)
        else:
            found = Rule(_definition(name, neighbourhood, folder))
        definition = with_parameters(found._definition, parameters)
    return Rule(definition, parse_grid_suffix(suffix) if suffix else found.grid)


def _spelling(text: str, neighbourhood: Neighbourhood | None) -> Spelling:
    """A plugin's notation may itself have parts like `n=3`."""
    usual = split_spelling(text)
    for kept in range(min(len(usual.parameters), _MOST_IN_A_NOTATION), 0, -1):
        longer = split_spelling(text, kept)
        with suppress(CellautoError):
            if _by_families(_for_families(longer.name, neighbourhood, None), FAMILIES.is_plugin):
                return longer
    return usual


def _for_families(text: str, neighbourhood: Neighbourhood | None, folder: Path | None) -> RuleText:
    return RuleText(text, neighbourhood, lambda inner: _definition(inner, None, folder))


def name_for(rule: Rule, typed: object) -> str:
    """For a caption: the name that the user typed if it is the catalogue's, or the rule's text."""
    if isinstance(typed, Mapping) and "neighbourhood" not in typed:
        name, bare = typed.get("name"), False
    else:
        name, bare = typed, isinstance(typed, str) and "=" not in typed
    entry = find_rule(split_spelling(name).name) if isinstance(name, str) else None
    if isinstance(plain := base_definition(rule), Model) and not (entry and bare):
        title = entry.name if entry and not plain.in_catalogue else plain.title
        return with_values(title, {**plain.shown, **noise_and_synchrony(rule._definition)})
    return with_values(entry.name, noise_and_synchrony(rule._definition)) if entry else str(rule)


def names_of(rule: Rule) -> list[NamedRule]:
    """The catalogue's entries for a rule, or for a model whatever its parameters."""
    if isinstance(own := rule._definition, Model) and own.in_catalogue:
        return [entry for entry in named_rules() if entry.name == own.title]
    return _entries_by_rule().get(own, [])


@cache
def _entries_by_rule() -> dict[Definition, list[NamedRule]]:
    entries: dict[Definition, list[NamedRule]] = {}
    for entry in named_rules():
        entries.setdefault(catalogued(entry), []).append(entry)
    return entries


def catalogued(entry: NamedRule) -> Definition:
    if entry.written:
        written = resolve_rule(entry.written)._definition
        assert isinstance(written, Written)
        return replace(written, name=entry.name, catalogued=True)
    if place := _MODELS.get(entry.rule):
        model: Definition = resolve_name(f"cellauto._rules.families.{place}")()
        return model
    return _definition(entry.rule, None, None)


def _definition(text: str, neighbourhood: Neighbourhood | None, folder: Path | None) -> Definition:
    if not text:
        raise CellautoError("the rule is empty. Give one such as B3/S23, or a name such as Life.")
    if text == DEFAULT_RULE and neighbourhood is None:  # spares most runs a search for plugins
        return Totalistic(Counts.of([3]), Counts.of([2, 3]))
    if is_rule_path(text):
        path = (folder or Path()) / user_path(text)
        if not os.path.isfile(path):
            raise no_such_file(path)
        return _reshaped(_load(path, str(path)), neighbourhood)

    # Notation comes first. A user's own rule file then beats a name of ours, which beats Golly's.
    own_folders = [folder or Path(), *map(Path, _search_path())]
    mistake = None
    try:
        parsed = _by_families(_for_families(text, neighbourhood, folder))
        if parsed is not None:
            return _required(parsed, neighbourhood)
    except CellautoError as error:
        mistake = error
    if path_found := _rule_file(text, own_folders):
        return _reshaped(_load(path_found, path_found.stem), neighbourhood)
    if entry := find_rule(text):
        return _reshaped(catalogued(entry), neighbourhood)
    golly = golly_folder()
    if golly and (path_found := _rule_file(text, [golly / "Rules"])):
        return _reshaped(_load(path_found, path_found.stem), neighbourhood)
    raise foreign_notation(text) or mistake or unknown_name(text)


def _by_families(text: RuleText, asked: Callable[[str], bool] = bool) -> Definition | None:
    claims: dict[Definition, str] = {}
    mistake = None
    for name, family in FAMILIES.items():
        try:
            if asked(name) and (definition := family.parse(text)) is not None:
                claims[definition] = name
        except CellautoError as error:
            mistake = mistake or error
        except Exception as error:
            if not FAMILIES.is_plugin(name):
                raise
            FAMILIES.report_broken(name, error)
    if len(claims) > 1:
        raise CellautoError(
            f"the rule {short_repr(text.text)} is ambiguous: the families "
            f"{' and '.join(claims.values())} both read it. Spell it another way."
        )
    if mistake and not claims:
        raise mistake
    return next(iter(claims), None)


def _reshaped(definition: Definition, neighbourhood: Neighbourhood | None) -> Definition:
    """A named or ready-made rule's counts, taken over another neighbourhood."""
    plain = undisturbed(definition)
    if not neighbourhood or getattr(plain, "neighbourhood", None) == neighbourhood:
        return definition
    if isinstance(plain, Totalistic):
        plain = replace(plain, neighbourhood=neighbourhood)
    elif isinstance(plain, Written):
        with errors_with_keys():
            plain = replace(plain, neighbourhood=neighbourhood, catalogued=False)
    return with_parameters(_required(plain, neighbourhood), noise_and_synchrony(definition))


def _required(definition: Definition, neighbourhood: Neighbourhood | None) -> Definition:
    own = getattr(definition, "neighbourhood", MOORE)
    if neighbourhood not in (None, own):
        raise CellautoError(
            f"the rule {short_repr(str(definition))} has its own neighbourhood, which disagrees with "
            f"the {neighbourhood} one given. Leave one out, or give birth and survival counts."
        )
    return definition


def _search_path() -> list[str]:
    return [folder for folder in os.environ.get("CELLAUTO_PATH", "").split(os.pathsep) if folder]


def _rule_file(name: str, folders: Iterable[Path]) -> Path | None:
    """As in Golly, a slash in the name is an underscore in the file's, so it cannot stray."""
    stem = re.sub(r"[/\\]", "_", name)
    for folder, extension in itertools.product(folders, GOLLY_EXTENSIONS):
        if os.path.isfile(path := folder / f"{stem}{extension}"):
            return path
        for path in sorted(folder.glob(f"*{extension}")):
            if (
                folded_name(path.stem) == folded_name(name)
                or path.stem.casefold() == stem.casefold()
            ):
                return path
    return None


def _load(path: Path, reference: str) -> Definition:
    with errors_at(str(path)):
        return _parsed(decode(read_bytes(path, limits.RULE_FILE_BYTES)), path.stem, reference)


_parsed = lru_cache(maxsize=32)(parse_rule_file)

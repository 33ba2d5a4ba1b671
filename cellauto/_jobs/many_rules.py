"""What sweeps and searches share: their spaces of rules, their flags and their table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cellauto._core.rule import Rule
from cellauto._jobs.keys import set_key
from cellauto._jobs.sources import is_experiment, open_experiment
from cellauto._rules.judged import rule_if_known, rule_to_judge
from cellauto._rules.parsing import parse_rule, resolve_rule
from cellauto._rules.spaces import rules_in, sample_of
from cellauto._rules.spelling import mentions_rule_path
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.fields import Fields

_EXAMPLES = {"sweep": "densities: [0.2, 0.5]", "search": "soups: 1000"}


def several(value: Any) -> list[Any]:
    one = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
    return [value] if one else list(value)


def has_text(rule: Rule) -> bool:
    """Whether its text gives it back."""
    return rule_if_known(str(rule)) == rule_to_judge(rule)


def as_texts(spaces: Any) -> list[str]:
    given = [parse_rule(each) if isinstance(each, Mapping) else each for each in several(spaces)]
    for each in given:
        if not (isinstance(each, str | os.PathLike) or (isinstance(each, Rule) and has_text(each))):
            raise CellautoError(
                f"rows name their rules by text, and {short_repr(each)} has none. Give a space, a "
                "notation or a file; for a function, use `compare`, or search it alone."
            )
    return list(map(str, given))


def document_for(
    section: str,
    model: type[Fields],
    spaces: list[Any],
    values: Iterable[tuple[list[str], Any, str]],
) -> Document:
    """The spaces may be one experiment file. Each value has its path and the user's name for it."""
    document = Document({section: {"rules": spaces}})
    if len(spaces) == 1 and isinstance(spaces[0], str) and is_experiment(spaces[0]):
        document = open_experiment(spaces[0])
        if not (isinstance(document.data, dict) and isinstance(document.data.get(section), dict)):
            raise CellautoError(
                f"{document.name} has no `{section}:` section. Add one, like `{section}: {{rules: "
                f"[Life, Seeds], {_EXAMPLES[section]}}}`, or use `cellauto run`."
            )
    for path, value, label in values:
        if value is not None:
            set_key(document, model, path, value, label)
    return document


def rules_listed(
    document: Document, section: str, spaces: Sequence[Any], sample: int | None, random_seed: int
) -> list[str]:
    rules: list[str] = []
    for index, space in enumerate(spaces):
        with document.at(section, "rules", index):
            if not isinstance(space, str):
                space = str(resolve_rule(space, folder=document.folder))
            elif mentions_rule_path(space):
                space = str(document.folder / space)
            rules += rules_in(space, sample, random_seed)
            limits.SWEEP_ROWS.check(len(rules))
    rules = list(dict.fromkeys(rules))
    with document.at(section, "sample"):
        return sample_of(rules, sample, random_seed) if sample else rules


def table_among(paths: Sequence[Path], job: str) -> Path | None:
    """A page or a plot alone still gets its table beside it, so that the work can go on."""
    tables = [path for path in paths if path.suffix.lower() == ".csv"]
    if len(tables) > 1:
        raise CellautoError(f"{job} streams to one .csv file. Leave the others out.")
    return next(iter([*tables, *(path.with_suffix(".csv") for path in paths)]), None)

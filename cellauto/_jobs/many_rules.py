"""What sweeps and searches share: making their document, listing their rules, choosing their table.

Both take spaces of rules. A space is text that stands for one rule or many, such as "Life",
"life-like" or "around:HighLife".

A document is a job's settings before they are checked. It is read from a job file or made from
Python's arguments, and any flags are then set in it. The table is the CSV file to which the job
adds its rows as it goes, and from which it resumes after a stop.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from cellauto._core.rule import Rule
from cellauto._jobs.keys import set_key
from cellauto._jobs.kinds import job_kind
from cellauto._jobs.model import JobFile
from cellauto._jobs.opening import is_experiment, open_experiment
from cellauto._rules.for_analysis import parse_analysis_rule, rule_if_known
from cellauto._rules.parsing import parse_rule, resolve_rule
from cellauto._rules.spaces import rules_in, sample_of
from cellauto._rules.spelling import mentions_rule_path
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, short_repr

Section = Literal["sweep", "search"]  # a kind of job, and the key that holds its settings

_EXAMPLE_SETTING = {"sweep": "densities: [0.2, 0.5]", "search": "soups: 1000"}


class KeyOverride(NamedTuple):
    """A flag or a Python argument that sets one key of a job file."""

    path: list[str]  # to the key, such as ["sweep", "sizes"]
    value: Any  # None if it was not given
    label: str  # what the user calls it, for errors


def one_or_many(value: Any) -> list[Any]:
    """An argument that is one value or any iterable of values, as a list."""
    is_one = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def is_named_by_text(rule: Rule) -> bool:
    """Whether parsing a rule's text gives the rule back, which is not so for a function."""
    return rule_if_known(str(rule)) == parse_analysis_rule(rule)


def spaces_as_text(spaces: Any) -> list[str]:
    """The spaces or rules that a Python caller gave, as the text that a table's rows will hold."""
    parsed = [
        parse_rule(space) if isinstance(space, Mapping) else space for space in one_or_many(spaces)
    ]
    for space in parsed:
        is_named_rule = isinstance(space, Rule) and is_named_by_text(space)
        if not (is_named_rule or isinstance(space, str | os.PathLike)):
            raise CellautoError(
                f"rows name their rules by text, and {short_repr(space)} has none. Give a space, a "
                "notation or a file; for a function, use `compare`, or search it alone."
            )
    return list(map(str, parsed))


def build_document(
    section: Section, model: type[JobFile], spaces: list[Any], overrides: Iterable[KeyOverride]
) -> Document:
    """Make the document of a sweep or a search, and set the `overrides` in it.

    `spaces` lists rules and spaces of rules, or holds only the name of a job file to be read.
    """
    if len(spaces) == 1 and isinstance(spaces[0], str) and is_experiment(spaces[0]):
        document = open_experiment(spaces[0])
        if job_kind(document) != section or not isinstance(document.data[section], dict):
            raise CellautoError(
                f"{document.name} has no `{section}:` section. Add one, like `{section}: {{rules: "
                f"[Life, Seeds], {_EXAMPLE_SETTING[section]}}}`, or use `cellauto run`."
            )
    else:
        document = Document({section: {"rules": spaces}})
    for path, value, label in overrides:
        if value is not None:
            set_key(document, model, path, value, label)
    return document


def expand_spaces(
    document: Document,
    section: Section,
    spaces: Sequence[Any],
    sample: int | None,
    random_seed: int,
) -> list[str]:
    """The text of each rule in the spaces, once each; or of a random sample of them."""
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


def table_path(outputs: Sequence[Path], section: Section) -> Path | None:
    """The CSV file that a job streams its rows to, or None if it has no outputs.

    A page or a plot alone still gets a table beside it, so that the work can be resumed.
    """
    tables = [path for path in outputs if path.suffix.lower() == ".csv"]
    if len(tables) > 1:
        raise CellautoError(f"a {section} streams to one .csv file. Leave the others out.")
    if tables:
        return tables[0]
    return outputs[0].with_suffix(".csv") if outputs else None


def files_written(table: Path | None, outputs: Sequence[Path]) -> list[str]:
    """The names of a job's files, once each, with its table first."""
    paths = [table, *outputs] if table else outputs
    return [str(path) for path in dict.fromkeys(paths)]

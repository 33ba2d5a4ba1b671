"""Reading a sweep's CSV into columns for plots and pages, and naming the rules in it.

The columns are arrays, so that all 262,144 Life-like rules are quick to draw.
"""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.sweep_csv import NUMBERS, read_results
from cellauto._analysis.classify.verdicts import VERDICTS
from cellauto._core.box import Array
from cellauto._rules.catalogue import named_rules
from cellauto._rules.for_analysis import parse_analysis_rule
from cellauto._support.errors import CellautoError
from cellauto._support.files import no_such_file

MISSING = -1  # in a column of numbers, as for a settle time or period that was not reached


@dataclass(frozen=True, slots=True)
class SweepTable:
    """A sweep's results. Each field but the last has an entry for each row."""

    rules: list[str]
    verdicts: Array  # indices into VERDICTS
    numbers: dict[str, Array]  # by column: each measure, and how many soups agree on the verdict
    settings_indices: Array  # into `settings`
    settings: list[Settings]  # without repeats


def read_sweep_table(path: Path) -> SweepTable:
    """Read the finished rows of a sweep's CSV. A file that has none is refused."""
    if not os.path.isfile(path):
        raise no_such_file(path)
    rules = []
    verdicts = []
    numbers: list[float] = []  # row after row
    settings_indices = []
    index_by_settings: dict[Settings, int] = {}
    for row in read_results(path):
        rules.append(row.rule)
        verdicts.append(VERDICTS.index(row.verdict))
        numbers += [MISSING if number is None else number for number in row.numbers]
        settings_indices.append(index_by_settings.setdefault(row.settings, len(index_by_settings)))
    if not rules:
        raise CellautoError(f"{path} holds no results. Run the sweep first.")
    columns = np.reshape(numbers, (len(rules), -1)).T
    columns = np.nan_to_num(columns, posinf=MISSING, neginf=MISSING)
    return SweepTable(
        rules=rules,
        verdicts=np.array(verdicts),
        numbers=dict(zip(NUMBERS, columns)),
        settings_indices=np.array(settings_indices),
        settings=list(index_by_settings),
    )


@cache
def catalogue_aliases() -> dict[str, list[str]]:
    """All the names of each named rule, by its text in a sweep's table, in catalogue order."""
    names: dict[str, list[str]] = {}
    for entry in named_rules():
        text = str(parse_analysis_rule(entry.rule))
        names.setdefault(text, []).extend([entry.name, *entry.aliases])
    return names


@cache
def catalogue_names() -> dict[str, str]:
    """The main name of each named rule, by its text in a sweep's table."""
    return {rule: names[0] for rule, names in catalogue_aliases().items()}

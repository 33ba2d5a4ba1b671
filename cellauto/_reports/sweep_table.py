"""A sweep's CSV as columns, quick enough for the whole Life-like space."""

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
from cellauto._rules.judged import rule_to_judge
from cellauto._support.errors import CellautoError
from cellauto._support.files import no_such_file

LIFE = "B3/S23"


@dataclass(frozen=True, slots=True)
class SweepTable:
    rules: list[str]
    verdicts: Array  # indices into VERDICTS
    numbers: dict[str, Array]  # -1 for a settle time or period that was not reached
    trials: Array  # indices into `settings`
    settings: list[Settings]


def read_table(path: Path) -> SweepTable:
    if not os.path.isfile(path):
        raise no_such_file(path)
    rules, verdicts, trials = [], [], []
    numbers: list[float] = []
    seen: dict[Settings, int] = {}
    for row in read_results(path):
        verdicts.append(VERDICTS.index(row.verdict))
        numbers += [-1 if number is None else number for number in row.numbers]
        trials.append(seen.setdefault(row.settings, len(seen)))
        rules.append(row.rule)
    if not rules:
        raise CellautoError(f"{path} holds no results. Run the sweep first.")
    columns = np.nan_to_num(np.reshape(numbers, (len(rules), -1)).T, posinf=-1, neginf=-1)
    return SweepTable(
        rules, np.array(verdicts), dict(zip(NUMBERS, columns)), np.array(trials), list(seen)
    )


@cache
def catalogue_aliases() -> dict[str, list[str]]:
    """Every name, by rule as a sweep spells it, in the catalogue's order."""
    names: dict[str, list[str]] = {}
    for entry in named_rules():
        names.setdefault(str(rule_to_judge(entry.rule)), []).extend([entry.name, *entry.aliases])
    return names


@cache
def catalogue_names() -> dict[str, str]:
    return {rule: names[0] for rule, names in catalogue_aliases().items()}

"""A sweep's CSV as columns, quick enough for the whole Life-like space."""

from dataclasses import dataclass
from functools import cache
from operator import itemgetter
from pathlib import Path

import numpy as np

from cellauto._analysis.results import SETTINGS, read_results
from cellauto._analysis.trial import Settings, rule_on_trial
from cellauto._analysis.verdicts import EVIDENCE, VERDICTS
from cellauto._catalogue.entries import named_rules
from cellauto._core.box import Array
from cellauto._errors import CellautoError
from cellauto._files import is_file, no_such_file

LIFE = "B3/S23"
_NUMBERS = (*EVIDENCE, "agreeing")


@dataclass(frozen=True, slots=True)
class SweepTable:
    rules: list[str]
    verdicts: Array  # indices into VERDICTS
    numbers: dict[str, Array]  # -1 for a settle time or period that was not reached
    trials: Array  # indices into `settings`
    settings: list[Settings]


def read_table(path: Path) -> SweepTable:
    if not is_file(path):
        raise no_such_file(path)
    rules, verdicts, trials = [], [], []
    numbers: list[float] = []
    seen: dict[tuple[str, ...], int] = {}
    numbers_of, settings_of = itemgetter(*_NUMBERS), itemgetter(*SETTINGS)
    try:
        for row in read_results(path):
            verdicts.append(VERDICTS.index(row["verdict"]))
            numbers += [float(text or -1) for text in numbers_of(row)]
            trials.append(seen.setdefault(settings_of(row), len(seen)))
            rules.append(row["rule"].removeprefix("'"))
        settings = [Settings(int(a), float(b), int(c), int(d), int(e)) for a, b, c, d, e in seen]
    except OSError as error:
        raise CellautoError(f"cannot read {path}: {error.strerror}. Check the file.") from None
    except (KeyError, ValueError, TypeError):
        raise CellautoError(
            f"{path} is damaged, or is not a file of sweep results. "
            "Give a CSV that `cellauto sweep` wrote."
        ) from None
    if not rules:
        raise CellautoError(f"{path} holds no results. Run the sweep first.")
    columns = np.nan_to_num(np.reshape(numbers, (len(rules), -1)).T, posinf=-1, neginf=-1)
    return SweepTable(
        rules, np.array(verdicts), dict(zip(_NUMBERS, columns)), np.array(trials), settings
    )


@cache
def catalogue_names() -> dict[str, str]:
    """Names by rule as a sweep spells it, in the catalogue's order."""
    names: dict[str, str] = {}
    for entry in named_rules():
        names.setdefault(str(rule_on_trial(entry.rule)), entry.name)
    return names

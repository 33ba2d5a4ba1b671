"""Classifying many rules, under many settings, into a CSV."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

from cellauto._analysis.classify import judged
from cellauto._analysis.measures import measure
from cellauto._analysis.results import SETTINGS, ResultsFile, csv_lines
from cellauto._analysis.spaces import LIFE_LIKE
from cellauto._analysis.trial import Settings, rule_on_trial
from cellauto._analysis.verdicts import Classification, classifications
from cellauto._analysis.workers import on_cluster, on_cores
from cellauto._engines.threads import usable_cores
from cellauto._files import spreadsheet_text
from cellauto._progress import Progress, silent

_LIFE_LIKE_AT_ONCE, _FEWEST_FOR_LANES = 64, 4
_LARGEST_FOR_LANES = 2**22  # cells in all soups; each costs eight bytes a frame there

Trial = tuple[str, Settings]


@dataclass(frozen=True, slots=True)
class Task:
    """Rules that are measured together: up to 64 Life-like ones, or one of any kind."""

    rules: list[str]
    settings: Settings


@dataclass(frozen=True, slots=True)
class Sweep:
    """Every rule under every setting. The rules are canonical text."""

    rules: Sequence[str]
    settings: Sequence[Settings]

    def __len__(self) -> int:
        return len(self.rules) * len(self.settings)

    def _trials(self) -> Iterator[Trial]:
        one_row = [
            not LIFE_LIKE.fullmatch(r) and rule_on_trial(r)._one_dimensional for r in self.rules
        ]
        for settings in self.settings:
            sized = {flat: settings._sized(flat) for flat in set(one_row)}
            yield from ((rule, sized[flat]) for rule, flat in zip(self.rules, one_row))

    def run(
        self,
        path: Path,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> int:
        """Add the rows that the file lacks, and say how many it had."""
        trials = list(self._trials())
        as_text = {
            s: dict(zip(SETTINGS, map(str, astuple(s))))
            for s in {settings for _, settings in trials}
        }
        results = ResultsFile(path, (as_text[s] | {"rule": spreadsheet_text(r)} for r, s in trials))
        done, tasks = results.rows, _tasks(trials[results.rows :])
        batches = (
            on_cluster(lines_for, tasks, scheduler)
            if scheduler
            else on_cores(lines_for, tasks, workers or usable_cores())
        )
        progress("Sweeping", done, len(trials))
        for lines in batches:
            results.append(lines)
            done += lines.count(b"\n")
            progress("Sweeping", done, len(trials))
        return results.rows


def _tasks(trials: Iterable[Trial]) -> Iterator[Task]:
    def kind(trial: Trial) -> tuple[Settings, bool]:
        rule, settings = trial
        small = settings.soups * (settings.size or 0) ** 2 <= _LARGEST_FOR_LANES
        return settings, small and LIFE_LIKE.fullmatch(rule) is not None

    for (settings, life_like), group in itertools.groupby(trials, kind):
        rules, count = [rule for rule, _ in group], _LIFE_LIKE_AT_ONCE if life_like else 1
        yield from (Task(rules[i : i + count], settings) for i in range(0, len(rules), count))


def lines_for(task: Task) -> bytes:
    return csv_lines(result.record() for result in classified(task))


def classified(task: Task) -> Iterable[Classification]:
    if len(task.rules) < _FEWEST_FOR_LANES:
        return [judged(rule_on_trial(rule), task.settings) for rule in task.rules]
    from cellauto._analysis.lanes import LaneBatch

    digits = [(found[1], found[2]) for rule in task.rules if (found := LIFE_LIKE.fullmatch(rule))]
    measures = measure(partial(LaneBatch, digits), task.settings, False, 2, keep_series=False)
    return classifications(task.rules, measures, task.settings)

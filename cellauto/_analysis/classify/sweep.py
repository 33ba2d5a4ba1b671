"""Classifying many rules, under many settings, into a CSV."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from cellauto._analysis.classify.compare import judged, require_engine
from cellauto._analysis.classify.equivalents import UNCHANGED, reflection_of
from cellauto._analysis.classify.settings import ROW_LENGTH, SIDE, Needs, Settings, sized
from cellauto._analysis.classify.soups import needs_of
from cellauto._analysis.classify.sweep_csv import (
    FORMAT,
    SETTINGS,
    Result,
    as_row,
    every_result,
    results_table,
)
from cellauto._core.rule import Rule
from cellauto._engines.resources import Resources
from cellauto._patterns.fingerprints import rule_digest
from cellauto._rules.judged import rule_if_known, rule_to_judge
from cellauto._rules.spaces import LIFE_LIKE, rule_in_space
from cellauto._support.errors import CellautoError, warn
from cellauto._support.files import locked
from cellauto._support.growing_table import GrowingTable, StoredRow
from cellauto._support.progress import Progress, silent
from cellauto._support.workers import parallel_map

_LIFE_LIKE_AT_ONCE = 64
_CELLS_AT_ONCE = 2**22  # in all the soups, past which a task is one rule

Key = tuple[str, Settings]  # of a row


@dataclass(frozen=True, slots=True)
class Task:
    """Rules that are measured together: up to 64 Life-like ones, or one of any kind."""

    rules: list[str]
    settings: Settings
    from_file: Rule | None  # as it was read here, since a worker's file may differ


class Sweep:
    """Every rule under every setting. The rules are canonical text."""

    def __init__(self, rules: Sequence[str], settings: Sequence[Settings], engine: str) -> None:
        parsed = {text: rule_to_judge(text) for text in rules if not LIFE_LIKE.fullmatch(text)}
        self._resources = Resources(engine, threads=1)
        life_like = next((rule_to_judge(text) for text in rules if text not in parsed), None)
        for rule in filter(None, [life_like, *parsed.values()]):
            require_engine(rule, settings[0], self._resources)
        self._files = {text: rule for text, rule in parsed.items() if rule_digest(rule)}
        self._digests = {text: rule_digest(rule) for text, rule in self._files.items()}
        self._reflected = {
            text for text, rule in parsed.items() if reflection_of(rule) != UNCHANGED
        }
        usual = Needs()
        needs = {r: needs_of(parsed[r]) if r in parsed else usual for r in rules}
        self._needs, self._asked = needs, set(settings)
        self._keys: dict[Key, None] = {}
        for each in settings:
            by_needs = {kind: sized(each, kind) for kind in set(needs.values())}
            self._keys |= dict.fromkeys((rule, by_needs[needs[rule]]) for rule in rules)

    def run(
        self,
        path: Path,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> int:
        """Add the rows that the file lacks, and say how many it had."""
        with locked(path):
            table = results_table(path, bool(self._files))
            finished = self._finished_in(table)
            tasks = _tasks((key for key in self._keys if key not in finished), self._files)
            done = len(finished)
            with table.growing(self._rows_in) as new_rows:
                progress("Sweeping", done, len(self._keys))
                work = partial(rows_for, self._resources)
                for rows in parallel_map(work, tasks, workers, scheduler):
                    new_rows.append(rows)
                    done += len(rows)
                    progress("Sweeping", done, len(self._keys))
        return len(finished)

    def _finished_in(self, table: GrowingTable) -> set[Key]:
        """The rows that need not be measured again. A rule that has changed is reported."""
        finished = set()
        changed: dict[str, None] = {}
        for file in table.files():
            for row in every_result(file):
                key = self._key_of(row, file)
                rule = key[0]
                if not self._is_outdated(row, rule):
                    finished.add(key)
                elif key not in finished and row.format > 1 and self._has_changed(row, rule):
                    changed[rule] = None
        for rule in changed:
            warn(f"{rule} has changed, so its rows in {table.path} are measured again.")
        return finished

    def _rows_in(self, file: Path) -> Iterator[StoredRow]:
        for row in every_result(file):
            key = self._key_of(row, file)
            yield StoredRow(row.line, key, self._is_outdated(row, key[0]))

    def _is_outdated(self, row: Result, rule: str) -> bool:
        by_older_method = rule in self._reflected and row.format < FORMAT
        return by_older_method or self._has_changed(row, rule)

    def _has_changed(self, row: Result, rule: str) -> bool:
        """Format 1 has no digests, so there a rule from a file counts as changed."""
        return row.digest != self._digests.get(rule, "")

    def _key_of(self, row: Result, path: Path) -> Key:
        rule = row.rule if row.rule in self._needs else str(rule_if_known(row.rule))
        if (rule, row.settings) in self._keys:
            return rule, row.settings
        if rule not in self._needs:
            cause = f"its rule {row.rule} is not in this one" + (
                " (a spreadsheet can turn a rule such as 3/2/3 into a date)"
                * row.rule[:1].isdigit()
            )
        else:
            unsized, needs = replace(row.settings, size=None), self._needs[rule]
            old_default = ROW_LENGTH if rule.startswith("Rule ") else SIDE  # whatever the range
            if (row.format, row.settings.size) == (1, old_default) and unsized in self._asked:
                return rule, sized(unsized, needs)
            cause = _difference(row.settings, [s for r, s in self._keys if r == rule])
        raise CellautoError(
            f"{path}, line {row.line}: this is from a sweep with different settings: {cause}. "
            "Repeat the first command to go on, delete such rows, or choose another file."
        )


def _difference(found: Settings, wanted: Iterable[Settings]) -> str:
    """How a row's settings differ from the nearest that the sweep has."""
    differences = (
        [(name, a, b) for name, a, b in zip(SETTINGS, astuple(found), astuple(each)) if a != b]
        for each in wanted
    )
    name, its, ours = min(differences, key=len)[0]
    return f"its {name} is {its}, and this sweep's is {ours}"


def _tasks(keys: Iterable[Key], files: Mapping[str, Rule]) -> Iterator[Task]:
    def kind(key: Key) -> tuple[Settings, bool]:
        rule, settings = key
        small = settings.soups * (settings.size or 0) ** 2 <= _CELLS_AT_ONCE
        return settings, small and LIFE_LIKE.fullmatch(rule) is not None

    for (settings, life_like), group in itertools.groupby(keys, kind):
        rules, count = [rule for rule, _ in group], _LIFE_LIKE_AT_ONCE if life_like else 1
        for first in range(0, len(rules), count):
            yield Task(rules[first : first + count], settings, files.get(rules[first]))


def rows_for(resources: Resources, task: Task) -> list[dict[str, Any]]:
    rules = [task.from_file] if task.from_file else list(map(rule_in_space, task.rules))
    digest = rule_digest(rules[0])
    return [as_row(result.record(), digest) for result in judged(rules, task.settings, resources)]

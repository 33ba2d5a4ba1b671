"""Classifying many rules, under many settings, into a CSV that a stopped sweep resumes from.

The table has a row for each pair of a rule and its settings. The rows that it lacks are grouped
into tasks, which workers classify. A stored row is measured again if the method has changed since,
or if its rule has. A rule from a file, a function or a plugin can change and keep its name, so its
rows also hold a digest of its content.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from cellauto._analysis.classify.compare import classify_batch, require_engine
from cellauto._analysis.classify.settings import Settings, TorusNeeds, with_torus_size
from cellauto._analysis.classify.soups import torus_needs
from cellauto._analysis.classify.sweep_csv import (
    SETTINGS,
    SWEEP_COLUMNS,
    SweepRow,
    as_row,
    parse_row,
)
from cellauto._core.rule import Rule
from cellauto._engines.resources import Resources
from cellauto._patterns.fingerprints import rule_digest
from cellauto._rules.csv_cells import DIGEST_COLUMN
from cellauto._rules.for_analysis import parse_analysis_rule, rule_if_known
from cellauto._rules.spaces import LIFE_LIKE, rule_in_space
from cellauto._support.errors import CellautoError, warn
from cellauto._support.progress import Progress, silent
from cellauto._support.resumable_table import ResumableTable, StoredRow
from cellauto._support.workers import parallel_map

_LIFE_LIKE_AT_ONCE = 64  # the engine gives each rule one bit of a 64-bit word
_MOST_CELLS_TO_BATCH = 2**22  # if a rule's soups have more cells in all, it gets a task to itself

RowKey = tuple[str, Settings]  # a rule's canonical text, and the settings with their size


@dataclass(frozen=True, slots=True)
class SweepTask:
    """Rules that are measured together: up to 64 Life-like ones, or one of any kind."""

    rules: list[str]
    settings: Settings
    # A rule from a file is sent already parsed, since a worker's copy of the file may differ.
    loaded_rule: Rule | None


class Sweep:
    """The classification of every rule under every setting. Rules are given as canonical text."""

    def __init__(self, rules: Sequence[str], settings: Sequence[Settings], engine: str) -> None:
        self._resources = Resources(engine, threads=1)
        # Life-like rules can be very many, so only one is parsed, to stand for them all.
        parsed = {
            text: parse_analysis_rule(text) for text in rules if not LIFE_LIKE.fullmatch(text)
        }
        life_like = next((parse_analysis_rule(text) for text in rules if text not in parsed), None)
        for rule in filter(None, [life_like, *parsed.values()]):
            require_engine(rule, settings[0], self._resources)
        self._loaded_rules = {text: rule for text, rule in parsed.items() if rule_digest(rule)}
        self._digests = {text: rule_digest(rule) for text, rule in self._loaded_rules.items()}

        self._asked_settings = set(settings)
        # For each rule, what decides the size of its torus. The default suits a Life-like rule.
        self._torus_needs = dict.fromkeys(rules, TorusNeeds())
        self._torus_needs |= {text: torus_needs(rule) for text, rule in parsed.items()}
        self._keys: dict[RowKey, None] = {}  # in the order of the table
        for asked in settings:
            with_size = {
                needs: with_torus_size(asked, needs) for needs in set(self._torus_needs.values())
            }
            self._keys |= dict.fromkeys(
                (rule, with_size[self._torus_needs[rule]]) for rule in rules
            )

    def run(
        self,
        path: Path,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> int:
        """Add the rows that the table at `path` lacks, and say how many it had."""
        columns = replace(SWEEP_COLUMNS, further=[DIGEST_COLUMN] if self._digests else [])
        with ResumableTable(path, columns, self._identify) as table:
            for rule in dict.fromkeys(filter(None, table.outdated.values())):
                warn(f"{rule} has changed, so its rows in {path} are measured again.")
            tasks = self._tasks(key for key in self._keys if key not in table.finished)
            done = len(table.finished)
            with table.appending() as new_rows:
                progress("Sweeping", done, len(self._keys))
                for rows in parallel_map(
                    partial(rows_for, self._resources), tasks, workers, scheduler
                ):
                    new_rows.append(rows)
                    done += len(rows)
                    progress("Sweeping", done, len(self._keys))
        return len(table.finished)

    def _identify(self, cells: Mapping[str, str]) -> StoredRow:
        """Judge whether a stored row is current or outdated, for `ResumableTable`.

        The result's value is the rule's text if the rule is known to have changed, and otherwise
        None.
        """
        row = parse_row(cells)
        key = self._key_of(row)
        rule, _ = key
        # A row of format 1 has no digest. If its rule is from a file, the row is measured again,
        # but with no warning, since the rule may well be the same.
        digest_differs = row.digest != self._digests.get(rule, "")
        changed_rule = rule if digest_differs and row.format > 1 else None
        return StoredRow(key, outdated=digest_differs or row.is_by_old_method, value=changed_rule)

    def _key_of(self, row: SweepRow) -> RowKey:
        """The key of a stored row. One that is not part of this sweep is refused."""
        rule = row.rule if row.rule in self._torus_needs else str(rule_if_known(row.rule))
        if (rule, row.settings) in self._keys:
            return rule, row.settings
        if rule in self._torus_needs:
            # An old row may have the default size of its day, where this sweep has today's default.
            without_size = replace(row.settings, size=None)
            if row.has_old_default_size and without_size in self._asked_settings:
                return rule, with_torus_size(without_size, self._torus_needs[rule])
            sweep_settings = [settings for text, settings in self._keys if text == rule]
            cause = _nearest_difference(row.settings, sweep_settings)
        else:
            cause = f"its rule {row.rule} is not in this one"
            if row.rule[:1].isdigit():
                cause += " (a spreadsheet can turn a rule such as 3/2/3 into a date)"
        raise CellautoError(
            f"this is from a sweep with different settings: {cause}. "
            "Repeat the first command to go on, delete such rows, or choose another file."
        )

    def _tasks(self, keys: Iterable[RowKey]) -> Iterator[SweepTask]:
        """The rows to measure, with runs of Life-like rules under one setting batched together."""
        for (settings, can_batch), group in itertools.groupby(keys, _batch_kind):
            rules = [rule for rule, _ in group]
            count = _LIFE_LIKE_AT_ONCE if can_batch else 1
            for first in range(0, len(rules), count):
                batch = rules[first : first + count]
                yield SweepTask(batch, settings, self._loaded_rules.get(batch[0]))


def _batch_kind(key: RowKey) -> tuple[Settings, bool]:
    """A row's settings, and whether it can be measured together with others that have them."""
    rule, settings = key
    is_small = settings.soups * (settings.size or 0) ** 2 <= _MOST_CELLS_TO_BATCH
    return settings, is_small and LIFE_LIKE.fullmatch(rule) is not None


def _nearest_difference(row_settings: Settings, sweep_settings: Iterable[Settings]) -> str:
    """How a row's settings differ from the nearest that the sweep has, in words."""

    def differences(other: Settings) -> list[tuple[str, object, object]]:
        values = zip(SETTINGS, astuple(row_settings), astuple(other))
        return [(name, stored, asked) for name, stored, asked in values if stored != asked]

    name, stored, asked = min(map(differences, sweep_settings), key=len)[0]
    return f"its {name} is {stored}, and this sweep's is {asked}"


def rows_for(resources: Resources, task: SweepTask) -> list[dict[str, Any]]:
    """Classify a task's rules, here or in a worker, and give their rows."""
    rules = [task.loaded_rule] if task.loaded_rule else [rule_in_space(text) for text in task.rules]
    digest = rule_digest(rules[0])
    return [
        as_row(result.record(), digest)
        for result in classify_batch(rules, task.settings, resources)
    ]

"""Recognising a study's rows in format 1, and telling which of them must be measured again.

Each row of a study's table has a `setup`: a number that is hashed from its case's settings and
from what the table measures. Format 1 hashes those in another way than the present format. So
`Format1` computes each case's old setup, matches rows to cases by it, and gives them their new one.

The old hash has two faults:

- It leaves out some settings, so two different runs may share a setup. The rows of such an
  "ambiguous" case are marked as outdated, as are those with a measure that may be wrong.
- It may cover compressed data, and zlib's output differs between machines. So a row with an unknown
  setup is matched by its labels, the values of its varied keys, and is accepted as this study's
  if doing its run again gives the same numbers.
"""

import hashlib
import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cellauto._jobs.run.assembly import Assembly
from cellauto._jobs.run.corrections import may_have_been_wrong
from cellauto._jobs.run.identity import plugin_digests
from cellauto._jobs.study.plan import Case, Plan
from cellauto._jobs.study.reruns import Reruns
from cellauto._jobs.study.setups import case_numbers, setups_for
from cellauto._jobs.study.tasks import TableSpec
from cellauto._measures.recorders import Record
from cellauto._patterns.fingerprints import rule_digest
from cellauto._patterns.packing import pack_cells, pack_rule_with_comments
from cellauto._simulation.start import soup_box

_NO_SETUP = 0  # for a row that is not this study's


class StudyRow(NamedTuple):
    """One row of a study's table, as read."""

    setup: int
    random_seed: int
    labels: list[str]  # the value of each varied key, as the table has it
    record: Record  # the generation and the measured columns, by name
    outdated: bool = False  # whether it must be measured again


@dataclass(frozen=True, slots=True)
class _OldCase:
    """One of a study's cases as format 1 saw it."""

    digest: str
    is_compressed: bool  # whether the digest covers zlib's output
    is_ambiguous: bool  # whether the digest also stands for a run with other numbers
    corrected: list[str]  # the measures that may have been wrong


class Format1:
    """Upgrades the format 1 rows of one table. It does no work until it is given a row.

    `reading` says which measures the table takes, and when. `new_setups` has each case's setup in
    the present format, by the case's number.
    """

    def __init__(
        self, plan: Plan, reading: TableSpec, reruns: Reruns, new_setups: Mapping[int, int]
    ) -> None:
        self._plan = plan
        self._reading = reading
        self._reruns = reruns
        self._new_setups = new_setups

    def upgraded(self, row: StudyRow) -> StudyRow:
        """A row with the setup that its case has now, and marked if it is outdated."""
        case = self._case_by_setup.get(row.setup)
        if case is not None:
            return row._replace(setup=self._new_setups[case], outdated=self._is_outdated(case, row))
        case = self._case_by_rerunning(row)
        if case is not None:
            return row._replace(setup=self._new_setups[case], outdated=True)
        return row._replace(setup=_NO_SETUP)

    @cached_property
    def _cases(self) -> dict[int, _OldCase]:
        cases = {}
        for number in self._plan.cases_in_checking_order():
            case, simulation, _ = self._plan.start_case(number)
            text = json.dumps(_digested_parts(case), default=str)
            seed = simulation.pattern
            cases[number] = _OldCase(
                digest=hashlib.sha256(text.encode()).hexdigest(),
                is_compressed='"zlib":' in text,
                is_ambiguous=_is_ambiguous(case.assembly),
                corrected=[
                    name for name in self._reading.measures if may_have_been_wrong(name, seed)
                ],
            )
        return cases

    @cached_property
    def _case_by_setup(self) -> dict[int, int]:
        reading = tuple(self._reading.timing or ()), sorted(self._reading.measures)
        numbers = case_numbers({number: old.digest for number, old in self._cases.items()})
        setups = setups_for(numbers, zlib.crc32(repr(reading).encode()))
        return {setup: case for case, setup in setups.items()}

    @cached_property
    def _case_by_labels(self) -> dict[tuple[object, ...], int]:
        return {
            tuple(map(_comparable, self._plan.settings(number).values())): number
            for number, old in self._cases.items()
            if old.is_compressed
        }

    def _case_by_rerunning(self, row: StudyRow) -> int | None:
        """The case of a row whose setup may be from another zlib, if its run gives that row."""
        case = self._case_by_labels.get(tuple(map(_comparable, row.labels)))
        if case is None or not row.record or row.random_seed < 0:
            return None
        # The user's functions and the corrected measures may give other values even in this case.
        unreliable_measures = {*self._reruns.own_measures, *self._cases[case].corrected}
        measures = [name for name in self._reading.measures if name not in unreliable_measures]
        if measures and self._reruns.reproduces(case, row.random_seed, row.record, measures):
            return case
        return None

    def _is_outdated(self, case: int, row: StudyRow) -> bool:
        """Whether a row is ambiguous, or has a number that is measured differently now."""
        old = self._cases[case]
        if old.is_ambiguous or plugin_digests(self._reading.measures):
            return True
        # A settle time could be missed, but one that was found is right.
        return any(name != "settle_time" or row.record.get(name) is None for name in old.corrected)


def upgrade_from_format_1(row: StudyRow, format_1: Format1) -> StudyRow:
    """The upgrade of a study's row to format 2."""
    return format_1.upgraded(row)


def _digested_parts(case: Case) -> Any:
    """The settings that format 1 hashes for a case. Stored rows depend on this exact layout."""
    assembly = case.assembly
    experiment = assembly.experiment
    items = []
    for written, item in zip(experiment.seed, assembly.seed):
        parts: list[Any] = [item.at, item.flip, item.rotate, item.advance]
        if item.pattern:
            parts.append(pack_cells(item.pattern))
        else:
            soup = written.soup
            parts += [soup_box(item.soup), soup.density, soup.states, soup.shares]
            if soup.symmetry != "C1":
                parts.append(soup.symmetry)
        items.append(parts)
    labels = sorted((key.lower(), str(label)) for key, label in case.settings.items())
    rule = pack_rule_with_comments(assembly.rules[0])
    timing = experiment.generations, experiment.average_from
    return labels, rule, str(assembly.grid), items, timing, experiment.probes


def _is_ambiguous(assembly: Assembly) -> bool:
    """Whether something that the digest left out makes a difference to this case."""
    rule = assembly.rules[0]
    if rule_digest(rule) and pack_rule_with_comments(rule).keys().isdisjoint({"file", "nodes"}):
        # The rule is from a plugin or is built on a rule file. So its text does not say all that
        # it does, and what was hashed has neither a file nor a decision diagram to say the rest.
        return True
    for written, item in zip(assembly.experiment.seed, assembly.seed):
        if item.pattern:  # the hash is the same whether it is centred or `stays` where it is
            ambiguous = item.stays and not item.at and item.pattern.grid != assembly.grid
        else:  # the hash has `states: 2` both when that is asked for and for the rule's default
            soup = written.soup
            default_states = rule._definition.soup_states() or 2
            ambiguous = soup.states == 2 and not soup.shares and default_states != 2
        if ambiguous:
            return True
    return False


def _comparable(label: object) -> object:
    """A label in a form that is the same after a spreadsheet has saved it."""
    text = str(label).removeprefix("'")  # which marks a cell as text
    with suppress(ValueError):
        return float(text)
    return text

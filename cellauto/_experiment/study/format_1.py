"""Recognising a study's rows in format 1, and telling which of them must be measured again.

Their setups come from a list of settings that left some out, and from zlib's output, which
differs between machines.
"""

import hashlib
import json
import math
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cellauto._core.rule import own_soup_states
from cellauto._experiment.assembly import Assembly, frame_of
from cellauto._experiment.corrections import was_wrong
from cellauto._experiment.identity import plugin_editions
from cellauto._experiment.study.plan import Case, Plan
from cellauto._experiment.study.setups import case_numbers, setups_for
from cellauto._experiment.study.survey import Survey
from cellauto._experiment.study.trials import Reading, Trial, measured
from cellauto._patterns.fingerprints import rule_digest
from cellauto._patterns.packing import pack_cells, pack_rule_with_comments
from cellauto._run.readings import Record
from cellauto._run.sources import PatternMeasure


@dataclass(frozen=True, slots=True)
class _OldCase:
    digest: str
    is_compressed: bool  # whether the digest covers zlib's output
    is_doubtful: bool  # whether the digest also stands for a run with other numbers
    corrected: list[str]  # the measures that may have been wrong


class Format1:
    """The format 1 rows of one table. It does no work until it is asked about one."""

    def __init__(
        self, plan: Plan, survey: Survey, reading: Reading, own: Mapping[str, PatternMeasure]
    ) -> None:
        self._plan = plan
        self._survey = survey
        self._reading = reading
        self._own = own
        self._found_by_trial: dict[int, int | None] = {}

    @cached_property
    def _cases(self) -> dict[int, _OldCase]:
        cases = {}
        for number in self._plan.order_of_checking():
            case, sim, _ = self._plan.started(number)
            text = json.dumps(_digested(case), default=str)
            cases[number] = _OldCase(
                digest=hashlib.sha256(text.encode()).hexdigest(),
                is_compressed='"zlib":' in text,
                is_doubtful=_is_doubtful(case.assembly),
                corrected=[m for m in self._reading.measures if was_wrong(m, sim.pattern)],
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
            tuple(map(_as_read, self._plan.settings(number).values())): number
            for number, old in self._cases.items()
            if old.is_compressed
        }

    def case_with(self, setup: int) -> int | None:
        """The case that a setup stands for, if it was made as it would be on this machine."""
        return self._case_by_setup.get(setup)

    def case_by_trial(
        self, setup: int, labels: list[str], random_seed: int, record: Record
    ) -> int | None:
        """The case of a row whose setup may be from another zlib: its run must agree with it."""
        if setup not in self._found_by_trial:
            case = self._case_by_labels.get(tuple(map(_as_read, labels)))
            agrees = case is not None and self._gives(case, random_seed, record)
            self._found_by_trial[setup] = case if agrees else None
        return self._found_by_trial[setup]

    def _gives(self, case: int, random_seed: int, record: Record) -> bool:
        trial = Trial(0, self._plan.case(case), random_seed)
        done = measured([self._reading], self._own, [trial])
        if done.failure:
            return False
        unsure = {*self._own, *self._cases[case].corrected}
        columns = ["generation"]
        for measure in set(self._reading.measures) - unsure:
            columns += self._survey.columns[measure]
        (rows,) = done.records[0]
        return any(all(_agree(row.get(c), record[c]) for c in columns) for row in rows)

    def is_outdated(self, case: int, setup: int, record: Record) -> bool:
        """Whether a row is ambiguous, or has a number that is measured differently now."""
        old = self._cases[case]
        if old.is_doubtful or setup not in self._case_by_setup:
            return True
        if plugin_editions(self._reading.measures):
            return True
        # A settle time could be missed, but one that was found is right.
        return any(name != "settle_time" or record[name] is None for name in old.corrected)


def _digested(case: Case) -> Any:
    """What a setup was made from. It must stay exactly as it is."""
    assembly = case.assembly
    experiment = assembly.experiment
    items = []
    for written, item in zip(experiment.seed, assembly.seed):
        parts: list[Any] = [item.at, item.flip, item.rotate, item.advance]
        if item.pattern:
            parts.append(pack_cells(item.pattern))
        else:
            soup = written.soup
            parts += [frame_of(item.soup), soup.density, soup.states, soup.shares]
            if soup.symmetry != "C1":
                parts.append(soup.symmetry)
        items.append(parts)
    labels = sorted((key.lower(), str(label)) for key, label in case.settings.items())
    rule = pack_rule_with_comments(assembly.rules[0])
    timing = experiment.generations, experiment.average_from
    return labels, rule, str(assembly.grid), items, timing, experiment.probes


def _is_doubtful(assembly: Assembly) -> bool:
    """Whether something that the digest left out makes a difference to this case."""
    rule = assembly.rules[0]
    if rule_digest(rule) and pack_rule_with_comments(rule).keys().isdisjoint({"file", "nodes"}):
        return True  # it is from a plugin, or is built on a rule file
    for written, item in zip(assembly.experiment.seed, assembly.seed):
        if item.pattern:  # a pattern was written alike whether it was centred or not
            doubtful = item.stays and not item.at and item.pattern.grid != assembly.grid
        else:  # two states were written alike whether they were asked for or not
            soup = written.soup
            doubtful = soup.states == 2 and not soup.shares and (own_soup_states(rule) or 2) != 2
        if doubtful:
            return True
    return False


def _as_read(label: object) -> object:
    """A label in a form that is the same after a spreadsheet has saved it."""
    text = str(label).removeprefix("'")
    with suppress(ValueError):
        return float(text)
    return text


def _agree(measured_now: float | None, stored: float | None) -> bool:
    if measured_now is None or stored is None:
        return measured_now == stored
    return math.isclose(measured_now, stored, rel_tol=1e-8)  # a spreadsheet rounds a little

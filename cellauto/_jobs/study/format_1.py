"""Recognising a study's rows in format 1, and telling which of them must be measured again.

Their setups come from a list of settings that left some out, and from zlib's output, which
differs between machines.
"""

import hashlib
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cellauto._jobs.run.assembly import Assembly, frame_of
from cellauto._jobs.run.corrections import may_have_been_wrong
from cellauto._jobs.run.identity import plugin_digests
from cellauto._jobs.study.plan import Case, Plan
from cellauto._jobs.study.reruns import Reruns
from cellauto._jobs.study.setups import case_numbers, setups_for
from cellauto._jobs.study.tasks import Reading
from cellauto._measures.recorders import Record
from cellauto._patterns.fingerprints import rule_digest
from cellauto._patterns.packing import pack_cells, pack_rule_with_comments


@dataclass(frozen=True, slots=True)
class _OldCase:
    digest: str
    is_compressed: bool  # whether the digest covers zlib's output
    is_ambiguous: bool  # whether the digest also stands for a run with other numbers
    corrected: list[str]  # the measures that may have been wrong


class Format1:
    """The format 1 rows of one table. It does no work until it is asked about one."""

    def __init__(self, plan: Plan, reading: Reading, reruns: Reruns) -> None:
        self._plan = plan
        self._reading = reading
        self._reruns = reruns

    @cached_property
    def _cases(self) -> dict[int, _OldCase]:
        cases = {}
        for number in self._plan.order_of_checking():
            case, sim, _ = self._plan.started(number)
            text = json.dumps(_digested(case), default=str)
            cases[number] = _OldCase(
                digest=hashlib.sha256(text.encode()).hexdigest(),
                is_compressed='"zlib":' in text,
                is_ambiguous=_is_ambiguous(case.assembly),
                corrected=[
                    m for m in self._reading.measures if may_have_been_wrong(m, sim.pattern)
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
            tuple(map(_as_read, self._plan.settings(number).values())): number
            for number, old in self._cases.items()
            if old.is_compressed
        }

    def case_with(self, setup: int) -> int | None:
        """The case that a setup stands for, if it was made as it would be on this machine."""
        return self._case_by_setup.get(setup)

    def case_by_rerunning(self, labels: list[str], random_seed: int, record: Record) -> int | None:
        """The case of a row whose setup may be from another zlib, if its run gives that row."""
        case = self._case_by_labels.get(tuple(map(_as_read, labels)))
        if case is None:
            return None
        unsure = {*self._reruns.own_measures, *self._cases[case].corrected}
        measures = [name for name in self._reading.measures if name not in unsure]
        return case if measures and self._reruns.give(case, random_seed, record, measures) else None

    def is_outdated(self, case: int, setup: int, record: Record) -> bool:
        """Whether a row is ambiguous, or has a number that is measured differently now."""
        old = self._cases[case]
        if old.is_ambiguous or setup not in self._case_by_setup:
            return True
        if plugin_digests(self._reading.measures):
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


def _is_ambiguous(assembly: Assembly) -> bool:
    """Whether something that the digest left out makes a difference to this case."""
    rule = assembly.rules[0]
    if rule_digest(rule) and pack_rule_with_comments(rule).keys().isdisjoint({"file", "nodes"}):
        return True  # it is from a plugin, or is built on a rule file
    for written, item in zip(assembly.experiment.seed, assembly.seed):
        if item.pattern:  # a pattern was written alike whether it was centred or not
            ambiguous = item.stays and not item.at and item.pattern.grid != assembly.grid
        else:  # two states were written alike whether they were asked for or not
            soup = written.soup
            ambiguous = (
                soup.states == 2 and not soup.shares and (rule._definition.soup_states() or 2) != 2
            )
        if ambiguous:
            return True
    return False


def _as_read(label: object) -> object:
    """A label in a form that is the same after a spreadsheet has saved it."""
    text = str(label).removeprefix("'")
    with suppress(ValueError):
        return float(text)
    return text

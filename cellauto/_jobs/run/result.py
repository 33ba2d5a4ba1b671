"""What a run reports when it ends."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from cellauto._core.box import Box
from cellauto._measures.recorders import Means
from cellauto._simulation.simulation import Simulation

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class RunResult:
    """How a run ended. With several rules these are the first one's, and `runs` has each.

    For a study they are those of its first run, and `records()` has a row for each.
    """

    rule: str
    engine: str
    generation: int
    population: int
    box: Box | None
    outputs: list[str] = field(default_factory=list)
    runs: list[RunResult] = field(default_factory=list)
    verdict: str | None = None
    probes: dict[str, int] = field(default_factory=dict)  # their populations at the end
    lifespan: int | None = None  # these three are for `generations: settled`
    census: dict[str, int] | None = None
    names: dict[str, str] = field(default_factory=dict)
    _records: Sequence[Row] = field(default=(), repr=False, compare=False)

    def record(self) -> dict[str, Any]:
        """As a plain dictionary: a row for `pandas.DataFrame`."""
        public = (each.name for each in fields(self) if each.name[0] != "_")
        facts = {name: copy.copy(getattr(self, name)) for name in public}
        return facts | {"runs": [run.record() for run in self.runs]}

    def records(self) -> list[Row]:
        """A row a run: each varied key, `random_seed`, `generation` and the measures."""
        return list(map(dict, self._records))

    def summary(self) -> list[Row]:
        """A row for each combination of the varied keys, with each measure's mean over the runs.

        Its standard deviation, standard error and count end in `_std`, `_sem` and `_count`.
        """
        return [_summary_of_one(record) for record in self._records]


def with_records(result: RunResult, runs: list[RunResult]) -> RunResult:
    return replace(result, _records=[row for run in runs for row in run.records()])


def _summary_of_one(record: Row) -> Row:
    columns = list(record)
    keys = columns[: (seed := columns.index("random_seed"))]
    (means := Means(columns[seed + 2 :])).add(record)
    return {key: record[key] for key in keys} | means.row()


def result_of(sim: Simulation, verdict: str | None, probes: dict[str, Box], row: Row) -> RunResult:
    pattern = sim.pattern
    counts = {name: pattern._plane.population_in(box) for name, box in probes.items()}
    return RunResult(
        str(sim.rule),
        sim.engine,
        sim.generation,
        pattern.population,
        pattern.box,
        verdict=verdict,
        probes=counts,
        _records=[row],
    )

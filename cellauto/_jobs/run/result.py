"""`RunResult`: what a run reports when it ends."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from cellauto._core.box import Box
from cellauto._measures.recorders import ColumnMeans
from cellauto._simulation.simulation import Simulation
from cellauto._support.results import Row, TabularResult


@dataclass(frozen=True, slots=True)
class RunResult(TabularResult):
    """How a run ended, and the files that it wrote.

    With several rules, the attributes describe the first, and `runs` has a result for each.
    `records()` has a row for each run: any varied keys, `random_seed`, `generation`, the measures.
    """

    rule: str
    engine: str
    generation: int
    population: int
    box: Box | None  # round the live cells
    outputs: list[str] = field(default_factory=list)
    runs: list[RunResult] = field(default_factory=list)
    verdict: str | None = None  # if the rule was classified
    probes: dict[str, int] = field(default_factory=dict)  # the final population of each named box
    # These three are for `generations: settled`.
    lifespan: int | None = None  # how many generations the pattern took to settle
    census: dict[str, int] | None = None  # how many there are of each object, by apgcode
    names: dict[str, str] = field(default_factory=dict)  # the objects' common names, by apgcode
    # Two runs that end alike are equal, whatever was measured on the way.
    _records: Sequence[Row] = field(default=(), repr=False, compare=False, kw_only=True)

    def record(self) -> dict[str, Any]:
        """The attributes as a plain dictionary, which can be a row of a `pandas.DataFrame`."""
        names = [attribute.name for attribute in fields(self) if attribute.name != "_records"]
        values = {name: copy.copy(getattr(self, name)) for name in names}
        return values | {"runs": [run.record() for run in self.runs]}

    def summary(self) -> list[Row]:
        """A row for each combination of the varied keys, with each measure's mean over the runs.

        Its standard deviation, standard error and count end in `_std`, `_sem` and `_count`.
        """
        return [_summarise_single_run(record) for record in self._records]


def _summarise_single_run(record: Row) -> Row:
    """The summary row of one run, with the columns that a study's summary has."""
    columns = list(record)  # any labels, then random_seed, generation and the measures
    label_columns = columns[: columns.index("random_seed")]
    measure_columns = columns[columns.index("generation") + 1 :]
    means = ColumnMeans(measure_columns)
    means.add(record)
    return {name: record[name] for name in label_columns} | means.row()


def result_of(sim: Simulation, verdict: str | None, probes: dict[str, Box], row: Row) -> RunResult:
    """The result of one simulation that has finished. `row` holds its final measures."""
    pattern = sim.pattern
    return RunResult(
        rule=str(sim.rule),
        engine=sim.engine,
        generation=sim.generation,
        population=pattern.population,
        box=pattern.box,
        verdict=verdict,
        probes={name: pattern._plane.population_in(box) for name, box in probes.items()},
        _records=[row],
    )

"""Doing a stored run again, to find out whether its rows still hold."""

import math
from collections.abc import Iterable, Mapping

from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.schema import StudySchema
from cellauto._jobs.study.tasks import RunSpec, TableSpec, run_task
from cellauto._measures.meter import Number
from cellauto._measures.recorders import Record
from cellauto._simulation.sources import PatternMeasure


class Reruns:
    """The runs that have been done again for one table. Each is done at most once."""

    def __init__(
        self, plan: Plan, schema: StudySchema, reading: TableSpec, own: Mapping[str, PatternMeasure]
    ) -> None:
        self.own_measures = own
        self._plan = plan
        self._schema = schema
        self._reading = reading
        self._rows: dict[tuple[int, int], dict[Number, Record]] = {}

    def give(self, case: int, random_seed: int, stored: Record, measures: Iterable[str]) -> bool:
        """Whether a run gives the numbers that a stored row has for some measures."""
        row = self._rows_of(case, random_seed).get(stored["generation"])
        columns = [column for name in measures for column in self._schema.columns[name]]
        return row is not None and all(_agree(row.get(name), stored[name]) for name in columns)

    def _rows_of(self, case: int, random_seed: int) -> dict[Number, Record]:
        """A run's rows by their generations. A run that fails has none."""
        if (case, random_seed) not in self._rows:
            trial = RunSpec(0, self._plan.case(case), random_seed)
            done = run_task([self._reading], self.own_measures, [trial])
            rows = [] if done.failure else done.records[0][0]
            self._rows[case, random_seed] = {row["generation"]: row for row in rows}
        return self._rows[case, random_seed]


def _agree(measured_now: Number, stored: Number) -> bool:
    if measured_now is None or stored is None:
        return measured_now == stored
    return math.isclose(measured_now, stored, rel_tol=1e-8)  # a spreadsheet rounds a little

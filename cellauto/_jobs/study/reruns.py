"""Doing one of a study's runs again, to find out whether its stored rows are still right.

A study runs an experiment for each combination of some values (a case), with several random seeds.
A resumed study needs this when a table cannot say how a row was made: the row is in an old format,
or comes from a user's function that may have changed. Runs are repeatable, so the numbers from a
new run are simply compared with the stored ones.
"""

import math
from collections.abc import Iterable, Mapping

from cellauto._jobs.study.plan import Plan
from cellauto._jobs.study.schema import StudySchema
from cellauto._jobs.study.tasks import RunSpec, TableSpec, run_task
from cellauto._measures.meter import Number
from cellauto._measures.recorders import Record
from cellauto._simulation.sources import PatternMeasure


class Reruns:
    """The runs that have been done again for one table. Each is done at most once.

    `plan` lists the study's cases, and `schema` has each measure's columns. `table_spec` says which
    measures the table takes and when. `own_measures` holds the user's measuring functions, by name.
    """

    def __init__(
        self,
        plan: Plan,
        schema: StudySchema,
        table_spec: TableSpec,
        own_measures: Mapping[str, PatternMeasure],
    ) -> None:
        self.own_measures = own_measures
        self._plan = plan
        self._schema = schema
        self._table_spec = table_spec
        # By case and random seed, and then by generation.
        self._rows: dict[tuple[int, int], dict[Number, Record]] = {}

    def reproduces(
        self, case: int, random_seed: int, stored: Record, measures: Iterable[str]
    ) -> bool:
        """Whether doing a run again gives the same values of `measures` as its stored row has."""
        row = self._rows_of(case, random_seed).get(stored["generation"])
        columns = [column for name in measures for column in self._schema.columns[name]]
        return row is not None and all(_agree(row.get(name), stored[name]) for name in columns)

    def _rows_of(self, case: int, random_seed: int) -> dict[Number, Record]:
        """A run's rows by their generations. A run that fails has none."""
        if (case, random_seed) not in self._rows:
            run = RunSpec(number=0, case=self._plan.case(case), random_seed=random_seed)
            result = run_task([self._table_spec], self.own_measures, [run])
            rows = [] if result.failure else result.records[run.number][0]  # of the only table
            self._rows[case, random_seed] = {row["generation"]: row for row in rows}
        return self._rows[case, random_seed]


def _agree(measured_now: Number, stored: Number) -> bool:
    if measured_now is None or stored is None:
        return measured_now == stored
    return math.isclose(measured_now, stored, rel_tol=1e-8)  # a spreadsheet rounds a little

"""`StudyResult`: what a study reports when it ends."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from cellauto._core.box import Box
from cellauto._jobs.run.result import RunResult
from cellauto._support.results import Row


class StudyResult(RunResult):
    """The rows and means of a study, and the files that it wrote.

    `rows` is the number of runs, and `resumed` is how many of them an earlier call had finished.
    `records()` has a row for each run, and `summary()` one for each combination of the values.

    The other attributes, such as `population`, describe the first run. A study keeps only the
    measures of its runs, so that one is run again when any of them is first read.
    """

    rows: int
    resumed: int
    _summary: Sequence[Row]
    _redo_first_run: Callable[[], RunResult]

    def __init__(
        self,
        redo_first_run: Callable[[], RunResult],
        outputs: list[str],
        records: Sequence[Row],
        summary: Sequence[Row],
        rows: int,
        resumed: int,
    ) -> None:
        # A result is frozen, so plain assignment is refused.
        object.__setattr__(self, "_redo_first_run", redo_first_run)
        object.__setattr__(self, "outputs", outputs)
        object.__setattr__(self, "_records", records)
        object.__setattr__(self, "_summary", summary)
        object.__setattr__(self, "rows", rows)
        object.__setattr__(self, "resumed", resumed)

    def summary(self) -> list[Row]:
        """A row for each combination of the varied keys, with each measure's mean over the runs.

        Its standard deviation, standard error and count end in `_std`, `_sem` and `_count`.
        """
        return [dict(row) for row in self._summary]

    @cached_property
    def _first_run(self) -> RunResult:
        return self._redo_first_run()

    @property
    def rule(self) -> str:
        """The first run's rule."""
        return self._first_run.rule

    @property
    def engine(self) -> str:
        """The name of the engine that the first run ended on."""
        return self._first_run.engine

    @property
    def generation(self) -> int:
        """The first run's last generation."""
        return self._first_run.generation

    @property
    def population(self) -> int:
        """The first run's final population."""
        return self._first_run.population

    @property
    def box(self) -> Box | None:
        """The box round the first run's final cells, or None if it has none."""
        return self._first_run.box

    @property
    def probes(self) -> dict[str, int]:
        """The final population of each probe in the first run."""
        return self._first_run.probes

    @property
    def runs(self) -> list[RunResult]:
        """An empty list, since a study's runs are in `records()`."""
        return []

    @property
    def verdict(self) -> str | None:
        """None, since a study classifies no rules."""
        return None

    @property
    def lifespan(self) -> int | None:
        """None. With `generations: settled`, each run's `generation` says when it settled."""
        return None

    @property
    def census(self) -> dict[str, int] | None:
        """None, since a study keeps no census."""
        return None

    @property
    def names(self) -> dict[str, str]:
        """An empty dictionary, since there is no census whose objects it would name."""
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the arguments, since reading every attribute would redo the first run."""
        tables = self._records, self._summary
        return type(self), (self._redo_first_run, self.outputs, *tables, self.rows, self.resumed)

    def __repr__(self) -> str:
        return f"<StudyResult of {self.rows:,} runs: see records() and summary()>"

"""What a study reports when it ends."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from cellauto._jobs.run.result import Row, RunResult


class StudyResult(RunResult):
    """The facts of its first run, which may have been done long ago, are found when asked for."""

    _first: Any
    _summary: Sequence[Row]
    _records: Sequence[Row]
    rows: int
    resumed: int  # runs that an earlier call had finished

    def __init__(
        self,
        first: Callable[[], RunResult],
        outputs: list[str],
        records: Sequence[Row],
        summary: Sequence[Row],
        rows: int,
        resumed: int,
    ) -> None:
        object.__setattr__(self, "outputs", outputs)
        object.__setattr__(self, "_records", records)
        vars(self).update(_first=cache(first), _summary=summary, rows=rows, resumed=resumed)

    def __getattr__(self, name: str) -> Any:
        if name not in RunResult.__slots__:
            raise AttributeError(name)
        return getattr(self._first(), name)

    def summary(self) -> list[Row]:
        return list(map(dict, self._summary))

    def __reduce__(self) -> tuple[Any, ...]:
        first = self._first.__wrapped__
        return type(self), (
            first,
            self.outputs,
            self._records,
            self._summary,
            self.rows,
            self.resumed,
        )

    def __repr__(self) -> str:
        return f"<RunResult of a study of {self.rows:,} runs: see records() and summary()>"

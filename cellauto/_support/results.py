"""The base of every result that has rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]  # values by the names of their columns


@dataclass(frozen=True, slots=True)
class TabularResult:
    """The result of a job that can be read as a table."""

    _records: Sequence[Row] = field(default=(), repr=False, kw_only=True)

    def records(self) -> list[Row]:
        """The rows of the job's CSV as new dictionaries, which `pandas.DataFrame` takes."""
        return [dict(row) for row in self._records]

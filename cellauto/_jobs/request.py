"""The arguments of a run or a study that come from its caller, and not from its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cellauto._engines.resources import Resources
from cellauto._simulation.sources import PatternMeasure
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class Request:
    """Where and how the caller wants an experiment run. None of it changes the cells."""

    out_dir: Path
    resources: Resources
    checkpoint: Path | None = None
    measures: Mapping[str, PatternMeasure] = field(default_factory=dict)  # the user's functions
    workers: int | None = None
    scheduler: str | None = None  # the address of a Dask scheduler
    resume: bool = False  # whether to reuse what an earlier call stored for those `measures`
    progress: Progress = silent
    keep_records: bool = True  # whether a study's result holds a row for each run, in memory

    def __post_init__(self) -> None:
        if not _are_named_functions(self.measures):
            raise CellautoError(
                "`measures` takes names and functions, like {'width': lambda p: p.box.width}, not "
                f"{short_repr(self.measures)}. "
                "List the built-in ones under the experiment's own key."
            )


def _are_named_functions(measures: object) -> bool:
    return isinstance(measures, Mapping) and all(
        isinstance(name, str) and name.strip() and callable(function)
        for name, function in measures.items()
    )

"""What a caller asks for beside the experiment itself. None of it changes the cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cellauto._engines.resources import Resources
from cellauto._simulation.sources import PatternMeasure
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, short_repr
from cellauto._support.fields import standard_key
from cellauto._support.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class Request:
    out_dir: Path
    resources: Resources
    checkpoint: Path | None = None
    measures: Mapping[str, PatternMeasure] = field(default_factory=dict)
    workers: int | None = None
    scheduler: str | None = None
    resume: bool = False  # whether stored numbers of the user's own `measures` still hold
    progress: Progress = silent
    keep_records: bool = True  # of a study's runs, in memory

    def __post_init__(self) -> None:
        if not isinstance(self.measures, Mapping) or not all(
            isinstance(name, str) and name.strip() and callable(function)
            for name, function in self.measures.items()
        ):
            raise CellautoError(
                "`measures` takes names and functions, like {'width': lambda p: p.box.width}, not "
                f"{short_repr(self.measures)}. List the built-in ones under the experiment's own key."
            )


def is_study(document: Document) -> bool:
    """Before it is checked, since a key that is needed may be under `vary` alone."""
    items = document.data.items() if isinstance(document.data, dict) else ()
    given = {standard_key(key) for key, value in items if value is not None}
    return given.isdisjoint({"sweep", "search"}) and not given.isdisjoint({"vary", "repeats"})

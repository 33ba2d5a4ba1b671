"""Choosing what writes an output, from its extension."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from cellauto._core.pattern import Pattern
from cellauto._outputs.options import FILM_EXTENSIONS, STILL_EXTENSIONS, Output
from cellauto._outputs.sink import OwnSink, Sink, Take
from cellauto._patterns.saving import encode, writable_extensions
from cellauto._support.errors import CellautoError, suggestion
from cellauto._support.registry import EXPORTERS


class _PatternSink(OwnSink):
    """The last generation, as a pattern file."""

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        if len(take.seeds) > 1:
            raise CellautoError(
                "a pattern file holds one world, and several rules or settings are running. "
                "Run one or, in a study, put each varied key in the path: 'last-{rule}.rle'."
            )
        states = rule.states if (rule := take.seeds[0]._rule) else 2
        if states > 2 and take.options.extension in (".cells", ".txt", ".lif", ".life"):
            raise CellautoError(
                f"this format holds two states, and the rule has {states}. Use .rle."
            )

    def moments(self) -> Iterable[int]:
        return [self.take.generations]

    def add(self, patterns: Sequence[Pattern]) -> None:
        self.take.path.write_bytes(encode(patterns[0], self.options.path))


def check_length(output: Output, generations: int) -> None:
    """Refuse too many frames or rows before any work is done."""
    if limit := getattr(exporter_for(output), "most_moments", None):
        output.checked_count(generations, limit)


def shows_one_moment(output: Output) -> bool:
    return not (output.plot or output.sheet or output.extension in (*FILM_EXTENSIONS, ".csv"))


def takes_window(output: Output) -> bool:
    return exporter_for(output) is not _PatternSink


def exporter_for(output: Output) -> Callable[[Take], Sink]:
    name = Path(output.path.lower())
    if Path(name.name.removesuffix(".gz")).suffix in (patterns := writable_extensions()):
        return _PatternSink
    is_chart = output.plot and name.suffix in STILL_EXTENSIONS
    exporter: Callable[[Take], Sink] | None = EXPORTERS.find("png" if is_chart else name.suffix)
    if exporter is None:
        known = [*(f".{extension}" for extension in EXPORTERS.names()), *patterns]
        raise CellautoError(
            f"cannot tell what to write from the extension {name.suffix!r}. "
            + suggestion(name.suffix, known)
        )
    return exporter

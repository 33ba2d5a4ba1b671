"""Outputs that need runs of their own: a loop has its own length, and a large file a second try."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output
from cellauto._outputs.sink import OwnSink, Sink
from cellauto._simulation.sources import PatternSource
from cellauto._support.errors import CellautoError, warn
from cellauto._support.files import reporting_write_errors
from cellauto._support.progress import Progress


def write_in_separate_run(
    source: PatternSource,
    output: Output,
    drafts: Drafts,
    progress: Progress,
    write: Callable[[PatternSource, Output], Sink],
) -> None:
    """`write` goes through a copy of the source."""
    if output.loop:
        from cellauto._outputs.seamless_loops import looped

        source = looped(source, output, progress)
    draft, options, changes = drafts.open(output), output, []
    with tempfile.TemporaryDirectory(dir=draft.parent, prefix=".") as folder:
        path = Path(folder, Path(output.path).name)
        while True:
            sink = write(source, options.changed(path=str(path)))
            if (size := path.stat().st_size) <= (output.max_bytes or size):
                break
            if (loop := source.loop) and source.generations >= loop.first + loop.period:
                source.generations, changes = loop.first + loop.period - 1, ["one period"]
            elif isinstance(sink, OwnSink) and (lighter := sink.lighter(output.max_bytes / size)):
                options = lighter
            else:
                raise CellautoError(
                    f"at its smallest it has {size:,} bytes, which is past max_bytes. "
                    "Raise that, or show a smaller `window`."
                )
        with reporting_write_errors(Path(output.path)):
            path.replace(draft)
    for key in ("scale", "every"):
        if (value := getattr(options, key)) != getattr(output, key):
            changes.append(f"`{key}: {value}`")
    if changes:
        means = " and ".join(changes)
        warn(f"To fit in {output.max_bytes:,} bytes, {output.path} was made with {means}.")

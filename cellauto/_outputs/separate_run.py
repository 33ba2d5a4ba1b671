"""Writing the outputs that cannot share the main run, each from a run of its own.

There are two sorts. A film with `loop: seamless` lasts a whole number of the pattern's periods,
which need not be the length of the main run. A file with `max_bytes` is written again and again,
with a smaller scale or fewer frames, until it is small enough.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output
from cellauto._outputs.sink import Sink
from cellauto._simulation.sources import PatternSource
from cellauto._support.errors import CellautoError, warn
from cellauto._support.files import reporting_write_errors
from cellauto._support.progress import Progress

# Writes an output from a copy of the source, and returns the sink that did it.
_Writer = Callable[[PatternSource, Output], Sink]


def write_in_separate_run(
    source: PatternSource, output: Output, drafts: Drafts, progress: Progress, write: _Writer
) -> None:
    """Write the draft of an output that has `loop` or `max_bytes`. The source does not advance."""
    if output.loop:
        from cellauto._outputs.seamless_loops import looping_source

        source = looping_source(source, output, progress)
    draft = drafts.open(output)
    full_length = source.generations
    with tempfile.TemporaryDirectory(dir=draft.parent, prefix=".") as folder:
        path = Path(folder, Path(output.path).name)
        used = _write_within_limit(source, output.changed(path=str(path)), write)
        with reporting_write_errors(Path(output.path)):
            path.replace(draft)
    _warn_of_changes(output, used, cut_short=source.generations < full_length)


def _write_within_limit(source: PatternSource, output: Output, write: _Writer) -> Output:
    """Write a file until it fits in `max_bytes`, and return the options that made it fit.

    A seamless loop is first cut to one period, by shortening the source. After that, the sink
    chooses which options to change.
    """
    while True:
        sink = write(source, output)
        size = Path(output.path).stat().st_size
        if not output.max_bytes or size <= output.max_bytes:
            return output
        loop = source.loop
        if loop and source.generations >= loop.first + loop.period:
            source.generations = loop.first + loop.period - 1
        elif smaller_options := sink.options_to_shrink(output.max_bytes / size):
            output = smaller_options
        else:
            raise CellautoError(
                f"at its smallest it has {size:,} bytes, which is past max_bytes. "
                "Raise that, or show a smaller `window`."
            )


def _warn_of_changes(asked: Output, used: Output, cut_short: bool) -> None:
    """Tell the user what was given up to make the file fit in `max_bytes`."""
    changes = ["one period"] if cut_short else []
    for option in ("scale", "every"):
        if getattr(used, option) != getattr(asked, option):
            changes.append(f"`{option}: {getattr(used, option)}`")
    if changes:
        means = " and ".join(changes)
        warn(f"To fit in {asked.max_bytes:,} bytes, {asked.path} was made with {means}.")

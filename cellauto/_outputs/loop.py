"""The one loop: it goes through a source of patterns, and feeds each output what it asks for."""

import heapq
import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache, partial
from operator import itemgetter
from pathlib import Path

from cellauto._core.grid import with_margin
from cellauto._core.lattices import SQUARE, Lattice
from cellauto._core.pattern import Pattern
from cellauto._outputs.drafts import Drafts, stamp
from cellauto._outputs.exporters import check_length, exporter_for, shows_one_moment, takes_window
from cellauto._outputs.options import TIMING_OPTIONS, Output
from cellauto._outputs.paths import blanks_in, filled
from cellauto._outputs.separate_run import write_in_separate_run
from cellauto._outputs.series import SeriesSink
from cellauto._outputs.sink import Extent, Listener, OwnSink, Sink, Take
from cellauto._patterns.packing import Packed
from cellauto._simulation.sources import PatternSource
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at
from cellauto._support.files import reporting_write_errors, user_path
from cellauto._support.progress import Progress, silent

Locator = Callable[[Output], AbstractContextManager[None]]


def feed(source: PatternSource, listeners: Sequence[Listener], progress: Progress = silent) -> None:
    """Take the source to its end."""
    wanted = (zip(each.moments(), itertools.repeat(i)) for i, each in enumerate(listeners))
    for moment, askers in itertools.groupby(heapq.merge(*wanted), itemgetter(0)):
        _move(source, moment, "Running", progress)
        patterns = source.patterns()
        for _, index in askers:
            listeners[index].add(patterns)
    _move(source, source.generations, "Running", progress)


def record(
    source: PatternSource,
    outputs: Sequence[Output],
    drafts: Drafts,
    progress: Progress = silent,
    place: Locator = lambda output: nullcontext(),
    listeners: Sequence[Listener] = (),
) -> list[str]:
    """Feed files too, and give their paths. `place` says where an output's mistake lies."""
    recipe = cache(source.recipe)
    apart = [output for output in outputs if output.loop or output.max_bytes]
    for output in outputs if apart else ():
        with place(output):
            check_options(source, output)
    for output in apart:
        with place(output), errors_at(output.path):
            write_in_separate_run(
                source, output, drafts, progress, partial(_alone, progress, recipe)
            )
    together = [output for output in outputs if output not in apart]
    sinks = _record(source, together, drafts, progress, place, listeners, recipe)
    return [each.path for each in (*(sink.take.options for sink in sinks), *apart)]


def _alone(
    progress: Progress, recipe: Callable[[], Packed | None], source: PatternSource, output: Output
) -> Sink:
    with Drafts() as drafts:
        return _record(source.rehearsal(), [output], drafts, progress, None, (), recipe)[0]


def _record(
    source: PatternSource,
    outputs: Sequence[Output],
    drafts: Drafts,
    progress: Progress,
    place: Locator | None,
    listeners: Sequence[Listener],
    recipe: Callable[[], Packed | None],
) -> list[Sink]:
    @contextmanager
    def blaming(output: Output) -> Iterator[None]:
        with place(output) if place else nullcontext(), errors_at(output.path if place else ""):
            yield

    extent_for = cache(partial(_extent, source, progress))
    with ExitStack() as closing:
        sinks = []
        for output in outputs:
            with blaming(output):
                for file, generations in _files(source, output, extent_for):
                    take = Take(drafts.open(file), generations, source.seeds, file, source)
                    sinks.append((_opened(take, source, closing), output))
        for sink, output in sinks:
            if isinstance(sink, OwnSink):
                options, extent = sink.take.options, Extent()
                if previews := sink.previews():
                    feed(source.rehearsal(), previews, progress)
                if sink.needs_extent():
                    lattices = tuple(map(options.lattice_of, source.seeds))
                    timing = options.every, options.growth, tuple(options.sheet)
                    extent = extent_for(sink.take.generations, *timing, lattices)
                with blaming(output):
                    sink.begin(extent)

        feed(source, [*(_Writer(sink, source) for sink, _ in sinks), *listeners], progress)

        for sink, _ in sinks:
            with reporting_write_errors(Path((take := sink.take).options.path)):
                sink.finish()
                sink.close()
                if isinstance(sink, OwnSink):  # a plugin's file is its own
                    stamp(
                        take.path, take.options, partial(_up_to, recipe, take.generations, source)
                    )
        return [sink for sink, _ in sinks]


class _Writer:
    def __init__(self, sink: Sink, source: PatternSource) -> None:
        self._runner, self._path = source.runner, Path(sink.take.options.path)
        self._fed, self._shows_cells = self._runner.feeding(sink), not isinstance(sink, SeriesSink)

    def moments(self) -> Iterable[int]:
        return self._fed.moments()

    def add(self, patterns: Sequence[Pattern]) -> None:
        if self._shows_cells:
            self._runner.showing(patterns)
        with reporting_write_errors(self._path):
            self._fed.add(patterns)


def check_options(source: PatternSource, output: Output) -> None:
    """Find the mistakes that `record` would, without running or writing anything."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as closing, errors_at(output.path):
        file, generations = next(_files(source, output, lambda *_: Extent()))
        take = Take(Path(folder, "draft"), generations, source.seeds, file, source)
        take.path.touch()
        if isinstance(sink := _opened(take, source, closing), OwnSink):
            sink.begin(Extent())


def write_output(source: PatternSource, output: Output, progress: Progress = silent) -> Path:
    """Gives the file written, or the last of them."""
    with Drafts() as drafts:
        return user_path(record(source, [output], drafts, progress)[-1])


def rendered(source: PatternSource, output: Output, progress: Progress = silent) -> bytes:
    """An output's content, for a page or a notebook. Its path gives only its kind."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, output.path)
        write_output(source, output.changed(path=str(path)), progress)
        return path.read_bytes()


def _files(
    source: PatternSource, output: Output, extent_for: Callable[..., Extent]
) -> Iterator[tuple[Output, int]]:
    """The files that an output stands for, and how far the run goes for each."""
    if "{generation:" in filled(output.path, {"generation": 0}):
        raise CellautoError("only a width can follow the colon, as in {generation:04}.")
    if "generation" not in blanks_in(output.path):
        yield output, source.generations
        return
    if output.loop or output.max_bytes or output.sheet:
        raise CellautoError(
            "`loop`, `sheet` and `max_bytes` are for one file. Take {generation} out."
        )
    moments: Iterable[int] = [source.generations]
    if shows_one_moment(output):
        output.checked_count(source.generations, limits.FILES)
        moments, grid = output.moments(source.generations), source.seeds[0].grid
        own = {name: value for name, value in vars(output).items() if name not in TIMING_OPTIONS}
        if takes_window(output) and output.window is None and not (grid and grid.finite):
            extent = extent_for(source.generations, output.every, output.growth, (), ())
            own["window"] = with_margin(extent.box, grid)  # the same for all, as in a film
        output = Output(**own)
    for moment in moments:
        path = filled(output.path, {"generation": source.seeds[0].generation + moment})
        yield output.changed(path=path), moment


def _opened(take: Take, source: PatternSource, closing: ExitStack) -> Sink:
    check_length(take.options, take.generations)
    closing.callback(_close_quietly, sink := exporter_for(take.options)(take))
    if isinstance(sink, OwnSink):
        take.options.require_only(sink.accepts | source.accepts)
    return sink


def _up_to(recipe: Callable[[], Packed | None], end: int, source: PatternSource) -> Packed | None:
    made = recipe()
    return {**made, "generations": end} if made and end < source.generations else made


def _extent(
    source: PatternSource,
    progress: Progress,
    generations: int,
    every: int,
    growth: float,
    sheet: Sequence[int],
    lattices: Sequence[Lattice],
) -> Extent:
    extent, source = Extent(), source.rehearsal()
    for moment in Output(every=every, growth=growth, sheet=sheet).moments(generations):
        _move(source, moment, "Finding the extent", progress)
        source.runner.showing(patterns := source.patterns())
        for pattern, lattice in zip(patterns, lattices or itertools.repeat(SQUARE)):
            extent = extent.including(lattice.bounds(pattern))
    return extent


def _move(source: PatternSource, moment: int, task: str, progress: Progress) -> None:
    for reached in source.move_to(moment):
        progress(task, reached, source.generations)


def _close_quietly(sink: Sink) -> None:
    with suppress(OSError):  # the error that stopped the run is the one to report
        sink.close()

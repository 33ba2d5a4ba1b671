"""The one loop, which steps a source of patterns and gives each output the generations it wants.

`feed` is the loop itself. A moment is a generation counted from the start of the run: each
listener names its moments, and the source is moved to each in turn.

`record` writes files with it. It opens a sink on a draft for each file, makes any preview runs
that the sinks ask for, feeds all the sinks from one run, and writes the recipe into each file.
A preview run is the same run on a copy of the source. Its usual job is to find the extent, which is
how far the cells reach, so that a film can choose its window before the first frame.
"""

import heapq
import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache, partial
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from cellauto._core.grid import with_margin
from cellauto._core.lattices import SQUARE, Lattice
from cellauto._core.pattern import Pattern
from cellauto._outputs.drafts import Drafts, RecipeMaker, stamp
from cellauto._outputs.kinds import check_length, extensions_of, run_kind_of
from cellauto._outputs.options import TIMING_OPTIONS, Output
from cellauto._outputs.paths import fill_placeholders, placeholders_in
from cellauto._outputs.separate_run import write_in_separate_run
from cellauto._outputs.series import SeriesSink
from cellauto._outputs.sink import Extent, Listener, Sink, Take
from cellauto._simulation.sources import PatternSource
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at
from cellauto._support.files import reporting_write_errors, user_path
from cellauto._support.progress import Progress, silent

# Gives a context that adds to any error where the output was asked for, such as a line of YAML.
Locator = Callable[[Output], AbstractContextManager[None]]


def feed(source: PatternSource, listeners: Sequence[Listener], progress: Progress = silent) -> None:
    """Run a source to its end, and give each listener the patterns at the moments it wants."""
    # Each listener gives ascending (moment, listener's index) pairs. Merging and grouping those
    # gives each moment once, with all the listeners that want it.
    requests = (
        zip(listener.moments(), itertools.repeat(index)) for index, listener in enumerate(listeners)
    )
    for moment, group in itertools.groupby(heapq.merge(*requests), itemgetter(0)):
        _move(source, moment, "Running", progress)
        patterns = source.patterns()
        for _, index in group:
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
    """Run a source, write its outputs as drafts, and return their paths.

    `place` adds to an error where its output was asked for, such as a line of a YAML file.
    `listeners` are fed from the same run as the outputs.
    """

    @contextmanager
    def locate(output: Output) -> Iterator[None]:
        with place(output), errors_at(output.path):
            yield

    recipe = cache(source.recipe)
    # A seamless loop has a length of its own, and a file with `max_bytes` may need several tries,
    # so each of those gets a separate run.
    separate = [output for output in outputs if output.loop or output.max_bytes]
    if separate:  # their runs come first, and must not delay an error in another output
        for output in outputs:
            with place(output):
                check_options(source, output)
    write_copy = partial(_record_from_copy, progress=progress, recipe=recipe)
    for output in separate:
        with locate(output):
            write_in_separate_run(source, output, drafts, progress, write_copy)

    together = [output for output in outputs if output not in separate]
    sinks = _record_together(source, together, drafts, progress, recipe, locate, listeners)
    return [sink.take.options.path for sink in sinks] + [output.path for output in separate]


def write_output(source: PatternSource, output: Output, progress: Progress = silent) -> Path:
    """Write one output, and return its file, or the last file if it is a numbered series."""
    with Drafts() as drafts:
        return user_path(record(source, [output], drafts, progress)[-1])


def render_to_bytes(source: PatternSource, output: Output, progress: Progress = silent) -> bytes:
    """An output's content, for a page or a notebook. Only its path's extension matters."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, output.path)
        write_output(source, output.changed(path=str(path)), progress)
        return path.read_bytes()


def check_options(source: PatternSource, output: Output) -> None:
    """Find the mistakes that `record` would, without running or writing anything."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as closing, errors_at(output.path):
        file, generations = next(_files_of(output, source, lambda request: Extent()))
        take = Take(Path(folder, "draft"), generations, source.seeds, file, source)
        take.path.touch()
        _open_sink(take, closing).prepare_for_run(Extent())


class _ExtentRequest(NamedTuple):
    """The frames whose extent is wanted. Outputs that make the same request share a preview run."""

    generations: int
    every: int  # generations between frames
    growth: float  # each gap between frames is this many times the one before
    sheet: tuple[int, ...] = ()  # if any, the only generations shown, side by side in a still
    lattices: tuple[Lattice, ...] = ()  # one for each world; by default all are square


_ExtentFinder = Callable[[_ExtentRequest], Extent]


def _record_together(
    source: PatternSource,
    outputs: Sequence[Output],
    drafts: Drafts,
    progress: Progress,
    recipe: RecipeMaker,
    locate: Locator = lambda output: nullcontext(),
    listeners: Sequence[Listener] = (),
) -> list[Sink]:
    """Write outputs from a single run, and return their sinks, which are closed."""
    find_extent = cache(partial(_find_extent, source, progress))
    with ExitStack() as closing:
        opened: list[tuple[Output, Sink]] = []
        for output in outputs:
            with locate(output):
                for file, generations in _files_of(output, source, find_extent):
                    take = Take(drafts.open(file), generations, source.seeds, file, source)
                    opened.append((output, _open_sink(take, closing)))
        for output, sink in opened:
            extent = _preview(sink, source, progress, find_extent)
            with locate(output):
                sink.prepare_for_run(extent)

        sinks = [sink for _, sink in opened]
        feeders = [_SinkFeeder(sink, source) for sink in sinks]
        feed(source, [*feeders, *listeners], progress)
        for sink in sinks:
            _finish(sink, source, recipe)
        return sinks


def _record_from_copy(
    source: PatternSource, output: Output, progress: Progress, recipe: RecipeMaker
) -> Sink:
    """Write one output to its path at once, and leave the source where it is."""
    with Drafts() as drafts:
        return _record_together(source.preview_copy(), [output], drafts, progress, recipe)[0]


def _files_of(
    output: Output, source: PatternSource, find_extent: _ExtentFinder
) -> Iterator[tuple[Output, int]]:
    """The files that an output stands for, and the length of the run that each shows.

    With {generation} in its path, a still or a pattern file stands for one file at each moment.
    """
    # A well-formed placeholder gets filled in, so one that remains has no width after its colon.
    if "{generation:" in fill_placeholders(output.path, {"generation": 0}):
        raise CellautoError("only a width can follow the colon, as in {generation:04}.")
    if "generation" not in placeholders_in(output.path):
        yield output, source.generations
        return
    if output.loop or output.max_bytes or output.sheet:
        raise CellautoError(
            "`loop`, `sheet` and `max_bytes` are for one file. Take {generation} out."
        )
    moments: Iterable[int] = [source.generations]
    shows_whole_run = output.plot or output.extension in extensions_of("run", "film", "table")
    if not shows_whole_run:
        output.checked_count(source.generations, limits.FILES)
        moments = output.moments(source.generations)
        output = _one_of_series(output, source, find_extent)
    for moment in moments:
        path = fill_placeholders(output.path, {"generation": source.seeds[0].generation + moment})
        yield output.changed(path=path), moment


def _one_of_series(output: Output, source: PatternSource, find_extent: _ExtentFinder) -> Output:
    """The options for each file of a numbered series, such as `frame-{generation}.png`.

    Each file shows one generation, so the timing options are dropped. All the pictures get the
    same window, as the frames of a film do.
    """
    options = {name: value for name, value in vars(output).items() if name not in TIMING_OPTIONS}
    grid = source.seeds[0].grid
    has_window = output.window is not None or (grid and grid.finite)
    if run_kind_of(output).role != "pattern" and not has_window:
        extent = find_extent(_ExtentRequest(source.generations, output.every, output.growth))
        options["window"] = with_margin(extent.box, grid)
    return Output(**options)


def _open_sink(take: Take, closing: ExitStack) -> Sink:
    """Check an output's options and make its sink, which `closing` will close."""
    kind = run_kind_of(take.options)
    check_length(take.options, take.generations)
    kind.check_options(take.options, also=take._source.applied_options)
    sink = kind.open_sink(take)
    closing.callback(_close_quietly, sink)
    return sink


def _close_quietly(sink: Sink) -> None:
    with suppress(OSError):  # the error that stopped the run is the one to report
        sink.close()


def _preview(
    sink: Sink, source: PatternSource, progress: Progress, find_extent: _ExtentFinder
) -> Extent:
    """Make the preview runs that a sink asks for.

    Return the run's extent if the sink needs it, and otherwise an empty one.
    """
    if listeners := sink.preview_listeners():
        feed(source.preview_copy(), listeners, progress)
    if not sink.needs_run_extent():
        return Extent()
    options = sink.take.options
    lattices = tuple(map(options.lattice_of, source.seeds))
    request = _ExtentRequest(
        sink.take.generations, options.every, options.growth, tuple(options.sheet), lattices
    )
    return find_extent(request)


def _find_extent(source: PatternSource, progress: Progress, request: _ExtentRequest) -> Extent:
    """Run a copy of the source, to see how far its cells reach."""
    preview = source.preview_copy()
    timing = Output(every=request.every, growth=request.growth, sheet=request.sheet)
    extent = Extent()
    for moment in timing.moments(request.generations):
        _move(preview, moment, "Finding the extent", progress)
        patterns = preview.patterns()
        preview.runner.note_frame(patterns)
        for pattern, lattice in zip(patterns, request.lattices or itertools.repeat(SQUARE)):
            extent = extent.including(lattice.bounds(pattern))
    return extent


class _SinkFeeder:
    """Feeds a sink through the source's runner.

    A runner that saves checkpoints can then save the rows and patterns that the sink receives.
    """

    def __init__(self, sink: Sink, source: PatternSource) -> None:
        self._runner = source.runner
        self._path = Path(sink.take.options.path)
        self._receiver = self._runner.wrap_sink(sink)
        self._shows_cells = not isinstance(sink, SeriesSink)  # which needs only measures

    def moments(self) -> Iterable[int]:
        return self._receiver.moments()

    def add(self, patterns: Sequence[Pattern]) -> None:
        if self._shows_cells:
            self._runner.note_frame(patterns)
        with reporting_write_errors(self._path):
            self._receiver.add(patterns)


def _finish(sink: Sink, source: PatternSource, make_recipe: RecipeMaker) -> None:
    """Complete a sink's draft, and write the recipe into it if files of its kind hold one."""
    take = sink.take
    with reporting_write_errors(Path(take.options.path)):
        sink.finish()
        sink.close()
        if not run_kind_of(take.options).recipe:
            return
        recipe = make_recipe()
        if recipe and take.generations < source.generations:  # one file of a numbered series
            recipe = {**recipe, "generations": take.generations}
        stamp(take.path, take.options, recipe)


def _move(source: PatternSource, moment: int, task: str, progress: Progress) -> None:
    """Advance the source to a moment, reporting progress under the name `task`."""
    for reached in source.move_to(moment):
        progress(task, reached, source.generations)

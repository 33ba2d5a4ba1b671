"""One pass through a run that feeds every output, and keeps them only if all succeed."""

from __future__ import annotations

import heapq
import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from cellauto._catalogue.packing import pack_pattern
from cellauto._catalogue.saving import encode, writable_extensions
from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._errors import CellautoError, located, suggestion
from cellauto._files import PathLike, staged, user_path, writing
from cellauto._progress import Progress, silent
from cellauto._registry import EXPORTERS, higher_layer
from cellauto._render.options import Output
from cellauto._render.recipes import CARRIERS, embed
from cellauto._render.sink import Extent, Sink, Take
from cellauto._simulation import Simulation


@dataclass(frozen=True, slots=True)
class Animation:
    """A file that `Simulation.animate` wrote. It can be used wherever a path can."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str | None:
        page: str | None = higher_layer("_reports.notebook:media_html")(self.path)
        return page


class _PatternSink(Sink):
    """The last generation, as a pattern file."""

    _accepts = frozenset()

    def __init__(self, take: Take) -> None:
        super().__init__(take)
        if len(take.seeds) > 1:
            raise CellautoError("a pattern file holds one world, and several rules are running.")
        states = take.seeds[0]._rule.states if take.seeds[0]._rule else 2
        if states > 2 and take._options.path.lower().endswith((".cells", ".txt", ".lif", ".life")):
            raise CellautoError(
                f"this format holds two states, and the rule has {states}. Use .rle."
            )

    def moments(self) -> Iterable[int]:
        return [self.take.generations]

    def add(self, patterns: Sequence[Pattern]) -> None:
        self.take.path.write_bytes(encode(patterns[0], self.take._options.path))


def exporter_for(output: Output) -> Callable[[Take], Sink]:
    name = Path(output.path.lower())
    if Path(name.name.removesuffix(".gz")).suffix in (patterns := writable_extensions()):
        return _PatternSink
    exporter: Callable[[Take], Sink] | None = EXPORTERS.find(name.suffix)
    if exporter is None:
        known = [*(f".{extension}" for extension in EXPORTERS.names()), *patterns]
        raise CellautoError(
            f"cannot tell what to write from the extension {name.suffix!r}. "
            + suggestion(name.suffix, known)
        )
    return exporter


@dataclass
class Recording:
    """Simulations that run in step, and what is known about them."""

    simulations: Sequence[Simulation]
    generations: int
    captions: Sequence[str] = ()
    title: str = ""
    progress: Progress = silent
    probes: Mapping[str, Box] = field(default_factory=dict)
    head_start: Sequence[Pattern] = ()  # later generations of the same runs, from a checkpoint
    stepping: Callable[[Simulation, int], Iterator[int]] = Simulation._batches
    _extents: dict[object, Extent] = field(default_factory=dict)

    def write(
        self,
        outputs: Sequence[Output],
        place: Callable[[int], AbstractContextManager[None]] = lambda index: nullcontext(),
    ) -> None:
        """Run to the end. `place` says where in the input an output's mistake lies."""
        paths = [Path(output.path) for output in outputs]
        with ExitStack() as renames, ExitStack() as closing:
            sinks = []
            for index, (output, path) in enumerate(zip(outputs, paths)):
                with place(index), located(output.path):
                    exporter = exporter_for(output)
                    sinks.append(exporter(self._take(output, renames.enter_context(staged(path)))))
                    closing.callback(_close_quietly, sinks[-1])
                    output.require_only(sinks[-1]._accepts)
            origin = self.simulations[0].generation
            self._use_head_start(origin, sinks)
            wanted = heapq.merge(
                *(zip(s.moments(), itertools.repeat(i)) for i, s in enumerate(sinks))
            )
            for index, patterns in self._visit(self.simulations, origin, wanted):
                with writing(paths[index]):
                    sinks[index].add(patterns)
            for path, sink in zip(paths, sinks):
                with writing(path):
                    sink.finish()
                    sink.close()
                    _sign(sink.take, "run")

    def _take(self, output: Output, draft: Path) -> Take:
        seeds = [simulation.pattern for simulation in self.simulations]
        survey = partial(self._survey, output)
        threads = self.simulations[0]._job.threads
        return Take(
            draft,
            self.generations,
            seeds,
            output,
            survey,
            self.captions,
            self.title,
            threads,
            self.probes,
        )

    def _survey(self, output: Output) -> Extent:
        if (key := (output.every, output.growth)) not in self._extents:
            extent, copies = Extent(None, (1, 1)), [sim._copy() for sim in self.simulations]
            wanted = zip(output.moments(self.generations), itertools.repeat(0))
            for _, patterns in self._visit(copies, copies[0].generation, wanted):
                for pattern in patterns:
                    extent = extent.including(pattern.box)
            self._extents[key] = extent
        return self._extents[key]

    def _use_head_start(self, origin: int, sinks: Sequence[Sink]) -> None:
        if not self.head_start:
            return
        earliest = min(
            (next(iter(s.moments()), self.generations) for s in sinks), default=self.generations
        )
        if all(pattern.generation <= origin + earliest for pattern in self.head_start):
            for simulation, pattern in zip(self.simulations, self.head_start):
                simulation._skip_to(pattern)
        else:
            logging.getLogger("cellauto").warning(
                "An output shows earlier generations, so those are run again."
            )

    def _visit(
        self, simulations: Sequence[Simulation], origin: int, wanted: Iterable[tuple[int, int]]
    ) -> Iterator[tuple[int, list[Pattern]]]:
        """For each (moment, tag), run on to the moment and yield the tag and the patterns."""
        real = simulations is self.simulations
        task, stepping = (
            ("Running", self.stepping) if real else ("Finding the extent", Simulation._batches)
        )
        for moment, tag in itertools.chain(wanted, [(self.generations, -1)]):
            for simulation in simulations:
                before = sum(each.generation - origin for each in simulations)
                for done in stepping(simulation, origin + moment - simulation.generation):
                    self.progress(task, (before + done) // len(simulations), self.generations)
            if tag >= 0:
                yield tag, [simulation.pattern for simulation in simulations]


def _sign(take: Take, kind: str) -> None:
    if (extension := Path(take._options.path).suffix.lower()) in CARRIERS:
        recipe = {
            "kind": kind,
            "title": take._title,
            "generations": take.generations,
            "captions": take._captions,
            "probes": take._probes,
            "output": take._options.settings(),
            "seeds": [pack_pattern(seed) for seed in take.seeds],
        }
        embed(take.path, extension, recipe)


def _close_quietly(sink: Sink) -> None:
    with suppress(OSError):  # the error that stopped the run is the one to report
        sink.close()


def animate(
    sim: Simulation, path: PathLike, generations: int, options: dict[str, Any]
) -> Animation:
    Recording([sim], generations).write([Output.from_arguments({**options, "path": str(path)})])
    return Animation(user_path(path))


def save_picture(pattern: Pattern, path: Path, options: dict[str, Any]) -> None:
    output = Output.from_arguments({**options, "path": str(path)})
    extent = Extent(None, (1, 1)).including(pattern.box)
    with staged(path) as draft, writing(path):
        sink = exporter_for(output)(Take(draft, 0, [pattern], output, lambda: extent))
        output.require_only(sink._accepts)
        sink.add([pattern])
        sink.finish()
        _sign(sink.take, "picture")

"""One pass through a run that feeds every output, and keeps them only if all succeed."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from cellauto._catalogue.packing import Packed, pack_pattern
from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._errors import located
from cellauto._files import staged, writing
from cellauto._progress import Progress, silent
from cellauto._render.exporters import check_length, exporter_for
from cellauto._render.measures import MeasuringSink
from cellauto._render.options import Output
from cellauto._render.recipes import CARRIERS, embed
from cellauto._render.runner import Runner
from cellauto._render.sink import Extent, Sink, Take
from cellauto._simulation import Simulation


@dataclass
class Recording:
    """Simulations that run in step, and what is known about them."""

    simulations: Sequence[Simulation]
    generations: int
    captions: Sequence[str] = ()
    title: str = ""
    progress: Progress = silent
    probes: Mapping[str, Box] = field(default_factory=dict)
    runner: Runner = field(default_factory=Runner)
    _extents: dict[object, Extent] = field(default_factory=dict)

    def write(
        self,
        outputs: Sequence[Output],
        place: Callable[[int], AbstractContextManager[None]] = lambda index: nullcontext(),
        last_of_all: Callable[[], None] = lambda: None,
    ) -> None:
        """Run to the end. `place` says where in the input an output's mistake lies.

        The files take their names only if `last_of_all` succeeds too.
        """
        paths = [Path(output.path) for output in outputs]
        with ExitStack() as renames, ExitStack() as closing:
            sinks = []
            for index, (output, path) in enumerate(zip(outputs, paths)):
                with place(index), located(output.path):
                    check_length(output, self.generations)
                    exporter = exporter_for(output)
                    sinks.append(exporter(self._take(output, renames.enter_context(staged(path)))))
                    closing.callback(_close_quietly, sinks[-1])
                    output.require_only(sinks[-1]._accepts)
            fed = [self.runner.feeding(sink) for sink in sinks]
            wanted = [zip(sink.moments(), itertools.repeat(i)) for i, sink in enumerate(fed)]
            for index, patterns in self._visit("Running", self.simulations, heapq.merge(*wanted)):
                if not isinstance(sinks[index], MeasuringSink):
                    self.runner.showing(patterns)
                with writing(paths[index]):
                    fed[index].add(patterns)
            packed = cache(lambda: [pack_pattern(seed) for seed in sinks[0].take.seeds])
            for path, sink in zip(paths, sinks):
                with writing(path):
                    complete(sink, "run", packed)
            last_of_all()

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
            for _, patterns in self._visit("Finding the extent", copies, wanted):
                self.runner.showing(patterns)
                for pattern in patterns:
                    extent = extent.including(pattern.box)
            self._extents[key] = extent
        return self._extents[key]

    def _visit(
        self, task: str, simulations: Sequence[Simulation], wanted: Iterable[tuple[int, int]]
    ) -> Iterator[tuple[int, list[Pattern]]]:
        """For each (moment, tag), run on to the moment and yield the tag and the patterns."""
        origin = simulations[0].generation
        for moment, tag in itertools.chain(wanted, [(self.generations, -1)]):
            for world, simulation in enumerate(simulations):
                before = sum(each.generation - origin for each in simulations)
                gap = origin + moment - simulation.generation
                for done in self.runner.advance(world, simulation, gap):
                    self.progress(task, (before + done) // len(simulations), self.generations)
            if tag >= 0:
                yield tag, [simulation.pattern for simulation in simulations]


def complete(sink: Sink, kind: str, packed_seeds: Callable[[], list[Packed]]) -> None:
    """Finish the file, and put the recipe in it if it is of a kind that can carry one."""
    sink.finish()
    sink.close()
    take = sink.take
    if (extension := take._options.extension) in CARRIERS:
        recipe = {
            "kind": kind,
            "title": take._title,
            "generations": take.generations,
            "captions": take._captions,
            "probes": take._probes,
            "output": take._options.settings(),
            "seeds": packed_seeds(),
        }
        embed(take.path, extension, recipe)


def _close_quietly(sink: Sink) -> None:
    with suppress(OSError):  # the error that stopped the run is the one to report
        sink.close()

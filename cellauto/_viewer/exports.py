"""Files made from what is on screen. They go to the page, and never to a path that it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.quadtree import Quadtree
from cellauto._outputs.loop import rendered
from cellauto._outputs.options import output_at
from cellauto._patterns.embedded_sections import rule_section
from cellauto._patterns.saving import encode
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import Simulations
from cellauto._support import limits
from cellauto._support.errors import CellautoError
from cellauto._viewer.literal_yaml import literal_dump

_LEAST_FILMED, _MOST_FRAMES = 100, 300


def as_text(pattern: Pattern) -> str:
    """RLE, unless only a macrocell could hold it."""
    vast = isinstance(pattern._plane.store.plain, Quadtree) and pattern.population > 200_000
    return encode(pattern, "pattern.mc" if vast else "pattern.rle").decode()


class Run(NamedTuple):
    """A world as it was last edited, and the generation that it has reached."""

    seed: Pattern
    reached: int
    random_seed: int = 0

    @property
    def generations(self) -> int:
        return self.reached - self.seed.generation


def _film_options(seed: Pattern, generations: int, window: Box) -> dict[str, Any]:
    if seed._running_rule.one_dimensional:
        return {}
    return {"window": list(window), "every": -(-max(generations, 1) // _MOST_FRAMES)}


def experiment(runs: Sequence[Run], window: Box) -> tuple[str, bytes]:
    """The name and content of a file that runs from the last edit to the present."""
    seeds = [as_text(run.seed) for run in runs]
    if sum(map(len, seeds)) < limits.YAML_BYTES.most // 2:  # it grows as it is indented
        return "viewed.yaml", _settings(runs, seeds, window)
    names = [f"seed-{n}.{'mc' if s.startswith('[M2]') else 'rle'}" for n, s in enumerate(seeds, 1)]
    with ZipFile(archive := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as files:
        files.writestr("viewed.yaml", _settings(runs, names, window))
        for name, text in zip(names, seeds):
            files.writestr(name, text)
    return "viewed.zip", archive.getvalue()


def _settings(runs: Sequence[Run], seeds: Sequence[str], window: Box) -> bytes:
    first = runs[0]
    worlds = [
        {**({} if rule_section(run.seed._rule) else {"rule": run.seed.rule}), "seed": seed}
        for run, seed in zip(runs, seeds)
    ]
    film = {"path": "viewed.gif", **_film_options(first.seed, first.generations, window)}
    settings = {
        "version": 1,
        **({"random_seed": first.random_seed} if first.random_seed else {}),
        "generations": first.generations,
        "outputs": [film] if runs[1:] else [film, "viewed.rle"],
        **({"rules": worlds} if runs[1:] else worlds[0]),
    }
    return literal_dump(settings).encode()


@dataclass
class Filming:
    """A film that another thread makes, while the page watches it or calls it off."""

    share: float = 0
    cancelled: bool = False
    ended: bool = False

    def film(self, runs: Sequence[Run], window: Box, extension: str) -> bytes:
        """From the last edit to the present, or for longer if that is too short to watch."""
        try:
            generations = max(runs[0].generations, _LEAST_FILMED)
            captions = [str(run.seed.rule) for run in runs] if runs[1:] else []
            sims = [Simulation(run.seed, random_seed=run.random_seed) for run in runs]
            options = _film_options(runs[0].seed, generations, window)
            source = Simulations(sims, generations=generations, captions=captions)
            film = rendered(source, output_at(f"film.{extension}", options), self._note)
            self._note("Saving", 1, 1)
            return film
        finally:
            self.ended = True

    def _note(self, task: str, done: int, total: int) -> None:
        if self.cancelled:
            raise CellautoError("Saving was cancelled.")
        self.share = done / max(total, 1)

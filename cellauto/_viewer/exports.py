"""Files made from what is on screen: a pattern's text, an experiment file, or a film.

They are returned as data for the page to download, and never written to a path that the page names.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import yaml

from cellauto._core.box import Box
from cellauto._core.pattern import Pattern
from cellauto._core.quadtree import Quadtree
from cellauto._outputs.loop import render_to_bytes
from cellauto._outputs.options import output_at
from cellauto._patterns.embedded_sections import rule_section
from cellauto._patterns.saving import encode
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import Simulations
from cellauto._support import limits
from cellauto._support.errors import CellautoError

_LARGEST_QUADTREE_AS_RLE = 200_000  # live cells
_SHORTEST_FILM = 100  # generations
_MOST_FRAMES = 300  # a longer run skips generations between its frames


def pattern_text(pattern: Pattern) -> str:
    """A pattern as RLE, or in Golly's macrocell format if it is too large for that."""
    is_quadtree = isinstance(pattern._plane.store.plain, Quadtree)
    is_vast = is_quadtree and pattern.population > _LARGEST_QUADTREE_AS_RLE
    return encode(pattern, "pattern.mc" if is_vast else "pattern.rle").decode()


class ViewedRun(NamedTuple):
    """The run that leads to what is on screen."""

    seeds: Sequence[Pattern]  # each world as it was last edited
    generations: int  # since that edit
    random_seed: int
    window: Box  # the cells in view


def experiment_file(run: ViewedRun) -> tuple[str, bytes]:
    """The name and content of an experiment file that repeats a run.

    Seeds that are too large to go inside it go beside it, in a .zip.
    """
    texts = [pattern_text(seed) for seed in run.seeds]
    if sum(map(len, texts)) < limits.YAML_BYTES.most // 2:  # half leaves room for indenting
        return "viewed.yaml", _experiment_yaml(run, texts)
    seed_files = {}
    for number, text in enumerate(texts, 1):
        extension = "mc" if text.startswith("[M2]") else "rle"  # how a macrocell file begins
        seed_files[f"seed-{number}.{extension}"] = text
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("viewed.yaml", _experiment_yaml(run, list(seed_files)))
        for name, text in seed_files.items():
            archive.writestr(name, text)
    return "viewed.zip", content.getvalue()


def _experiment_yaml(run: ViewedRun, sources: Sequence[str]) -> bytes:
    """The experiment, where `sources` has each seed's text or the name of its file."""
    worlds = [_world_keys(seed, source) for seed, source in zip(run.seeds, sources)]
    film = {"path": "viewed.gif", **_film_options(run, run.generations)}
    document: dict[str, Any] = {"version": 1}
    if run.random_seed:
        document["random_seed"] = run.random_seed
    document["generations"] = run.generations
    if len(worlds) > 1:
        document |= {"outputs": [film], "rules": worlds}
    else:
        document |= {"outputs": [film, "viewed.rle"], **worlds[0]}
    text = yaml.dump(
        document, Dumper=_BlockDumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    return text.encode()


def _world_keys(seed: Pattern, source: str) -> dict[str, Any]:
    """One world's keys in the experiment file. `source` is its seed's text or file name."""
    if rule_section(seed._rule):  # the seed's text holds the whole rule
        return {"seed": source}
    return {"rule": seed.rule, "seed": source}


class _BlockDumper(yaml.SafeDumper):
    """Writes readable YAML: no aliases, and text of several lines, such as RLE, as a block."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_BlockDumper.add_representer(str, _BlockDumper.represent_text)


def _film_options(run: ViewedRun, generations: int) -> dict[str, Any]:
    """The window and the gap between frames. A 1-D rule's film keeps the defaults."""
    if run.seeds[0]._running_rule.one_dimensional:
        return {}
    every = (max(generations, 1) + _MOST_FRAMES - 1) // _MOST_FRAMES
    return {"window": list(run.window), "every": every}


@dataclass
class FilmExport:
    """The making of one film. One thread renders it, while another watches or cancels it."""

    share_done: float = 0
    cancelled: bool = False
    ended: bool = False

    def render(self, run: ViewedRun, extension: str) -> bytes:
        """Film a run, and return the file's content. A run too short to watch is extended."""
        try:
            generations = max(run.generations, _SHORTEST_FILM)
            captions = [str(seed.rule) for seed in run.seeds] if len(run.seeds) > 1 else []
            sims = [Simulation(seed, random_seed=run.random_seed) for seed in run.seeds]
            source = Simulations(sims, generations=generations, captions=captions)
            output = output_at(f"film.{extension}", _film_options(run, generations))
            film = render_to_bytes(source, output, self._on_progress)
            self._on_progress("Saving", 1, 1)  # in case it was cancelled at the last moment
            return film
        finally:
            self.ended = True

    def _on_progress(self, task: str, done: int, total: int) -> None:
        if self.cancelled:
            raise CellautoError("Saving was cancelled.")
        self.share_done = done / max(total, 1)

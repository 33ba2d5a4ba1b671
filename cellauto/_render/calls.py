"""What `Simulation.animate` and `save_pattern` call to make one picture or film."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellauto._catalogue.packing import pack_pattern
from cellauto._core.pattern import Pattern
from cellauto._files import PathLike, staged, user_path, writing
from cellauto._registry import higher_layer
from cellauto._render.exporters import exporter_for
from cellauto._render.options import Output
from cellauto._render.recording import Recording, complete
from cellauto._render.sink import Extent, Take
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
        with closing(sink):
            output.require_only(sink._accepts)
            sink.add([pattern])
            complete(sink, "picture", lambda: [pack_pattern(pattern)])

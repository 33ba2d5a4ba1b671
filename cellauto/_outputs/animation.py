"""Pictures and films from Python, and how they show in a notebook."""

import base64
import html
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from numpy.typing import ArrayLike

from cellauto._core.pattern import Pattern, whole_box
from cellauto._outputs.array_stack import is_stack, write_stack
from cellauto._outputs.exporters import exporter_for
from cellauto._outputs.loop import rendered, write_output
from cellauto._outputs.options import OutputOptions, output_at
from cellauto._outputs.spool import spooled
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import Simulations, still
from cellauto._support.errors import CellautoError
from cellauto._support.files import PathLike, require_writable

_MEDIA = {
    ".gif": "image/gif",
    ".png": "image/png",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
    ".mp4": "video/mp4",
}


@dataclass(frozen=True, slots=True)
class Animation:
    """A file that `animate` wrote. It can be used wherever a path can."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str | None:
        if (kind := _MEDIA.get(self.path.suffix.lower())) is None or not self.path.is_file():
            return None
        source = data_uri(kind, self.path.read_bytes())
        if kind.startswith("video"):
            return f'<video src="{source}" controls autoplay loop muted></video>'
        return f'<img src="{source}" alt="{html.escape(self.path.name)}">'


def animate(
    frames: Iterable[Pattern | ArrayLike], path: PathLike, **options: Unpack[OutputOptions]
) -> Animation:
    """Write arrays or patterns, a frame each, as a .gif, an .mp4 or any other output.

    The options are those of an output in an experiment file: `fps`, `scale`, `palette`...
    Arrays must all have one shape. Flat ones make a space-time diagram.
    An .npy file gets all the frames, as an array [frame, y, x].
    """
    exporter_for(output := output_at(path, options))
    require_writable(Path(path))  # before the frames are used up
    with tempfile.TemporaryFile() as file:
        write = write_stack if is_stack(output) else write_output
        return Animation(write(spooled(frames, file), output))


def animate_run(
    sim: Simulation, path: PathLike, generations: int, options: Mapping[str, Any]
) -> Animation:
    source = Simulations([sim], generations=generations)
    return Animation(write_output(source, output_at(path, options)))


def save_picture(pattern: Pattern, path: PathLike, options: Mapping[str, Any]) -> None:
    output, source = output_at(path, options), still(pattern)
    if output.sheet or output.loop:  # these say for themselves how far to run
        source = Simulations([Simulation(pattern)], generations=max(output.sheet, default=0))
    elif output.trail or output.inset:
        raise CellautoError(
            "a pattern has no past for a trail or an inset. Use `Simulation.animate`."
        )
    write_output(source, output)


def pattern_png(pattern: Pattern) -> bytes:
    side = max(whole_box(pattern)[2:])
    options = {"size": min(480, 16 * (side + 4)), "grid_lines": side < 60}
    return rendered(still(pattern), output_at("pattern.png", options))


def data_uri(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"

"""Making pictures and films from Python, and showing them in a notebook.

`Simulation.animate`, `save_pattern` and a pattern's notebook picture all lie in lower layers.
This is the one module of `_outputs` that they call. Each function here wraps its frames, simulation
or pattern as a source, and hands that to the output loop.
"""

import base64
import html
import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from numpy.typing import ArrayLike

from cellauto._core.pattern import Pattern, whole_box
from cellauto._outputs.array_stack import is_stack, write_stack
from cellauto._outputs.kinds import extensions_of, find_exporter, find_kind, run_kind_of
from cellauto._outputs.loop import render_to_bytes, write_output
from cellauto._outputs.options import OutputOptions, output_at
from cellauto._outputs.spool import spool_frames
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import Simulations, still_source
from cellauto._support.errors import CellautoError
from cellauto._support.files import PathLike, require_writable

# A pattern's picture in a notebook.
_NOTEBOOK_SIDE = 480  # pixels at most
_NOTEBOOK_SCALE = 16  # pixels a cell at most
_NOTEBOOK_MARGINS = 4  # cells, on both sides together
_GRID_LINES_BELOW = 60  # a pattern with fewer cells a side than this gets grid lines


@dataclass(frozen=True, slots=True)
class Animation:
    """A file that `animate` or `replay` wrote. It works as a path, and a notebook shows it."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str | None:
        kind = find_kind("run", self.path.suffix.lower())
        if kind is None or kind.media_type is None or not self.path.is_file():
            return None
        source = data_uri(kind.media_type, self.path.read_bytes())
        if kind.media_type.startswith("video"):
            return f'<video src="{source}" controls autoplay loop muted></video>'
        return f'<img src="{source}" alt="{html.escape(self.path.name)}">'


def animate(
    frames: Iterable[Pattern | ArrayLike], path: PathLike, **options: Unpack[OutputOptions]
) -> Animation:
    """Write arrays or patterns, a frame each, as a .gif, an .mp4 or any other output.

    The options are those of an output in an experiment file: `fps`, `scale`, `palette`...
    Arrays must all have one shape. Those of one row make a space-time diagram.
    An .npy file gets all the frames, as an array [frame, y, x].
    """
    if not isinstance(path, str | os.PathLike):
        raise CellautoError("animate takes the frames and then a path: animate(frames, 'a.gif').")
    output = output_at(path, options)
    # Find a bad extension or folder before the frames are used up.
    run_kind_of(output)
    require_writable(Path(path))
    write = write_stack if is_stack(output) else write_output
    with tempfile.TemporaryFile() as file:
        return Animation(write(spool_frames(frames, file), output))


def animate_run(
    sim: Simulation, path: PathLike, generations: int, options: Mapping[str, Any]
) -> Animation:
    """Run a simulation on, and write one output of the run. This is `Simulation.animate`."""
    source = Simulations([sim], generations=generations)
    return Animation(write_output(source, output_at(path, options)))


def is_picture(extension: str) -> bool:
    """Whether `save_picture` can write a file with this extension."""
    return extension not in extensions_of("run", "table") and find_exporter(extension) is not None


def save_picture(pattern: Pattern, path: PathLike, options: Mapping[str, Any]) -> None:
    """Draw a pattern, for `save_pattern`.

    With `sheet` (several generations side by side) or `loop` (a film of whole periods), the pattern
    is run as far as the picture needs.
    """
    output = output_at(path, options)
    if output.sheet or output.loop:
        generations = max(output.sheet, default=0)
        write_output(Simulations([Simulation(pattern)], generations=generations), output)
    elif output.trail or output.inset:
        raise CellautoError(
            "a pattern has no past for a trail or an inset. Use `Simulation.animate`."
        )
    else:
        write_output(still_source(pattern), output)


def pattern_png(pattern: Pattern) -> bytes:
    """The picture that a notebook shows for a pattern."""
    box = whole_box(pattern)
    side = max(box.width, box.height)
    size = min(_NOTEBOOK_SIDE, _NOTEBOOK_SCALE * (side + _NOTEBOOK_MARGINS))
    options = {"size": size, "grid_lines": side < _GRID_LINES_BELOW}
    return render_to_bytes(still_source(pattern), output_at("pattern.png", options))


def data_uri(media_type: str, data: bytes) -> str:
    """A URL that holds a file's content, to go inside a page."""
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"

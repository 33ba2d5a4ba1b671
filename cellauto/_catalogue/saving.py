"""Writing a pattern to a file, in Golly's conventions."""

import gzip
from dataclasses import replace
from pathlib import Path
from typing import Any

from cellauto import _limits
from cellauto._catalogue.loading import golly_background
from cellauto._catalogue.rules import DEFAULT_RULE
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import RawPattern
from cellauto._core.store import Raster
from cellauto._errors import CellautoError, brief, located, warn
from cellauto._families.functions import Tabulated
from cellauto._files import PathLike, write_whole
from cellauto._formats import npy
from cellauto._registry import FORMATS, higher_layer


def save_pattern(pattern: Pattern, path: PathLike, **options: Any) -> None:
    """Save in the format that the extension names: .rle, .mc, .cells, .lif, .npy or .png.

    Add .gz to compress it. A .png takes the picture options, such as `scale` and `palette`.
    """
    if not isinstance(pattern, Pattern):
        raise CellautoError(f"save_pattern takes a Pattern and then a path, not {brief(pattern)}.")
    path = Path(path)
    if path.suffix.lower() == ".png":
        higher_layer("_render.recording:save_picture")(pattern, path, options)
        return
    with located(str(path)):
        if options:
            raise CellautoError(f"only a .png takes options such as {next(iter(options))}.")
        data = encode(pattern, path.name)
    write_whole(path, data)


def writable_extensions() -> dict[str, Any]:
    return {
        extension: kind
        for _, kind in FORMATS.items()
        if hasattr(kind, "write") or kind is npy
        for extension in kind.extensions
    }


def encode(pattern: Pattern, file_name: str) -> bytes:
    name = file_name.lower()
    if name.endswith(".gz"):
        return gzip.compress(encode(pattern, name.removesuffix(".gz")), 6, mtime=0)
    kinds = writable_extensions()
    if (kind := kinds.get(extension := Path(name).suffix)) is None:
        raise CellautoError(
            f"cannot save a pattern as {extension!r}. Use {', '.join(kinds)} or .png."
        )
    data: bytes = npy.write_true_states(pattern) if kind is npy else kind.write(_raw(pattern))
    if len(data) > _limits.FILE_BYTES.most or data.count(b"\n") > _limits.FILE_LINES.most:
        warn(f"{file_name} is past the size that cellauto reads back. Macrocell (.mc) is smaller.")
    return data


def _raw(pattern: Pattern) -> RawPattern:
    if pattern._rule and isinstance(pattern._rule._definition, Tabulated):
        warn(f"A file cannot hold the function {pattern.rule}. Give the rule again when loading.")
        pattern = replace(pattern, _rule=None)
    plane, rule, grid = pattern._plane, pattern._rule, pattern.grid
    assumed = golly_background(rule, pattern.generation) if rule else 0
    background, size = pattern.background, None
    if grid and grid.width and grid.height:
        size = grid.width, grid.height
        grid._require_inside(pattern.box)
        background = assumed if grid.edges != "dead" or pattern._beyond is None else pattern._beyond
        if background:
            cells = pattern.to_array(pattern._whole())
            cells ^= background
            plane = Plane(Raster(cells))
    if background != assumed:
        warn(
            f"Under {rule}, Golly takes empty space at generation {pattern.generation} to be "
            f"state {assumed}, and here it is {background}. "
            "Only cellauto will read this file rightly."
        )
    text = rule._definition._in_files() if rule else None
    if grid:
        plane, text = plane.moved(*grid._golly_corner), f"{text or DEFAULT_RULE}:{grid}"
    states = max(rule.states if rule else 2, plane.store.top_state + 1)
    raw = RawPattern(Pattern(plane), text, pattern.generation, size, states)
    return raw if background == assumed else replace(raw, _background=background)

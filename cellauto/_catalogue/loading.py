"""From a name, a path or text to a pattern, with Golly's conventions undone."""

import os
import re
from dataclasses import replace
from pathlib import Path

from cellauto._catalogue.entries import find_pattern, named_patterns
from cellauto._catalogue.golly import golly_pattern
from cellauto._catalogue.rules import resolve_rule
from cellauto._core.box import Box
from cellauto._core.grid import Grid
from cellauto._core.pattern import Pattern
from cellauto._core.plane import Plane
from cellauto._core.raw import Format, RawPattern, Source
from cellauto._core.rule import Rule
from cellauto._core.store import Raster
from cellauto._errors import CellautoError, brief, located, suggestion
from cellauto._files import PathLike, is_file, no_such_file, read_bytes
from cellauto._formats import apgcode, plaintext, rle
from cellauto._formats.lines import numbered
from cellauto._registry import FORMATS


def load_pattern(source: PathLike) -> Pattern:
    """Load a catalogue name, a file, `golly:PATH`, an apgcode, or RLE or picture text.

    A file's format is told from its content.
    """
    return resolve_pattern(source)


def resolve_pattern(
    source: PathLike, folder: Path | None = None, rule: Rule | None = None
) -> Pattern:
    """`load_pattern`, with paths relative to `folder`. `rule` stands in for a missing rule file."""
    if not isinstance(source, str | os.PathLike):
        raise CellautoError(f"a pattern is a name, a path or text, not {brief(source)}.")
    if path := pattern_file(source, folder):
        with located(str(path)):
            return _applied(_read(Source(read_bytes(path)), path.name), path.parent, rule)
    text = str(source)
    content = Source(text.encode(errors="replace"))
    if "\n" in text.strip() or any(kind.recognises(content) for kind in (rle, plaintext, apgcode)):
        return _applied(_read(content, ""), folder, rule)
    if entry := find_pattern(text):
        return _applied(replace(rle.read(Source(entry.rle.encode())), rule=entry.rule), None, None)
    if re.search(r"[./\\]", text):
        raise no_such_file((folder or Path()) / text.strip())
    hint = suggestion(
        text,
        (name for entry in named_patterns() for name in (entry.name, *entry.aliases)),
        "Give a file, RLE text, or a name from `cellauto list patterns`.",
    )
    raise CellautoError(f"unknown pattern {brief(text)}. {hint}")


def pattern_file(source: PathLike, folder: Path | None) -> Path | None:
    """The file that a source names, if it names one."""
    text = os.fspath(source)
    if text.lower().startswith("golly:"):
        return golly_pattern(text[len("golly:") :].strip())
    path = (folder or Path()) / os.path.expanduser(text)  # noqa: PTH111 (Path's can raise)
    if is_file(path):
        return path
    if not isinstance(source, str):
        raise no_such_file(path)
    return None


def pattern_from_bytes(data: bytes, name: str = "", rule: Rule | None = None) -> Pattern:
    """Load a file's unpacked content, without ever taking it for a path."""
    return _applied(_read(Source(data), name), None, rule)


def _read(source: Source, file_name: str) -> RawPattern:
    if re.match(r"(?i)\s*<(?:!doctype|html|head|body|\?xml)", source.text):
        raise CellautoError("this is an HTML page, not a pattern. Download the raw file instead.")
    able = {name: kind for name, kind in FORMATS.items() if _recognises(name, kind, source)}
    if not able:
        raise _unrecognised(source)
    stem = file_name.lower().removesuffix(".gz")
    named = {name: kind for name, kind in able.items() if stem.endswith(tuple(kind.extensions))}
    if len(able := named or able) > 1:
        raise CellautoError(
            f"the content could be {' or '.join(able)}. Give the file that format's extension."
        )
    (kind,) = able.values()
    raw: RawPattern = kind.read(source)
    return raw


def _recognises(name: str, kind: Format, source: Source) -> bool:
    try:
        return kind.recognises(source)
    except Exception as error:
        if not FORMATS.is_plugin(name):
            raise
        FORMATS.report_broken(name, error)
        return False


def _unrecognised(source: Source) -> CellautoError:
    if source.data and not source.text:
        return CellautoError("this is binary data, in no known pattern format.")
    lines = numbered(source.text)
    number, line = next(((n, line) for n, line in lines if not line.startswith("#")), (0, ""))
    if not line:
        comments = " but for comments" if source.text.strip() else ""
        return CellautoError(f"the file is empty{comments}. If it was downloaded, fetch it again.")
    return CellautoError(
        f"line {number}: {brief(line)} is in no known pattern format. "
        f"The formats are {', '.join(FORMATS.names())}."
    )


def _applied(raw: RawPattern, folder: Path | None, stand_in: Rule | None) -> Pattern:
    """Give raw cells their rule, grid, place and true states."""
    if raw.generation < 0:
        raise CellautoError(f"the generation is {raw.generation}, but it cannot be negative.")
    if raw.rule is None:
        return replace(raw.cells, generation=raw.generation)
    with located(f"its rule {brief(raw.rule)}"):
        rule = _file_rule(raw.rule, folder, stand_in)
    plane, grid = raw.cells._plane, rule.grid
    background = (
        golly_background(rule, raw.generation) if raw._background is None else raw._background
    )
    if background >= rule.states:
        raise CellautoError(f"the background {background} is not a state of the rule {rule}.")
    if not background or rule.states == 2:
        require_states(plane.store.top_state, rule)
    if grid:
        plane = _on_grid(plane, raw.size, grid)
    pattern = Pattern(plane, replace(rule, grid=None), grid, raw.generation, background)
    return in_true_states(pattern, grid) if grid and grid._finite else pattern


def _file_rule(text: str, folder: Path | None, stand_in: Rule | None) -> Rule:
    name, colon, suffix = text.partition(":")
    if stand_in and name.strip() == stand_in._definition._in_files():
        return replace(stand_in, grid=resolve_rule(f"B3/S23{colon}{suffix}").grid)
    if ".rule" in text.lower():
        raise CellautoError("a pattern names its rule without a folder or `.rule`.")
    return resolve_rule(text, folder=folder)


def _on_grid(plane: Plane, size: tuple[int, int] | None, grid: Grid) -> Plane:
    if size and (box := plane.box):
        if Box(0, 0, *size).overlap(box) != box or any(
            side and declared > side for declared, side in zip(size, (grid.width, grid.height))
        ):  # a header's size need not be right
            plane, size = plane.placed(0, 0), (box.width, box.height)
        plane = plane.moved(-(size[0] // 2), -(size[1] // 2))
    x, y = grid._golly_corner
    plane = plane.moved(-x, -y)
    grid._require_inside(plane.box)
    return plane


def golly_background(rule: Rule, generation: int) -> int:
    """The state that a file's dead cells stand for: Golly stores B0 worlds inverted."""
    form = rule._form
    if form.states == 2 and form._after_uniform == [1, 1] and not rule._one_dimensional:
        return 1
    return form._background_after(0, generation)


def in_true_states(pattern: Pattern, grid: Grid) -> Pattern:
    """A pattern as a finite grid holds it: on a background of 0, the old one lying beyond."""
    plane = pattern._plane
    if pattern.background:
        plane = Plane(Raster(pattern.to_array(grid._framing(Box(0, 0, 0, 0)))))
    return replace(pattern, _plane=plane, background=0, _beyond=pattern.background)


def require_states(top_state: int, rule: Rule) -> None:
    if top_state >= rule.states:
        raise CellautoError(
            f"the pattern has state {top_state}, but the rule {brief(str(rule))} has "
            f"{rule.states} states, 0 to {rule.states - 1}. Name the rule it was made for."
        )

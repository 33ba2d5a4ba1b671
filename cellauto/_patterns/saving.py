"""Writing a pattern to a file, in the format that its extension names.

The formats themselves are in `formats`. This module adds what it takes for Golly and LifeViewer
to run the file as we do, and warns where they cannot.

HROT (higher-range outer totalistic) is their notation for rules such as `R2,C2,S5-12,B6-9,NL`. It
is the only spelling in which Golly reads a triangular rule, so files use it where they can.
"""

from __future__ import annotations

import gzip
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from cellauto._core.box import Box
from cellauto._core.file_formats import RawPattern
from cellauto._core.forms import uniform_successors
from cellauto._core.grid import Grid, golly_corner, grid_contains
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule, is_stochastic
from cellauto._patterns.conventions import as_touching_triangles, rule_in_files, suits_hrot, to_raw
from cellauto._patterns.embedded_sections import rule_section
from cellauto._patterns.formats import life, macrocell, npy, plaintext, rle
from cellauto._patterns.formats.lines import note_lines
from cellauto._patterns.lifeviewer import (
    EDGE_COMMENT,
    ODD_RULE_NOTE,
    ROLL_NOTES,
    Offset,
    depends_on_parity,
    flips_empty_space,
    from_odd_generation,
    padding_for,
    roll_for,
    roll_torus,
    runs_the_same,
)
from cellauto._rules.families.non_totalistic import NonTotalistic
from cellauto._rules.families.totalistic import Totalistic
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn
from cellauto._support.files import PathLike, write_atomically
from cellauto._support.registry import FORMATS

if TYPE_CHECKING:
    from cellauto._outputs.options import OutputOptions

_GZIP_LEVEL = 6


def save_pattern(pattern: Pattern, path: PathLike, **options: Unpack[OutputOptions]) -> None:
    """Save in the format that the extension names: .rle, .mc, .cells, .lif, .npy or a picture's.

    Add .gz to compress a pattern file. A picture takes an output's options, such as `scale` and
    `palette`; with `sheet` or `loop`, the pattern is run as far as those need.
    """
    if not isinstance(pattern, Pattern):
        raise CellautoError(
            f"save_pattern takes a Pattern and then a path, not {short_repr(pattern)}."
        )
    path = Path(path)
    if not is_pattern_file(path.name):
        from cellauto._outputs.animation import is_picture, save_picture

        if is_picture(path.suffix.lower()):
            save_picture(pattern, path, options)
            return
    with errors_at(str(path)):
        if options:
            raise CellautoError(
                f"only a picture, such as a .png, takes options such as {next(iter(options))}."
            )
        data = encode(pattern, path.name)
    write_atomically(path, data)


def writable_formats() -> dict[str, Any]:
    """The pattern formats that can be written, by extension."""
    return {
        extension: file_format
        for _, file_format in FORMATS.items()
        if hasattr(file_format, "write") or file_format is npy
        for extension in file_format.extensions
    }


def is_pattern_file(path: str) -> bool:
    """Whether a path ends in the extension of a writable format, with or without .gz."""
    name = Path(path.lower()).name.removesuffix(".gz")
    return Path(name).suffix in writable_formats()


def encode(pattern: Pattern, file_name: str) -> bytes:
    """The content of a pattern file. Its name chooses the format, and appears in warnings."""
    name = file_name.lower()
    if name.endswith(".gz"):
        return gzip.compress(encode(pattern, name.removesuffix(".gz")), _GZIP_LEVEL, mtime=0)
    file_format = _format_for(Path(name).suffix)
    data = _encode_cells(pattern, file_format, file_name)
    rule = pattern._rule
    if rule and file_format in (rle, macrocell):
        reason = _why_golly_refuses(rule, pattern.grid, in_macrocell=file_format is macrocell)
        if reason:
            warn(f"Golly cannot open {file_name}: {reason}")
    if file_format in (rle, macrocell, plaintext, life):
        data += rule_section(rule)
    if len(data) > limits.FILE_BYTES.most or data.count(b"\n") > limits.FILE_LINES.most:
        warn(f"{file_name} is past the size that cellauto reads back. Macrocell (.mc) is smaller.")
    return data


def _format_for(extension: str) -> Any:
    formats = writable_formats()
    if extension not in formats:
        raise CellautoError(
            f"cannot save a pattern as {extension!r}. Use {', '.join(formats)}, "
            "or a picture such as .png or .svg."
        )
    return formats[extension]


def _encode_cells(pattern: Pattern, file_format: Any, file_name: str) -> bytes:
    rule = pattern._rule
    if file_format is npy:
        return npy.write_true_states(pattern)
    if file_format is rle and rule and depends_on_parity(rule):
        return _aligned_rle(to_raw(pattern), rule, pattern.grid)
    data: bytes
    if file_format is plaintext and rule and _needs_position(pattern, rule):
        data = plaintext.write(to_raw(pattern), with_position=True)
        warn(
            f"{file_name} cannot hold where the pattern stands, on which {rule} depends, "
            "except in a comment that only cellauto reads. Use .rle."
        )
    else:
        data = file_format.write(to_raw(pattern))
    return data


def _needs_position(pattern: Pattern, rule: Rule) -> bool:
    """Whether a pattern's future depends on its place, and no finite grid fixes that."""
    is_finite = pattern.grid is not None and pattern.grid.finite
    return (rule._definition.has_parity() or is_stochastic(rule)) and not is_finite


def _aligned_rle(raw: RawPattern, rule: Rule, grid: Grid | None) -> bytes:
    """RLE under a rule with a parity, arranged so that LifeViewer runs it as we do.

    LifeViewer ignores a file's generation and position. So at an odd generation, the file names a
    rule whose even steps are our odd ones. The cells may be *rolled*, or moved round a torus so
    that LifeViewer drops none at its edges. They are then *padded* with a dead row or column, so
    that the top-left cell starts one of the rule's blocks or triangles. Comments say how to undo
    the first two. `cellauto._patterns.lifeviewer` gives the details.
    """
    generation = raw.generation
    written_rule = from_odd_generation(rule) if generation % 2 else rule
    comments = []
    if written_rule != rule:
        raw = replace(raw, rule=rule_in_files(written_rule, grid))
        comments += note_lines("#C", ODD_RULE_NOTE, 1)
        if _is_hrot(raw.rule):  # Golly would invert the rule again at an odd Gen
            raw = replace(raw, generation=0)
            comments += note_lines("#C", "generation", generation)

    # Work in our coordinates, in which a grid starts at (0, 0), and go back to Golly's at the end.
    x, y = golly_corner(grid) if grid else (0, 0)
    plane = raw.cells._plane.moved(-x, -y)
    roll = roll_for(rule, generation, plane, grid)
    if grid and any(roll):
        plane = roll_torus(plane, grid, *roll)
    box = plane.box
    if box is None:
        return rle.write(raw, comments=comments)
    padding = padding_for(rule, generation, box, grid, roll)

    if grid and _is_hrot(raw.rule) and not _suits_golly(box, grid, padding, roll):
        # Golly would misread the cells as LifeViewer needs them, so only one can be served.
        has_only_hrot_spelling = _is_hrot(str(written_rule))
        if has_only_hrot_spelling:  # serve Golly, with no roll and no padding
            return rle.write(raw, comments=[*comments, f"#C {EDGE_COMMENT}"])
        # Serve LifeViewer, with a spelling such as B4/S3456L. Golly refuses that, which is better
        # than misreading the cells.
        raw = replace(raw, rule=f"{written_rule}:{grid}")
        comments.append("#C Golly cannot open this file. It can if the grid's sides divide by 4.")
    for name, step in zip(ROLL_NOTES, roll):
        comments += note_lines("#C", name, step or None)
    if not runs_the_same(rule, box, grid, padding):
        comments.append(f"#C {EDGE_COMMENT}")
    return rle.write(replace(raw, cells=Pattern(plane.moved(x, y))), padding, comments)


def _suits_golly(box: Box, grid: Grid, padding: Offset, roll: Offset) -> bool:
    """Whether Golly still reads the cells correctly after this padding and roll.

    It counts triangles from the grid's corner, and cuts an RLE down to the grid's size.
    """
    pad_x, pad_y = padding
    rectangle = Box(0, 0, box.width + pad_x, box.height + pad_y)
    roll_keeps_parity = sum(roll) % 2 == 0
    return roll_keeps_parity and grid_contains(grid, rectangle)


def _is_hrot(rule_text: str | None) -> bool:
    """Whether the text is in HROT notation, which Golly gives to its Larger than Life algorithm.

    It starts like `R2,`, and has no `|` of an alternating rule and no `(` of parameters.
    """
    return bool(re.fullmatch(r"R[0-9]+,[^|(]*", rule_text or ""))


def _why_golly_refuses(rule: Rule, grid: Grid | None, in_macrocell: bool) -> str | None:
    """The reason, if Golly has this family of rules but not in this format or on this grid."""
    definition = rule._definition
    triangular = as_touching_triangles(definition)
    if triangular and not suits_hrot(grid, triangular):
        return (
            "it runs triangular rules only on the plane, or on a finite grid with a plain torus "
            "or dead edges that is at least 4 times their range."
        )
    if not in_macrocell:
        return None
    if _is_hrot(rule_in_files(rule, grid)):
        return (
            "it reads no macrocell file under a Larger than Life, HROT or triangular rule. "
            "Use .rle."
        )
    if not isinstance(definition, Totalistic | NonTotalistic):
        return None
    if flips_empty_space(rule):
        return (
            "it reads no macrocell file under a B0 rule whose empty space flips at every step. "
            "Use .rle."
        )
    if rule.states > 2 and uniform_successors(rule.form)[0] != 0:  # empty space comes alive
        return "it runs no Generations rule with B0."
    return None

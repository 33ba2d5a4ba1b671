"""Writing a pattern to a file, in the format that its extension names."""

from __future__ import annotations

import gzip
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from cellauto._core.box import Box
from cellauto._core.forms import after_uniform
from cellauto._core.grid import Grid, golly_corner, holds
from cellauto._core.pattern import Pattern
from cellauto._core.raw import RawPattern
from cellauto._core.rule import Rule, is_stochastic
from cellauto._patterns.conventions import as_raw, rule_in_files, suits_hrot
from cellauto._patterns.embedded_sections import rule_section
from cellauto._patterns.formats import life, macrocell, npy, plaintext, rle
from cellauto._patterns.formats.lines import note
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
    rolled,
    runs_the_same,
)
from cellauto._rules.families.non_totalistic import NonTotalistic
from cellauto._rules.families.totalistic import Totalistic
from cellauto._rules.families.triangular import Triangular
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, warn
from cellauto._support.files import PathLike, write_atomically
from cellauto._support.registry import EXPORTERS, FORMATS

if TYPE_CHECKING:
    from cellauto._outputs.options import OutputOptions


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
    extension = path.suffix.lower()
    if extension not in writable_extensions() and extension != ".csv" and EXPORTERS.find(extension):
        from cellauto._outputs.animation import save_picture

        save_picture(pattern, path, options)
        return
    with errors_at(str(path)):
        if options:
            raise CellautoError(
                f"only a picture, such as a .png, takes options such as {next(iter(options))}."
            )
        data = encode(pattern, path.name)
    write_atomically(path, data)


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
            f"cannot save a pattern as {extension!r}. Use {', '.join(kinds)}, "
            "or a picture such as .png or .svg."
        )
    rule = pattern._rule
    data: bytes
    if kind is npy:
        data = npy.write_true_states(pattern)
    elif kind is rle and rule and depends_on_parity(rule):
        data = _aligned_rle(as_raw(pattern), rule, pattern.grid)
    elif kind is plaintext and rule and _needs_position(pattern, rule):
        data = plaintext.write(as_raw(pattern), with_position=True)
        warn(
            f"{file_name} cannot hold where the pattern stands, on which {rule} depends, "
            "except in a comment that only cellauto reads. Use .rle."
        )
    else:
        data = kind.write(as_raw(pattern))
    if rule and kind in (rle, macrocell):
        _warn_if_golly_refuses(file_name, kind is macrocell, rule, pattern.grid)
    if kind in (rle, macrocell, plaintext, life):
        data += rule_section(rule)
    if len(data) > limits.FILE_BYTES.most or data.count(b"\n") > limits.FILE_LINES.most:
        warn(f"{file_name} is past the size that cellauto reads back. Macrocell (.mc) is smaller.")
    return data


def _needs_position(pattern: Pattern, rule: Rule) -> bool:
    """Whether a pattern's future depends on its place, and no finite grid fixes that."""
    is_finite = pattern.grid is not None and pattern.grid.finite
    return (rule._definition.has_parity() or is_stochastic(rule)) and not is_finite


def _aligned_rle(raw: RawPattern, rule: Rule, grid: Grid | None) -> bytes:
    """RLE that runs the same in LifeViewer. `cellauto._patterns.lifeviewer` explains how."""
    generation = raw.generation
    written = from_odd_generation(rule) if generation % 2 else rule
    comments = []
    if written != rule:
        raw = replace(raw, rule=rule_in_files(written, grid))
        comments += note("#C", ODD_RULE_NOTE, 1)
        if _in_hrot(raw.rule):  # Golly would invert the rule again at an odd Gen
            raw = replace(raw, generation=0)
            comments += note("#C", "generation", generation)

    x, y = golly_corner(grid) if grid else (0, 0)
    plane = raw.cells._plane.moved(-x, -y)
    roll = roll_for(rule, generation, plane, grid)
    if grid and any(roll):
        plane = rolled(plane, grid, *roll)
    box = plane.box
    if box is None:
        return rle.write(raw, comments=comments)
    padding = padding_for(rule, generation, box, grid, roll)

    if grid and _in_hrot(raw.rule) and not _suits_golly(box, grid, padding, roll):
        if _in_hrot(str(written)):  # with no other spelling, the cells stay as Golly needs them
            return rle.write(raw, comments=[*comments, f"#C {EDGE_COMMENT}"])
        # Golly refuses the short spelling, which is better than misreading the cells.
        raw = replace(raw, rule=f"{written}:{grid}")
        comments.append("#C Golly cannot open this file. It can if the grid's sides divide by 4.")
    for name, step in zip(ROLL_NOTES, roll):
        comments += note("#C", name, step or None)
    if not runs_the_same(rule, box, grid, padding):
        comments.append(f"#C {EDGE_COMMENT}")
    return rle.write(replace(raw, cells=Pattern(plane.moved(x, y))), padding, comments)


def _suits_golly(box: Box, grid: Grid, padding: Offset, roll: Offset) -> bool:
    """Golly counts triangles from the grid's corner, and cuts an RLE down to the grid's size."""
    rectangle = Box(0, 0, box.width + padding[0], box.height + padding[1])
    return sum(roll) % 2 == 0 and holds(grid, rectangle)


def _in_hrot(rule_text: str | None) -> bool:
    """Whether Golly would give this rule to its Larger than Life algorithm."""
    return bool(re.fullmatch(r"R[0-9]+,[^|(]*", rule_text or ""))


def _warn_if_golly_refuses(
    file_name: str, in_macrocell: bool, rule: Rule, grid: Grid | None
) -> None:
    """Golly runs these rules, but not from this format or not on this grid."""
    own = rule._definition
    if isinstance(own, Triangular) and own.kind == "L" and not suits_hrot(grid, own):
        warn(
            f"Golly cannot open {file_name}: it runs triangular rules only on the plane, or on a "
            "finite grid with a plain torus or dead edges that is at least 4 times their range."
        )
    elif in_macrocell and _in_hrot(rule_in_files(rule, grid)):
        warn(
            f"Golly cannot open {file_name}: it reads no macrocell file under a Larger than Life, "
            "HROT or triangular rule. Use .rle."
        )
    elif in_macrocell and isinstance(own, Totalistic | NonTotalistic) and flips_empty_space(rule):
        warn(
            f"Golly cannot open {file_name}: it reads no macrocell file under a B0 rule whose "
            "empty space flips at every step. Use .rle."
        )
    elif in_macrocell and isinstance(own, Totalistic | NonTotalistic) and _generations_b0(rule):
        warn(f"Golly cannot open {file_name}: it runs no Generations rule with B0.")


def _generations_b0(rule: Rule) -> bool:
    return rule.states > 2 and after_uniform(rule.form)[0] != 0

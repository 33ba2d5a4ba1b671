"""Choosing the most interesting rules of a sweep, and small pictures of them."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from cellauto._analysis.classify.settings import sized
from cellauto._analysis.classify.soups import needs_of
from cellauto._analysis.classify.verdicts import VERDICTS
from cellauto._core.box import Box, Cells
from cellauto._core.grid import Grid
from cellauto._core.lattices import SQUARE, lattice_for
from cellauto._core.palettes import PALETTES
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._engines.resources import Resources
from cellauto._outputs.animation import data_uri
from cellauto._patterns.packing import Packed
from cellauto._reports.films import FILM_GENERATIONS, ComparedRule, SideBySide, TwinSoup
from cellauto._reports.style import shortened
from cellauto._reports.sweep_table import SweepTable, catalogue_names
from cellauto._rules.judged import rule_if_known
from cellauto._simulation.sources import PatternSource
from cellauto._support.progress import Progress

_MOST, _MOST_NAMED, _MOST_FILMED, _SIDE, _GENERATIONS = 96, 48, 20, 64, 200


def thumbnails(
    table: SweepTable, resources: Resources, progress: Progress
) -> list[tuple[int, str]]:
    """Rows of the table, each with its picture as a data URI."""
    panels, pictures = panels_of(table, _of_interest(table), resources), []
    for done, (row, panel) in enumerate(panels.items()):
        progress("Drawing thumbnails", done, len(panels))
        pictures.append((row, _picture(panel)))
    return pictures


def sweep_film(table: SweepTable, resources: Resources, recipe: Packed) -> PatternSource:
    """Every row side by side or, if they are too many, the most interesting."""
    rows: Sequence[int] = range(len(table.rules))
    if len(rows) > _MOST_FILMED:
        rows = list(dict.fromkeys([*_of_interest(table), *rows[:_MOST_FILMED]]))[:_MOST_FILMED]
    panels = list(panels_of(table, rows, resources).values())
    generations = min(FILM_GENERATIONS, table.settings[0].generations)
    return SideBySide(panels, made_by=recipe, generations=generations)


def panels_of(
    table: SweepTable, rows: Iterable[int], resources: Resources
) -> dict[int, ComparedRule]:
    panels = {}
    for row in rows:
        if rule := rule_if_known(text := table.rules[row]):
            name, verdict = catalogue_names().get(text, text), VERDICTS[table.verdicts[row]]
            settings = table.settings[table.trials[row]]
            panels[row] = ComparedRule(rule, settings, resources, f"{shortened(name)}: {verdict}")
    return panels


def _of_interest(table: SweepTable) -> list[int]:
    """Named rules, then complex ones: those on which most soups agree, and that stay calmest."""
    order = np.lexsort(
        (
            table.numbers["activity"],
            table.numbers["settle_time"] >= 0,
            -table.numbers["agreeing"],
            table.verdicts != VERDICTS.index("complex"),
        )
    )
    best: dict[str, int] = {}
    for row in order.tolist():
        best.setdefault(table.rules[row], row)
    named = [best[rule] for rule in catalogue_names() if rule in best][:_MOST_NAMED]
    others = [
        row
        for row in best.values()
        if len(best) <= _MOST or VERDICTS[table.verdicts[row]] == "complex"
    ]
    return list(dict.fromkeys(named + others))[:_MOST]


def _picture(panel: ComparedRule) -> str:
    """A corner of the world that was measured or, if that is large, of a smaller one."""
    rule, settings = panel.rule, panel.settings
    # A prime just past what is shown, since some rules cancel out on a power of two.
    size = min(settings.size or _SIDE, _SIDE + 3)
    small = panel._replace(settings=sized(replace(settings, size=size, soups=1), needs_of(rule)))
    generations = min(
        settings.generations, min(size, _SIDE) if rule.one_dimensional else _GENERATIONS
    )
    (soup := TwinSoup(small, generations, min(size, _SIDE))).move_to(generations)
    image = Image.fromarray(np.ascontiguousarray(_pixels(soup.cells()[0], rule)))
    image.putpalette(PALETTES["classic"].for_states(rule.states, rule).tobytes())
    image.save(file := io.BytesIO(), "PNG")
    return data_uri("image/png", file.getvalue())


def _pixels(cells: Cells, rule: Rule) -> Cells:
    """Hexagons and triangles need a few pixels each, so fewer are shown."""
    height, width = cells.shape
    world = replace(Pattern.from_array(cells), _rule=rule, grid=Grid(width, height))
    if (lattice := lattice_for(world, None)) is SQUARE:
        return cells[:_SIDE, :_SIDE]
    side = min(width, _SIDE // 2)
    columns, rows = lattice.tiles_in(side, side)
    tiles = Box(0, 0, columns, min(rows, height))
    tiled = lattice.tiled(world.to_array(lattice.cells_for(tiles, 1)), tiles, 1)
    return lattice.pixels(tiled, 0, 2 * _SIDE // side, 0, None)

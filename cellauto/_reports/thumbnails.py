"""Choosing the most interesting rules of a sweep, and drawing them.

They become thumbnails in the atlas, which is the web page of a sweep's results, and the panels of
the sweep's film. Named rules come first, and then those with the verdict "complex". Each picture is
made by running a soup of the rule again.
"""

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from cellauto._analysis.classify.settings import with_torus_size
from cellauto._analysis.classify.soups import torus_needs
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
from cellauto._rules.for_analysis import rule_if_known
from cellauto._simulation.sources import PatternSource
from cellauto._support.progress import Progress

_MOST_THUMBNAILS = 96
_MOST_NAMED = 48  # thumbnails that go to rules just for having a name
_MOST_FILMED = 20  # rows of the sweep

_SHOWN_SIDE = 64  # cells
# The first prime past what is shown, since some rules cancel out on a power of two.
_TORUS_SIDE = 67
_GENERATIONS = 200


def thumbnails(
    table: SweepTable, resources: Resources, progress: Progress
) -> list[tuple[int, str]]:
    """The numbers of the most interesting rows, each with its picture as a data URI."""
    rules = _rules_in_rows(table, _interesting_rows(table), resources)
    pictures = []
    for done, (row, compared) in enumerate(rules.items()):
        progress("Drawing thumbnails", done, len(rules))
        pictures.append((row, _thumbnail(compared)))
    return pictures


def sweep_film(table: SweepTable, resources: Resources, recipe: Packed) -> PatternSource:
    """The source for a film of a sweep's rows side by side. A large sweep shows its best few."""
    rows: Sequence[int] = range(len(table.rules))
    if len(rows) > _MOST_FILMED:
        best_first = dict.fromkeys([*_interesting_rows(table), *rows[:_MOST_FILMED]])
        rows = list(best_first)[:_MOST_FILMED]
    rules = list(_rules_in_rows(table, rows, resources).values())
    generations = min(FILM_GENERATIONS, table.settings[0].generations)
    return SideBySide(rules, stored_recipe=recipe, generations=generations)


def _interesting_rows(table: SweepTable) -> list[int]:
    """One row for each of the named rules, and then for the most convincingly complex ones.

    If there is room for every rule, none is left out.
    """
    is_complex = table.verdicts == VERDICTS.index("complex")
    has_settled = table.numbers["settle_time"] >= 0  # it is -1 if the soups never settled
    # Complex first; then with most soups agreeing; then still going; then calmest.
    sort_keys = ~is_complex, -table.numbers["agreeing"], has_settled, table.numbers["activity"]
    best_row_by_rule: dict[str, int] = {}
    for row in np.lexsort(sort_keys[::-1]).tolist():  # lexsort takes its main key last
        best_row_by_rule.setdefault(table.rules[row], row)

    named = [best_row_by_rule[rule] for rule in catalogue_names() if rule in best_row_by_rule]
    others = list(best_row_by_rule.values())
    if len(others) > _MOST_THUMBNAILS:
        others = [row for row in others if is_complex[row]]
    return list(dict.fromkeys(named[:_MOST_NAMED] + others))[:_MOST_THUMBNAILS]


def _rules_in_rows(
    table: SweepTable, rows: Iterable[int], resources: Resources
) -> dict[int, ComparedRule]:
    """The rule and settings of each row, leaving out any rule that its text cannot rebuild."""
    rules = {}
    for row in rows:
        text = table.rules[row]
        if rule := rule_if_known(text):
            name = catalogue_names().get(text, text)
            caption = f"{shortened(name)}: {VERDICTS[table.verdicts[row]]}"
            settings = table.settings[table.settings_indices[row]]
            rules[row] = ComparedRule(rule, settings, resources, caption)
    return rules


def _thumbnail(compared: ComparedRule) -> str:
    """A PNG of a corner of the world that was measured or, if that is large, of a smaller one."""
    rule = compared.rule
    size = min(compared.settings.size or _SHOWN_SIDE, _TORUS_SIDE)
    shown_side = min(size, _SHOWN_SIDE)
    settings = with_torus_size(replace(compared.settings, size=size, soups=1), torus_needs(rule))
    generations = min(settings.generations, shown_side if rule.one_dimensional else _GENERATIONS)
    soup = TwinSoup(compared._replace(settings=settings), generations, shown_side)
    soup.move_to(generations)
    cells, _twin = soup.cells()

    image = Image.fromarray(np.ascontiguousarray(_pixels(cells, rule)))
    image.putpalette(PALETTES["classic"].for_states(rule.states, rule).tobytes())
    file = io.BytesIO()
    image.save(file, "PNG")
    return data_uri("image/png", file.getvalue())


def _pixels(cells: Cells, rule: Rule) -> Cells:
    """The state at each pixel. Hexagons and triangles need several pixels, so fewer are shown."""
    height, width = cells.shape
    world = replace(Pattern.from_array(cells), _rule=rule, grid=Grid(width, height))
    lattice = lattice_for(world, None)
    if lattice is SQUARE:
        return cells[:_SHOWN_SIDE, :_SHOWN_SIDE]
    side = min(width, _SHOWN_SIDE // 2)
    # A tile is a hexagon or triangle on the page. Find those that fit in a square, and their cells.
    columns, rows = lattice.tiles_in(side, side)
    tiles = Box(0, 0, columns, min(rows, height))
    tiled = lattice.tiled(world.to_array(lattice.cells_for(tiles, 1)), tiles, 1)
    scale = 2 * _SHOWN_SIDE // side
    return lattice.pixels(tiled, 0, scale, 0, None)  # even parity, paper of state 0, no grid lines

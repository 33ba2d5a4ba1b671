"""Small pictures of the most interesting rules in a sweep."""

import io
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image

from cellauto._analysis.trial import Settings
from cellauto._analysis.verdicts import VERDICTS
from cellauto._core.rule import Rule
from cellauto._progress import Progress
from cellauto._render.palettes import PALETTES
from cellauto._reports.pages import data_uri
from cellauto._reports.reels import Reel
from cellauto._reports.sweep_table import SweepTable, catalogue_names

_MOST, _MOST_NAMED, _SIDE, _GENERATIONS = 96, 48, 64, 200


def thumbnails(
    table: SweepTable, parsed: Callable[[str], Rule | None], progress: Progress
) -> list[tuple[int, str]]:
    """Rows of the table, each with its picture as a data URI."""
    rows, pictures = _of_interest(table), []
    for done, row in enumerate(rows):
        progress("Drawing thumbnails", done, len(rows))
        if rule := parsed(table.rules[row]):
            pictures.append((row, _picture(rule, table.settings[table.trials[row]])))
    return pictures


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


def _picture(rule: Rule, settings: Settings) -> str:
    # A prime just past what is shown, since some rules cancel out on a power of two.
    small = replace(settings, size=_SIDE + 3, soups=1)
    generations = min(settings.generations, _SIDE if rule._one_dimensional else _GENERATIONS)
    cells = Reel(rule, small, generations, _SIDE).at(generations)[0, :_SIDE, :_SIDE]
    image = Image.fromarray(np.ascontiguousarray(cells))
    image.putpalette(PALETTES["classic"].for_states(rule.states, rule).tobytes())
    image.save(file := io.BytesIO(), "PNG")
    return data_uri("image/png", file.getvalue())

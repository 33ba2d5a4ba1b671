"""A search of many rules as an atlas: their verdicts, with Conway's test and their ships."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cellauto._analysis.classify.settings import USUAL
from cellauto._analysis.classify.sweep import Sweep
from cellauto._analysis.search.conway import CANNOT_EXIST, LONG_LIFE, SoupStatistics
from cellauto._analysis.search.words import CONWAY_IN_WORDS
from cellauto._engines.resources import Resources
from cellauto._objects.naming import cycle_from
from cellauto._reports.atlas import SHARES, Searched, atlas_page
from cellauto._reports.specimens import cycle_picture
from cellauto._reports.sweep_table import read_table
from cellauto._rules.spaces import rule_in_space
from cellauto._support.progress import Progress

_MOST_PICTURES = 2000
_NONE_FOUND, _NONE_EXIST = -1, -2  # in place of a ship's number


def search_atlas(
    found: Mapping[str, SoupStatistics],
    title: str,
    settings: str,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        Sweep(list(found), [USUAL], "auto").run(
            path := Path(scratch, "a.csv"), workers, scheduler, progress
        )
        table = read_table(path)
    ships, numbers = _ships(found, progress)
    rows = [found[rule] for rule in table.rules]
    named = "conway", "soups", *SHARES, "longest_lifespan", "kinds"
    columns = {
        name: np.array([-1 if (value := getattr(row, name)) is None else value for row in rows])
        for name in named
    }
    columns["ship"] = np.array([numbers[rule] for rule in table.rules])
    sources = [row.ship_soup or "" for row in rows]
    words = {"test": CONWAY_IN_WORDS, "settings": settings, "longLife": LONG_LIFE}
    searched = Searched(columns, {"ships": ships, "soups": sources, **words})
    return atlas_page(table, title, Resources(), progress, searched)


def _ships(
    found: Mapping[str, SoupStatistics], progress: Progress
) -> tuple[list[list[str | None]], dict[str, int]]:
    """Each ship's code, speed and picture, and each rule's ship. One ship serves many rules."""
    ships, known, numbers = list[list[str | None]](), dict[object, int](), dict[str, int]()
    for text, outlook in sorted(found.items(), key=lambda item: not item[1].conway):
        progress("Drawing ships", len(numbers), len(found))
        if outlook.ship is None:
            numbers[text] = _NONE_EXIST if outlook.ships == CANNOT_EXIST else _NONE_FOUND
            continue
        rule = rule_in_space(text)
        cycle = cycle_from(outlook.ship, rule.form)
        if (key := (outlook.ship, rule.states, cycle and cycle.phases)) not in known:
            drawn = cycle and len(ships) < _MOST_PICTURES and cycle_picture(cycle, rule)
            known[key] = len(ships)
            ships.append([outlook.ship, outlook.ship_speed, drawn or None])
        numbers[text] = known[key]
    return ships, numbers

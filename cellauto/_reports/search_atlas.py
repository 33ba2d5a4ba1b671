"""A search of many rules as an atlas: their verdicts, with Conway's test and their ships.

The atlas is the web page on which a sweep's rules can be filtered, sorted and mapped. It places
each rule by its classification, so the rules are first swept under the default settings. The
search's own numbers then become further columns. Among them is whether a rule passes Conway's test:
its soups mostly settle, some live long, and a spaceship arises.
"""

import tempfile
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cellauto._analysis.classify.settings import DEFAULT_SETTINGS
from cellauto._analysis.classify.sweep import Sweep
from cellauto._analysis.search.conway import LONG_LIFE, NO_SHIP_CAN_EXIST, SoupStatistics
from cellauto._analysis.search.words import CONWAY_IN_WORDS
from cellauto._core.box import Array
from cellauto._engines.resources import Resources
from cellauto._objects.naming import cycle_from_apgcode
from cellauto._reports.atlas import SHARE_COLUMNS, AtlasSearchData, atlas_page
from cellauto._reports.object_pictures import cycle_picture
from cellauto._reports.sweep_table import MISSING, read_sweep_table
from cellauto._rules.spaces import rule_in_space
from cellauto._support.progress import Progress

_COLUMNS = "conway", "soups", *SHARE_COLUMNS, "longest_lifespan", "kinds"
_MOST_PICTURES = 2000
# These take the place of a ship's index, for a rule that has no ship.
_NONE_FOUND = -1
_NONE_CAN_EXIST = -2


class _Ship(NamedTuple):
    """An entry in the page's list of ships."""

    apgcode: str
    speed: str | None
    picture: str | None  # a data URI


def search_atlas(
    found: Mapping[str, SoupStatistics],
    title: str,
    settings: str,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> bytes:
    """The HTML file of a search of many rules.

    `found` has each rule's statistics, by the rule's text. `settings` describes the soups in words.
    """
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "a.csv")
        Sweep(list(found), [DEFAULT_SETTINGS], "auto").run(path, workers, scheduler, progress)
        table = read_sweep_table(path)
    ships, ship_indices = _commonest_ships(found, progress)
    rows = [found[rule] for rule in table.rules]
    columns = {name: _column(rows, name) for name in _COLUMNS}
    columns["ship"] = np.array([ship_indices[rule] for rule in table.rules])
    page_data = {
        "ships": ships,
        "soups": [row.ship_soup or "" for row in rows],
        "test": CONWAY_IN_WORDS,
        "settings": settings,
        "longLife": LONG_LIFE,
    }
    return atlas_page(table, title, Resources(), progress, AtlasSearchData(columns, page_data))


def _column(rows: list[SoupStatistics], name: str) -> Array:
    values = [getattr(row, name) for row in rows]
    return np.array([MISSING if value is None else value for value in values])


def _commonest_ships(
    found: Mapping[str, SoupStatistics], progress: Progress
) -> tuple[list[_Ship], dict[str, int]]:
    """The distinct ships, and for each rule the index of its commonest.

    A ship that has the same phases under many rules is listed and drawn once. Pictures are
    limited, so the rules that pass Conway's test go first.
    """
    ships: list[_Ship] = []
    index_by_ship: dict[Hashable, int] = {}
    index_by_rule: dict[str, int] = {}
    for text in sorted(found, key=lambda text: not found[text].conway):
        progress("Drawing ships", len(index_by_rule), len(found))
        statistics = found[text]
        if statistics.ship is None:
            # The field `ships` says in words why there is none.
            cannot_exist = statistics.ships == NO_SHIP_CAN_EXIST
            index_by_rule[text] = _NONE_CAN_EXIST if cannot_exist else _NONE_FOUND
            continue
        rule = rule_in_space(text)
        cycle = cycle_from_apgcode(statistics.ship, rule.form)
        key = statistics.ship, rule.states, cycle.phases if cycle else None
        if key not in index_by_ship:
            index_by_ship[key] = len(ships)
            picture = cycle_picture(cycle, rule) if cycle and len(ships) < _MOST_PICTURES else None
            ships.append(_Ship(statistics.ship, statistics.ship_speed, picture))
        index_by_rule[text] = index_by_ship[key]
    return ships, index_by_rule

"""A sweep as one web page. web/atlas.js unpacks what is packed here."""

import base64
import json
import zlib
from dataclasses import asdict
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from cellauto._analysis.classify.settings import Settings, settings_in_words
from cellauto._analysis.classify.soups import soup_states
from cellauto._analysis.classify.verdicts import VERDICTS
from cellauto._core.box import Array
from cellauto._engines.resources import Resources
from cellauto._reports.films import FILM_GENERATIONS
from cellauto._reports.pages import page, web_file
from cellauto._reports.spellings import names_for, wide_spellings
from cellauto._reports.style import MEASURE_COLUMNS, NOT_SEEN, VERDICT_COLOURS
from cellauto._reports.sweep_table import SweepTable, catalogue_aliases
from cellauto._reports.thumbnails import thumbnails
from cellauto._rules.families import hensel
from cellauto._rules.judged import rule_if_known
from cellauto._rules.spaces import LIFE_LIKE
from cellauto._support.progress import Progress, silent

SHARES = "die", "settle", "grow", "explode", "linger", "long_lived"  # of a search's soups
_LIFE_LIKE_RULES = 2**18
# What a stored whole number is divided by. The page shows no more digits than these keep.
_SCALES = {name: 10**places for name, (_, places) in MEASURE_COLUMNS.items()}
_SCALES |= dict.fromkeys(SHARES, 10_000)


class Searched(NamedTuple):
    """What a search adds: numbers for each row of the table, and anything else for the page."""

    columns: dict[str, Array]
    data: dict[str, Any]


def atlas_page(
    table: SweepTable,
    title: str,
    resources: Resources,
    progress: Progress = silent,
    searched: Searched | None = None,
) -> bytes:
    others: dict[str, int] = {}
    codes = {rule: _code(rule, others) for rule in dict.fromkeys(table.rules)}
    known = {codes[text]: rule for text in others if (rule := rule_if_known(text))}
    names = {codes[text]: own for text, own in catalogue_aliases().items() if text in codes}
    names |= {code: names_for(rule) for code, rule in known.items()}
    numbers = table.numbers | (searched.columns if searched else {})
    columns = {
        "rule": np.array([codes[rule] for rule in table.rules]),
        "verdict": table.verdicts,
        "trial": table.trials,
        **{name: values * _SCALES.get(name, 1) for name, values in numbers.items()},
    }
    data = {
        "rows": len(table.rules),
        "columns": [[name, _SCALES.get(name, 1)] for name in columns],
        "packed": _packed(list(columns.values())),
        "others": list(others),
        "rings": [code for code, rule in known.items() if rule.one_dimensional],
        "states": [[code, n] for code, rule in known.items() if (n := soup_states(rule)) > 2],
        "names": [[code, own] for code, own in names.items() if own],
        "spellings": [[c, own] for c, rule in known.items() if (own := wide_spellings(rule))],
        "letters": ["".join(hensel.classes(count)) for count in range(9)],
        "trials": list(map(_trial, table.settings)),
        "measures": [[name, *column] for name, column in MEASURE_COLUMNS.items()],
        "notSeen": NOT_SEEN,
        "filmed": FILM_GENERATIONS,
        "verdicts": [[verdict, VERDICT_COLOURS[verdict]] for verdict in VERDICTS],
        "thumbnails": thumbnails(table, resources, progress),
        "search": searched and searched.data,
    }
    inert = json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")
    title = title or f"An atlas of {len(codes):,} rule{'s' * (len(codes) > 1)}"
    script = "".join(map(web_file, ("spellings.js", "atlas.js")))
    return page("atlas.html", title, data=inert, script=script)


def _trial(settings: Settings) -> dict[str, Any]:
    """As text, since a random seed can be too large for a JavaScript number."""
    words = [settings_in_words(settings, one_row) for one_row in (False, True)]
    return {"words": words, **{name: str(value) for name, value in asdict(settings).items()}}


def _code(rule: str, others: dict[str, int]) -> int:
    """Nine bits of birth and nine of survival; past those, a place in the list of `others`."""
    if found := LIFE_LIKE.fullmatch(rule):
        return _bits(found[1]) | _bits(found[2]) << 9
    return _LIFE_LIKE_RULES + others.setdefault(rule, len(others))


@cache
def _bits(digits: str) -> int:
    return sum(1 << int(digit) for digit in set(digits))


def _packed(columns: list[Array]) -> str:
    """32-bit integers as [column, byte, row], which puts like bytes together for zlib."""
    whole = np.clip(np.round(columns), -(2**31), 2**31 - 1).astype("<i4")
    planes = whole.view(np.uint8).reshape(len(columns), -1, 4).transpose(0, 2, 1)
    return base64.b64encode(zlib.compress(planes.tobytes(), 4)).decode()

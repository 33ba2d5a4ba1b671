"""The atlas: a sweep's results as one web page, where they can be filtered, sorted and mapped.

The page holds its data as JSON, and web/atlas.js draws everything from that. A sweep may have
hundreds of thousands of rows, so their numbers are scaled to integers and compressed.

A rule is stored as an integer too, called its code. A Life-like rule's code has nine bits for its
birth counts and nine for its survival counts. The codes from 2^18 up index a list of other rules.
"""

import base64
import zlib
from collections.abc import Iterable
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
from cellauto._reports.pages import render_page
from cellauto._reports.spellings import larger_than_life_spellings, names_for
from cellauto._reports.style import MEASURE_COLUMNS, NOT_SEEN, VERDICT_COLOURS, count_of_rules
from cellauto._reports.sweep_table import SweepTable, catalogue_aliases
from cellauto._reports.thumbnails import thumbnails
from cellauto._rules.families import hensel
from cellauto._rules.for_analysis import rule_if_known
from cellauto._rules.spaces import LIFE_LIKE
from cellauto._support.progress import Progress, silent

# In the atlas of a search, these columns hold the share of a rule's soups that ended in each way.
SHARE_COLUMNS = "die", "settle", "grow", "explode", "linger", "long_lived"

_NEIGHBOUR_COUNTS = 9  # a cell has from 0 to 8 live neighbours
_FIRST_OTHER_CODE = 2 ** (2 * _NEIGHBOUR_COUNTS)
_COMPRESSION_LEVEL = 4
# What a column is multiplied by before it is rounded. The page shows no more digits than that.
_SCALES = {name: 10**column.decimals for name, column in MEASURE_COLUMNS.items()}
_SCALES |= dict.fromkeys(SHARE_COLUMNS, 10_000)


class AtlasSearchData(NamedTuple):
    """What a search of many rules adds to an atlas."""

    columns: dict[str, Array]  # a number for each row of the sweep's table
    page_data: dict[str, Any]  # anything else, which the script gets as `data.search`


def atlas_page(
    table: SweepTable,
    title: str,
    resources: Resources,
    progress: Progress = silent,
    search: AtlasSearchData | None = None,
) -> bytes:
    """The HTML file of a sweep, or of a search of many rules."""
    codes, others = _rule_codes(dict.fromkeys(table.rules))
    columns = {
        "rule": np.array([codes[rule] for rule in table.rules]),
        "verdict": table.verdicts,
        "trial": table.settings_indices,  # an index into "trials", the distinct settings
    }
    numbers = table.numbers | (search.columns if search else {})
    for name, values in numbers.items():
        columns[name] = values * _SCALES.get(name, 1)
    data = {
        "rows": len(table.rules),
        "columns": [[name, _SCALES.get(name, 1)] for name in columns],
        "packed": _compress(list(columns.values())),
        "others": others,
        **_facts_about_rules(codes, others),
        # For each neighbour count, its letters in Hensel's notation for isotropic rules.
        "letters": ["".join(hensel.classes(count)) for count in range(_NEIGHBOUR_COUNTS)],
        "trials": [_settings_as_text(settings) for settings in table.settings],
        "measures": [[name, *column] for name, column in MEASURE_COLUMNS.items()],
        "notSeen": NOT_SEEN,
        "filmed": FILM_GENERATIONS,
        "verdicts": [[verdict, VERDICT_COLOURS[verdict]] for verdict in VERDICTS],
        "thumbnails": thumbnails(table, resources, progress),
        "search": search.page_data if search else None,
    }
    title = title or f"An atlas of {count_of_rules(len(codes))}"
    return render_page("atlas.html", title, data=data)


def _rule_codes(rules: Iterable[str]) -> tuple[dict[str, int], list[str]]:
    """Each rule's code, and the list of the rules that are not Life-like."""
    codes = {}
    others: list[str] = []
    for rule in rules:
        if life_like := LIFE_LIKE.fullmatch(rule):
            birth_bits = _count_bits(life_like[1])
            survival_bits = _count_bits(life_like[2])
            codes[rule] = birth_bits | survival_bits << _NEIGHBOUR_COUNTS
        else:
            codes[rule] = _FIRST_OTHER_CODE + len(others)
            others.append(rule)
    return codes, others


@cache
def _count_bits(digits: str) -> int:
    """A number with a bit set for each of these neighbour counts: "23" gives 0b1100."""
    return sum(1 << int(digit) for digit in set(digits))


def _facts_about_rules(codes: dict[str, int], others: list[str]) -> dict[str, list[Any]]:
    """What the script cannot work out from a rule's text. Each list has only the rules concerned.

    rings      the codes of the 1-D rules
    states     [code, number of states], where soups have more than two
    names      [code, names], with the one to show first
    spellings  [code, other ways to type the rule]
    """
    names = {codes[text]: aliases for text, aliases in catalogue_aliases().items() if text in codes}
    rings = []
    states = []
    spellings = []
    for text in others:
        rule = rule_if_known(text)
        if rule is None:
            continue
        code = codes[text]
        names[code] = names_for(rule)
        if rule.one_dimensional:
            rings.append(code)
        state_count = soup_states(rule)
        if state_count > 2:
            states.append([code, state_count])
        if other_spellings := larger_than_life_spellings(rule):
            spellings.append([code, other_spellings])
    named = [[code, aliases] for code, aliases in names.items() if aliases]
    return {"rings": rings, "states": states, "names": named, "spellings": spellings}


def _settings_as_text(settings: Settings) -> dict[str, Any]:
    """Each setting as text, since a random seed can be too large for a JavaScript number.

    `words` describes them all: first for a 2-D rule, and then for a 1-D one.
    """
    words = [settings_in_words(settings, one_row) for one_row in (False, True)]
    return {"words": words, **{name: str(value) for name, value in asdict(settings).items()}}


def _compress(columns: list[Array]) -> str:
    """Round columns to 32-bit integers, and encode them with zlib and Base64.

    The bytes are ordered as [column, byte, row], which puts similar ones together for zlib.
    """
    integers = np.clip(np.round(columns), -(2**31), 2**31 - 1).astype("<i4")
    by_byte = integers.view(np.uint8).reshape(len(columns), -1, 4).transpose(0, 2, 1)
    return base64.b64encode(zlib.compress(by_byte.tobytes(), _COMPRESSION_LEVEL)).decode()

"""Running a range of soups to get their haul: in the soup kernel if it can, or else in Python."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from cellauto._analysis.search.any_rule import run_soup
from cellauto._analysis.search.hauls import (
    LONGEST_KEPT,
    Haul,
    Occurrences,
    SoupSequence,
    SteadyGrowth,
    add_occurrences,
)
from cellauto._core.box import Array
from cellauto._engines.soups.counting import count_soups
from cellauto._engines.soups.fates import DIES, FATES, GROWS, SETTLES
from cellauto._objects.census import UNIDENTIFIED
from cellauto._objects.naming import LARGEST_CODED, add_apgcode_prefix


def haul_of(soups: SoupSequence, numbers: range) -> Haul:
    """Run the soups with these numbers, and count what they leave."""
    if not soups.compiled:
        return haul_without_kernel(soups, numbers)
    cells = soups.cells(numbers)
    outcomes, counted = count_soups(soups.rule.form, cells, soups.bounds, LARGEST_CODED)
    objects = []
    # `counted` has a row for each distinct object. `encoded` is its apgcode without the prefix, and
    # `first_soup` is an index into `numbers`. A period is positive only if the object is known.
    for period, moves, population, encoded, times, first_soup in counted:
        code = (
            add_apgcode_prefix(encoded, period, moves, population) if period > 0 else UNIDENTIFIED
        )
        objects.append((code, Occurrences(times, numbers[first_soup])))
    return _build_haul(outcomes, objects, numbers)


def haul_without_kernel(soups: SoupSequence, numbers: range) -> Haul:
    """Run the soups one at a time in Python. The haul is the same as the kernel would give."""
    outcomes = []
    objects = []
    for number, cells in zip(numbers, soups.cells(numbers)):
        outcome, census = run_soup(soups.rule, cells, soups.bounds)
        outcomes.append(outcome)
        objects += [(code, Occurrences(times, number)) for code, times in census.items()]
    return _build_haul(np.array(outcomes), objects, numbers)


def _build_haul(
    outcomes: Array, objects: Iterable[tuple[str, Occurrences]], numbers: range
) -> Haul:
    """Make a haul from the soups' outcomes and their objects.

    `outcomes` has a row for each soup: its fate, its age, and the period and gain of any steady
    growth. `objects` has (apgcode, occurrences) pairs, in which a code may appear more than once.
    """
    fates, ages, growth_periods, growth_gains = outcomes.T
    ended = np.flatnonzero((fates == DIES) | (fates == SETTLES))
    longest_first = ended[np.argsort(-ages[ended], kind="stable")]
    haul = Haul(
        fates=Counter(FATES[fate] for fate in fates.tolist()),
        lifespans=Counter(ages[ended].tolist()),
        longest=[(int(ages[row]), numbers[row]) for row in longest_first[:LONGEST_KEPT].tolist()],
    )
    for code, seen in objects:
        add_occurrences(haul.objects, code, seen)
    for row in np.flatnonzero(fates == GROWS).tolist():
        growth = SteadyGrowth(int(growth_periods[row]), int(growth_gains[row]))
        add_occurrences(haul.growths, growth, Occurrences(1, numbers[row]))
    return haul

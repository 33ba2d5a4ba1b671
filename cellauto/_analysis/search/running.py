"""Running some of a rule's soups: in the kernel if it can, and otherwise one by one."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from cellauto._analysis.search.any_rule import run_soup
from cellauto._analysis.search.hauls import LONGEST_KEPT, Growth, Haul, Seen, Soups, together
from cellauto._core.box import Array
from cellauto._engines.soups.counting import count_soups
from cellauto._engines.soups.fates import FATES, GROWS, SETTLES
from cellauto._objects.census import UNIDENTIFIED
from cellauto._objects.naming import LARGEST_CODED, prefixed

Objects = Iterable[tuple[str, Seen]]


def haul_of(soups: Soups, numbers: range) -> Haul:
    if not soups.compiled:
        return plain_haul_of(soups, numbers)
    outcomes, counted = count_soups(
        soups.rule.form, soups.cells(numbers), soups.bounds, LARGEST_CODED
    )
    objects = (
        (
            prefixed(cells, period, moves, population) if period > 0 else UNIDENTIFIED,
            Seen(times, numbers[first]),
        )
        for period, moves, population, cells, times, first in counted
    )
    return _haul(outcomes, objects, numbers)


def plain_haul_of(soups: Soups, numbers: range) -> Haul:
    runs = [run_soup(soups.rule, cells, soups.bounds) for cells in soups.cells(numbers)]
    objects = (
        (code, Seen(times, number))
        for number, (_, census) in zip(numbers, runs)
        for code, times in census.items()
    )
    return _haul(np.array([outcome for outcome, _ in runs]), objects, numbers)


def _haul(outcomes: Array, objects: Objects, numbers: range) -> Haul:
    fates, ages = outcomes[:, 0], outcomes[:, 1]
    ended = np.flatnonzero(fates <= SETTLES)
    longest = ended[np.argsort(-ages[ended], kind="stable")[:LONGEST_KEPT]].tolist()
    haul = Haul(
        Counter(FATES[fate] for fate in fates.tolist()),
        Counter(ages[ended].tolist()),
        [(int(ages[i]), numbers[i]) for i in longest],
    )
    for code, seen in objects:
        haul.objects[code] = together(haul.objects.get(code), seen)
    for i in np.flatnonzero(fates == GROWS).tolist():
        growth = Growth(*outcomes[i, 2:].tolist())
        haul.growths[growth] = together(haul.growths.get(growth), Seen(1, numbers[i]))
    return haul

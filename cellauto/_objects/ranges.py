"""The rules under which a pattern does just what it does under its own."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Tally
from cellauto._core.rule import Rule
from cellauto._core.store import Points
from cellauto._objects.pieces import points_of
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.non_totalistic import RINGS, NonTotalistic
from cellauto._rules.families.totalistic import Totalistic
from cellauto._simulation.simulation import Simulation

_MOST_TERMS = 2**25  # live cells times neighbours, over all the phases


def rule_range(rule: Rule, phases: Iterable[tuple[Points, int]]) -> tuple[str, str] | None:
    """The least and the most rule of its family. Each phase is its cells and its background.

    None for a family without births and survivals, or a pattern too large to go through.
    """
    own, form, terms = rule._definition, rule.form, 0
    if not isinstance(own, Totalistic | NonTotalistic) or not isinstance(form, Tally):
        return None
    dead, alive = set[int](), set[int]()  # the sums that such cells meet
    for points, background in phases:
        if (terms := terms + len(points[0]) * form.weights.size) > _MOST_TERMS:
            return None
        states, sums = _met(form, points, background)
        for state, met in enumerate((dead, alive)):
            met.update(np.unique(sums[states == state]).tolist())
    if isinstance(own, Totalistic):
        births, survivals = _counts(own, own.birth, dead), _counts(own, own.survival, alive)
        least, most = (replace(own, birth=b, survival=s) for b, s in zip(births, survivals))
        return str(least), str(most)
    ends = zip(_blocks(own, own.birth, dead), _blocks(own, own.survival, alive))
    first, last = (
        NonTotalistic(birth, survival, own.states).simplest() for birth, survival in ends
    )
    return str(first), str(last)


def range_of_run(sim: Simulation, generations: int) -> tuple[str, str] | None:
    patterns = (sim.advance(min(generation, 1)).pattern for generation in range(generations))
    return rule_range(sim.rule, ((points_of(now), now.background) for now in patterns))


def range_in_words(ends: tuple[str, str]) -> str:
    return f"{ends[0]} alone" if ends[0] == ends[1] else " to ".join(ends)


def _met(form: Tally, points: Points, background: int) -> tuple[Array, Array]:
    """The state and the sum of every cell in sight of the pattern, and of one that is not."""
    xs, ys, stored = points
    rows, columns = np.indices(form.weights.shape).reshape(2, -1)
    places, states = (ys << 32) + xs, stored ^ background
    seeing = places[:, None] - ((rows - form.reach[1] << 32) + columns - form.reach[0])
    cells, which = np.unique(seeing, return_inverse=True)
    added = (form.values[states] - form.values[background])[:, None] * form.weights.ravel()
    sums = np.bincount(which.ravel(), added.ravel(), len(cells) + 1).astype(np.int64)
    own = np.full(len(sums), background)
    own[np.searchsorted(cells, places)] = states
    return own, sums + form.values[background] * form.weights.sum()


def _counts(rule: Totalistic, has: Counts, met: set[int]) -> tuple[Counts, Counts]:
    most = rule.neighbourhood.size * max(rule.state_weights or (1,))
    barred = [-1, *sorted(count for count in met if count >= 0 and count not in has), most + 1]
    allowed = ((low + 1, high - 1) for low, high in pairwise(barred) if high > low + 1)
    return Counts.of(count for count in met if count in has), Counts.of_runs(allowed)


def _blocks(
    rule: NonTotalistic, has: frozenset[int], met: set[int]
) -> tuple[frozenset[int], frozenset[int]]:
    """In whole classes, so that the range keeps the rule's symmetry."""
    square = [blocks for count in range(9) for blocks in hensel.classes(count).values()]
    hexagonal = [each for count in range(7) for each in hensel.hexagonal_classes(count).values()]
    classes = next(
        kind
        for kind in (square, hexagonal, [frozenset({block}) for block in RINGS])
        if all(c <= own or not c & own for c in kind for own in (rule.birth, rule.survival))
    )
    seen = frozenset[int]().union(*(blocks for blocks in classes if blocks & met))
    return has & seen, has | frozenset(RINGS) - seen

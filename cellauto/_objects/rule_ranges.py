"""The range of rules under which a pattern does just what it does under its own.

A pattern's run meets only some of the possible neighbourhoods. The minimum rule has just the births
and survivals that the run uses. The maximum rule also has all those that the run never meets.

Neighbourhoods are told apart by the *sum* that the rule's tally gives a cell. Under a totalistic
rule that is the count of its neighbours. Under a non-totalistic one it has a bit for each of them.
A pattern's cells are `Points`: three arrays (xs, ys, states XOR the background).
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from cellauto._core.box import Array
from cellauto._core.forms import Tally
from cellauto._core.rule import Rule
from cellauto._core.store import Points
from cellauto._objects.shapes import points_of
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.non_totalistic import NEIGHBOUR_BLOCKS, NonTotalistic
from cellauto._rules.families.totalistic import Totalistic
from cellauto._simulation.simulation import Simulation

_MOST_TERMS = 2**25  # live cells times neighbours, over all the phases

_Neighbourhoods = frozenset[int]  # each with a bit for each neighbour


def rule_range(rule: Rule, phases: Iterable[tuple[Points, int]]) -> tuple[str, str] | None:
    """The minimum and maximum rule of its family. Each phase is its cells and its background.

    None for a family without births and survivals, or a pattern too large to go through.
    """
    definition = rule._definition
    form = rule.form
    if not isinstance(definition, Totalistic | NonTotalistic) or not isinstance(form, Tally):
        return None
    # The sums that dead cells meet decide the births, and those of live cells the survivals.
    dead_sums: set[int] = set()
    live_sums: set[int] = set()
    terms = 0
    for points, background in phases:
        terms += len(points[0]) * form.weights.size
        if terms > _MOST_TERMS:
            return None
        states, sums = _states_and_sums(form, points, background)
        dead_sums.update(np.unique(sums[states == 0]).tolist())
        live_sums.update(np.unique(sums[states == 1]).tolist())
    if isinstance(definition, Totalistic):
        return _totalistic_range(definition, dead_sums, live_sums)
    return _non_totalistic_range(definition, dead_sums, live_sums)


def rule_range_of_run(sim: Simulation, generations: int) -> tuple[str, str] | None:
    """The `rule_range` of a simulation's next generations, through which it is advanced."""

    def phases() -> Iterator[tuple[Points, int]]:
        for generation in range(generations):
            if generation:
                sim.advance(1)
            pattern = sim.pattern
            yield points_of(pattern), pattern.background

    return rule_range(sim.rule, phases())


def format_rule_range(ends: tuple[str, str]) -> str:
    """A range as text: "B3/S23 to B38/S238", or "B3/S23 alone"."""
    minimum, maximum = ends
    return f"{minimum} alone" if minimum == maximum else f"{minimum} to {maximum}"


def _states_and_sums(form: Tally, points: Points, background: int) -> tuple[Array, Array]:
    """The state and the sum of every cell within range of the pattern, and of one that is not."""
    xs, ys, stored = points
    states = stored ^ background
    rx, ry = form.reach
    # A place is one number, with y in its high half.
    places = (ys << 32) + xs
    rows, columns = np.indices(form.weights.shape).reshape(2, -1)
    offsets = ((rows - ry) << 32) + columns - rx
    # Each cell of the pattern adds a term to the sum of each cell that sees it.
    observers, observer_of_term = np.unique(places[:, None] - offsets, return_inverse=True)
    terms = (form.values[states] - form.values[background])[:, None] * form.weights.ravel()
    # The one extra entry is for a cell out of range, which sees only the background.
    sums = np.bincount(observer_of_term.ravel(), terms.ravel(), len(observers) + 1).astype(np.int64)
    observer_states = np.full(len(sums), background)
    observer_states[np.searchsorted(observers, places)] = states
    return observer_states, sums + form.values[background] * form.weights.sum()


def _totalistic_range(
    rule: Totalistic, dead_sums: set[int], live_sums: set[int]
) -> tuple[str, str]:
    max_count = rule.neighbourhood.size * max(rule.state_weights or (1,))
    least_birth, most_birth = _range_of_counts(rule.birth, dead_sums, max_count)
    least_survival, most_survival = _range_of_counts(rule.survival, live_sums, max_count)
    minimum = replace(rule, birth=least_birth, survival=least_survival)
    maximum = replace(rule, birth=most_birth, survival=most_survival)
    return str(minimum), str(maximum)


def _range_of_counts(counts: Counts, sums_met: set[int], max_count: int) -> tuple[Counts, Counts]:
    """The birth or survival counts of the minimum rule, and those of the maximum rule.

    `counts` are the rule's own. Both results agree with them on every count that the run met.
    """
    required = Counts.of(count for count in sums_met if count in counts)
    forbidden = sorted(count for count in sums_met if count >= 0 and count not in counts)
    gaps = pairwise([-1, *forbidden, max_count + 1])
    allowed = Counts.of_runs((low + 1, high - 1) for low, high in gaps if high > low + 1)
    return required, allowed


def _non_totalistic_range(
    rule: NonTotalistic, dead_sums: set[int], live_sums: set[int]
) -> tuple[str, str]:
    classes = _symmetry_classes(rule)
    least_birth, most_birth = _range_of_neighbourhoods(rule.birth, dead_sums, classes)
    least_survival, most_survival = _range_of_neighbourhoods(rule.survival, live_sums, classes)
    minimum = NonTotalistic(least_birth, least_survival, rule.states)
    maximum = NonTotalistic(most_birth, most_survival, rule.states)
    return str(minimum.simplest()), str(maximum.simplest())


def _symmetry_classes(rule: NonTotalistic) -> list[_Neighbourhoods]:
    """The sets of neighbourhoods that the rule treats alike: isotropic, hexagonal, or each alone.

    A range is made of whole classes, so that it keeps the rule's symmetry.
    """

    def is_undivided(members: _Neighbourhoods) -> bool:
        """Whether the births have all of this class or none of it, and the survivals likewise."""
        return all(
            members <= in_rule or not members & in_rule for in_rule in (rule.birth, rule.survival)
        )

    square = [members for count in range(9) for members in hensel.classes(count).values()]
    hexagonal = [
        members for count in range(7) for members in hensel.hexagonal_classes(count).values()
    ]
    for classes in (square, hexagonal):
        if all(map(is_undivided, classes)):
            return classes
    return [frozenset({neighbourhood}) for neighbourhood in NEIGHBOUR_BLOCKS]


def _range_of_neighbourhoods(
    in_rule: _Neighbourhoods, sums_met: set[int], classes: list[_Neighbourhoods]
) -> tuple[_Neighbourhoods, _Neighbourhoods]:
    """The same as `_range_of_counts`, for the births or survivals of a non-totalistic rule."""
    in_classes_met = frozenset[int]().union(*(members for members in classes if members & sums_met))
    never_met = frozenset(NEIGHBOUR_BLOCKS) - in_classes_met
    return in_rule & in_classes_met, in_rule | never_met

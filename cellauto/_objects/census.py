"""Counting the objects in ash by apgcode, as Catagolue does.

A settled pattern is a list of clusters: groups of cells that come back when alone. Each cluster is
split into its independent objects, and each object is run alone to get its code.

A `Cluster` keeps all its phases in a `Cycle`. A `LargeCluster` is too large or slow for that, and
runs them again when they are needed. An object that gets no code counts as UNIDENTIFIED.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from cellauto._core.forms import Form
from cellauto._core.rule import RuleLike
from cellauto._core.store import Points
from cellauto._objects.ash import MOST_CELLS, Cluster, is_small_enough_to_split
from cellauto._objects.bounded import clusters_on_grid
from cellauto._objects.connectivity import island_labels
from cellauto._objects.naming import LARGEST_CODED, apgcode_of_cycle, apgcode_of_phases
from cellauto._objects.parts import independent_parts
from cellauto._objects.regions import LargeCluster
from cellauto._objects.settling import SettledRun, settle
from cellauto._objects.shapes import Cycle, Phase, PlacedShape, Shape, cycle_of
from cellauto._rules.families.functions import RuleFunction
from cellauto._simulation.simulation import PatternLike, Simulation
from cellauto._support.errors import CellautoError, whole_number
from cellauto._support.limits import MAX_GENERATIONS

UNIDENTIFIED = "zz_UNIDENTIFIED"
_MOST_CELLS_KEPT = 2**26  # the most cells held in memory for all the phases of one object


def census(
    pattern: PatternLike,
    rule: RuleLike | RuleFunction | None = None,
    *,
    max_generations: int = MAX_GENERATIONS,
) -> dict[str, int]:
    """Run a pattern until it settles, and count its objects by apgcode, commonest first."""
    limit = whole_number(max_generations, "max_generations", 0)
    start = Simulation(pattern, rule)
    if start.grid is None and not is_small_enough_to_split(start.pattern):
        raise CellautoError(
            f"the pattern is too large to split into objects: the most is {MOST_CELLS:,} cells, "
            "within about 10^15 of each other. Take a part of it."
        )
    settled = settle(start, limit)
    if settled is None:
        raise CellautoError(
            f"the pattern has not settled into separate objects within {limit:,} generations. "
            "Raise max_generations, or ask `identify` whether it is a gun or a puffer."
        )
    return census_of(settled)


def census_of(settled: SettledRun) -> dict[str, int]:
    """Count the objects of a run that has settled, commonest first and then by apgcode."""
    form = settled.start.rule.form
    if settled.grid_recurrence:
        found = clusters_on_grid(settled.start, settled.ash, settled.grid_recurrence.period)
        counts = count_objects(found.clusters, form) + Counter({UNIDENTIFIED: found.unidentified})
    else:
        counts = count_objects(settled.clusters, form)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def count_objects(clusters: Iterable[Cluster | LargeCluster], form: Form) -> Counter[str]:
    """How many objects of each apgcode the clusters hold."""
    counts: Counter[str] = Counter()
    for cluster in clusters:
        if isinstance(cluster, Cluster):
            counts.update(_codes_in_cycle(cluster.cycle, form))
        else:
            counts.update(_codes_in_large_cluster(cluster, form))
    return counts


@lru_cache(maxsize=2**14)
def _codes_in_cycle(cycle: Cycle, form: Form) -> list[str]:
    """The apgcode of each independent object in a cluster.

    Splitting never separates cells that touch. Under a rule with a parity, such as a block rule,
    cells can touch and not interact. So splitting then starts from the phase with the most islands
    (sets of touching cells).
    """
    rule_has_parity = bool(cycle.phases[0].shape.background_phase.classes)
    if rule_has_parity:
        loosest_phase = max(cycle.phases, key=lambda phase: _count_islands(phase.points()))
        cycle = cycle_of(loosest_phase.shape, form, cycle.period) or cycle
    shapes = map(cycle.at, range(cycle.period + 1))
    phases = (Phase(placed.points(), placed.background_phase) for placed in shapes)
    first = cycle.phases[0]
    codes = []
    for points in independent_parts(phases, form):
        part = PlacedShape.from_points(*points, first.background_phase) or first
        codes.append(_code_of_shape(part.shape, form, cycle.period))
    return codes


def _codes_in_large_cluster(cluster: LargeCluster, form: Form) -> Iterator[str]:
    """The same as `_codes_in_cycle`, for a cluster whose phases are not kept."""
    rule_has_parity = bool(next(cluster.phases()).background_phase.classes)
    if rule_has_parity:
        islands = [_count_islands(phase.points) for phase in cluster.phases()]
        cluster = cluster.starting_at(int(np.argmax(islands)))
    background_phase = next(cluster.phases()).background_phase
    for points in independent_parts(cluster.phases(), form):
        # Try the quick way first, which keeps every phase of the part in memory.
        code = UNIDENTIFIED
        if part := PlacedShape.from_points(*points, background_phase):
            max_period = min(cluster.period, _MOST_CELLS_KEPT // len(part.shape.data))
            code = _code_of_shape(part.shape, form, max_period)
        if code == UNIDENTIFIED:
            code = _code_of_large_object(cluster.part(points), form)
        yield code


def _count_islands(points: Points) -> int:
    xs, ys, _ = points
    return int(island_labels(xs, ys, hexagonal=False).max()) + 1


@lru_cache(maxsize=2**14)
def _code_of_shape(shape: Shape, form: Form, max_period: int) -> str:
    cycle = cycle_of(shape, form, max_period)
    return apgcode_of_cycle(cycle, form) if cycle else UNIDENTIFIED


def _code_of_large_object(cluster: LargeCluster | None, form: Form) -> str:
    """The apgcode of one large object, given None if it did not come back when alone."""
    if cluster is None:
        return UNIDENTIFIED
    phases = (
        PlacedShape.from_points(*points, background_phase, LARGEST_CODED)
        for points, background_phase in cluster.phases()
    )
    shapes = (placed.shape for placed in phases if placed)
    moves = any(cluster.displacement)
    return apgcode_of_phases(shapes, cluster.period, moves, cluster.start.population, form)

"""Counting the objects in ash by apgcode, as Catagolue does."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from cellauto._core.forms import Form
from cellauto._core.rule import RuleLike
from cellauto._core.store import Points
from cellauto._objects.ash import MOST_CELLS, Body, small_enough
from cellauto._objects.bounded import bodies_on_a_grid
from cellauto._objects.naming import LARGEST_CODED, apgcode, code_of
from cellauto._objects.parts import independent_parts
from cellauto._objects.pieces import Cycle, Phase, Piece, Shape, cycle_of, island_labels
from cellauto._objects.regions import LargeBody
from cellauto._objects.settling import Settled, settle
from cellauto._rules.families.functions import RuleFunction
from cellauto._simulation.simulation import PatternLike, Simulation
from cellauto._support.errors import CellautoError, whole_number
from cellauto._support.limits import MAX_GENERATIONS

UNIDENTIFIED = "zz_UNIDENTIFIED"
_MOST_CELLS_KEPT = 2**26  # in all the phases of one object


def census(
    pattern: PatternLike,
    rule: RuleLike | RuleFunction | None = None,
    *,
    max_generations: int = MAX_GENERATIONS,
) -> dict[str, int]:
    """Count a pattern's objects by apgcode, commonest first. It is run until it settles first."""
    most = whole_number(max_generations, "max_generations", 0)
    start = Simulation(pattern, rule)
    if start.grid is None and not small_enough(start.pattern):
        raise CellautoError(
            f"the pattern is too large to split into objects: the most is {MOST_CELLS:,} cells, "
            "within about 10^15 of each other. Take a part of it."
        )
    settled = settle(start, most)
    if settled is None:
        raise CellautoError(
            f"the pattern has not settled into separate objects within {most:,} generations. "
            "Raise max_generations, or ask `identify` whether it is a gun or a puffer."
        )
    return census_of(settled)


def census_of(settled: Settled) -> dict[str, int]:
    form = settled.start.rule.form
    if settled.whole:
        bodies, unidentified = bodies_on_a_grid(settled.start, settled.ash, settled.whole.period)
        counts = tally(bodies, form) + Counter({UNIDENTIFIED: unidentified})
    else:
        counts = tally(settled.bodies, form)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def tally(bodies: Iterable[Body | LargeBody], form: Form) -> Counter[str]:
    """How many objects of each apgcode the bodies hold."""
    counts: Counter[str] = Counter()
    for body in bodies:
        if isinstance(body, Body):
            counts.update(objects_in(body.cycle, form))
        else:
            counts.update(_objects_in_large(body, form))
    return counts


@lru_cache(maxsize=2**14)
def objects_in(body: Cycle, form: Form) -> list[str]:
    """The apgcodes of the smallest parts of a body that do alone just what they do together."""
    if body.phases[0].shape.ground.classes:  # cells of different blocks can touch and not interact
        loosest = max(body.phases, key=lambda phase: _count_islands(phase.points()))
        body = cycle_of(loosest.shape, form, body.period) or body
    pieces = map(body.at, range(body.period + 1))
    phases = (Phase(piece.points(), piece.ground) for piece in pieces)
    first = body.phases[0]
    codes = []
    for points in independent_parts(phases, form):
        part = Piece.from_points(*points, first.ground) or first
        codes.append(_code(part.shape, form, body.period))
    return codes


def _objects_in_large(body: LargeBody, form: Form) -> Iterator[str]:
    """The same as `objects_in`, for a body whose phases are not kept."""
    if next(body.phases()).ground.classes:
        islands = [_count_islands(phase.points) for phase in body.phases()]
        body = body.advanced(int(np.argmax(islands)))
    ground = next(body.phases()).ground
    for points in independent_parts(body.phases(), form):
        code = UNIDENTIFIED
        piece = Piece.from_points(*points, ground)
        if piece:
            longest = min(body.period, _MOST_CELLS_KEPT // len(piece.shape.data))
            code = _code(piece.shape, form, longest)
        yield _code_of_large(body.part(points), form) if code == UNIDENTIFIED else code


def _count_islands(points: Points) -> int:
    xs, ys, _ = points
    return int(island_labels(xs, ys, hexagonal=False).max()) + 1


@lru_cache(maxsize=2**14)
def _code(shape: Shape, form: Form, longest: int) -> str:
    return code_of(cycle, form) if (cycle := cycle_of(shape, form, longest)) else UNIDENTIFIED


def _code_of_large(body: LargeBody | None, form: Form) -> str:
    if body is None:
        return UNIDENTIFIED
    pieces = (Piece.from_points(*points, ground, LARGEST_CODED) for points, ground in body.phases())
    shapes = (piece.shape for piece in pieces if piece)
    return apgcode(shapes, body.period, any(body.displacement), body.start.population, form)

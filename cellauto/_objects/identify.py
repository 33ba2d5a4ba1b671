"""Saying what a pattern is, by running it."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from cellauto._core.pattern import Pattern, background_phase_of
from cellauto._core.plane import Plane
from cellauto._core.rule import RuleLike, require_deterministic
from cellauto._objects.census import census_of
from cellauto._objects.emitters import Emitter, emitter_now
from cellauto._objects.naming import (
    LARGEST_CODED,
    apgcode,
    code_of,
    common_name,
    counts_in_words,
    names_in,
    speed,
)
from cellauto._objects.pieces import Piece, Shape, as_it_looks, cycle_of
from cellauto._objects.ranges import range_in_words, range_of_run
from cellauto._objects.recurrence import step_until_back
from cellauto._objects.settling import (
    Settled,
    advance_to,
    grown_too_large,
    horizons,
    settled_now,
)
from cellauto._rules.families.functions import RuleFunction
from cellauto._simulation.simulation import PatternLike, Simulation, side_run
from cellauto._support.errors import whole_number
from cellauto._support.limits import MAX_GENERATIONS
from cellauto._support.progress import Progress, silent

_METHUSELAH = 100  # generations
_LONGEST_WATCH = 4096  # generations stepped singly at a time


@dataclass(frozen=True, slots=True)
class Identity:
    """What a pattern is. A field that does not apply to its kind is None.

    kind: still-life, oscillator, spaceship, gun, puffer, methuselah, settles or unknown.
    `displacement` is per period. `fires` is a gun's ships per period and `census` the ash, both
    by apgcode; `names` has the common names of those. `tried` is for unknown patterns. `heat` is
    how many cells change in a generation, and `volatility` the share of an oscillator's cells
    that ever do. `rule_range` is the least and the most rule in which it behaves just the same.
    """

    kind: str
    rule: str
    name: str | None = None
    apgcode: str | None = None
    period: int | None = None
    displacement: tuple[int, int] | None = None
    speed: str | None = None
    fires: dict[str, int] | None = None
    lifespan: int | None = None
    final_population: int | None = None
    census: dict[str, int] | None = None
    names: dict[str, str] = field(default_factory=dict)
    tried: str | None = None
    heat: float | None = None
    volatility: float | None = None
    rule_range: tuple[str, str] | None = None

    def record(self) -> dict[str, Any]:
        """As a plain dictionary: a row for `pandas.DataFrame`."""
        return asdict(self)


def facts_of(found: Identity) -> dict[str, object]:
    """What is known of it, in words."""
    facts = {key: getattr(found, key) for key in ("kind", "name", "rule", "apgcode", "period")}
    if found.speed:
        facts["speed"] = f"{found.speed}, moving {found.displacement} a period"
    if found.fires:
        facts["fires"] = f"{counts_in_words(found.fires, found.names)} a period"
    if found.census is not None:
        facts["lifespan"] = f"{found.lifespan:,} generations"
        facts["leaves"] = (
            f"{found.final_population:,} cells: {counts_in_words(found.census, found.names)}"
        )
    facts |= {key: getattr(found, key) for key in ("heat", "volatility", "tried")}
    facts["works in"] = found.rule_range and range_in_words(found.rule_range)
    return {name: value for name, value in facts.items() if value}


def identify(
    pattern: PatternLike,
    rule: RuleLike | RuleFunction | None = None,
    *,
    max_generations: int = MAX_GENERATIONS,
) -> Identity:
    """Run a pattern until its kind is certain. If the budget runs out first, it is unknown."""
    return identity_of(
        Simulation(pattern, rule), whole_number(max_generations, "max_generations", 1)
    )


def identity_of(start: Simulation, most: int, progress: Progress = silent) -> Identity:
    """`start` stays where it is."""
    require_deterministic(start.rule, "identifying a pattern")
    (found, steady_by), rule = _unnamed(start, most, progress), start.rule
    found = replace(found, names=names_in(found.census or found.fires or (), rule))
    if (shape := _shape(start.pattern)) is None or found.kind == "unknown":
        return found
    if steady_by and start._job.on_plane:
        found = replace(found, rule_range=range_of_run(start.copy(), steady_by))
    return replace(found, name=common_name(shape, rule, found.kind, found.period, found.lifespan))


def _unnamed(start: Simulation, most: int, progress: Progress) -> tuple[Identity, int | None]:
    """With the generations after which it does nothing new, if it has a period."""
    seed, sim, singly, stepped = start.pattern, start.copy(), start.copy(), 0
    for horizon in horizons(most):
        watch = min(horizon, _LONGEST_WATCH)
        if watch > stepped and seed.population:
            stepped = watch
            if found := _recurring(seed, singly, watch):
                return found, found.period
        advance_to(sim, seed, horizon, lambda done: progress("Watching", done, most))
        if horizon and (settled := settled_now(start, sim, min(horizon, most - horizon))):
            return (found := _ash(settled)), found.period
        if grown_too_large(sim, seed):
            break
        growing = sim._job.on_plane and horizon >= 256 and sim.population > seed.population
        if growing and (emitter := emitter_now(seed, sim, min(watch, most - horizon))):
            return _emitting(seed, emitter), horizon + emitter.period
    return Identity(
        "unknown",
        str(seed.rule),
        tried=f"It did not come back to itself within {stepped:,} generations. By generation "
        f"{sim.generation - seed.generation:,} it had {sim.population:,} cells, and had neither "
        "settled nor shown the steady growth of a gun or a puffer.",
    ), None


def _shape(pattern: Pattern) -> Shape | None:
    box = pattern.box
    if box is None or box.area > LARGEST_CODED:
        return None
    plane = pattern._plane
    return Piece.of(
        plane.window(box), background_phase_of(pattern), box.x - plane.x, box.y - plane.y
    ).shape


def _recurring(seed: Pattern, sim: Simulation, most: int) -> Identity | None:
    """Step on, to an age of `most`, until the seed comes back."""
    found = step_until_back(seed, sim, most - (sim.generation - seed.generation))
    if found is None:
        return None
    period, displacement = found
    again = side_run(sim, seed)
    form, shape, on_plane = sim.rule.form, _shape(seed), sim._job.on_plane
    code = None
    if on_plane and not sim.rule._definition.has_parity():
        phases = (_shape(again.advance(1).pattern) for _ in range(period if shape else 0))
        code = apgcode(filter(None, phases), period, any(displacement), seed.population, form)
    else:  # a code describes an object on the plane, which one on a grid may not be
        alone = shape and cycle_of(shape, form, period)
        if alone and (alone.period, alone.displacement) == (period, displacement):
            code, (period, displacement) = code_of(alone, form), as_it_looks(alone, form)
    moves = any(displacement)
    return Identity(
        "spaceship" if moves else "oscillator" if period > 1 else "still-life",
        str(seed.rule),
        apgcode=code,
        period=period,
        displacement=displacement,
        speed=speed(displacement, period) if moves else None,
        **_liveliness(side_run(sim, seed), period, moves) if _shape(seed) else {},
    )


def _liveliness(sim: Simulation, period: int, moves: bool) -> dict[str, Any]:
    """Heat and volatility, to two places as they are published."""
    before = ever = sim.pattern._plane
    changes, rotor = 0, Plane.empty()
    for _ in range(period):
        if sim.advance(1).pattern.background:
            return {}
        now = sim.pattern._plane
        changed = now.combined(before, np.bitwise_xor)
        changes, before = changes + changed.store.population, now
        if not moves:
            rotor, ever = rotor.combined(changed, np.maximum), ever.combined(now, np.maximum)
    volatility = None if moves else round(rotor.store.population / ever.store.population, 2)
    return {"heat": round(changes / period, 2), "volatility": volatility}


def _ash(settled: Settled) -> Identity:
    seed, final = settled.start.pattern, settled.lifespan()
    lifespan = final.generation - seed.generation
    recurs = not lifespan and seed.population
    if recurs and (whole := _recurring(seed, settled.start.copy(), settled.common_period())):
        return whole
    return Identity(
        "methuselah" if lifespan >= _METHUSELAH else "settles",
        str(seed.rule),
        lifespan=lifespan,
        final_population=final.population,
        census=census_of(settled),
    )


def _emitting(seed: Pattern, emitter: Emitter) -> Identity:
    moves = emitter.displacement != (0, 0)
    return Identity(
        emitter.kind,
        str(seed.rule),
        period=emitter.period,
        displacement=emitter.displacement,
        speed=speed(emitter.displacement, emitter.period) if moves else None,
        fires=emitter.fires,
    )

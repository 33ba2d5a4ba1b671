"""Saying what a pattern is, by running it.

At ages that double each time, three questions are asked. Has the seed itself come back? Has it
settled into ash? Is it growing as a gun or a puffer does? The first yes decides its kind.
"""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from cellauto._core.pattern import Pattern, background_phase_of
from cellauto._core.plane import Plane
from cellauto._core.rule import RuleLike, require_deterministic
from cellauto._objects.census import census_of
from cellauto._objects.emitters import Emitter, find_emitter
from cellauto._objects.naming import (
    LARGEST_CODED,
    apgcode_of_cycle,
    apgcode_of_phases,
    common_name,
    common_names_by_code,
    format_object_counts,
    format_speed,
    periodic_kind,
)
from cellauto._objects.recurrence import step_until_recurrence
from cellauto._objects.rule_ranges import format_rule_range, rule_range_of_run
from cellauto._objects.settling import (
    SettledRun,
    advance_to_age,
    check_settled,
    doubling_ages,
    has_grown_too_large,
)
from cellauto._objects.shapes import PlacedShape, Shape, apparent_recurrence, cycle_of
from cellauto._rules.families.functions import RuleFunction
from cellauto._simulation.simulation import PatternLike, Simulation, side_run
from cellauto._support.errors import whole_number
from cellauto._support.limits import MAX_GENERATIONS
from cellauto._support.progress import Progress, silent

_METHUSELAH_LIFESPAN = 100  # generations, at least
_MAX_SINGLE_STEPS = 4096  # the most generations that one check looks at one by one
_LEAST_EMITTER_AGE = 256  # generations before a gun or puffer is looked for


@dataclass(frozen=True, slots=True)
class Identity:
    """What a pattern is. A field that does not apply to its kind is None.

    `kind` is still-life, oscillator, spaceship, gun, puffer, methuselah, settles or unknown.
    `displacement` is per period. `fires` counts a gun's spaceships per period and `census` the
    objects in the ash, both by apgcode; `names` has the common names of those. For an unknown
    pattern, `tried` says what was tried. `heat` is how many cells change in a generation, and
    `volatility` the share of an oscillator's cells that ever do. `rule_range` is the minimum and
    the maximum rule in which it behaves just the same.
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
        """Its fields as a plain dictionary: a row for `pandas.DataFrame`."""
        return asdict(self)


def describe_identity(found: Identity) -> dict[str, object]:
    """The facts to show a user, by heading. Those that do not apply are left out."""
    facts = {key: getattr(found, key) for key in ("kind", "name", "rule", "apgcode", "period")}
    if found.speed:
        facts["speed"] = f"{found.speed}, moving {found.displacement} a period"
    if found.fires:
        facts["fires"] = f"{format_object_counts(found.fires, found.names)} a period"
    if found.census is not None:
        objects = format_object_counts(found.census, found.names)
        facts["lifespan"] = f"{found.lifespan:,} generations"
        facts["leaves"] = f"{found.final_population:,} cells: {objects}"
    facts |= {key: getattr(found, key) for key in ("heat", "volatility", "tried")}
    if found.rule_range:
        facts["works in"] = format_rule_range(found.rule_range)
    return {heading: value for heading, value in facts.items() if value}


def identify(
    pattern: PatternLike,
    rule: RuleLike | RuleFunction | None = None,
    *,
    max_generations: int = MAX_GENERATIONS,
) -> Identity:
    """Run a pattern until its kind is known, or call it unknown after `max_generations`."""
    start = Simulation(pattern, rule)
    return identify_simulation(start, whole_number(max_generations, "max_generations", 1))


def identify_simulation(
    start: Simulation, max_generations: int, progress: Progress = silent
) -> Identity:
    """Identify a simulation's pattern within `max_generations`. `start` is not advanced."""
    rule = start.rule
    require_deterministic(rule, "identifying a pattern")
    found, repeats_after = _find_kind(start, max_generations, progress)
    found = replace(found, names=common_names_by_code(found.census or found.fires or (), rule))
    shape = _shape_of(start.pattern)
    if shape is None or found.kind == "unknown":
        return found
    if repeats_after and start._job.on_plane:
        found = replace(found, rule_range=rule_range_of_run(start.copy(), repeats_after))
    return replace(found, name=common_name(shape, rule, found.kind, found.period, found.lifespan))


def _find_kind(
    start: Simulation, max_generations: int, progress: Progress
) -> tuple[Identity, int | None]:
    """The identity, as yet without names or a range of rules.

    The second result is the age after which the pattern only repeats what it has done. It is None
    unless the pattern is periodic, a gun or a puffer.
    """
    seed = start.pattern
    sim = start.copy()
    single_stepper = start.copy()  # looks at every generation, for the seed's return
    watched_until = 0
    for age in doubling_ages(max_generations):
        watch_until = min(age, _MAX_SINGLE_STEPS)
        if watch_until > watched_until and seed.population:
            watched_until = watch_until
            if found := _identify_periodic(seed, single_stepper, watch_until):
                return found, found.period

        advance_to_age(sim, seed, age, lambda done: progress("Watching", done, max_generations))
        budget = min(age, max_generations - age)  # generations that the check may run on for
        settled = check_settled(start, sim, budget) if age else None
        if settled:
            found = _identify_settled(settled)
            return found, found.period
        if has_grown_too_large(sim, seed):
            break

        may_be_emitter = sim._job.on_plane and age >= _LEAST_EMITTER_AGE
        if may_be_emitter and sim.population > seed.population:
            emitter = find_emitter(seed, sim, min(watch_until, max_generations - age))
            if emitter:
                return _identify_emitter(seed, emitter), age + emitter.period
    tried = (
        f"It did not come back to itself within {watched_until:,} generations. By generation "
        f"{sim.generation - seed.generation:,} it had {sim.population:,} cells, and had neither "
        "settled nor shown the steady growth of a gun or a puffer."
    )
    return Identity("unknown", str(seed.rule), tried=tried), None


def _shape_of(pattern: Pattern) -> Shape | None:
    """A pattern as a shape, or None if it is empty or too large for an apgcode."""
    box = pattern.box
    if box is None or box.area > LARGEST_CODED:
        return None
    plane = pattern._plane
    x, y = box.x - plane.x, box.y - plane.y
    return PlacedShape.from_array(plane.window(box), background_phase_of(pattern), x, y).shape


def _identify_periodic(seed: Pattern, sim: Simulation, last_age: int) -> Identity | None:
    """A still life, oscillator or spaceship, if the seed comes back by that age. `sim` runs on."""
    age = sim.generation - seed.generation
    recurrence = step_until_recurrence(seed, sim, last_age - age)
    if recurrence is None:
        return None
    period, displacement = recurrence
    form = sim.rule.form
    shape = _shape_of(seed)
    code = None
    if sim._job.on_plane and not sim.rule._definition.has_parity():
        probe_run = side_run(sim, seed)
        phases = (_shape_of(probe_run.advance(1).pattern) for _ in range(period))
        shapes = filter(None, phases) if shape else ()
        code = apgcode_of_phases(shapes, period, any(displacement), seed.population, form)
    elif shape:  # on a bounded grid, or under a rule with a parity
        # A code describes an object on the plane, so the seed must do just the same there.
        cycle = cycle_of(shape, form, period)
        if cycle and (cycle.period, cycle.displacement) == recurrence:
            code = apgcode_of_cycle(cycle, form)
            period, displacement = apparent_recurrence(cycle, form)
    moves = any(displacement)
    found = Identity(
        periodic_kind(period, moves),
        str(seed.rule),
        apgcode=code,
        period=period,
        displacement=displacement,
        speed=format_speed(displacement, period) if moves else None,
    )
    if shape is None:
        return found
    heat, volatility = _heat_and_volatility(side_run(sim, seed), period, moves)
    return replace(found, heat=heat, volatility=volatility)


def _heat_and_volatility(
    sim: Simulation, period: int, moves: bool
) -> tuple[float | None, float | None]:
    """Measure both over one period, rounded to two decimals as LifeWiki gives them.

    A spaceship has no volatility, and a pattern whose background comes alive has neither.
    """
    before = sim.pattern._plane
    ever_alive = before
    rotor = Plane.empty()  # the cells that ever change
    changes = 0
    for _ in range(period):
        if sim.advance(1).pattern.background:
            return None, None
        now = sim.pattern._plane
        changed = now.combined(before, np.bitwise_xor)
        changes += changed.store.population
        before = now
        if not moves:
            rotor = rotor.combined(changed, np.maximum)
            ever_alive = ever_alive.combined(now, np.maximum)
    heat = round(changes / period, 2)
    if moves:
        return heat, None
    return heat, round(rotor.store.population / ever_alive.store.population, 2)


def _identify_settled(settled: SettledRun) -> Identity:
    seed = settled.start.pattern
    final = settled.first_settled_pattern()
    lifespan = final.generation - seed.generation
    if lifespan == 0 and seed.population:
        # It was ash from the start, so it may be periodic with a period too long to have been seen.
        periodic = _identify_periodic(seed, settled.start.copy(), settled.common_period())
        if periodic:
            return periodic
    return Identity(
        "methuselah" if lifespan >= _METHUSELAH_LIFESPAN else "settles",
        str(seed.rule),
        lifespan=lifespan,
        final_population=final.population,
        census=census_of(settled),
    )


def _identify_emitter(seed: Pattern, emitter: Emitter) -> Identity:
    moves = emitter.displacement != (0, 0)
    return Identity(
        emitter.kind,
        str(seed.rule),
        period=emitter.period,
        displacement=emitter.displacement,
        speed=format_speed(emitter.displacement, emitter.period) if moves else None,
        fires=emitter.fires,
    )

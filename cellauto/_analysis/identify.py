"""Saying what a pattern is, by running it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from cellauto._analysis.census import census_of
from cellauto._analysis.emitters import Emitter, emitter_now
from cellauto._analysis.naming import (
    LARGEST_CODED,
    apgcode,
    common_name,
    counts_in_words,
    names_in,
    speed,
)
from cellauto._analysis.pieces import Piece, Shape, cycle_of
from cellauto._analysis.settling import (
    Settled,
    advance_to,
    grown_too_large,
    horizons,
    return_time,
    settled_now,
)
from cellauto._catalogue.rules import RuleLike
from cellauto._core.pattern import Pattern
from cellauto._errors import whole_number
from cellauto._families.functions import RuleFunction
from cellauto._limits import MAX_GENERATIONS
from cellauto._progress import Progress, silent
from cellauto._simulation import PatternLike, Simulation

_METHUSELAH = 100  # generations
_LONGEST_WATCH = 4096  # generations stepped singly at a time


@dataclass(frozen=True, slots=True)
class Identity:
    """What a pattern is. A field that does not apply to its kind is None.

    kind: still-life, oscillator, spaceship, gun, puffer, methuselah, settles or unknown.
    `displacement` is per period. `fires` is a gun's ships per period and `census` the ash, both
    by apgcode; `names` has the common names of those. `tried` is for unknown patterns.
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

    def record(self) -> dict[str, Any]:
        """As a plain dictionary: a row for `pandas.DataFrame`."""
        return asdict(self)

    def _facts(self) -> dict[str, object]:
        facts = {key: getattr(self, key) for key in ("kind", "name", "rule", "apgcode", "period")}
        if self.speed:
            facts["speed"] = f"{self.speed}, moving {self.displacement} a period"
        if self.fires:
            facts["fires"] = f"{counts_in_words(self.fires, self.names)} a period"
        if self.census is not None:
            facts["lifespan"] = f"{self.lifespan:,} generations"
            facts["leaves"] = (
                f"{self.final_population:,} cells: {counts_in_words(self.census, self.names)}"
            )
        return {name: value for name, value in (facts | {"tried": self.tried}).items() if value}

    def _in_words(self) -> str:
        return "\n".join(f"{name}: {value}" for name, value in self._facts().items())


def identify(
    pattern: PatternLike,
    rule: RuleLike | RuleFunction | None = None,
    *,
    max_generations: int = MAX_GENERATIONS,
) -> Identity:
    """Run a pattern until its kind is certain. If the budget runs out first, it is unknown."""
    return identity_of(
        Simulation(pattern, rule).pattern, whole_number(max_generations, "max_generations", 1)
    )


def identity_of(seed: Pattern, most: int, progress: Progress = silent) -> Identity:
    found = _unnamed(seed, most, progress)
    found = replace(found, names=names_in(found.census or found.fires or (), seed))
    shape = _shape(seed)
    if shape is None or seed._rule is None or found.kind == "unknown":
        return found
    return replace(
        found, name=common_name(shape, seed._rule, found.kind, found.period, found.lifespan)
    )


def _unnamed(seed: Pattern, most: int, progress: Progress) -> Identity:
    sim, singly, stepped = Simulation(seed), Simulation(seed), 0
    for horizon in horizons(most):
        watch = min(horizon, _LONGEST_WATCH)
        if watch > stepped and seed.population:
            stepped = watch
            if found := _recurring(seed, singly, watch):
                return found
        advance_to(sim, seed, horizon, lambda done: progress("Watching", done, most))
        if horizon and (settled := settled_now(seed, sim, min(horizon, most - horizon))):
            return _ash(settled)
        if grown_too_large(sim, seed):
            break
        growing = sim._job._on_plane and horizon >= 256 and sim.population > seed.population
        if growing and (emitter := emitter_now(seed, sim, min(watch, most - horizon))):
            return _emitting(seed, emitter)
    return Identity(
        "unknown",
        str(seed.rule),
        tried=f"It did not come back to itself within {stepped:,} generations. By generation "
        f"{sim.generation - seed.generation:,} it had {sim.population:,} cells, and had neither "
        "settled nor shown the steady growth of a gun or a puffer.",
    )


def _shape(pattern: Pattern) -> Shape | None:
    box = pattern.box
    if box is None or box.area > LARGEST_CODED:
        return None
    return Piece.of(pattern._plane.window(box), pattern.background, 0, 0).shape


def _recurring(seed: Pattern, sim: Simulation, most: int) -> Identity | None:
    """Step on, to an age of `most`, until the seed comes back."""
    box, age = seed.box, sim.generation - seed.generation
    assert box

    def move(pattern: Pattern) -> tuple[int, int]:
        return (pattern.box.x - box.x, pattern.box.y - box.y) if pattern.box else (0, 0)

    def is_seed(pattern: Pattern) -> bool:
        """Only a move along an endless side can go on for ever."""
        moved = move(pattern)
        bounded = any(side and way for side, way in zip(seed._sides, moved))
        return not bounded and pattern == seed.moved(*moved)

    if return_time(sim, most - age, seed.population, is_seed) is None:
        return None
    period = sim.generation - seed.generation
    displacement, again = move(sim.pattern), Simulation(seed)
    moves = displacement != (0, 0)
    phases = (_shape(again.advance(1).pattern) for _ in range(period if _shape(seed) else 0))
    code: str | None = apgcode(filter(None, phases), period, moves, seed.population, sim._job.form)
    if not sim._job._on_plane:  # a code describes an object on the plane, which this may not be
        shape = _shape(seed)
        alone = shape and cycle_of(shape, sim._job.form, period)
        if not alone or (alone.period, alone.displacement) != (period, displacement):
            code = None
    return Identity(
        "spaceship" if moves else "oscillator" if period > 1 else "still-life",
        str(seed.rule),
        apgcode=code,
        period=period,
        displacement=displacement,
        speed=speed(displacement, period) if moves else None,
    )


def _ash(settled: Settled) -> Identity:
    seed, final = settled.seed, settled.lifespan()
    lifespan = final.generation - seed.generation
    recurs = not lifespan and seed.population
    if recurs and (whole := _recurring(seed, Simulation(seed), settled.common_period())):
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

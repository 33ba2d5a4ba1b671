"""Finding the stretch of a run that a film can repeat for ever with no jump."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Box
from cellauto._core.palettes import AGES, parse_palette
from cellauto._core.parity import is_alike
from cellauto._core.pattern import Pattern
from cellauto._core.rule import require_deterministic
from cellauto._objects.identify import identity_of
from cellauto._outputs.options import Output
from cellauto._simulation.runner import Runner
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import Loop, PatternSource, Simulations
from cellauto._support import limits
from cellauto._support.errors import CellautoError, warn
from cellauto._support.progress import Progress

_LONGEST_WAIT = 20_000  # generations
_INSTEAD = "Leave `loop` out."


class _Motion(NamedTuple):
    period: int
    displacement: tuple[int, int]
    box: Box
    lead: int = 0  # generations before all that is in view repeats


def looped(source: PatternSource, output: Output, progress: Progress) -> PatternSource:
    """As many whole periods as the run holds, and at least one."""
    if source.one_row or output.growth > 1 or output.zoom_from:
        raise CellautoError(
            f"a seamless loop needs a 2-D rule, no growth and no zoom_from. {_INSTEAD}"
        )
    running = isinstance(source, Simulations)
    motions = [
        _of_run(source.side_run(world, seed), output, progress) if running else _of_frames(source)
        for world, seed in enumerate(source.seeds)
    ]
    period = math.lcm(output.every, *(motion.period for motion in motions))
    if period == output.every and any(motion.period > 1 for motion in motions):
        warn(f"With `every: {output.every}`, each frame of {output.path} is the same phase.")
    memory = max(output.trail, AGES * parse_palette(output.palette).by_age)
    first = -(-(max(motion.lead for motion in motions) + memory) // period) * period
    spare = source.generations + 1 - first * (not running)
    if not running and spare < period:
        raise CellautoError(f"the loop needs {first + period:,} frames. Give more.")
    length = period * max(1, spare // period)
    limits.FRAMES.check(length // output.every)

    velocities = [tuple(Fraction(d, m.period) for d in m.displacement) for m in motions]
    boxes = [
        motion.box.union(motion.box.moved(round(-vx * output.trail), round(-vy * output.trail)))
        for motion, (vx, vy) in zip(motions, velocities)
    ]
    again = source.rehearsal()
    again.generations, again.runner = first + length - 1, Runner()
    again.last_generation = source.seeds[0].generation + again.generations
    again.loop = Loop(first, period, [(vx, vy) for vx, vy in velocities], boxes)
    if isinstance(again, Simulations):
        again.lengths = ()
    return again


def _of_run(sim: Simulation, output: Output, progress: Progress) -> _Motion:
    require_deterministic(sim.rule, "a seamless loop")
    found, seed = identity_of(sim, _LONGEST_WAIT, progress), sim.pattern
    if found.period is None or seed.box is None:
        fate = f"none was found in {_LONGEST_WAIT:,} generations"
        if found.lifespan is not None:
            fate = f"it changes until generation {found.lifespan:,}"
            fate = fate if found.lifespan else "it is empty, or its parts fly apart"
        raise CellautoError(
            f"this pattern has no period to loop over: {fate}. Use an oscillator, a ship or a gun."
        )
    period, displacement = found.period, found.displacement or (0, 0)
    if found.kind not in ("gun", "puffer"):
        phases = (sim.advance(1).pattern.box for _ in range(period))
        return _Motion(period, displacement, _round_all(seed, phases, period, displacement))
    box = seed.box.grown(max(6, max(seed.box[2:]) // 4))
    watched = box.union(output.window if isinstance(output.window, Box) else None)
    watched, before = watched.grown(max(watched[2:])), None  # the margins and any slant are in view
    for laps in range(_LONGEST_WAIT // period + 3):
        now = sim.pattern.to_array(watched.moved(*(laps * d for d in displacement)))
        if before is not None and np.array_equal(now, before):
            used = Pattern.from_array(now).moved(watched.x, watched.y).to_array(box)
            filled = Pattern.from_array(used).moved(box.x, box.y).box
            shown = seed.box.union(filled).grown(2)  # little room is left where nothing goes
            return _Motion(period, displacement, shown, (laps - 1) * period)
        before = now
        sim.advance(period)
    raise CellautoError(f"what this {found.kind} leaves in view does not repeat. {_INSTEAD}")


def _of_frames(source: PatternSource) -> _Motion:
    seed, again, phases = source.seeds[0], source.rehearsal(), []
    rule = seed._rule
    for moment in range(1, source.generations + 1) if len(source.seeds) == 1 else ():
        for _ in again.move_to(moment):
            pass
        (now,) = again.patterns()
        phases.append(now.box)
        if seed.box and now.box and now.box[2:] == seed.box[2:]:
            move = now.box.x - seed.box.x, now.box.y - seed.box.y
            if now == seed.moved(*move) and (not rule or is_alike(rule.form, moment, *move)):
                return _Motion(moment, move, _round_all(seed, phases, moment, move))
    raise CellautoError(f"no later frame repeats the first, so there is no period. {_INSTEAD}")


def _round_all(
    seed: Pattern, phases: Iterable[Box | None], period: int, move: tuple[int, int]
) -> Box:
    """As a camera sees them that keeps pace."""
    box = seed.box or Box(0, 0, 1, 1)
    for age, phase in enumerate(phases, 1):
        box = box.union(phase and phase.moved(*(-round(Fraction(d * age, period)) for d in move)))
    return box

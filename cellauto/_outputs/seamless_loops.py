"""Finding the stretch of a run that a film can repeat for ever with no jump (`loop: seamless`).

Each world's period and displacement are found first. The film then lasts a whole number of
common periods, and the camera keeps pace with each world. It starts late enough that whatever
builds up in view, such as a gun's stream or the fading trail of dead cells, is already there.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Box
from cellauto._core.palettes import AGES, parse_palette
from cellauto._core.parity import is_shift_invariant
from cellauto._core.pattern import Pattern
from cellauto._core.rule import require_deterministic
from cellauto._objects.identify import identify_simulation
from cellauto._outputs.options import Output
from cellauto._simulation.runner import Runner
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import Loop, PatternSource, Simulations
from cellauto._support import limits
from cellauto._support.errors import CellautoError, warn
from cellauto._support.progress import Progress

_MAX_SEARCH_GENERATIONS = 20_000  # within which a period must be found
_LEAST_EMITTER_MARGIN = 6  # cells round a gun or a puffer, to show what it emits
_ADVICE = "Leave `loop` out."


class _Motion(NamedTuple):
    """How one world repeats."""

    period: int
    displacement: tuple[int, int]
    box: Box  # what to show, at the start of the run
    lead_in: int = 0  # generations before all that is in view repeats

    @property
    def velocity(self) -> tuple[Fraction, Fraction]:
        dx, dy = self.displacement
        return Fraction(dx, self.period), Fraction(dy, self.period)

    def box_with_trail(self, trail: int) -> Box:
        """The box, extended backwards by the distance moved in `trail` generations."""
        vx, vy = self.velocity
        return self.box.union(self.box.moved(round(-vx * trail), round(-vy * trail)))


def looping_source(source: PatternSource, output: Output, progress: Progress) -> PatternSource:
    """A copy of the source that shows as many whole periods as the run holds, and at least one."""
    if source.one_row or output.growth > 1 or output.zoom_from:
        raise CellautoError(
            f"a seamless loop needs a 2-D rule, no growth and no zoom_from. {_ADVICE}"
        )
    motions = _motions_of(source, output, progress)
    period = math.lcm(output.every, *(motion.period for motion in motions))
    if period == output.every and any(motion.period > 1 for motion in motions):
        warn(f"With `every: {output.every}`, each frame of {output.path} is the same phase.")

    # A frame's colours depend on this many generations before it, through trails or cells' ages.
    colour_history = max(output.trail, AGES if parse_palette(output.palette).by_age else 0)
    lead_in = max(motion.lead_in for motion in motions) + colour_history
    first = -(-lead_in // period) * period  # the first moment shown, rounded up to whole periods
    available = source.generations + 1  # the moments that the film may span
    if not isinstance(source, Simulations):  # frames that are already made cannot run on
        available -= first
        if available < period:
            raise CellautoError(f"the loop needs {first + period:,} frames. Give more.")
    length = period * max(1, available // period)
    limits.FRAMES.check(length // output.every)

    looping = source.preview_copy()
    looping.generations = first + length - 1
    looping.last_generation = source.seeds[0].generation + looping.generations
    looping.runner = Runner()  # a plain one, which saves no checkpoints
    velocities = [motion.velocity for motion in motions]
    boxes = [motion.box_with_trail(output.trail) for motion in motions]
    looping.loop = Loop(first, period, velocities, boxes)
    if isinstance(looping, Simulations):
        looping.lengths = ()  # no world stops before the others
    return looping


def _motions_of(source: PatternSource, output: Output, progress: Progress) -> list[_Motion]:
    if not isinstance(source, Simulations):
        return [_motion_of_frames(source)]
    return [
        _motion_of_run(source.side_run(world, seed), output, progress)
        for world, seed in enumerate(source.seeds)
    ]


def _motion_of_run(sim: Simulation, output: Output, progress: Progress) -> _Motion:
    """Identify a simulation's pattern, which must be periodic. The simulation is used up."""
    require_deterministic(sim.rule, "a seamless loop")
    identity = identify_simulation(sim, _MAX_SEARCH_GENERATIONS, progress)
    seed = sim.pattern
    period = identity.period
    if period is None or seed.box is None:
        raise CellautoError(
            f"this pattern has no period to loop over: {_why_no_period(identity.lifespan)}. "
            "Use an oscillator, a ship or a gun."
        )
    displacement = identity.displacement or (0, 0)
    if identity.kind in ("gun", "puffer"):
        motion = _wait_for_steady_view(sim, _Motion(period, displacement, seed.box), output)
        if motion is None:
            raise CellautoError(
                f"what this {identity.kind} leaves in view does not repeat. {_ADVICE}"
            )
        return motion
    phases = (sim.advance(1).pattern.box for _ in range(period))
    return _Motion(
        period, displacement, _bounding_box_of_phases(seed, phases, period, displacement)
    )


def _why_no_period(lifespan: int | None) -> str:
    if lifespan is None:
        return f"none was found in {_MAX_SEARCH_GENERATIONS:,} generations"
    if lifespan == 0:
        return "it is empty, or its parts fly apart"
    return f"it changes until generation {lifespan:,}"


def _wait_for_steady_view(sim: Simulation, emitter: _Motion, output: Output) -> _Motion | None:
    """Run a gun or a puffer until the cells round it repeat. None if they never do.

    The result is `emitter` with the box to show, and with the generations that had to pass first.
    """
    margin = max(_LEAST_EMITTER_MARGIN, max(emitter.box.width, emitter.box.height) // 4)
    surroundings = emitter.box.grown(margin)
    watched = surroundings.union(output.window if isinstance(output.window, Box) else None)
    # The picture's margins, and the slant of a lattice, bring more cells into view.
    watched = watched.grown(max(watched.width, watched.height))
    dx, dy = emitter.displacement
    before = None
    for periods in range(_MAX_SEARCH_GENERATIONS // emitter.period + 3):
        now = sim.pattern.to_array(watched.moved(periods * dx, periods * dy))
        if before is not None and np.array_equal(now, before):
            # Crop the cells to the surroundings, and show only the box that they occupy. That
            # leaves little room on the sides where nothing is emitted.
            nearby = Pattern.from_array(now).moved(watched.x, watched.y).to_array(surroundings)
            occupied = Pattern.from_array(nearby).moved(surroundings.x, surroundings.y).box
            shown = emitter.box.union(occupied).grown(2)
            return emitter._replace(box=shown, lead_in=(periods - 1) * emitter.period)
        before = now
        sim.advance(emitter.period)
    return None


def _motion_of_frames(source: PatternSource) -> _Motion:
    """Look through the frames of a lone world for the first that repeats its seed."""
    seed = source.seeds[0]
    preview = source.preview_copy()
    last = source.generations if len(source.seeds) == 1 else 0  # several worlds get the error
    phases = []
    for moment in range(1, last + 1):
        for _ in preview.move_to(moment):
            pass
        (pattern,) = preview.patterns()
        phases.append(pattern.box)
        displacement = _displacement_between(seed, pattern, moment)
        if displacement is not None:
            box = _bounding_box_of_phases(seed, phases, moment, displacement)
            return _Motion(moment, displacement, box)
    raise CellautoError(f"no later frame repeats the first, so there is no period. {_ADVICE}")


def _displacement_between(seed: Pattern, later: Pattern, age: int) -> tuple[int, int] | None:
    """How far the seed has moved, if `later` is a copy of it that has the same parity.

    `age` is the number of generations between the two.
    """
    if not (seed.box and later.box) or later.box[2:] != seed.box[2:]:  # the widths and heights
        return None
    dx, dy = later.box.x - seed.box.x, later.box.y - seed.box.y
    if later != seed.moved(dx, dy):
        return None
    if seed._rule and not is_shift_invariant(seed._rule.form, age, dx, dy):
        return None
    return dx, dy


def _bounding_box_of_phases(
    seed: Pattern, phases: Iterable[Box | None], period: int, displacement: tuple[int, int]
) -> Box:
    """The box that holds every phase, as seen by a camera that keeps pace."""
    box = seed.box or Box(0, 0, 1, 1)
    for age, phase in enumerate(phases, 1):
        if phase:
            dx, dy = (round(Fraction(distance * age, period)) for distance in displacement)
            box = box.union(phase.moved(-dx, -dy))
    return box

"""The `settle_time` measure: how many generations a run took to settle.

It describes the whole run rather than one moment, so it is found once, in a separate run from the
same seed. Under a deterministic rule a world has settled when it starts to repeat. Under a
stochastic one a repeat may be luck, so it has settled only when it is frozen: no draw, the
random number that each cell gets at each step, can change it.
"""

from dataclasses import replace
from functools import cache, lru_cache, partial

from cellauto._core.choice import DRAWS, Choice, is_deterministic
from cellauto._core.pattern import Pattern
from cellauto._core.world import advance_world, start_world
from cellauto._engines.simd import engine as simd
from cellauto._measures.basic import Columns
from cellauto._measures.traits import MeasureTraits
from cellauto._objects.settling import first_pattern_where, has_grown_too_large, prove_settled
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import PatternSource


@MeasureTraits(prepared=True, of_whole_run=True)
def settle_time(source: PatternSource, world: int) -> Columns:
    """How long the whole run took to start repeating or, if stochastic, to freeze for good."""
    start = source.side_run(world, source.seeds[world])
    # The side run is done when the first row is measured, and every row gets that same value.
    find_once = cache(partial(_time_to_settle, start, source.length(world)))
    return {"settle_time": lambda moment: find_once()}


def _time_to_settle(start: Simulation, generations: int) -> int | None:
    """The settle time, or None if the world has not settled after that many generations."""
    end = start.copy().advance(generations)
    form = start.rule.form
    if isinstance(form, Choice) and not is_deterministic(form):
        first = _first_frozen(start, end, form)
    else:
        first = _first_repeating(start, end, generations)
    return first.generation - start.generation if first else None


def _first_repeating(start: Simulation, end: Simulation, generations: int) -> Pattern | None:
    """The first pattern of a deterministic run from which it repeats, if there is one."""
    if not end._job.finite and has_grown_too_large(end, start.pattern):
        return None
    settled = prove_settled(start, end, generations)
    return settled.first_settled_pattern() if settled else None


def _first_frozen(start: Simulation, end: Simulation, choice: Choice) -> Pattern | None:
    """The first pattern of a stochastic run that no draw can change, if there is one.

    A cell's next state depends only on its neighbours and on the range that its own draw falls in.
    So the last pattern is frozen if, for each range, it survives every cell drawing in that range.
    """
    last = end.pattern
    for form in _forms_with_fixed_draws(choice):
        world = start_world(simd, replace(end._job, form=form), last)
        for _ in choice.sources:  # one step, or two if odd and even generations differ
            world = advance_world(world, 1)
            if world.snapshot() != last:
                return None
    return first_pattern_where(start, last, lambda pattern: pattern == last)


@lru_cache(maxsize=8)
def _forms_with_fixed_draws(choice: Choice) -> list[Choice]:
    """For each range of draws, the deterministic form in which every cell draws in that range.

    A choice splits the draws, from 0 to `DRAWS`, into ranges called slots, one for each of `ends`.
    Its tables are `sources[generation, y, x, slot]` and `results[generation, y, x, slot, value]`.
    Each new form keeps one slot of those, and stretches it over all the draws.
    """
    return [
        Choice(choice.forms, [DRAWS], choice.sources[..., [slot]], choice.results[..., [slot], :])
        for slot in range(len(choice.ends))
    ]

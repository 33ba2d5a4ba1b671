"""The one measure of a whole run: when it settled."""

from dataclasses import replace
from functools import cache, lru_cache, partial

from cellauto._core.choice import DRAWS, Choice, is_deterministic
from cellauto._core.pattern import Pattern
from cellauto._core.world import advance_world, start_world
from cellauto._engines.simd import engine as simd
from cellauto._measures.columns import Columns, Prepared
from cellauto._objects.settling import first_when, grown_too_large, settled_at
from cellauto._simulation.simulation import Simulation
from cellauto._simulation.sources import PatternSource


@Prepared
def settle_time(source: PatternSource, world: int) -> Columns:
    """How long the whole run took to start repeating or, under chance, to freeze for good."""
    start = source.side_run(world, source.seeds[world])
    found = cache(partial(_time_to_settle, start, source.length(world)))
    return {"settle_time": lambda moment: found()}


def _time_to_settle(start: Simulation, generations: int) -> int | None:
    first = _first_settled(start, generations)
    return first.generation - start.generation if first else None


def _first_settled(start: Simulation, generations: int) -> Pattern | None:
    sim = start.copy().advance(generations)
    form = start.rule.form
    if isinstance(form, Choice) and not is_deterministic(form):
        end = sim.pattern
        if not _is_frozen(end, form, sim):
            return None
        return first_when(start, end, lambda pattern: pattern == end)
    if not sim._job.finite and grown_too_large(sim, start.pattern):
        return None
    settled = settled_at(start, sim, generations)
    return settled.lifespan() if settled else None


def _is_frozen(pattern: Pattern, choice: Choice, sim: Simulation) -> bool:
    """Whether no draw can change any cell. A world that stands still by luck is not."""
    for form in _for_each_draw(choice):
        world = start_world(simd, replace(sim._job, form=form), pattern)
        for _ in choice.sources:  # each parity of time
            if (world := advance_world(world, 1)).snapshot() != pattern:
                return False
    return True


@lru_cache(maxsize=8)
def _for_each_draw(choice: Choice) -> list[Choice]:
    """What the rule would be if every cell drew the same."""
    return [
        Choice(choice.forms, [DRAWS], choice.sources[..., [slot]], choice.results[..., [slot], :])
        for slot in range(len(choice.ends))
    ]

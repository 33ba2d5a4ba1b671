"""Picks the fastest engine, and hands a run from one to the other as its character shows.

This is `auto`, the default engine. A job that HashLife cannot run goes straight to `simd`. Any
other gets an `AutoWorld`, which holds a world of one of those two engines. It reports that world's
work to an `EngineSwitchPolicy`, and moves the cells to the other engine when the policy says so, or
when the current engine runs out of memory.

Costs are estimates, in seconds of a nominal machine. The policy's *pace* is the cost of one
generation on `simd`, and a *trial* is a spell on HashLife to see whether that is faster. A
pattern's size is its number of occupied 8x8 blocks.
"""

import math
from collections.abc import Callable

from cellauto._core.choice import Choice
from cellauto._core.forms import Tally, Tree
from cellauto._core.pattern import Pattern
from cellauto._core.quadtree import Quadtree
from cellauto._core.world import Job, World, seed_from_world
from cellauto._engines.hashlife import engine as hashlife
from cellauto._engines.native.host import can_run_kernels
from cellauto._engines.simd import engine as simd
from cellauto._engines.simd.patches import seconds_per_cell
from cellauto._engines.simd.world import SimdWorld
from cellauto._engines.switch_policy import EngineSwitchPolicy
from cellauto._support.errors import CellautoError

# The cost of moving a pattern to the other engine.
_SECONDS_PER_SWITCH = 0.004
_SECONDS_PER_BLOCK = 2e-6
_BYTES_PER_BLOCK = 256

_BLOCK_AREA = 64
_LIVE_CELLS_PER_BLOCK = 5  # in a typical occupied block
_MOST_BLOCKS_TO_EXPAND = 50_000  # a regular seed with more starts on HashLife
_MAX_SIDE_ON_SIMD = 2**32  # cells
_FIRST_SIMD_STRETCH = 64  # generations
_HUGE = 1e30  # stands in for infinity where that would give NaN

forms = Tally, Tree, Choice
can_batch = simd.can_batch
start_batch = simd.start_batch


def objection(job: Job) -> str | None:
    """None, since `simd` runs every job."""
    return None


def start(job: Job, seed: Pattern) -> World:
    """Start a world that can switch engines, or a `simd` one if HashLife cannot run the job."""
    return simd.start(job, seed) if hashlife.objection(job) else AutoWorld(job, seed)


class AutoWorld(World):
    """A world that runs on `simd` or HashLife, as its policy advises and as memory allows."""

    def __init__(self, job: Job, seed: Pattern) -> None:
        self._job = job
        self._generation = seed.generation
        self.policy = EngineSwitchPolicy()
        self._blocks = _count_blocks(seed)  # the pattern's size when last measured
        self._simd_stretch = _FIRST_SIMD_STRETCH  # generations between checks of the policy
        # A regular pattern is one that is likely to repeat itself, which suits HashLife. Rule
        # tables count: they are slow on simd, and their large patterns are engineered circuits.
        is_regular = isinstance(seed._plane.store, Quadtree) or isinstance(job.form, Tree)
        if is_regular and self._blocks > _MOST_BLOCKS_TO_EXPAND and can_run_kernels():
            cells = min(self._blocks, _HUGE) * _BLOCK_AREA
            self.policy.pace = cells * seconds_per_cell(job.form)
            self._use(hashlife.start(job, seed))
        else:
            self._use(simd.start(job, seed))

    def plan_for(self, generations: int) -> None:
        if self.engine_name != "simd":
            self._consider_simd(generations)
        elif self.policy.wants_hashlife(generations, self._switch_cost()):
            self._consider_hashlife(generations)
        try:
            self._world.plan_for(generations)
        except CellautoError:
            if not self._fall_back():
                raise

    def advance(self, generations: int) -> int:
        world = self._world
        on_simd = self.engine_name == "simd"
        if on_simd:
            stretch = min(generations, self._simd_stretch)
        else:
            stretch = self.policy.next_leap(generations)
        work_before = world.work_done
        try:
            done = world.advance(stretch)
        except CellautoError:
            if self._fall_back():
                return 0
            raise
        self._generation += done
        work = world.work_done - work_before
        if not isinstance(world, SimdWorld):
            self.policy.record_hashlife(work, done)
        elif world.compiled:  # NumPy's pace says nothing about that of the kernels
            self.policy.record_simd(work, done)
        if on_simd:
            self._simd_stretch = max(self._simd_stretch, 4 * done)
        return done

    def snapshot(self) -> Pattern:
        return self._world.snapshot()

    def population(self) -> int:
        return self._world.population()

    def partial_progress(self) -> int:
        return self._world.partial_progress()

    def move_to(self, start_world: Callable[[Job, Pattern], World], seed: Pattern) -> bool:
        """Continue from `seed` on another engine. Return False if memory does not allow it."""
        if _BYTES_PER_BLOCK * self._blocks > self._job.memory:
            return False
        try:
            self._use(start_world(self._job, seed))
        except CellautoError:
            return False
        return True

    def _use(self, world: World) -> None:
        self._world = world
        self.engine_name = world.engine_name

    def _consider_hashlife(self, remaining: int) -> None:
        """Start a trial, if it is still worthwhile given loading time and the pattern's size."""
        policy = self.policy
        cost = self._switch_cost() + hashlife.seconds_to_load()
        if not (policy.wants_hashlife(remaining, cost) and can_run_kernels()):
            return
        seed = self._snapshot_and_measure()
        if not policy.wants_hashlife(remaining, self._switch_cost()):
            return
        if not self.move_to(hashlife.start, seed):
            policy.record_failed_trial(policy.simd_work + self._switch_cost())

    def _consider_simd(self, remaining: int) -> None:
        """Leave HashLife if it is losing.

        The pattern may have grown since `simd` last ran it, so the pace is first scaled to its
        present size, and the policy is asked again.
        """
        policy = self.policy
        if not policy.wants_simd(remaining, self._switch_cost()):
            return
        blocks_before = self._blocks
        seed = self._snapshot_and_measure()
        policy.pace = (policy.pace or 0) * min(self._blocks, _HUGE) / min(blocks_before, _HUGE)
        if not policy.wants_simd(remaining, self._switch_cost()):
            return
        if self.move_to(_start_compiled_simd, seed):
            policy.record_failed_trial(2 * self._switch_cost())
        else:
            policy.pace = _HUGE  # simd cannot hold the pattern, so stay for good

    def _fall_back(self) -> bool:
        """Move to the other engine after this one ran out of memory, and say whether that worked.

        A run falls back once at most, and never switches afterwards.
        """
        if self.policy.wasted == math.inf:  # it has fallen back already
            return False
        start_other = hashlife.start if self.engine_name == "simd" else _start_compiled_simd
        if not self.move_to(start_other, self._snapshot_and_measure()):
            return False
        # The pace rules out a return to simd, and the waste rules out a trial of HashLife.
        self.policy = EngineSwitchPolicy(pace=_HUGE, wasted=math.inf)
        return True

    def _snapshot_and_measure(self) -> Pattern:
        """The current cells as a seed. This also updates the pattern's recorded size."""
        seed = seed_from_world(self, self._job, self._generation)
        self._blocks = _count_blocks(seed)
        return seed

    def _switch_cost(self) -> float:
        return _SECONDS_PER_SWITCH + self._blocks * _SECONDS_PER_BLOCK


def _count_blocks(pattern: Pattern) -> float:
    """About how many 8x8 blocks are occupied; infinite if it is too wide for `simd`."""
    box = pattern.box
    if box is None:
        return 1
    if max(box.width, box.height) > _MAX_SIDE_ON_SIMD:
        return math.inf
    store = pattern._plane.store
    if isinstance(store, Quadtree):
        return store.block_count()
    return min(box.area / _BLOCK_AREA, pattern.population / _LIVE_CELLS_PER_BLOCK)


def _start_compiled_simd(job: Job, seed: Pattern) -> World:
    """Start `simd` on its kernels, and lay the cells out now so that a lack of memory shows."""
    world = SimdWorld(job, seed, compiled=True)
    world.plan_for(1)
    return world

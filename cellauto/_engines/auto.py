"""Picks the fastest engine, and hands a run from one to the other as its character shows."""

import math
from collections.abc import Callable

from cellauto._core.choice import Choice
from cellauto._core.forms import Tally, Tree
from cellauto._core.pattern import Pattern
from cellauto._core.quadtree import Quadtree
from cellauto._core.world import Job, World, seed_from_world
from cellauto._engines.hashlife import engine as hashlife
from cellauto._engines.native.code_cache import can_run_kernels
from cellauto._engines.simd import engine as simd
from cellauto._engines.simd.patches import seconds_a_cell
from cellauto._engines.simd.world import SimdWorld
from cellauto._engines.switch_policy import EngineSwitchPolicy
from cellauto._support.errors import CellautoError

_A_HAND_OVER = 0.004  # seconds
_SECONDS_A_BLOCK, _BYTES_A_BLOCK = 2e-6, 256  # to hand an 8x8 block over
_CELLS_A_BLOCK = 5  # live ones, in a typical block that has any
_MOST_BLOCKS_TO_EXPAND = 50_000  # a regular seed with more starts on HashLife
_WIDEST_FOR_TILES = 2**32
_VAST = 1e30

forms = Tally, Tree, Choice


def objection(job: Job) -> str | None:
    return None


can_batch, start_batch = simd.can_batch, simd.start_batch


def start(job: Job, seed: Pattern) -> World:
    return simd.start(job, seed) if hashlife.objection(job) else AutoWorld(job, seed)


def _blocks(pattern: Pattern) -> float:
    """About how many 8x8 blocks are occupied; infinite if tiles cannot hold them at all."""
    store, box = pattern._plane.store, pattern.box
    if box is None:
        return 1
    if max(box.width, box.height) > _WIDEST_FOR_TILES:
        return math.inf
    if isinstance(store, Quadtree):
        return store.block_count()
    return min(box.area / 64, pattern.population / _CELLS_A_BLOCK)


class AutoWorld(World):
    """Does what the referee says, where memory allows."""

    def __init__(self, job: Job, seed: Pattern) -> None:
        self._job, self._generation, self.referee = job, seed.generation, EngineSwitchPolicy()
        self._size = _blocks(seed)  # when last looked at
        self._glimpse = 64  # the most that simd may do before the referee is asked again
        # Rule tables are slow on simd, and their large patterns are machines, which repeat.
        regular = isinstance(seed._plane.store, Quadtree) or isinstance(job.form, Tree)
        if regular and self._size > _MOST_BLOCKS_TO_EXPAND and can_run_kernels():
            self.referee.pace = min(self._size, _VAST) * 64 * seconds_a_cell(job.form)
            self._hold(hashlife.start(job, seed))
        else:
            self._hold(simd.start(job, seed))

    def _hold(self, world: World) -> None:
        self._world, self.engine_name = world, world.engine_name

    def plan_for(self, generations: int) -> None:
        if self.engine_name != "simd":
            self._consider_simd(generations)
        elif self.referee.wants_hashlife(generations, self._hand_over()):
            self._consider_hashlife(generations)
        try:
            self._world.plan_for(generations)
        except CellautoError:
            if not self._fell_back():
                raise

    def _consider_hashlife(self, left: int) -> None:
        referee = self.referee
        cost = self._hand_over() + hashlife.seconds_to_load()
        if referee.wants_hashlife(left, cost) and can_run_kernels():
            now = self._looked_at()
            wanted = referee.wants_hashlife(left, self._hand_over())
            if wanted and not self.move_to(hashlife.start, now):
                referee.gave_up(referee.on_simd + self._hand_over())

    def _consider_simd(self, left: int) -> None:
        """The pattern may have grown since simd last had it, so look before leaving."""
        referee = self.referee
        if referee.wants_simd(left, self._hand_over()):
            before, now = self._size, self._looked_at()
            referee.pace = (referee.pace or 0) * min(self._size, _VAST) / min(before, _VAST)
            if referee.wants_simd(left, self._hand_over()):
                if self.move_to(_on_kernels, now):
                    referee.gave_up(2 * self._hand_over())
                else:
                    referee.pace = _VAST

    def advance(self, generations: int) -> int:
        world, before, on_simd = self._world, self._world.work_done, self.engine_name == "simd"
        most = min(generations, self._glimpse) if on_simd else self.referee.next_leap(generations)
        try:
            done = world.advance(most)
        except CellautoError:
            if self._fell_back():
                return 0
            raise
        self._generation += done
        if not isinstance(world, SimdWorld):
            self.referee.saw_hashlife(world.work_done - before, done)
        elif world.compiled:
            self.referee.saw_simd(world.work_done - before, done)
        self._glimpse = max(self._glimpse, 4 * done * on_simd)
        return done

    def _fell_back(self) -> bool:
        """When one engine runs out of memory the other may not. There is no way back from that."""
        other = hashlife.start if self.engine_name == "simd" else _on_kernels
        if self.referee.wasted == math.inf or not self.move_to(other, self._looked_at()):
            return False
        self.referee = EngineSwitchPolicy(pace=_VAST, wasted=math.inf)
        return True

    def move_to(self, engine: Callable[[Job, Pattern], World], now: Pattern) -> bool:
        if _BYTES_A_BLOCK * self._size > self._job.memory:
            return False
        try:
            self._hold(engine(self._job, now))
        except CellautoError:
            return False
        return True

    def _looked_at(self) -> Pattern:
        self._size = _blocks(now := seed_from_world(self, self._job, self._generation))
        return now

    def _hand_over(self) -> float:
        return _A_HAND_OVER + self._size * _SECONDS_A_BLOCK

    def snapshot(self) -> Pattern:
        return self._world.snapshot()

    def population(self) -> int:
        return self._world.population()

    def partial_progress(self) -> int:
        return self._world.partial_progress()


def _on_kernels(job: Job, seed: Pattern) -> World:
    (world := SimdWorld(job, seed, compiled=True)).plan_for(1)
    return world

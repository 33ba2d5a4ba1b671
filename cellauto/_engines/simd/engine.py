"""Vector kernels on every core, for any rule and grid.

A job starts in NumPy, and moves to compiled kernels once it is long enough to repay loading them.
"""

from time import perf_counter
from weakref import WeakSet

import numpy as np

from cellauto._core.forms import Form, Tally
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job, World, as_seed
from cellauto._engines import compiler
from cellauto._engines.byte_grid import Stepper
from cellauto._engines.byte_tiles import world_of_bytes
from cellauto._engines.simd.numpy_steps import numpy_stepper

_NUMPY_CELLS_A_SECOND = 5e8
_LOADING_NUMBA = 0.7  # seconds, with its cache warm
_PREPARING_A_RULE = 0.05

_prepared: WeakSet[Form] = WeakSet()  # forms whose kernels are ready, and cost nothing to start


def objection(job: Job) -> str | None:
    return None


def start(job: Job, seed: Pattern) -> World:
    box = job.grid._framing(seed.box) if job.grid and seed.box else seed.box
    if job.grid and job.grid.width and job.grid.height:
        cells = job.grid.width * job.grid.height
    else:
        cells = min(box.area, 256 * seed.population) if box else 0
    if job.form in _prepared or cells / _NUMPY_CELLS_A_SECOND > _start_up_cost() / 10:
        return compiled_world(job, seed)
    return Uncompiled(job, seed, cells / _NUMPY_CELLS_A_SECOND)


def compiled_world(job: Job, seed: Pattern) -> World:
    compiler.load()
    from cellauto._engines.simd import bands, tiles
    from cellauto._engines.simd.byte_steps import byte_stepper

    if bands.suits(job):
        world: World = bands.BandWorld(job, seed)
    elif tiles.suits(job):
        world = tiles.TileWorld(job, seed)
    else:
        world = world_of_bytes(job, seed, byte_stepper(job.form, job.threads))
    world._engine = "simd"
    _prepared.add(job.form)
    return world


def uncompiled_rule_stepper(form: Form, cell_steps: int) -> Stepper:
    """The quickest stepper for that much work that generates no code for the rule."""
    neighbours = np.count_nonzero(form.weights) if isinstance(form, Tally) else 32
    if cell_steps * min(neighbours, 200) / 8 / _NUMPY_CELLS_A_SECOND < _start_up_cost():
        return numpy_stepper(form)
    compiler.load()
    from cellauto._engines.simd.byte_steps import byte_stepper

    return byte_stepper(form, threads=1)


def cells_a_second(form: Form) -> float:
    """Roughly, on the infinite plane, counting the occupied 8x8 blocks."""
    return 1e10 if form._block_table is not None else 3e7


def _start_up_cost() -> float:
    return _PREPARING_A_RULE if compiler.is_loaded() else _LOADING_NUMBA


class Uncompiled(World):
    _engine = "simd"
    _spent_by_all = 0.0  # many small jobs in one process repay the loading too

    def __init__(self, job: Job, seed: Pattern, seconds_a_generation: float) -> None:
        self._job = job
        self._world = world_of_bytes(job, seed, numpy_stepper(job.form))
        self._pace = seconds_a_generation
        self._spent = 0.0
        self._done = 0

    def advance(self, generations: int) -> int:
        start = perf_counter()
        done = self._world.advance(generations)
        self._spent += (spent := perf_counter() - start)
        Uncompiled._spent_by_all += spent
        self._done += done
        if self._done >= 8:  # the first few steps are no guide
            self._pace = self._spent / self._done
        return done

    def _successor(self, generations: int) -> World:
        # A caller that steps in small pieces does other work between them, and gains less.
        if self._spent_by_all / 8 + self._pace * min(generations, 2**60) < _start_up_cost():
            return self
        return compiled_world(self._job, as_seed(self.snapshot(), self._job.grid))

    def snapshot(self) -> Pattern:
        return self._world.snapshot()

    def population(self) -> int:
        return self._world.population()

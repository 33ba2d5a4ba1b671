"""Choosing how `simd` holds a world, and changing to a better way as the run goes on.

A job starts in NumPy, and moves to compiled kernels once its work repays loading them.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial

from cellauto._core.box import Box, Cells
from cellauto._core.forms import Form
from cellauto._core.grid import Grid, framing
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job, World, in_true_states, seed_from_world
from cellauto._engines.byte_grid import StepContext
from cellauto._engines.byte_tiles import world_of_bytes
from cellauto._engines.native.code_cache import can_run_kernels
from cellauto._engines.native.jit import Kernel
from cellauto._engines.native.rule_code import seconds_to_get
from cellauto._engines.simd import bands, patches, tiles
from cellauto._engines.simd.band_kernels import run_bands
from cellauto._engines.simd.byte_steps import byte_stepper, kernel_for
from cellauto._engines.simd.choice_kernels import choose_bits
from cellauto._engines.simd.choice_steps import chooses_bits
from cellauto._engines.simd.numpy_steps import numpy_seconds, numpy_stepper
from cellauto._engines.simd.patch_kernels import run_patches
from cellauto._engines.simd.tile_kernels import run_rounds

_FEW_CELLS = 2**15  # for which the number of NumPy calls matters more than the work in each
_SECONDS_FOR_TILES = 2e-4  # that NumPy takes each generation to keep an endless grid
_NOT_WORTH_ASKING = 1.5e-3  # seconds, which starting any compiled world takes
_SPARSE, _LEAST_SPARSE = 200, 2**16  # cells of the grid for each live one, and in all
_LEAST_MARGIN = 768  # of a window: three patches of bits
_WINDOW_BYTES = 2**29


class SimdWorld(World):
    engine_name = "simd"

    def __init__(self, job: Job, seed: Pattern, compiled: bool = False) -> None:
        self._job, self.compiled = job, compiled
        self._seed: Pattern | None = seed  # the cells now, while it is between two ways
        self._sparse = _is_sparse(job, seed)
        self._generation, self._corner = seed.generation, (0, 0)
        self._held: World | None = None
        if job.grid and job.grid.width and job.grid.height:
            cells = job.grid.width * job.grid.height
        else:
            cells = min(seed.box.area, 256 * seed.population) if seed.box else 0
        self._overhead = 0 if job.finite else _SECONDS_FOR_TILES
        self._numpy_pace, self._few = numpy_seconds(job.form, cells), cells < _FEW_CELLS

    def plan_for(self, generations: int) -> None:
        held, ahead = self._held, (self._numpy_pace + self._overhead) * min(generations, 2**60)
        worth_asking = not self.compiled and self.work_done + ahead > _NOT_WORTH_ASKING
        repaid = (
            worth_asking and self.work_done + ahead > self._seconds_to_repay and can_run_kernels()
        )
        in_patches = held if isinstance(held, patches.PatchWorld) else None
        if repaid or (self.compiled and not held) or (in_patches and in_patches.at_brink):
            self._compile()
        elif held is None:
            self._hold(self._numpy_world)
        elif in_patches and in_patches.is_crowded and bands.suits(self._job):
            self._hold(partial(bands.BandWorld, self._job))

    def _hold(self, start: Callable[[Pattern], World], at: Box | None = None) -> None:
        """`at` is the window, if the world is one."""
        x, y = at[:2] if at else (0, 0)
        self._held, self._corner = start(self._as_seed().moved(-x, -y)), (x, y)
        self._seed = None

    def _as_seed(self) -> Pattern:
        self._seed = self._seed or seed_from_world(self, self._job, self._generation)
        return self._seed

    @cached_property
    def _code(self) -> tuple[list[Kernel[...]], float]:
        """The kernels that it would load, and the seconds to get the rule's own loop."""
        job, form = self._job, self._job.form
        if tiles.suits(job):
            return [run_rounds], seconds_to_get(*tiles.tile_loop(form))
        kernel = run_bands if bands.suits(job) and not self._sparse else run_patches
        if key := patches.loop_for(form):
            return [kernel], seconds_to_get(*key)
        return [kernel, choose_bits if chooses_bits(form) else kernel_for(form)], 0

    @cached_property
    def _seconds_to_repay(self) -> float:
        kernels, own = self._code
        own = max(own - _in_numpy(self._job.form)[0], 0)
        return own + max(kernel.seconds_to_repay() for kernel in kernels)

    def _numpy_world(self, seed: Pattern) -> World:
        form = self._job.form
        step = numpy_stepper(form, tiny=self._few)

        def counted(cells: Cells, out: Cells, setting: StepContext) -> None:
            self._numpy_pace = numpy_seconds(form, cells.size)
            step(cells, out, setting)

        return world_of_bytes(self._job, seed, counted)

    def _compile(self) -> None:
        job, seed = self._job, self._as_seed()
        in_patches = not tiles.suits(job) and patches.suits(job, seed)
        if tiles.suits(job):
            self._hold(partial(tiles.TileWorld, job))
        elif bands.suits(job) and not (in_patches and _is_sparse(job, seed)):
            self._hold(partial(bands.BandWorld, job))
        elif in_patches and job.finite:
            self._hold(partial(patches.PatchWorld, job))
        elif in_patches and (window := self._window_for(seed)):
            whole = job.grid or Grid(None, None, "dead")
            inside = replace(job, grid=Grid(window.width, window.height, whole.edges))
            brinks = not whole.width, not whole.height
            self._hold(
                partial(patches.PatchWorld, inside, brinks=brinks, corner=window[:2]), window
            )
        else:
            self._hold(partial(world_of_bytes, job, step=byte_stepper(job.form, job.threads)))
        self.compiled = True

    def _window_for(self, seed: Pattern) -> Box | None:
        """A finite part of an endless grid with room to grow, unless that is too large to hold."""
        job, box = self._job, seed.box or Box(0, 0, 1, 1)
        least = max(_LEAST_MARGIN, 6 * max(job.form.reach))
        window = box.grown(max(least, max(box.width, box.height) // 2))
        window = framing(job.grid, window) if job.grid else window
        bits = patches.bit_planes_for(job.form) or 8
        size = 2 * (window.width + least) * (window.height + 32) * bits // 8
        return window if size <= min(job.memory // 2, _WINDOW_BYTES) else None

    def advance(self, generations: int) -> int:
        if self._held is None:
            self.plan_for(generations)
        assert self._held
        before, self._seed = self._held.work_done, None
        self._generation += (done := self._held.advance(generations))
        in_numpy = 0 if self.compiled else done * (self._numpy_pace + self._overhead)
        self.work_done += in_numpy or self._held.work_done - before
        if in_numpy and self.work_done > _NOT_WORTH_ASKING:
            _in_numpy(self._job.form)[0] += in_numpy
            for kernel in self._code[0]:
                kernel.went_without(in_numpy)
        return done

    def snapshot(self) -> Pattern:
        if self._held is None:
            seed, grid = self._as_seed(), self._job.grid
            return in_true_states(seed, grid) if grid and grid.finite else seed
        now = self._held.snapshot()
        return now.moved(*self._corner) if any(self._corner) else now

    def population(self) -> int:
        return self._held.population() if self._held else self.snapshot().population


@lru_cache(maxsize=64)
def _in_numpy(form: Form) -> list[float]:
    """The seconds that all worlds under a rule have spent there. Many short runs add up."""
    return [0.0]


def _is_sparse(job: Job, seed: Pattern) -> bool:
    area = framing(job.grid, Box(0, 0, 0, 0)).area if job.grid else 0
    return area > max(_LEAST_SPARSE, _SPARSE * seed.population)

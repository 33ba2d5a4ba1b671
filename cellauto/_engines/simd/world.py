"""The world of the `simd` engine, which moves its cells to a better inner world as a run goes on.

A run starts in NumPy. A compiled world holds its cells in one of several layouts, of which two
matter here. Bands are strips of the grid that are all stepped in every generation. Patches are
small rectangles that are stepped only while they are awake, that is, near a change. On an endless
grid, patches cover only a window: a finite rectangle round the pattern.

`plan_for` makes three kinds of move, each by starting a new inner world from a snapshot of the old
one:

- from NumPy to compiled kernels, once the `CompileBudget` says that the work repays loading them;
- to a larger window, when the pattern nears the edge of the present one;
- from patches to bands, when most of the grid is awake.

Work is estimated from counts of cells rather than timed, and is given in nominal seconds.
"""

from functools import partial

from cellauto._core.box import Cells
from cellauto._core.pattern import Pattern
from cellauto._core.world import Job, World, as_user_pattern, seed_from_world
from cellauto._engines.byte_grid import StepContext
from cellauto._engines.byte_tiles import start_byte_world
from cellauto._engines.native.compile_budget import BUDGET, CompileRequest
from cellauto._engines.simd import bands
from cellauto._engines.simd.layouts import SimdLayout, choose_layout, code_needed, start_in_layout
from cellauto._engines.simd.numpy_steps import numpy_seconds, numpy_stepper
from cellauto._engines.simd.patches import PatchWorld

_TINY_CELLS = 2**15  # below this, the number of NumPy calls matters more than the work in each
# NumPy holds an endless grid as tiles, which cover only the surroundings of the live cells.
_SECONDS_FOR_TILES = 2e-4  # what it spends on managing them in each generation
_CELLS_PER_LIVE_CELL = 256  # about how many cells those tiles have, for a scattered pattern
_MOST_GENERATIONS = 2**60  # longer plans are clamped, so that they convert to floats


class SimdWorld(World):
    """A world that delegates to an inner one. With `compiled` it skips NumPy altogether.

    The inner world is not started until there is a plan, since that decides which kind is best.
    """

    engine_name = "simd"

    def __init__(self, job: Job, seed: Pattern, compiled: bool = False) -> None:
        self._job = job
        self._generation = seed.generation
        self._seed: Pattern | None = seed  # the current cells, until an inner world has them
        self._inner: World | None = None
        self._corner = (0, 0)  # the position of the inner world's origin
        self._request: CompileRequest | None = None  # None once it is compiled
        if not compiled:
            self._request = CompileRequest(job.form, partial(code_needed, job, seed))
        cells = _estimate_cells(job, seed)
        self._is_tiny = cells < _TINY_CELLS
        self._step_seconds = numpy_seconds(job.form, cells)  # for NumPy's most recent step
        self._tile_seconds = 0 if job.finite else _SECONDS_FOR_TILES

    @property
    def compiled(self) -> bool:
        """Whether it runs on compiled kernels rather than in NumPy."""
        return self._request is None

    def plan_for(self, generations: int) -> None:
        inner = self._inner
        if self._request:  # not compiled yet
            planned_work = self._numpy_work(min(generations, _MOST_GENERATIONS))
            if BUDGET.should_compile(self._request, self.work_done + planned_work):
                self._start_compiled()
            elif inner is None:
                self._start_in_numpy()
        elif inner is None:
            self._start_compiled()
        elif isinstance(inner, PatchWorld):
            if inner.reached_open_edge:  # of its window, so choose a larger one
                self._start_compiled()
            elif inner.is_mostly_awake and bands.can_run(self._job):
                self._start_compiled(SimdLayout("bands"))

    def advance(self, generations: int) -> int:
        if self._inner is None:
            self.plan_for(generations)
        assert self._inner
        self._seed = None
        work_before = self._inner.work_done
        done = self._inner.advance(generations)
        self._generation += done
        numpy_work = self._numpy_work(done) if self._request else 0
        if self._request and numpy_work:
            self.work_done += numpy_work
            BUDGET.record(self._request, numpy_work, self.work_done)
        else:
            self.work_done += self._inner.work_done - work_before
        return done

    def snapshot(self) -> Pattern:
        if self._inner is None:
            seed = self._current_seed()
            grid = self._job.grid
            return as_user_pattern(seed, grid) if grid and grid.finite else seed
        pattern = self._inner.snapshot()
        return pattern.moved(*self._corner) if any(self._corner) else pattern

    def population(self) -> int:
        return self._inner.population() if self._inner else self.snapshot().population

    def _numpy_work(self, generations: int) -> float:
        """The nominal seconds that NumPy takes for that many generations."""
        return generations * (self._step_seconds + self._tile_seconds)

    def _current_seed(self) -> Pattern:
        self._seed = self._seed or seed_from_world(self, self._job, self._generation)
        return self._seed

    def _start_in_numpy(self) -> None:
        form = self._job.form
        step = numpy_stepper(form, tiny=self._is_tiny)

        def step_and_count(cells: Cells, out: Cells, context: StepContext) -> None:
            self._step_seconds = numpy_seconds(form, cells.size)
            step(cells, out, context)

        self._inner = start_byte_world(self._job, self._current_seed(), step_and_count)
        self._seed = None

    def _start_compiled(self, layout: SimdLayout | None = None) -> None:
        """Move the cells to a compiled world, by default in the layout that now suits them best."""
        seed = self._current_seed()
        layout = layout or choose_layout(self._job, seed)
        self._inner = start_in_layout(layout, self._job, seed)
        self._corner = (layout.window.x, layout.window.y) if layout.window else (0, 0)
        self._seed = None
        self._request = None


def _estimate_cells(job: Job, seed: Pattern) -> int:
    """About how many cells NumPy would step in the first generation."""
    if job.grid and job.grid.width and job.grid.height:
        return job.grid.width * job.grid.height
    if seed.box is None:
        return 0
    return min(seed.box.area, _CELLS_PER_LIVE_CELL * seed.population)

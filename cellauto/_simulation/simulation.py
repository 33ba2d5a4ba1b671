"""`Simulation`: a pattern running under a rule, on some engine.

A simulation holds its cells in up to three places:

- `_world` is the engine's own copy, which does the stepping. It is started on first need, and is
  thrown away whenever the cells or the rule are changed from outside.
- `_snapshot` is an immutable `Pattern` of the present generation. It is None after a step, until
  someone asks for the cells.
- `_edits` holds the cells from `set_cell` that the snapshot does not show yet.

The functions after the class are for the rest of the package. They are not methods, because
every method of `Simulation` is public.
"""

from __future__ import annotations

import copy
import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from cellauto._core.arrays import array_to_states
from cellauto._core.box import Array, Box, Cells
from cellauto._core.choice import is_deterministic, stays_uniform
from cellauto._core.grid import Grid, GridLike, as_grid, framing, grid_in_words, require_inside
from cellauto._core.parity import parity_fits_grid
from cellauto._core.pattern import (
    Pattern,
    apgcode_states,
    common_window,
    new_array,
    paint_cells,
    whole_box,
)
from cellauto._core.rule import DEFAULT_RULE, Rule, RuleLike, rule_for_world, without_grid
from cellauto._core.world import World, as_engine_seed, as_user_pattern, start_world
from cellauto._engines.resources import Resources
from cellauto._patterns.conventions import require_states
from cellauto._patterns.loading import load_seed
from cellauto._patterns.seeds import Seed
from cellauto._rules.families.functions import RuleFunction
from cellauto._rules.parsing import parse_rule
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_at, short_repr, whole_number
from cellauto._support.files import PathLike
from cellauto._support.interrupts import uninterrupted
from cellauto._support.limits import DEFAULT_MEMORY
from cellauto._support.numbers import parse_size
from cellauto._support.registry import ENGINES, folded_name

if TYPE_CHECKING:
    from cellauto._outputs.animation import Animation
    from cellauto._outputs.options import OutputOptions

PatternLike = Pattern | PathLike | ArrayLike
SeedSettings = Mapping[str, Any] | Sequence[Any]  # as under `seed` in an experiment file
GridSettings = Mapping[str, Any] | int  # as under `grid`

_ENDLESS_SIDE = 64  # what an endless side counts as, for the limit on a grid's cells
_STEPS_BETWEEN_PLANS = 256


class Simulation:
    """A pattern running under a rule, which can be advanced, edited and filmed.

    `pattern` is a `Pattern`, a 2-D array, anything that `load_pattern` takes, or any `seed` of an
    experiment file: "soup", a mapping such as {"soup": {"density": 0.3}} or
    {"pattern": "glider", "at": [4, 4]}, or a list of those and of names. A `Pattern` or an array
    stays where it is. A pattern that is loaded here is centred on the grid, unless that grid is
    its own or exactly its size.

    `rule` and `grid` default to the pattern's own, then to B3/S23 and the infinite plane. A grid
    is a `Grid`; the size of a torus, such as 64, (64, 48) or "64x48"; or a mapping such as
    {"size": 64, "edges": "dead"}. Under a 1-D rule, one number is the length of a ring.

    `threads` caps the cores used. `memory`, in bytes or as text such as "500MB", caps what an
    engine may hold for an endless grid.

    `random_seed` decides the cells of a soup and the draws of a stochastic rule, and changes
    nothing else. It defaults to that of the run which the pattern comes from, and then to 0.
    """

    def __init__(
        self,
        pattern: PatternLike | SeedSettings,
        rule: RuleLike | RuleFunction | None = None,
        grid: GridLike | GridSettings | None = None,
        engine: str = "auto",
        threads: int | None = None,
        memory: int | str = DEFAULT_MEMORY,
        random_seed: int | None = None,
    ) -> None:
        given_rule = None if rule is None else parse_rule(rule)
        self._resources = Resources(engine, threads, memory)
        if random_seed is not None:
            random_seed = whole_number(random_seed, "random_seed", 0)
        if _is_seed_settings(pattern) or _is_grid_settings(grid):
            self._start_from_settings(pattern, given_rule, grid, random_seed)
        else:
            self._start_from_pattern(pattern, given_rule, grid, random_seed)

    def _start_from_pattern(
        self, source: Any, rule: Rule | None, grid: Any, random_seed: int | None
    ) -> None:
        """Start from one pattern or array, on a grid that is given in full or not at all."""
        seed = seed_from(source, rule)
        pattern = seed.pattern
        given_grid = None if grid is None else as_grid(grid)
        rule = rule or parse_rule(pattern._rule or DEFAULT_RULE)
        rule = rule_for_world(rule, given_grid or rule.grid or pattern.grid, pattern.box)
        rule._definition.require_accurate()
        self._grid = choose_grid(rule, given_grid, pattern.grid)
        self._random_seed = (pattern._random_seed or 0) if random_seed is None else random_seed
        self._restart(self._place(seed, rule), without_grid(rule))

    def _start_from_settings(
        self, source: Any, rule: Rule | None, grid: Any, random_seed: int | None
    ) -> None:
        """Start as an experiment with this seed and grid would."""
        from cellauto._simulation.start import start_from_arguments

        seed = source if _is_seed_settings(source) else seed_from(source, rule)
        cells, rule, self._random_seed = start_from_arguments(
            seed, rule, grid, self._resources, random_seed
        )
        self._grid = cells.grid
        self._restart(cells, without_grid(rule))

    def _place(self, seed: Seed, rule: Rule) -> Pattern:
        """The seed's cells in the rule's states, and in their place on the grid."""
        seed.require_fit(self._grid)
        pattern = apgcode_states(seed.pattern, rule.form)
        if rule._definition.has_parity():  # centring must keep the parity of the rule that runs
            pattern = replace(pattern, _rule=without_grid(rule))
        if self._grid and seed.is_centred_on(self._grid):
            return pattern.centred(self._grid)
        return pattern

    def _restart(self, seed: Pattern, rule: Rule) -> None:
        """Start afresh from these cells. If they are refused, nothing has changed."""
        job = self._resources.job(rule, self._grid, self._random_seed)
        engine = self._resources.engine_for(rule, job)
        seed = _checked_engine_seed(seed, rule, self._grid)

        self._rule = rule
        self._job = job
        self._engine = engine
        self._generation = seed.generation
        self._beyond = seed.background  # the state of the space outside a finite grid
        if self._grid and self._grid.finite:
            seed = as_user_pattern(seed, self._grid)  # users see a finite grid with background 0
        self._snapshot: Pattern | None = self._with_run_details(seed)
        self._edits: dict[tuple[int, int], int] = {}
        self._discard_world()

    @cached_property
    def _world(self) -> World:
        """The engine's world. It starts on first need, so looking at a huge seed costs nothing."""
        return start_world(self._engine, self._job, self.pattern)

    def _discard_world(self) -> None:
        """Clear the cached `_world`, so that the next use starts a new one from the snapshot."""
        vars(self).pop("_world", None)

    def _with_run_details(self, cells: Pattern) -> Pattern:
        """The cells with this run's rule, grid, generation and random seed."""
        beyond = self._beyond if self._job.finite else None
        random_seed = None if is_deterministic(self._job.form) else self._random_seed
        return Pattern(
            cells._plane,
            self._rule,
            self._grid,
            self._generation,
            cells.background,
            beyond,
            random_seed,
        )

    @property
    def rule(self) -> Rule:
        """The rule. Setting it keeps the cells, the grid and the generation."""
        return self._rule

    @rule.setter
    def rule(self, rule: RuleLike | RuleFunction) -> None:
        new_rule = rule_for_world(parse_rule(rule), self._grid, self.pattern.box)
        new_rule._definition.require_accurate()
        needed_grid = choose_grid(new_rule, None, self._grid)
        if needed_grid != self._grid:
            raise CellautoError(
                f"{new_rule} needs the grid :{needed_grid}, and a simulation keeps its own. "
                "Start a new one, with Simulation(sim.pattern, rule)."
            )
        self._restart(self.pattern, without_grid(new_rule))

    @property
    def pattern(self) -> Pattern:
        """The cells now, with the rule, grid and generation. Setting it changes only the cells."""
        snapshot = self._snapshot or self._with_run_details(self._world.snapshot())
        for state in set(self._edits.values()):
            points = [point for point, edited in self._edits.items() if edited == state]
            snapshot = paint_cells(snapshot, points, state)
        self._snapshot = snapshot
        self._edits = {}
        return snapshot

    @pattern.setter
    def pattern(self, pattern: PatternLike | SeedSettings) -> None:
        if _is_seed_settings(pattern):
            cells = self._cells_from_settings(pattern)
        else:
            cells = self._cells_from_pattern(pattern)
        self._restart(self._with_run_details(cells), self._rule)

    def _cells_from_settings(self, seed: Any) -> Pattern:
        """An experiment's seed, placed on this simulation's grid."""
        from cellauto._simulation.start import start_from_arguments

        grid = self._grid or Grid(None, None)  # None would let a file bring its own grid
        cells, _, _ = start_from_arguments(
            seed, self._rule, grid, self._resources, self._random_seed
        )
        return cells

    def _cells_from_pattern(self, source: Any) -> Pattern:
        """One pattern or array, placed on this simulation's grid.

        An array cannot say where it lies or what surrounds it. So it takes the present background
        and, if it is the size of the present cells, their position.
        """
        seed = seed_from(source, self._rule)
        cells = self._place(seed, self._rule)
        if seed.is_loaded or not seed.size:  # it is not an array
            return cells
        present = self.pattern
        if present.background:
            # A pattern stores each state XOR its background.
            stored = cells.to_array((0, 0, *seed.size)) ^ np.uint8(present.background)
            cells = replace(Pattern.from_array(stored), background=present.background)
        box = whole_box(present)
        return cells.moved(box.x, box.y) if seed.size == (box.width, box.height) else cells

    @property
    def grid(self) -> Grid | None:
        """The grid, or None on the infinite plane."""
        return self._grid

    @property
    def engine(self) -> str:
        """The name of the engine in use now."""
        if name := self._world.engine_name:
            return name
        requested = folded_name(self._resources.engine)
        return next(name for name in ENGINES.names() if folded_name(name) == requested)

    @property
    def generation(self) -> int:
        """The seed's generation, plus all those run since."""
        return self._generation

    @property
    def population(self) -> int:
        """How many cells differ from the background."""
        return self._world.population() if self._snapshot is None else self.pattern.population

    def set_cell(self, x: int, y: int, state: float = 1) -> None:
        """Put one cell in a state. State 0 clears it. Under Lenia a float is a value, 0 to 1."""
        x, y = whole_number(x, "x"), whole_number(y, "y")
        state = _checked_state(state, self._rule)
        cell = Box(x, y, 1, 1)
        if self._grid and framing(self._grid, cell).overlap(cell) is None:
            raise CellautoError(
                f"the cell ({x}, {y}) is outside the {grid_in_words(self._grid)}. Count from 0."
            )
        # Edits wait until the cells are next needed, so a thousand cost little more than one.
        self._snapshot = self._snapshot or self.pattern
        self._edits[x, y] = state
        self._discard_world()

    def advance(self, generations: int = 1) -> Simulation:
        """Run exactly that many generations, and return this simulation.

        After Ctrl-C it is left in a valid state, at an earlier generation.
        """
        for _ in advance_in_bursts(self, whole_number(generations, "the number of generations", 0)):
            pass
        return self

    def to_array(self, box: tuple[int, int, int, int] | None = None) -> Cells:
        """A new array of the states in `box`; by default the whole finite grid, or the live box."""
        return self.pattern.to_array(box)

    def frames(
        self, generations: int, every: int = 1, box: tuple[int, int, int, int] | None = None
    ) -> Iterator[Cells]:
        """Yield an array now and after each `every` generations, up to `generations` on.

        All show one window. By default it is the whole of a finite grid. On an endless one it is
        the least box round all the frames, and a copy is run first to find that.
        """
        steps, remainder = divmod(
            whole_number(generations, "the number of generations", 0),
            whole_number(every, "every", 1),
        )
        given_window = None if box is None else Box.checked(box)

        def arrays() -> Iterator[Cells]:  # nested, so that bad arguments are refused at once
            window = given_window or self._window_for(steps, every)
            yield self.to_array(window)
            for _ in range(steps):
                frame = self.advance(every).pattern
                if not given_window and window.union(frame.box) != window:
                    raise CellautoError(
                        f"at generation {frame.generation:,} cells have left the frames' window, "
                        "since the simulation was changed on the way. Give `frames` a box."
                    )
                yield frame.to_array(window)
            self.advance(remainder)

        return arrays()

    def _window_for(self, steps: int, every: int) -> Box:
        """The box that holds the present frame and `steps` more, `every` generations apart."""
        if self._job.finite:
            return whole_box(self.pattern)
        preview = self.copy()
        later_frames = (preview.advance(every).pattern for _ in range(steps))
        return common_window(itertools.chain([self.pattern], later_frames))

    def animate(
        self, path: PathLike, generations: int = 100, **options: Unpack[OutputOptions]
    ) -> Animation:
        """Run on and write any output of an experiment file, such as a .gif, .mp4 or .csv.

        The options are those of an output there: `fps`, `every`, `scale`, `palette`, `window`...
        """
        from cellauto._outputs.animation import animate_run

        count = whole_number(generations, "the number of generations", 0)
        return animate_run(self, path, count, options)

    def copy(self) -> Self:
        """An independent simulation at the same generation. `copy.copy` and pickle do the same."""
        return copy.copy(self)

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_snapshot": self.pattern}
        rebuilt_on_restart = {"_world", "_engine", "_job", "_edits"}
        return {key: state[key] for key in state.keys() - rebuilt_on_restart}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._restart(state["_snapshot"], self._rule)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return new_array(self.to_array(), dtype, copy)

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        from cellauto._outputs.animation import pattern_png

        return pattern_png(self.pattern)

    def __repr__(self) -> str:
        return f"<Simulation of {self._rule} at generation {self._generation:,}>"


# Starting and stepping simulations from inside the package


def new_simulation(
    seed: Pattern, rule: Rule, resources: Resources, random_seed: int = 0
) -> Simulation:
    """Start a simulation on the seed's own grid, which must already agree with the rule."""
    sim = Simulation.__new__(Simulation)
    sim._grid = seed.grid
    sim._resources = resources
    sim._random_seed = random_seed
    sim._restart(seed, rule)
    return sim


def side_run(sim: Simulation, seed: Pattern) -> Simulation:
    """Start a separate run from other cells, with the same rule and resources.

    It serves to find something out, as for a measure. If the user's engine cannot run it, it falls
    back on `auto`.
    """
    resources = sim._resources.with_fallback_engine(sim.rule, seed.grid)
    return new_simulation(seed, sim.rule, resources, sim._random_seed)


def skip_to(sim: Simulation, later: Pattern) -> None:
    """Jump to a later generation of this same run, whose cells are already known."""
    sim._restart(replace(later, _rule=sim.rule), sim.rule)


def advance_in_bursts(sim: Simulation, generations: int) -> Iterator[int]:
    """Advance in short bursts, and after each yield how many generations are done.

    Ctrl-C is held back until a burst ends, so the cells and the generation always agree.
    """
    remaining = generations
    while remaining:
        world = sim._world
        world.plan_for(remaining)
        with uninterrupted():
            snapshot = sim._snapshot
            sim._snapshot = None
            done = world.advance(remaining)
            if not done:  # HashLife is partway through a jump, and no cell has changed yet
                sim._snapshot = snapshot
            sim._generation += done
            sim._beyond = sim._job.form.background_after(sim._beyond, done)
        remaining -= done
        yield generations - remaining + world.partial_progress()


def plan_for(sim: Simulation, generations: int) -> None:
    """Tell the engine how many generations are coming, when they are asked for a few at a time."""
    sim._world.plan_for(generations)


def step_populations(sim: Simulation, generations: int) -> Iterator[int]:
    """Yield the population after each single step, on an engine chosen for the whole stretch."""
    for remaining in range(generations, 0, -1):
        if remaining % _STEPS_BETWEEN_PLANS == 0:
            plan_for(sim, remaining)
        yield sim.advance(1).population


# Reading a user's arguments


def seed_from(source: PatternLike, rule: Rule | None) -> Seed:
    """Read whatever a user gives as one pattern. `rule` is the one that will run, if known."""
    if isinstance(source, Simulation):
        return Seed(source.pattern)
    if isinstance(source, Pattern):
        return Seed(source)
    if isinstance(source, str | os.PathLike):
        return load_seed(source, rule=rule)
    return Seed.of_array(source, rule)


def _is_seed_settings(source: object) -> bool:
    """Whether it is "soup", a seed item's mapping or a list of items, and so not one pattern."""
    if isinstance(source, str):
        return source.strip().lower() == "soup"
    if isinstance(source, list | tuple):
        # The first item is enough to tell an array, which may be too long to look through.
        if not source or isinstance(source[0], list | tuple | int | float | np.number | np.bool_):
            return False
        return any(isinstance(item, str | Pattern | Mapping | os.PathLike) for item in source)
    return isinstance(source, Mapping)


def _is_grid_settings(grid: object) -> bool:
    """Whether it is a mapping or one number, whose meaning depends on the rule and the seed."""
    is_pair = isinstance(grid, tuple | list) and len(grid) == 2
    if grid is None or is_pair or isinstance(grid, Grid):
        return False
    if isinstance(grid, Mapping):
        return True
    with errors_at("grid"):
        return len(parse_size(grid)) == 1


def _checked_state(state: Any, rule: Rule) -> int:
    """One of the rule's states, from a whole number, a truth value or a value such as Lenia's."""
    is_truth_value = isinstance(state, bool | np.bool_)
    if rule._definition.has_values() and (is_truth_value or isinstance(state, float | np.floating)):
        state = int(array_to_states([state], rule).item())
    elif is_truth_value:
        state = int(state)
    return whole_number(state, f"a state of {rule}", 0, rule.states - 1)


# Checking that a rule, a grid and some cells go together


def choose_grid(rule: Rule, given: Grid | None, patterns_grid: Grid | None) -> Grid | None:
    """Choose the grid: the one given, else the rule's suffix, else the pattern's own.

    None is the infinite plane. A 1-D rule gets one endless row instead.
    """
    if given and rule.grid and given != rule.grid:
        raise CellautoError(
            f"the rule's suffix :{rule.grid} disagrees with the grid given, which is :{given}. "
            "Leave one of them out."
        )
    grid = given or rule.grid or patterns_grid
    if grid and not (grid.width or grid.height):
        grid = None
    if rule.one_dimensional:
        grid = grid or Grid(None, 1)
        if grid.height != 1:
            raise CellautoError(
                f"{rule._definition} is one-dimensional, so its grid must be one row high, "
                f"such as {grid.width or 200}x1."
            )
    return grid


def require_suitable_grid(rule: Rule, grid: Grid | None, background: int) -> None:
    """Refuse an endless grid that the rule would fill, or a grid that would break its parity.

    Parity breaks where joined edges put an odd cell in the place of an even one.
    """
    is_finite = grid is not None and grid.finite
    if not is_finite and not stays_uniform(rule.form, background):
        if is_deterministic(rule.form):
            how = "differently at odd times or places, which an endless world cannot follow"
        else:
            how = "at random, so it would fill an endless world"
        example = "400x1" if rule.one_dimensional else "200x200"
        raise CellautoError(
            f"the rule {short_repr(str(rule))} changes empty space {how}. "
            f"Give a finite grid, such as {example}."
        )
    if grid and not parity_fits_grid(rule.form, grid):
        raise CellautoError(
            f"under {short_repr(str(rule))} odd and even cells differ, and the joins of a "
            f"{grid_in_words(grid)} would mix them up. Use a torus with even sides, or dead edges."
        )


def require_one_row(seed: Pattern, rule: Rule) -> None:
    """Refuse a seed of several rows under a 1-D rule."""
    if rule.one_dimensional and seed.box and seed.box.height > 1:
        raise CellautoError(
            f"{rule} is one-dimensional, and the seed has {seed.box.height} rows. "
            "Use one row, such as `cell` or a soup."
        )


def _checked_engine_seed(seed: Pattern, rule: Rule, grid: Grid | None) -> Pattern:
    """Check that the cells can run under the rule on the grid, and give them as engines want."""
    top_state = max(seed._plane.store.top_state, seed.background)
    if seed.background and top_state > 1:  # the store holds states XOR the background
        top_state = int(seed.to_array(seed.box).max(initial=seed.background))
    require_states(top_state, rule)
    require_one_row(seed, rule)
    if grid:
        require_inside(grid, seed.box)
        limits.GRID_CELLS.check((grid.width or _ENDLESS_SIDE) * (grid.height or _ENDLESS_SIDE))
    require_suitable_grid(rule, grid, seed.background)
    # The state outside a finite grid's dead edges, which changes with time under a B0 rule. The
    # seed's own is kept if it has one from this same rule.
    beyond = seed._beyond
    if beyond is None or seed._rule != rule:
        beyond = seed.background or rule.form.background_after(0, seed.generation)
    return as_engine_seed(replace(seed, _beyond=beyond), grid)

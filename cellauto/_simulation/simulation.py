"""A pattern running under a rule, on some engine."""

from __future__ import annotations

import copy
import itertools
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from cellauto._core.arrays import states_in
from cellauto._core.box import Array, Box, Cells
from cellauto._core.choice import is_deterministic, stays_uniform
from cellauto._core.grid import Grid, GridLike, as_grid, framing, grid_in_words, require_inside
from cellauto._core.parity import fits
from cellauto._core.pattern import (
    Pattern,
    apgcode_states,
    new_array,
    painted,
    whole_box,
    window_round,
)
from cellauto._core.rule import DEFAULT_RULE, Rule, RuleLike, for_world, without_grid
from cellauto._core.world import World, as_engine_seed, in_true_states, start_world
from cellauto._engines.resources import Resources
from cellauto._patterns.conventions import require_states
from cellauto._patterns.loading import load_seed
from cellauto._patterns.seeds import Seed
from cellauto._rules.families.functions import RuleFunction
from cellauto._rules.parsing import parse_rule
from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr, whole_number
from cellauto._support.files import PathLike
from cellauto._support.interrupts import uninterrupted
from cellauto._support.limits import DEFAULT_MEMORY
from cellauto._support.registry import ENGINES, folded_name

if TYPE_CHECKING:
    from cellauto._outputs.animation import Animation
    from cellauto._outputs.options import OutputOptions

PatternLike = Pattern | PathLike | ArrayLike


class Simulation:
    """Runs a `Pattern`, a 2-D array, or anything that `load_pattern` takes.

    `rule` and `grid` default to the pattern's own, then to B3/S23 and the infinite plane. A grid
    may be given as its size, (64, 64) or "64x64", for a torus. A pattern or array stays where it
    is; one loaded here is centred on a grid, unless that is its own or exactly its size.
    `threads` caps the cores used.
    `memory`, in bytes or as text such as "500MB", caps what an engine may hold for an endless
    grid. `random_seed` decides the draws of a rule with chance, and changes nothing otherwise.
    It defaults to that of the run which the pattern comes from, and then to 0.
    """

    def __init__(
        self,
        pattern: PatternLike,
        rule: RuleLike | RuleFunction | None = None,
        grid: GridLike | None = None,
        engine: str = "auto",
        threads: int | None = None,
        memory: int | str = DEFAULT_MEMORY,
        random_seed: int | None = None,
    ) -> None:
        given = None if rule is None else parse_rule(rule)
        seed = seed_from(pattern, given)
        own = seed.pattern
        asked = None if grid is None else as_grid(grid)
        chosen = given or parse_rule(own._rule or DEFAULT_RULE)
        chosen = for_world(chosen, asked or chosen.grid or own.grid, own.box)
        chosen._definition.require_accurate()
        self._grid = grid_for(chosen, asked, own.grid)
        self._resources = Resources(engine, threads, memory)
        if random_seed is None:
            random_seed = own._random_seed or 0
        self._random_seed = whole_number(random_seed, "random_seed", 0)
        self._begin(self._placed(seed, chosen), without_grid(chosen))

    def _placed(self, seed: Seed, rule: Rule) -> Pattern:
        seed.require_fit(self._grid)
        pattern = apgcode_states(seed.pattern, rule.form)
        if rule._definition.has_parity():  # centring must keep the parity of the rule that runs
            pattern = replace(pattern, _rule=without_grid(rule))
        if self._grid and seed.is_centred_on(self._grid):
            return pattern.centred(self._grid)
        return pattern

    def _begin(self, seed: Pattern, rule: Rule) -> None:
        """Start afresh from these cells. If they are refused, nothing has changed."""
        job = self._resources.job(rule, self._grid, self._random_seed)
        engine, seed = self._resources.engine_for(rule, job), _checked(seed, rule, self._grid)
        self._rule, self._job, self._engine = rule, job, engine
        self._generation, self._beyond = seed.generation, seed.background
        if self._grid and self._grid.finite:
            seed = in_true_states(seed, self._grid)
        self._now: Pattern | None = self._labelled(seed)
        self._edits: dict[tuple[int, int], int] = {}  # that `_now` does not show yet
        vars(self).pop("_world", None)

    @cached_property
    def _world(self) -> World:
        """Started on first need, so that looking at a huge seed costs nothing."""
        return start_world(self._engine, self._job, self.pattern)

    def _labelled(self, cells: Pattern) -> Pattern:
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
        chosen = for_world(parse_rule(rule), self._grid, self.pattern.box)
        chosen._definition.require_accurate()
        if (needed := grid_for(chosen, None, self._grid)) != self._grid:
            raise CellautoError(
                f"{chosen} needs the grid :{needed}, and a simulation keeps its own. "
                "Start a new one, with Simulation(sim.pattern, rule)."
            )
        self._begin(self.pattern, without_grid(chosen))

    @property
    def pattern(self) -> Pattern:
        """The cells now, with the rule, grid and generation. Setting it changes only the cells."""
        now = self._now = self._now or self._labelled(self._world.snapshot())
        for state in set(self._edits.values()):
            now = painted(now, [at for at, new in self._edits.items() if new == state], state)
        self._now, self._edits = now, {}
        return now

    @pattern.setter
    def pattern(self, pattern: PatternLike) -> None:
        seed = seed_from(pattern, self._rule)
        cells = self._placed(seed, self._rule)
        if seed.size and not seed.is_loaded:
            cells = self._with_position_and_background(cells, seed.size)
        self._begin(self._labelled(cells), self._rule)

    def _with_position_and_background(self, cells: Pattern, size: tuple[int, int]) -> Pattern:
        """An array's cells, given what an array cannot say: its place, and the space round it."""
        now = self.pattern
        if now.background:
            stored = cells.to_array((0, 0, *size)) ^ np.uint8(now.background)
            cells = replace(Pattern.from_array(stored), background=now.background)
        own = whole_box(now)
        return cells.moved(own.x, own.y) if size == (own.width, own.height) else cells

    @property
    def grid(self) -> Grid | None:
        """None on the infinite plane."""
        return self._grid

    @property
    def engine(self) -> str:
        """The name of the engine in use now."""
        asked = folded_name(self._resources.engine)
        return self._world.engine_name or next(
            name for name in ENGINES.names() if folded_name(name) == asked
        )

    @property
    def generation(self) -> int:
        """The seed's generation, plus all those run since."""
        return self._generation

    @property
    def population(self) -> int:
        """How many cells differ from the background."""
        return self._world.population() if self._now is None else self.pattern.population

    def set_cell(self, x: int, y: int, state: float = 1) -> None:
        """Put one cell in a state. State 0 clears it. Under Lenia a float is a value, 0 to 1."""
        x, y = whole_number(x, "x"), whole_number(y, "y")
        if self._rule._definition.has_values() and isinstance(
            state, float | np.floating | bool | np.bool_
        ):
            state = int(states_in([state], self._rule).item())
        state = int(state) if isinstance(state, bool | np.bool_) else state
        state = whole_number(state, f"a state of {self._rule}", 0, self._rule.states - 1)
        if self._grid and framing(self._grid, Box(x, y, 1, 1)).overlap(Box(x, y, 1, 1)) is None:
            raise CellautoError(
                f"the cell ({x}, {y}) is outside the {grid_in_words(self._grid)}. Count from 0."
            )
        # Edits wait until the cells are next needed, so a thousand cost little more than one.
        self._now = self._now or self.pattern
        self._edits[x, y] = state
        vars(self).pop("_world", None)

    def advance(self, generations: int = 1) -> Simulation:
        """Go on by exactly that many generations. Ctrl-C leaves it whole, at an earlier one."""
        for _ in advancing(self, whole_number(generations, "the number of generations", 0)):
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
        steps, rest = divmod(
            whole_number(generations, "the number of generations", 0),
            whole_number(every, "every", 1),
        )
        given = None if box is None else Box.checked(box)

        def arrays() -> Iterator[Cells]:
            window = given or self._window_for(steps, every)
            yield self.to_array(window)
            for _ in range(steps):
                now = self.advance(every).pattern
                if not given and window.union(now.box) != window:
                    raise CellautoError(
                        f"at generation {now.generation:,} cells have left the frames' window, "
                        "since the simulation was changed on the way. Give `frames` a box."
                    )
                yield now.to_array(window)
            self.advance(rest)

        return arrays()

    def _window_for(self, steps: int, every: int) -> Box:
        if self._job.finite:
            return whole_box(self.pattern)
        ahead = self.copy()
        later = (ahead.advance(every).pattern for _ in range(steps))
        return window_round(itertools.chain([self.pattern], later))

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
        state = {**vars(self), "_now": self.pattern}
        return {key: state[key] for key in state.keys() - {"_world", "_engine", "_job", "_edits"}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin(state["_now"], self._rule)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return new_array(self.to_array(), dtype, copy)

    def _repr_png_(self) -> bytes:
        from cellauto._outputs.animation import pattern_png

        return pattern_png(self.pattern)

    def __repr__(self) -> str:
        return f"<Simulation of {self._rule} at generation {self._generation:,}>"


def simulate(seed: Pattern, rule: Rule, resources: Resources, random_seed: int = 0) -> Simulation:
    """For a rule and a seed's grid that are known to agree."""
    sim = Simulation.__new__(Simulation)
    sim._grid, sim._resources, sim._random_seed = seed.grid, resources, random_seed
    sim._begin(seed, rule)
    return sim


def side_run(sim: Simulation, seed: Pattern) -> Simulation:
    """Another run of the same rule, with the same resources, to find something out."""
    resources = sim._resources.able_to_run(sim.rule, seed.grid)
    return simulate(seed, sim.rule, resources, sim._random_seed)


def skip_to(sim: Simulation, later: Pattern) -> None:
    """Take up a later generation of this same run."""
    sim._begin(replace(later, _rule=sim.rule), sim.rule)


def advancing(sim: Simulation, generations: int) -> Iterator[int]:
    """Advance, pausing every moment or so to yield how many generations are done."""
    left = generations
    while left:
        (world := sim._world).plan_for(left)
        with uninterrupted():
            now, sim._now = sim._now, None
            if not (done := world.advance(left)):
                sim._now = now  # a long leap is under way, and has yet to land
            sim._generation += done
            sim._beyond = sim._job.form.background_after(sim._beyond, done)
        left -= done
        yield generations - left + world.partial_progress()


def plan_for(sim: Simulation, generations: int) -> None:
    """Say that so many are coming, although they will be asked for a few at a time."""
    sim._world.plan_for(generations)


def populations(sim: Simulation, generations: int) -> Iterator[int]:
    """Step singly, on an engine chosen for the whole stretch, and yield each population."""
    for left in range(generations, 0, -1):
        if left % 256 == 0:
            plan_for(sim, left)
        yield sim.advance(1).population


def seed_from(source: PatternLike, rule: Rule | None) -> Seed:
    """Whatever a user gives as a pattern. `rule` is the one that will run, if it is known."""
    if isinstance(source, Simulation):
        return Seed(source.pattern)
    if isinstance(source, Pattern):
        return Seed(source)
    if isinstance(source, str | os.PathLike):
        return load_seed(source, rule=rule)
    return Seed.of_array(source, rule)


def _checked(seed: Pattern, rule: Rule, grid: Grid | None) -> Pattern:
    top_state = max(seed._plane.store.top_state, seed.background)
    if seed.background and top_state > 1:  # the store holds states XOR the background
        top_state = int(seed.to_array(seed.box).max(initial=seed.background))
    require_states(top_state, rule)
    require_one_row(seed, rule)
    if grid:
        require_inside(grid, seed.box)
        limits.GRID_CELLS.check((grid.width or 64) * (grid.height or 64))
    require_suited(rule, grid, seed.background)
    beyond = seed._beyond
    if beyond is None or seed._rule != rule:
        beyond = seed.background or rule.form.background_after(0, seed.generation)
    return as_engine_seed(replace(seed, _beyond=beyond), grid)


def require_suited(rule: Rule, grid: Grid | None, background: int) -> None:
    if not (grid and grid.finite) and not stays_uniform(rule.form, background):
        how = "at random, so it would fill an endless world"
        if is_deterministic(rule.form):
            how = "differently at odd times or places, which an endless world cannot follow"
        raise CellautoError(
            f"the rule {short_repr(str(rule))} changes empty space {how}. Give a finite grid, such as "
            + ("400x1." if rule.one_dimensional else "200x200.")
        )
    if grid and not fits(rule.form, grid):
        raise CellautoError(
            f"under {short_repr(str(rule))} odd and even cells differ, and the joins of a "
            f"{grid_in_words(grid)} would mix them up. Use a torus with even sides, or dead edges."
        )


def grid_for(rule: Rule, asked: Grid | None, patterns_own: Grid | None) -> Grid | None:
    if asked and rule.grid and asked != rule.grid:
        raise CellautoError(
            f"the rule's suffix :{rule.grid} disagrees with the grid given, which is :{asked}. "
            "Leave one of them out."
        )
    grid = asked or rule.grid or patterns_own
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


def require_one_row(seed: Pattern, rule: Rule) -> None:
    if rule.one_dimensional and seed.box and seed.box.height > 1:
        raise CellautoError(
            f"{rule} is one-dimensional, and the seed has {seed.box.height} rows. "
            "Use one row, such as `cell` or a soup."
        )

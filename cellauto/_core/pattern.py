"""`Pattern`, the immutable value that users load, combine, run and save.

A pattern's cells are a `Plane` that holds each state XOR the background. So empty space is stored
as zero even under a B0 rule, and the bounding box is finite. Beside the cells, it remembers the
rule, grid and generation that they came with. The functions below the class are operations on
patterns that the package needs and does not make public.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from cellauto._core.arrays import array_to_states, parse_cell_list
from cellauto._core.box import Array, Box, Cells
from cellauto._core.code_numbers import decode_states
from cellauto._core.forms import Form
from cellauto._core.grid import (
    Grid,
    GridLike,
    as_grid,
    centring_move,
    framing,
    grid_contains,
    require_inside,
)
from cellauto._core.parity import BackgroundPhase, parity_moves
from cellauto._core.plane import Plane
from cellauto._core.rule import DEFAULT_RULE, Rule, on_many_rows
from cellauto._core.store import Raster, Store
from cellauto._core.symmetry import Turn, shift_after
from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr, warn, whole_number

_EMPTY_BOX = Box(0, 0, 0, 0)
# A `Turn` (a, b, c, d) is a rotation or a reflection, which takes (x, y) to (ax + by, cx + dy).
# The rotations are clockwise on screen, by the number of quarter turns.
_ROTATIONS: list[Turn] = [(1, 0, 0, 1), (0, -1, 1, 0), (-1, 0, 0, -1), (0, 1, -1, 0)]
_FLIP_X: Turn = -1, 0, 0, 1
_FLIP_Y: Turn = 1, 0, 0, -1


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Pattern:
    """Cells at fixed places. Make one with `load_pattern`, `soup` or `Pattern.from_array`.

    It consists of the cells that differ from `background`, which is 0 except on an endless grid
    under a rule that changes empty space. Patterns are equal when their cells, position and
    background are.
    """

    _plane: Plane  # holds state XOR background, so that the background is always zero
    _rule: Rule | None = None
    grid: Grid | None = None
    generation: int = 0
    background: int = 0
    _beyond: int | None = None  # the state past a finite grid's dead edges, where it is known
    _random_seed: int | None = None  # of the run that it comes from, under a stochastic rule
    # An apgcode numbers its cells in a way that depends on the rule. Until such a pattern has a
    # rule, a cell that holds i stands for the number `_code_numbers[i]`. It is None for any other
    # pattern, and empty after a union of cells that are numbered differently. See `apgcode_states`.
    _code_numbers: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self._plane, Plane):
            raise CellautoError("make a Pattern with load_pattern, soup or Pattern.from_array.")

    @classmethod
    def from_array(cls, array: ArrayLike) -> Pattern:
        """The pattern whose cell (x, y) is `array[y, x]`. A flat array is one row."""
        return cls(Plane(Raster(array_to_states(array))))

    @classmethod
    def from_cells(cls, cells: Iterable[Sequence[int]]) -> Pattern:
        """The pattern with these cells, each (x, y) for state 1 or (x, y, state)."""
        return cls(Plane.from_points(*parse_cell_list(cells)))

    @property
    def rule(self) -> str | None:
        """The rule's canonical text, without a grid suffix."""
        return None if self._rule is None else str(self._rule)

    @property
    def _running_rule(self) -> Rule:
        """The rule of a pattern that comes from a simulation, which always has one."""
        assert self._rule
        return self._rule

    @property
    def population(self) -> int:
        """How many cells differ from the background."""
        return self._plane.store.population

    @property
    def box(self) -> Box | None:
        """The bounding box (x, y, width, height), or None if the pattern is empty."""
        return self._plane.box

    def cells(self) -> Iterator[tuple[int, int, int]]:
        """Yield (x, y, state) for each cell of the pattern, in reading order."""
        plane = self._plane
        for xs, ys, states in plane.store.points():
            for x, y, state in zip(xs.tolist(), ys.tolist(), states.tolist()):
                yield x + plane.x, y + plane.y, state ^ self.background

    def to_array(self, box: tuple[int, int, int, int] | None = None) -> Cells:
        """A new array [y, x] of the states in `box`.

        By default that is the whole of a finite grid, and otherwise the pattern's own box.
        """
        if box is None and self.grid:
            require_inside(self.grid, self.box)
        cells = self._plane.window(whole_box(self) if box is None else Box.checked(box))
        if self.background:
            cells ^= self.background
        return cells

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return new_array(self.to_array(), dtype, copy)

    def to_rle(self) -> str:
        """The text that `save_pattern` writes to an .rle file, with the rule and position."""
        from cellauto._patterns.saving import encode

        return encode(self, "pattern.rle").decode()

    def moved(self, dx: int, dy: int) -> Pattern:
        """The pattern shifted right by `dx` and down by `dy`."""
        plane = self._plane.moved(whole_number(dx, "dx"), whole_number(dy, "dy"))
        return replace(self, _plane=plane)

    def rotated(self, degrees: int) -> Pattern:
        """The pattern turned clockwise on screen, keeping the top-left of its box.

        Under a rule with a parity, such as Ising, it then moves a cell if that keeps the parity.
        So does a pattern that is flipped or centred.
        """
        quarters, remainder = divmod(whole_number(degrees, "the angle"), 90)
        if remainder:
            raise CellautoError(f"cannot turn by {degrees} degrees. Use a multiple of 90.")
        store = self._plane.store
        for _ in range(quarters % 4):
            store = store.transposed().mirrored()
        return self._with_turned_store(store, _ROTATIONS[quarters % 4])

    def flipped(self, axis: str) -> Pattern:
        """The pattern with left and right ("x") or top and bottom ("y") swapped, in its box."""
        store = self._plane.store
        match str(axis).lower():
            case "x":
                return self._with_turned_store(store.mirrored(), _FLIP_X)
            case "y":
                upside_down = store.transposed().mirrored().transposed()
                return self._with_turned_store(upside_down, _FLIP_Y)
        raise CellautoError(
            f"cannot flip along {short_repr(axis)}. Use 'x' to swap left and right, or 'y'."
        )

    def _with_turned_store(self, store: Store, turn: Turn) -> Pattern:
        """Put a store, which has these cells after `turn`, where the pattern's box starts."""
        box = self.box
        if box is None:
            return self
        turned = replace(self, _plane=Plane(store).placed(box.x, box.y))
        if not (self._rule and self._rule._definition.has_parity()):
            return turned
        shift = shift_after(turn, self._rule.form)
        if shift is None:
            raise CellautoError("triangles cannot be turned by a quarter. Use 180, or flip them.")
        # The cells would keep their parity if they were turned about (0, 0), and then moved by
        # `shift`. They were put at the old box's corner instead, so make up for the difference.
        x, y = _corner_after(turn, box)
        return keep_parity(turned, self.grid, 0, box.x - x - shift[0], box.y - y - shift[1])

    def centred(self, grid: GridLike) -> Pattern:
        """The pattern moved to the middle of each bounded side of the grid."""
        grid = as_grid(grid)
        if self.box is None:
            return self
        dx, dy = centring_move(grid, self.box)
        return keep_parity(self.moved(dx, dy), grid, 0, dx, dy)

    centered = centred

    def __or__(self, other: Pattern) -> Pattern:
        """The cells of both. Where they overlap, or both have a grid, `other` wins.

        Life, the default, yields to any other rule. Two other rules that differ are an error.
        The generation is that of the pattern whose rule wins.
        """
        if isinstance(other, np.ndarray):  # NumPy would take over, and lose both their places
            raise TypeError("| takes two patterns. Make the array one with Pattern.from_array.")
        if not isinstance(other, Pattern):
            return NotImplemented
        if self.background != other.background:
            raise CellautoError(
                f"cannot combine patterns on backgrounds {self.background} and "
                f"{other.background}. Advance one until the backgrounds agree."
            )
        winner = _whose_rule_wins(self, other)
        under = self
        over = other
        if winner._rule and not _is_life(winner._rule):
            under = apgcode_states(under, winner._rule.form)
            over = apgcode_states(over, winner._rule.form)
        return replace(
            winner,
            _plane=over._plane.over(under._plane),
            grid=other.grid or self.grid,
            _code_numbers=_joint_code_numbers(under, over),
        )

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self.background == other.background and self._plane.same_cells(other._plane)

    def __hash__(self) -> int:
        return hash((self.box, self.population, self.background))

    def _repr_png_(self) -> bytes:
        """The picture that a notebook shows."""
        from cellauto._outputs.animation import pattern_png

        return pattern_png(self)

    def __repr__(self) -> str:
        return f"<Pattern of {self.population:,} cells, box {self.box}, rule {self.rule}>"


def _corner_after(turn: Turn, box: Box) -> tuple[int, int]:
    """The top-left cell of a box that has been turned about (0, 0)."""
    a, b, c, d = turn
    corners = (box.x, box.y), (box.right - 1, box.bottom - 1)
    return min(a * x + b * y for x, y in corners), min(c * x + d * y for x, y in corners)


# Combining patterns


def _is_life(rule: Rule) -> bool:
    return str(rule) == DEFAULT_RULE


def deciding_rules(rules: Iterable[Rule | None]) -> list[Rule]:
    """The distinct rules of patterns that are combined. Life counts only if there is no other."""
    # A 1-D rule counts as the same rule whether it runs on one row or on many.
    distinct = {on_many_rows(rule): rule for rule in rules if rule}
    others = [rule for rule in distinct.values() if not _is_life(rule)]
    return others or list(distinct.values())


def _whose_rule_wins(first: Pattern, second: Pattern) -> Pattern:
    """The pattern whose rule the union of the two takes. In a tie it is the second."""
    rules = deciding_rules([first._rule, second._rule])
    if len(rules) > 1:
        raise CellautoError(
            f"cannot combine patterns under the rules {short_repr(first.rule)} and "
            f"{short_repr(second.rule)}. "
            "Give both one rule, with Simulation(pattern, rule).pattern."
        )
    return first if rules and second._rule != rules[0] else second


def _joint_code_numbers(first: Pattern, second: Pattern) -> Sequence[int] | None:
    """The `_code_numbers` of the union of two patterns."""
    if first._code_numbers is None and second._code_numbers is None:
        return None
    # States 0 and 1 are their own numbers in every code.
    multi_state = [pattern for pattern in (first, second) if pattern._plane.store.top_state > 1]
    tables = {pattern._code_numbers for pattern in multi_state}
    if len(tables) > 1:
        return ()
    return tables.pop() if tables else None


def apgcode_states(pattern: Pattern, form: Form) -> Pattern:
    """Give a pattern from an apgcode the states that it has under a rule. Others are unchanged.

    An apgcode names no rule, yet the meaning of its numbers depends on one. So until it is run, a
    pattern from a code keeps the number that each of its states stands for.
    """
    numbers = pattern._code_numbers
    if numbers is None:
        return pattern
    plane = pattern._plane.combined(
        Plane.empty(), lambda cells, _: decode_states(cells, numbers, form)
    )
    return replace(pattern, _plane=plane, _code_numbers=None)


def paint_cells(pattern: Pattern, points: Sequence[tuple[int, int]], state: int) -> Pattern:
    """A copy of the pattern, with the cells at these points set to one state."""
    xs, ys = np.array(points, object).reshape(-1, 2).T
    brush = Plane.from_points(xs, ys)
    stored = np.uint8(state ^ pattern.background)
    plane = pattern._plane.combined(brush, lambda old, hit: np.where(hit, stored, old))
    return replace(pattern, _plane=plane)


# Extents and arrays


def grid_sides(pattern: Pattern) -> tuple[int | None, int | None]:
    """The width and height of the pattern's grid. None is endless."""
    return (pattern.grid.width, pattern.grid.height) if pattern.grid else (None, None)


def whole_box(pattern: Pattern) -> Box:
    """The whole of each bounded side of the grid, and the pattern's extent along the others."""
    grid = pattern.grid
    if grid and grid.finite:  # spares the search for the bounding box
        return framing(grid, _EMPTY_BOX)
    box = pattern.box or _EMPTY_BOX
    return framing(grid, box) if grid else box


def common_window(patterns: Iterable[Pattern]) -> Box:
    """The smallest box that shows each of some patterns whole, if an array can be that large."""
    window = None
    box = _EMPTY_BOX
    for pattern in patterns:
        box = whole_box(pattern)
        if box.area:
            window = box.union(window)
            limits.ARRAY_CELLS.check(window.area)
    return window or box


def new_array(cells: Cells, dtype: DTypeLike | None, copy: bool | None) -> Array:
    """Answer NumPy's `__array__` call, for an object whose cells can only be given as a copy."""
    if copy is False:
        raise ValueError("cells cannot be viewed without a copy. Leave out copy=False.")
    return np.asarray(cells, dtype)


# Parity


def background_phase_of(pattern: Pattern) -> BackgroundPhase:
    """The pattern's background, with the corner of its store as the origin."""
    rule = pattern._rule
    if not (rule and rule._definition.has_parity()):
        return BackgroundPhase(pattern.background)
    plane = pattern._plane
    return BackgroundPhase.at(rule.form, pattern.background, pattern.generation, plane.x, plane.y)


def keep_parity(pattern: Pattern, grid: Grid | None, generations: int, dx: int, dy: int) -> Pattern:
    """Restore the parity of a pattern that was just moved by (dx, dy) and by some generations.

    It moves by one more cell if it must. On a plain torus with no room for that, it wraps round.
    If nothing serves, it stays and the user is warned.
    """
    rule = pattern._rule
    box = pattern.box
    if not (rule and box and rule._definition.has_parity()):
        return pattern
    moves = parity_moves(rule.form, generations, dx, dy)
    for move in moves:
        # Any move will do, unless it would push out of the grid a pattern that is now inside it.
        if grid is None or grid_contains(grid, box.moved(*move)) or not grid_contains(grid, box):
            return pattern.moved(*move)
    # A `Grid` that is given only its size is a plain torus, with no shift.
    if moves and grid and grid.finite and grid == Grid(grid.width, grid.height):
        cells = np.roll(pattern._plane.window(framing(grid, box)), moves[0], axis=(1, 0))
        return replace(pattern, _plane=Plane(Raster(cells)))
    cause = "has no room" if moves else "must be advanced by an even number"
    warn(f"The pattern {cause} to keep its parity under {rule}, so it will evolve differently.")
    return pattern

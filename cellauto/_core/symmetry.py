"""A rule's symmetries: the rotations and reflections after which an object evolves as before.

A *turn* is any such map of the cells that fixes (0, 0). The square lattice has 8. The hexagonal
lattice, sheared onto the square one, has 12. Each is tried on the rule's form: by comparing
a tally's weights with their turned copy, or failing that by evaluating every 3x3 block of cells.

Under a rule with a parity, a turn may have to be followed by a shift of one cell, which puts the
cells back in the rule's blocks or triangles.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.choice import Choice
from cellauto._core.forms import BLOCK_OFFSETS, Form, Offset, Tally, padded_weights
from cellauto._core.parity import is_shift_invariant

Turn = tuple[int, int, int, int]  # (a, b, c, d) takes (x, y) to (ax + by, cx + dy)
# Says whether a turn takes the first form to the second, in some sense.
_Match = Callable[[Turn, Form | None, Form | None], bool]

_IDENTITY: Turn = 1, 0, 0, 1
# If a rule tells more states of a neighbour apart than this, there are too many blocks to try.
_MAX_NEIGHBOUR_STATES = 3


def _isometries(squared_length: Callable[[int, int], int]) -> list[Turn]:
    """The turns of a lattice: the matrices of 0, 1 and -1 that keep each neighbour's distance."""
    return [
        (a, b, c, d)
        for a, b, c, d in itertools.product((1, 0, -1), repeat=4)
        if all(
            squared_length(a * x + b * y, c * x + d * y) == squared_length(x, y)
            for x, y in BLOCK_OFFSETS
        )
    ]


_SQUARE_TURNS = _isometries(lambda x, y: x * x + y * y)
_HEXAGONAL_TURNS = _isometries(lambda x, y: x * x - x * y + y * y)  # NE and SW are further off


@lru_cache(maxsize=16)
def symmetries(form: Form) -> list[Turn]:
    """The turns that keep a rule the same, on whichever lattice gives it more."""
    if isinstance(form, Choice):
        square = [turn for turn in _SQUARE_TURNS if _matching_shifts(turn, form, _same_behaviour)]
        hexagonal = []
    else:
        square = [turn for turn in _SQUARE_TURNS if _same_behaviour(turn, form, form)]
        hexagonal = [turn for turn in _HEXAGONAL_TURNS if _same_behaviour(turn, form, form)]
    _, reach_y = form.reach
    if reach_y == 0:  # under a 1-D rule a row must stay a row, so x and y may not be swapped
        return [(a, b, c, d) for a, b, c, d in square if b == 0]
    if len(square) == len(_SQUARE_TURNS):
        return square
    return max(square, hexagonal, key=len)


def is_hexagonal(form: Form) -> bool:
    """Whether the rule has a symmetry that only the hexagonal lattice has."""
    return not set(symmetries(form)) <= set(_SQUARE_TURNS)


def shift_after(turn: Turn, form: Form) -> Offset | None:
    """The move that puts turned cells back in the rule's blocks or triangles, if one does."""
    if is_shift_invariant(form, 0, dx=1, dy=0) and is_shift_invariant(form, 0, dx=0, dy=1):
        return 0, 0
    shifts = _matching_shifts(turn, form, _same_neighbours)
    return shifts[0] if shifts else None


def orientations(cells: Cells, form: Form, max_area: int) -> Iterator[Cells]:
    """An object under each of the rule's symmetries, except where its box exceeds `max_area`.

    The arrays are trimmed, except that under a rule with a parity they start at even coordinates.
    """
    rows, columns = np.nonzero(cells)
    has_parity = isinstance(form, Choice)
    corner_mask = ~1 if has_parity else ~0  # `n & ~1` rounds down to even, and `n & ~0` is n
    # Turns of triangles by a sixth are not linear maps of the cells, so `symmetries` lacks them.
    starts = [(columns, rows)]
    if _has_triangle_symmetry(form):
        for _ in range(2):
            starts.append(_turn_triangles(*starts[-1]))
    for (xs, ys), turn in itertools.product(starts, symmetries(form)):
        a, b, c, d = turn
        shifts = _matching_shifts(turn, form, _same_behaviour) if has_parity else [(0, 0)]
        for dx, dy in shifts:
            new_xs = a * xs + b * ys + dx
            new_ys = c * xs + d * ys + dy
            new_xs -= new_xs.min() & corner_mask
            new_ys -= new_ys.min() & corner_mask
            width, height = int(new_xs.max()) + 1, int(new_ys.max()) + 1
            if width * height <= max_area:
                turned = np.zeros((height, width), np.uint8)
                turned[new_ys, new_xs] = cells[rows, columns]
                yield turned


@lru_cache(maxsize=256)
def _matching_shifts(turn: Turn, choice: Choice, match: _Match) -> list[Offset]:
    """The shifts which, after a turn, bring every cell to one whose form matches its own."""
    a, b, c, d = turn
    # The index of the form that a cell follows, by the parities [generation, y, x].
    sources = np.broadcast_to(choice.sources[..., 0], (2, 2, 2))

    def all_match(dx: int, dy: int) -> bool:
        pairs = set()
        for time, y, x in np.ndindex(2, 2, 2):
            new_x = (a * x + b * y + dx) % 2
            new_y = (c * x + d * y + dy) % 2
            pairs.add((sources[time, y, x], sources[time, new_y, new_x]))
        return all(match(turn, choice.forms[old], choice.forms[new]) for old, new in pairs)

    return [(dx, dy) for dy, dx in np.ndindex(2, 2) if all_match(dx, dy)]


def _same_neighbours(turn: Turn, old: Form | None, new: Form | None) -> bool:
    """Whether the turn takes the neighbours of one form to those of another."""
    if old is None or new is None:
        return old is new
    before = padded_weights(old, old.reach) != 0
    after = padded_weights(new, new.reach) != 0
    return np.array_equal(_turn_weights(turn, before), _turn_weights(_IDENTITY, after))


def _same_behaviour(turn: Turn, old: Form | None, new: Form | None) -> bool:
    """Whether one form does to turned cells what another did. False too if that cannot be told."""
    if old is None or new is None or (old is new and turn == _IDENTITY):
        return old is new
    neighbour_states = np.arange(old.states)  # those that must be tried
    if isinstance(old, Tally) and isinstance(new, Tally):
        if _same_tables(old, new) and np.array_equal(
            _turn_weights(turn, old.weights), _turn_weights(_IDENTITY, new.weights)
        ):
            return True
        # States that add the same values to both sums are alike, so one of them stands for all.
        _, neighbour_states = np.unique([old.values, new.values], return_index=True, axis=1)
    if max(*old.reach, *new.reach) > 1 or len(neighbour_states) > _MAX_NEIGHBOUR_STATES:
        return False
    return _agree_on_every_block(turn, old, new, neighbour_states)


def _same_tables(old: Tally, new: Tally) -> bool:
    return old is new or (
        np.array_equal(old.values, new.values)
        and np.array_equal(old.table, new.table)
        and np.array_equal(old.columns, new.columns)
    )


def _agree_on_every_block(turn: Turn, old: Form, new: Form, neighbour_states: Array) -> bool:
    """Whether `old` on a turned 3x3 block always gives what `new` gives on the block itself.

    The middle cell takes every state, and each neighbour takes each of `neighbour_states`.
    """
    a, b, c, d = turn
    ring = [offset for offset in BLOCK_OFFSETS if offset != (0, 0)]
    states_by_cell = [np.arange(old.states), *[neighbour_states] * len(ring)]
    middle, *neighbours = np.meshgrid(*states_by_cell, indexing="ij")
    block: dict[Offset, Array] = {(0, 0): middle, **dict(zip(ring, neighbours))}
    # A hexagonal turn takes two corners out of the block. They count as dead.
    before = old._evaluate(lambda x, y: block.get((a * x + b * y, c * x + d * y), middle * 0))
    after = new._evaluate(lambda x, y: block[x, y])
    return np.array_equal(before, after)


def _turn_weights(turn: Turn, weights: Array) -> Array:
    """The non-zero weights after a turn, as three rows (xs, ys, weights) in reading order."""
    a, b, c, d = turn
    rows, columns = np.nonzero(weights)
    xs = columns - weights.shape[1] // 2
    ys = rows - weights.shape[0] // 2
    terms = np.stack([a * xs + b * ys, c * xs + d * ys, weights[rows, columns]])
    return terms[:, np.lexsort(terms[:2])]


def _turn_triangles(xs: Array, ys: Array) -> tuple[Array, Array]:
    """Turn triangular cells by a sixth of a circle, about a corner."""
    # Their middles, counted in half sides and in thirds of a row.
    across = xs + 1
    down = 3 * ys + 1 + (xs + ys) % 2
    # A rotation by 60 degrees in those units, and then back from middles to cells.
    new_across = (across - down) // 2
    new_down = (3 * across + down) // 2
    return new_across - 1, new_down // 3


@lru_cache(maxsize=16)
def _has_triangle_symmetry(form: Form) -> bool:
    """Whether it is a triangular rule that has all 12 symmetries of its lattice."""
    if not isinstance(form, Choice):
        return False
    # Triangles alternate like a chessboard: a step sideways changes the rule, a diagonal does not.
    if is_shift_invariant(form, 0, dx=1, dy=0) or not is_shift_invariant(form, 0, dx=1, dy=1):
        return False
    if len(symmetries(form)) != 4:  # the identity, two reflections and the half turn
        return False
    numbers_at_origin = form.sources[:, 0, 0, 0]  # the form of cell (0, 0), by generation
    return all(_survives_third_turn(form.forms[number]) for number in numbers_at_origin)


def _survives_third_turn(form: Form | None) -> bool:
    """Whether the weights round the triangle at (0, 0) are the same after a third of a turn."""
    if not isinstance(form, Tally):
        return False
    xs, ys, weights = _turn_weights(_IDENTITY, form.weights)
    # The turn moves the middle cell too. Put it first, and measure the others from where it lands.
    with_middle = np.append(0, xs), np.append(0, ys)
    new_xs, new_ys = _turn_triangles(*_turn_triangles(*with_middle))
    turned = zip(new_xs[1:] - new_xs[0], new_ys[1:] - new_ys[0], weights)
    return set(turned) == set(zip(xs, ys, weights))

"""Pieces of a world: lifting them out, turning them, and putting them down again.

A piece is a `Pattern` that holds some of a world's cells, in their places. The viewer's tools use
pieces to move a selection and to stamp a pattern.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Box
from cellauto._core.grid import framing
from cellauto._core.lattices import Hexagons, Triangles, lattice_for
from cellauto._core.pattern import Pattern, keep_parity
from cellauto._core.plane import Plane
from cellauto._core.store import Raster
from cellauto._patterns.conventions import require_states
from cellauto._support.errors import CellautoError
from cellauto._viewer.world_edits import brighten_for_lenia


class FloatingSelection(NamedTuple):
    """Selected cells, held apart from the rest of the world so that moving them erases nothing."""

    piece: Pattern  # the selected cells
    beneath: Pattern  # the world without them
    # The cell on which the piece is centred. Turns keep it, so a full circle ends where it began.
    pivot: tuple[int, int]

    @classmethod
    def lift(cls, world: Pattern, box: Box | None) -> "FloatingSelection":
        """Select the cells in a box, or all of them."""
        if box is None:
            return cls(world, replace(world, _plane=Plane.empty()), (0, 0))
        is_one_row = world._running_rule.one_dimensional
        # A 1-D world is drawn with its past, and any row there stands for the present one.
        piece = _crop(world, Box(box.x, 0, box.width, 1) if is_one_row else box)
        # Keep the world's cells only where the piece has none.
        rest = world._plane.combined(piece._plane, lambda cells, lifted: cells * (lifted == 0))
        return cls(piece, replace(world, _plane=rest), _centre(piece.box or box))

    def move(self, dx: int, dy: int, turns: int, flip: bool) -> "FloatingSelection":
        """The selection after a flip, turns and a shift. It may not leave the grid."""
        x, y = self.pivot
        pivot = x + dx, y + dy
        piece = place_piece(self.piece, self.beneath, pivot, turns, flip)
        if piece.population < self.piece.population:
            raise CellautoError("that would push cells off the grid. Move them inwards first.")
        return FloatingSelection(replace(piece, grid=self.beneath.grid), self.beneath, pivot)


def add_piece(world: Pattern, piece: Pattern) -> Pattern:
    """Lay a piece's live cells over a world."""
    require_states(piece._plane.store.top_state, world._running_rule)
    return replace(world, _plane=piece._plane.over(world._plane))


def place_piece(
    piece: Pattern, world: Pattern, centre: tuple[int, int], turns: int, flip: bool
) -> Pattern:
    """Flip and turn a piece, centre it on a cell of a world, and drop what falls off the grid."""
    rule = world._running_rule
    # Under Lenia, a two-state piece is raised to the highest state, or it would hardly count.
    piece = replace(piece, _plane=brighten_for_lenia(rule, piece._plane), _rule=rule, grid=None)
    piece = _orient(piece, turns, flip)
    if piece.box is None:
        return piece
    x, y = centre
    if rule.one_dimensional:
        y = 0
    old_x, old_y = _centre(piece.box)
    dx, dy = x - old_x, y - old_y
    # Under a block or triangular rule, the piece may move one more cell to keep its parity.
    piece = keep_parity(piece.moved(dx, dy), None, world.generation - piece.generation, dx, dy)
    if world.grid and piece.box:
        return _crop(piece, framing(world.grid, piece.box))
    return piece


def _orient(piece: Pattern, turns: int, flip: bool) -> Pattern:
    """Flip, then turn. A turn is the least that the lattice allows: a quarter, sixth or half."""
    if piece.box is None or not (turns or flip):
        return piece
    lattice = lattice_for(piece, None)
    if isinstance(lattice, Hexagons):
        return _orient_hexagons(piece, turns, flip)
    if flip:
        piece = piece.flipped("x")
    only_half_turns = isinstance(lattice, Triangles) or piece._running_rule.one_dimensional
    return piece.rotated(turns * (180 if only_half_turns else 90))


def _orient_hexagons(piece: Pattern, turns: int, flip: bool) -> Pattern:
    """Hexagons lie on sheared axes, where flips and sixths of a turn map cells to cells."""
    # `points` gives the cells in batches of (xs, ys, states).
    xs, ys, states = map(np.concatenate, zip(*piece._plane.store.points()))
    if flip:
        xs = ys - xs
    for _ in range(turns % 6):
        xs, ys = xs - ys, xs  # a sixth of a turn
    return replace(piece, _plane=Plane.from_points(xs, ys, states))


def _crop(pattern: Pattern, box: Box) -> Pattern:
    if pattern.box is None:
        return pattern
    overlap = box.overlap(pattern.box)
    if overlap == pattern.box:
        return pattern
    if overlap is None:
        return replace(pattern, _plane=Plane.empty())
    plane = Plane(Raster(pattern._plane.window(overlap))).moved(overlap.x, overlap.y)
    return replace(pattern, _plane=plane)


def _centre(box: Box) -> tuple[int, int]:
    return box.x + box.width // 2, box.y + box.height // 2

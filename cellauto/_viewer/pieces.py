"""Parts of a world that are selected, copied, turned and put down again."""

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
from cellauto._viewer.editing import visible_under


def within(pattern: Pattern, box: Box) -> Pattern:
    if pattern.box is None or (shared := box.overlap(pattern.box)) == pattern.box:
        return pattern
    if shared is None:
        return replace(pattern, _plane=Plane.empty())
    plane = Plane(Raster(pattern._plane.window(shared))).moved(shared.x, shared.y)
    return replace(pattern, _plane=plane)


def selected(world: Pattern, box: Box) -> Pattern:
    """In a 1-D world, any row of the picture stands for the present one."""
    flat = world._running_rule.one_dimensional
    return within(world, Box(box.x, 0, box.width, 1) if flat else box)


def without(world: Pattern, piece: Pattern) -> Pattern:
    plane = world._plane.combined(piece._plane, lambda cells, gone: cells * (gone == 0))
    return replace(world, _plane=plane)


def with_piece(world: Pattern, piece: Pattern) -> Pattern:
    require_states(piece._plane.store.top_state, world._running_rule)
    return replace(world, _plane=piece._plane.over(world._plane))


def middle_of(box: Box) -> tuple[int, int]:
    return box.x + box.width // 2, box.y + box.height // 2


class Lifted(NamedTuple):
    """Selected cells, held apart from those that they pass over."""

    piece: Pattern
    beneath: Pattern
    pivot: tuple[int, int]

    @classmethod
    def out_of(cls, world: Pattern, box: Box) -> "Lifted":
        piece = selected(world, box)
        return cls(piece, without(world, piece), middle_of(piece.box or box))

    def moved(self, dx: int, dy: int, turns: int, flip: bool) -> "Lifted":
        pivot = self.pivot[0] + dx, self.pivot[1] + dy
        piece = put_down(self.piece, self.beneath, *pivot, turns, flip)
        if piece.population < self.piece.population:
            raise CellautoError("that would push cells off the grid. Move them inwards first.")
        return Lifted(replace(piece, grid=self.beneath.grid), self.beneath, pivot)


def put_down(piece: Pattern, world: Pattern, x: int, y: int, turns: int, flip: bool) -> Pattern:
    """Flipped, turned and centred on a cell of that world, without what falls off its grid."""
    rule = world._running_rule
    piece = _oriented(
        replace(piece, _plane=visible_under(rule, piece._plane), _rule=rule, grid=None),
        turns,
        flip,
    )
    if piece.box is None:
        return piece
    across, down = middle_of(piece.box)
    dx, dy = x - across, (0 if rule.one_dimensional else y) - down
    piece = keep_parity(piece.moved(dx, dy), None, world.generation - piece.generation, dx, dy)
    return within(piece, framing(world.grid, piece.box)) if world.grid and piece.box else piece


def _oriented(piece: Pattern, turns: int, flip: bool) -> Pattern:
    """A turn is the least that the lattice allows: a quarter, a sixth or a half."""
    if piece.box is None or not (turns or flip):
        return piece
    if isinstance(lattice := lattice_for(piece, None), Hexagons):
        xs, ys, states = map(np.concatenate, zip(*piece._plane.store.points()))
        xs = ys - xs if flip else xs
        for _ in range(turns % 6):
            xs, ys = xs - ys, xs
        return replace(piece, _plane=Plane.from_points(xs, ys, states))
    halves = isinstance(lattice, Triangles) or piece._running_rule.one_dimensional
    return (piece.flipped("x") if flip else piece).rotated(turns * (180 if halves else 90))

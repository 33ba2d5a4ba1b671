"""Splitting a periodic pattern into the smallest parts that do alone what they do together.

The parts start as islands of touching cells. Every cell is then followed through one period,
labelled with the island that it descends from. A *conflict* is a place where the parts, each
stepped alone, do not add up to the whole; the parts that can be seen from there are merged.
Merging two parts can cause or cure conflicts with a third, so the first conflict in order of
(generation, x, y) is always dealt with first.

Only tiles in which some cell sees several parts are stepped, and a merge checks again only the
tiles of its smaller parts. So the work grows about linearly with the pattern.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cellauto._core.box import Array, Cells
from cellauto._core.forms import Form
from cellauto._core.parity import BackgroundPhase
from cellauto._core.quadtree import distinct_places
from cellauto._core.store import Points
from cellauto._core.symmetry import is_hexagonal
from cellauto._engines.simd.engine import step_alone
from cellauto._objects.pieces import Phase, indices_by_label, island_labels

_LEAST_SIDE = 8  # of a tile
_LARGEST_REMEMBERED = 2**12  # cells in a tile and its margin


def independent_parts(phases: Iterable[Phase], form: Form) -> Iterator[Points]:
    """Each part's cells in the first phase.

    `phases` covers one period, and ends with the first phase again, which may have moved.
    """
    later = iter(phases)
    now = next(later)
    xs, ys, states = now.points
    islands = owners = island_labels(xs, ys, is_hexagonal(form))
    partition = _Partition(int(islands.max()) + 1, form)
    for generation, following in enumerate(later):
        if partition.count == 1:
            break
        owners = partition.follow(generation, now, owners, following.points)
        now = following
    else:
        # One part may make another, as a ship does its sparks.
        makers = owners[np.lexsort(now.points[:2])]
        partition.merge_pairs(makers, islands[np.lexsort((xs, ys))])
    for part in indices_by_label(partition.part_of[islands]):
        yield xs[part], ys[part], states[part]


@dataclass(eq=False, slots=True)
class _Tile:
    """A square of one generation in which several parts meet, with a margin of the rule's reach."""

    generation: int
    x: int  # of the margin's corner, from which `ground` is seen too
    y: int
    ground: BackgroundPhase
    cells: Cells
    owners: Array  # for each live cell, an island of its part
    makers: Array | None = None  # the same a generation later, without the margin
    conflict: tuple[int, int] | None = None  # the first (x, y), counted without the margin


class _Partition:
    """Islands, grouped into parts. A part is numbered as one of its islands."""

    def __init__(self, islands: int, form: Form) -> None:
        self.count = islands
        self.part_of = np.arange(islands)
        self._form = form
        self._side = max(_LEAST_SIDE, 2 * max(form.reach))
        self._islands = {part: [part] for part in range(islands)}
        self._tiles: dict[int, set[_Tile]] = defaultdict(set)  # that a merge could change
        self._conflicts: list[tuple[tuple[int, int, int], int, _Tile]] = []  # a heap
        self._serials = itertools.count()

    def follow(self, generation: int, now: Phase, owners: Array, following: Points) -> Array:
        """Resolve one generation's conflicts, and give the owners of the following one's cells."""
        side = self._side
        rx, ry = self._form.reach
        xs, ys, states = now.points
        next_xs, next_ys, _ = following
        seen, columns, rows = self._tiles_that_see(xs, ys)
        columns, rows, numbers = distinct_places(
            np.concatenate([columns, next_xs // side]), np.concatenate([rows, next_ys // side])
        )
        seen_in, made_in = np.split(numbers, [len(seen)])
        lefts = columns * side - rx
        tops = rows * side - ry

        # In a tile that sees only one part, that part makes every cell.
        parts = self.part_of[owners[seen]]
        some_part = np.zeros(len(columns), int)
        some_part[seen_in] = parts
        next_owners: Array = some_part[made_in]
        shared = np.unique(seen_in[parts != some_part[seen_in]])
        if not len(shared):
            return next_owners

        # The other tiles are laid out as layers of one array.
        layer_of = np.full(len(columns), -1)
        layer_of[shared] = np.arange(len(shared))
        kept = layer_of[seen_in] >= 0
        seen = seen[kept]
        seen_in = seen_in[kept]
        places = layer_of[seen_in], ys[seen] - tops[seen_in], xs[seen] - lefts[seen_in]
        cells = np.zeros((len(shared), side + 2 * ry, side + 2 * rx), np.uint8)
        cells[places] = states[seen]
        labels = np.zeros(cells.shape, np.int32)
        labels[places] = parts[kept]

        makers = _greatest_in_reach(labels, self._form)
        least = -_greatest_in_reach(np.where(cells, -labels, -len(self.part_of)), self._form)
        tiles = {}
        for layer in np.flatnonzero((least < makers).any(axis=(1, 2))).tolist():
            x = int(lefts[shared[layer]])
            y = int(tops[shared[layer]])
            ground = now.ground.seen_from(x, y)
            tiles[layer] = _Tile(
                generation, x, y, ground, cells[layer].copy(), labels[layer].copy()
            )
            self._check(tiles[layer])
        self._resolve()
        for layer, tile in tiles.items():
            makers[layer] = tile.makers
        (made,) = np.nonzero(layer_of[made_in] >= 0)
        layers = layer_of[made_in[made]]
        next_owners[made] = makers[layers, next_ys[made] % side, next_xs[made] % side]
        return next_owners

    def merge_pairs(self, makers: Array, made: Array) -> None:
        """Merge the part of each island in `makers` with those of the islands that it makes."""
        makers = self.part_of[makers]
        (differ,) = np.nonzero(makers != self.part_of[made])
        for pairs in indices_by_label(makers[differ]):
            self._merge(np.append(made[differ[pairs]], makers[differ[pairs[0]]]))
            self._resolve()

    def _tiles_that_see(self, xs: Array, ys: Array) -> tuple[Array, Array, Array]:
        """A cell's index with a tile's column and row, for each tile that has it within reach."""
        rx, ry = self._form.reach
        left = (xs - rx) // self._side
        top = (ys - ry) // self._side
        right = (xs + rx) // self._side
        bottom = (ys + ry) // self._side
        found = []
        for dx, dy in itertools.product((0, 1), repeat=2):
            (cells,) = np.nonzero((left + dx <= right) & (top + dy <= bottom))
            found.append((cells, left[cells] + dx, top[cells] + dy))
        cells, columns, rows = map(np.concatenate, zip(*found))
        return cells, columns, rows

    def _check(self, tile: _Tile) -> None:
        """Step each part of a tile alone, to find its makers and its first conflict."""
        labels = self.part_of[tile.owners]
        parts = np.unique(labels[tile.cells != 0])
        tile.conflict = None
        if len(parts) == 1:
            tile.makers = np.full((self._side, self._side), parts[0])
            return
        together = _stepped(tile.cells, tile.ground, self._form)
        alone = np.array(
            [
                _stepped(cells, tile.ground, self._form)
                for cells in tile.cells * (labels == parts[:, None, None])
            ]
        )
        tile.makers = parts[alone.argmax(axis=0)]
        wrong = (alone.max(axis=0) != together) | ((alone != 0).sum(axis=0) > 1)
        if wrong.any():
            x, y = np.argwhere(wrong.T)[0].tolist()
            tile.conflict = x, y
            heapq.heappush(self._conflicts, (_order_of(tile), next(self._serials), tile))
        if tile.conflict or len(parts) > 2:  # no merge can put two agreeing parts in conflict
            for part in parts.tolist():
                self._tiles[part].add(tile)

    def _resolve(self) -> None:
        rx, ry = self._form.reach
        while self._conflicts:
            order, _, tile = heapq.heappop(self._conflicts)
            if tile.conflict is None or order != _order_of(tile):  # a merge has changed the tile
                continue
            x, y = tile.conflict
            near = np.s_[y : y + 2 * ry + 1, x : x + 2 * rx + 1]
            self._merge(tile.owners[near][tile.cells[near] != 0])

    def _merge(self, islands: Array) -> None:
        parts = set(self.part_of[islands].tolist())
        largest = max(parts, key=lambda part: len(self._islands[part]))
        changed: set[_Tile] = set()
        for part in parts - {largest}:
            members = self._islands.pop(part)
            self.part_of[members] = largest
            self._islands[largest] += members
            changed |= self._tiles.pop(part, set())
            self.count -= 1
        for tile in changed:
            self._check(tile)


def _order_of(tile: _Tile) -> tuple[int, int, int]:
    """The place of a tile's conflict among all conflicts."""
    assert tile.conflict
    return tile.generation, tile.x + tile.conflict[0], tile.y + tile.conflict[1]


def _greatest_in_reach(layers: Array, form: Form) -> Array:
    """For each cell of some tiles, without their margins, the greatest value that it can see."""
    from scipy import ndimage

    rx, ry = form.reach
    _, height, width = layers.shape
    greatest = ndimage.maximum_filter(layers, (1, 2 * ry + 1, 2 * rx + 1))
    return np.asarray(greatest[:, ry : height - ry, rx : width - rx])


def _stepped(cells: Cells, ground: BackgroundPhase, form: Form) -> Cells:
    """A tile one generation on, without its margin. Small tiles recur, so they are cached."""
    step = _remembered_step if cells.size <= _LARGEST_REMEMBERED else _step
    return step(cells.tobytes(), cells.shape, ground, form)


def _step(data: bytes, shape: tuple[int, ...], ground: BackgroundPhase, form: Form) -> Cells:
    rx, ry = form.reach
    height, width = shape
    grown = step_alone(form, np.frombuffer(data, np.uint8).reshape(shape), ground)
    return grown[2 * ry : height, 2 * rx : width].copy()


_remembered_step = lru_cache(maxsize=2**13)(_step)

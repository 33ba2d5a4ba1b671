"""Splitting a periodic pattern into the smallest parts that do alone what they do together.

The parts start as islands of touching cells. Every cell is then followed through one period,
labelled with its *owner*: an island of the part that it descends from. A *conflict* is a place
where the parts, each stepped alone, do not add up to the whole. The parts that this place *sees*,
meaning those within the rule's reach (its range), are merged. Merging two parts can cause or cure
conflicts with a third, so the first conflict in order of (generation, x, y) is dealt with first.

The plane is cut into square tiles. Only those in which some cell sees several parts are stepped,
and a merge checks again only the tiles of its smaller parts. So the work grows about linearly with
the pattern.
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
from cellauto._engines.simd.engine import step_object
from cellauto._objects.connectivity import indices_by_label, island_labels
from cellauto._objects.shapes import Phase

_LEAST_SIDE = 8  # of a tile
_LARGEST_CACHED = 2**12  # cells in a tile and its margin


def independent_parts(phases: Iterable[Phase], form: Form) -> Iterator[Points]:
    """Split a periodic pattern, and yield each part's cells in the first phase.

    `phases` covers one period, and ends with the first phase again, which may have moved.
    """
    later_phases = iter(phases)
    now = next(later_phases)
    xs, ys, states = now.points
    islands = island_labels(xs, ys, is_hexagonal(form))
    partition = _Partition(int(islands.max()) + 1, form)
    owners = islands
    for generation, following in enumerate(later_phases):
        if partition.count == 1:
            break
        owners = partition.step(generation, now, owners, following.points)
        now = following
    else:
        # One part may produce another, as a ship produces its sparks. So each cell's owner after a
        # period is merged with that cell's island at the start. Sorting both phases by position
        # pairs the cells up.
        final_owners = owners[np.lexsort(now.points[:2])]
        partition.merge_pairs(final_owners, islands[np.lexsort((xs, ys))])
    for part in indices_by_label(partition.part_of[islands]):
        yield xs[part], ys[part], states[part]


@dataclass(eq=False, slots=True)
class _Tile:
    """A square of one generation in which several parts meet, with a margin of the rule's reach."""

    generation: int
    x: int  # the top left corner of the margin
    y: int
    background_phase: BackgroundPhase  # the state of empty space, and the parity of that corner
    cells: Cells
    owners: Array  # for each live cell, an island of its part
    next_owners: Array | None = None  # the same a generation later, without the margin
    conflict: tuple[int, int] | None = None  # the first (x, y), counted without the margin

    def conflict_order(self) -> tuple[int, int, int]:
        """The key by which its conflict sorts among all conflicts."""
        assert self.conflict
        x, y = self.conflict
        return self.generation, self.x + x, self.y + y


class _Partition:
    """Islands, grouped into parts. A part is numbered as one of its islands."""

    def __init__(self, islands: int, form: Form) -> None:
        self.count = islands  # of parts
        self.part_of = np.arange(islands)  # [island]
        self._form = form
        self._side = max(_LEAST_SIDE, 2 * max(form.reach))
        self._islands = {part: [part] for part in range(islands)}  # the islands of each part
        # For each part, the tiles to check again if it is merged into another.
        self._tiles: dict[int, set[_Tile]] = defaultdict(set)
        # A heap of (conflict order, tie breaker, tile).
        self._conflicts: list[tuple[tuple[int, int, int], int, _Tile]] = []
        self._tie_breakers = itertools.count()

    def step(self, generation: int, now: Phase, owners: Array, following: Points) -> Array:
        """Resolve one generation's conflicts, and return the owners of the next one's cells."""
        side = self._side
        rx, ry = self._form.reach
        xs, ys, states = now.points
        next_xs, next_ys, _ = following

        # Number the tiles. Cell seen[i] is within reach of tile seen_in[i], and cell i of the next
        # generation lies in tile next_in[i].
        seen, columns, rows = self._tiles_that_see(xs, ys)
        columns, rows, numbers = distinct_places(
            np.concatenate([columns, next_xs // side]), np.concatenate([rows, next_ys // side])
        )
        seen_in, next_in = np.split(numbers, [len(seen)])

        # In a tile that sees only one part, that part owns every new cell.
        parts = self.part_of[owners[seen]]
        some_part = np.zeros(len(columns), int)  # [tile], any one of the parts that it sees
        some_part[seen_in] = parts
        next_owners: Array = some_part[next_in]
        shared_tiles = np.unique(seen_in[parts != some_part[seen_in]])
        if not len(shared_tiles):
            return next_owners

        # The tiles that see several parts are laid out as the layers of one array [layer, y, x].
        layer_of = np.full(len(columns), -1)
        layer_of[shared_tiles] = np.arange(len(shared_tiles))
        lefts = columns[shared_tiles] * side - rx
        tops = rows[shared_tiles] * side - ry
        in_shared_tile = layer_of[seen_in] >= 0
        seen = seen[in_shared_tile]
        layers = layer_of[seen_in[in_shared_tile]]
        places = layers, ys[seen] - tops[layers], xs[seen] - lefts[layers]
        cells = np.zeros((len(shared_tiles), side + 2 * ry, side + 2 * rx), np.uint8)
        cells[places] = states[seen]
        labels = np.zeros(cells.shape, np.int32)
        labels[places] = parts[in_shared_tile]

        next_labels = self._step_layers(
            generation, now.background_phase, cells, labels, lefts, tops
        )
        in_shared = np.flatnonzero(layer_of[next_in] >= 0)
        next_owners[in_shared] = next_labels[
            layer_of[next_in[in_shared]], next_ys[in_shared] % side, next_xs[in_shared] % side
        ]
        return next_owners

    def _step_layers(
        self,
        generation: int,
        background_phase: BackgroundPhase,
        cells: Cells,
        labels: Array,
        lefts: Array,
        tops: Array,
    ) -> Array:
        """Resolve the conflicts in a stack of tiles, and return their next labels, without margins.

        A live cell's label is the number of its part. A cell sees just one part if the greatest and
        the least label within its reach are equal. `lefts` and `tops` are the tiles' corners.
        """
        greatest_in_reach = _greatest_in_reach(labels, self._form)
        # A minimum is the maximum of the negated labels. Dead cells get a value that never wins.
        negated_labels = np.where(cells, -labels, -len(self.part_of))
        least_in_reach = -_greatest_in_reach(negated_labels, self._form)
        sees_several_parts = least_in_reach < greatest_in_reach
        tiles = {}
        for layer in np.flatnonzero(sees_several_parts.any(axis=(1, 2))).tolist():
            x, y = int(lefts[layer]), int(tops[layer])
            background = background_phase.with_origin_at(x, y)
            tile = _Tile(generation, x, y, background, cells[layer].copy(), labels[layer].copy())
            tiles[layer] = tile
            self._check(tile)
        self._resolve_conflicts()
        next_labels = greatest_in_reach
        for layer, tile in tiles.items():
            next_labels[layer] = tile.next_owners
        return next_labels

    def merge_pairs(self, ones: Array, others: Array) -> None:
        """Merge the part of each island in `ones` with that of the matching island in `others`."""
        parts = self.part_of[ones]
        differ = np.flatnonzero(parts != self.part_of[others])
        for same_part in indices_by_label(parts[differ]):
            pairs = differ[same_part]
            self._merge(np.append(others[pairs], parts[pairs[0]]))
            self._resolve_conflicts()

    def _tiles_that_see(self, xs: Array, ys: Array) -> tuple[Array, Array, Array]:
        """Pair each cell with each tile that has it within reach, of which there are up to four.

        Returns three arrays with an entry for each pair: the cell's index, the column and the row.
        """
        rx, ry = self._form.reach
        left = (xs - rx) // self._side
        top = (ys - ry) // self._side
        right = (xs + rx) // self._side
        bottom = (ys + ry) // self._side
        found = []
        for dx, dy in itertools.product((0, 1), repeat=2):
            cells = np.flatnonzero((left + dx <= right) & (top + dy <= bottom))
            found.append((cells, left[cells] + dx, top[cells] + dy))
        cells, columns, rows = map(np.concatenate, zip(*found))
        return cells, columns, rows

    def _check(self, tile: _Tile) -> None:
        """Step each part of a tile alone, to find its next owners and its first conflict."""
        labels = self.part_of[tile.owners]
        parts = np.unique(labels[tile.cells != 0])
        tile.conflict = None
        if len(parts) == 1:
            tile.next_owners = np.full((self._side, self._side), parts[0])
            return
        background = tile.background_phase
        cells_by_part = tile.cells * (labels == parts[:, None, None])  # [part, y, x]
        together = _step_tile(tile.cells, background, self._form)
        alone = np.array([_step_tile(cells, background, self._form) for cells in cells_by_part])
        tile.next_owners = parts[alone.argmax(axis=0)]
        made_twice = (alone != 0).sum(axis=0) > 1
        wrong = (alone.max(axis=0) != together) | made_twice
        if wrong.any():
            x, y = np.argwhere(wrong.T)[0].tolist()  # the least x, and then the least y
            tile.conflict = x, y
            heapq.heappush(self._conflicts, (tile.conflict_order(), next(self._tie_breakers), tile))
        if tile.conflict or len(parts) > 2:  # no merge can put two agreeing parts in conflict
            for part in parts.tolist():
                self._tiles[part].add(tile)

    def _resolve_conflicts(self) -> None:
        """Merge the parts within reach of the first conflict, until none is left."""
        rx, ry = self._form.reach
        while self._conflicts:
            order, _, tile = heapq.heappop(self._conflicts)
            if tile.conflict is None or order != tile.conflict_order():
                continue  # a merge has changed the tile
            x, y = tile.conflict
            near = np.s_[y : y + 2 * ry + 1, x : x + 2 * rx + 1]
            self._merge(tile.owners[near][tile.cells[near] != 0])

    def _merge(self, islands: Array) -> None:
        """Merge the parts of these islands into the largest, and check the tiles of the others."""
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


def _greatest_in_reach(layers: Array, form: Form) -> Array:
    """For each cell of some tiles, without their margins, the greatest value that it can see."""
    from scipy import ndimage

    rx, ry = form.reach
    _, height, width = layers.shape
    greatest_in_reach = ndimage.maximum_filter(layers, (1, 2 * ry + 1, 2 * rx + 1))
    return np.asarray(greatest_in_reach[:, ry : height - ry, rx : width - rx])


def _step_tile(cells: Cells, background_phase: BackgroundPhase, form: Form) -> Cells:
    """A tile one generation on, without its margin. Small tiles recur, so they are cached."""
    step = _cached_step_bytes if cells.size <= _LARGEST_CACHED else _step_bytes
    return step(cells.tobytes(), cells.shape, background_phase, form)


def _step_bytes(
    data: bytes, shape: tuple[int, ...], background_phase: BackgroundPhase, form: Form
) -> Cells:
    rx, ry = form.reach
    height, width = shape
    # The result is larger by one reach on every side, so two reaches are cut off to leave the tile.
    grown = step_object(form, np.frombuffer(data, np.uint8).reshape(shape), background_phase)
    return grown[2 * ry : height, 2 * rx : width].copy()


_cached_step_bytes = lru_cache(maxsize=2**13)(_step_bytes)

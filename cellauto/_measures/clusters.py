"""Clusters: a pattern's cells, joined through its rule's neighbourhood and its grid's edges.

Every live cell gets a label, and the labels of neighbours are then merged. A dense pattern is
labelled as an image, which already joins most neighbours. A sparse one is a sorted list of cells.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cellauto._core.box import Array, Box
from cellauto._core.choice import Choice
from cellauto._core.forms import weights_in
from cellauto._core.frames import PatternFrame
from cellauto._core.grid import Grid, sources_of
from cellauto._core.neighbourhood import MOORE
from cellauto._core.parity import periods
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule, weights_of
from cellauto._measures.basic import MeasureInput
from cellauto._support import limits

_LISTED_CELL_COST = 16  # a cell in a list takes the memory of this many in an image
_BATCH = 2**20  # cells whose neighbours are looked up at once


def clusters(moment: MeasureInput) -> int:
    """How many groups the non-zero cells make, joined through the rule's neighbourhood."""
    return len(_sizes(moment.world))


def largest_cluster(moment: MeasureInput) -> int:
    """How many cells the largest of those groups has."""
    return int(_sizes(moment.world).max(initial=0))


@lru_cache(maxsize=1)  # the two measures are often taken together
def _sizes(frame: PatternFrame) -> Array:
    """The number of cells in each cluster."""
    box = frame.box
    if box is None:
        return np.zeros(0, int)
    list_cost = _LISTED_CELL_COST * frame.population()
    limits.CLUSTERED_CELLS.check(min(box.area, list_cost))
    if box.area <= list_cost:
        return _dense_sizes(frame.pattern, box)
    return _sparse_sizes(frame.pattern)


class _DisjointSets:
    """A union-find structure over the labels 1 to `count`, which merges many pairs at once."""

    def __init__(self, count: int) -> None:
        self._parents = np.arange(count + 1, dtype=np.int32)

    def roots(self, labels: Array) -> Array:
        roots: Array = self._parents[labels]
        while not np.array_equal(roots, self._parents[roots]):
            roots = self._parents[roots]
        self._parents[labels] = roots
        return roots

    def merge(self, ones: Array, others: Array) -> None:
        """Merge each pair of labels. The label 0 stands for no cell, and merges with nothing."""
        linked = (others != 0) & (ones != others)
        pairs = np.stack([self.roots(ones[linked]), self.roots(others[linked])])
        pairs = pairs[:, pairs[0] != pairs[1]]
        if not pairs.size:
            return
        roots, numbers = np.unique(pairs, return_inverse=True)
        starts, ends = numbers.reshape(2, -1)
        graph = coo_array((np.ones(len(starts), bool), (starts, ends)), (len(roots), len(roots)))
        _, components = connected_components(graph, directed=False)
        _, firsts = np.unique(components, return_index=True)
        self._parents[roots] = roots[firsts[components]]

    def sizes(self, labels: Array) -> Array:
        """How many of these labels each set has, leaving out the label 0."""
        counts = np.zeros(len(self._parents), np.int32)
        for first in range(0, len(labels), _BATCH):
            batch = labels[first : first + _BATCH]
            np.add.at(counts, self.roots(batch[batch != 0]), np.int32(1))
        return np.asarray(counts[counts != 0])


def _dense_sizes(pattern: Pattern, box: Box) -> Array:
    grid = pattern.grid or Grid(None, None)
    structure, beyond_structure = _split_off_structure(neighbourhoods_by_place(pattern._rule))
    image, count = ndimage.label(pattern._plane.window(box), structure)
    sets = _DisjointSets(count)
    # Along an endless side, only the parity of a coordinate matters.
    left = box.x if grid.width else box.x % 2
    top = box.y if grid.height else box.y % 2
    place = Box(left, top, box.width, box.height)

    def label_at(xs: Array, ys: Array) -> Array:
        labels = image[(ys - top).clip(0, box.height - 1), (xs - left).clip(0, box.width - 1)]
        return np.where(place.holds(xs, ys), labels, 0)

    if beyond_structure.any():
        flat = image.ravel()
        for first in range(0, flat.size, _BATCH):
            ys, xs = np.divmod(np.flatnonzero(flat[first : first + _BATCH]) + first, box.width)
            _merge_neighbours(sets, xs + left, ys + top, beyond_structure, grid, label_at)
    if pattern.grid and grid.edges != "dead":
        for side in _sides(place):  # the structure also reaches across the grid's joins
            ys, xs = np.nonzero(image[side.within(place)])
            _merge_neighbours(sets, xs + side.x, ys + side.y, structure[None, None], grid, label_at)
    return sets.sizes(image.ravel())


def _sides(box: Box) -> set[Box]:
    """The outermost rows and columns of a box."""
    rows = {Box(box.x, y, box.width, 1) for y in (box.y, box.bottom - 1)}
    columns = {Box(x, box.y, 1, box.height) for x in (box.x, box.right - 1)}
    return rows | columns


def _sparse_sizes(pattern: Pattern) -> Array:
    grid = pattern.grid or Grid(None, None)
    plane = pattern._plane
    seen = neighbourhoods_by_place(pattern._rule)
    ry, rx = (side // 2 for side in seen.shape[2:])
    xs, ys, _ = map(np.concatenate, zip(*plane.store.points()))
    xs = xs.astype(np.int64) + plane.x if grid.width else _closed_up(xs, plane.x, rx)
    ys = ys.astype(np.int64) + plane.y if grid.height else _closed_up(ys, plane.y, ry)
    stride = (grid.width or int(xs.max()) + 1) + rx
    places = ys * stride + xs  # in reading order, so sorted

    def label_at(xs: Array, ys: Array) -> Array:
        wanted = ys * stride + xs
        found = np.searchsorted(places, wanted).clip(max=len(places) - 1)
        return np.where(places[found] == wanted, found + 1, 0)

    sets = _DisjointSets(len(places))
    _merge_neighbours(sets, xs, ys, seen, grid, label_at)
    return sets.sizes(np.arange(1, len(places) + 1))


def _closed_up(coordinates: Array, origin: int, reach: int) -> Array:
    """Coordinates with every long gap shortened, so that a world of any size fits in 64 bits.

    Such a gap stays out of reach, and each cell keeps the parity of `origin + coordinate`.
    """
    distinct, numbers = np.unique(coordinates, return_inverse=True)
    gaps = np.diff(distinct, prepend=0)
    gaps = np.minimum(gaps, 2 * reach + 2 + gaps % 2)
    return np.asarray(np.cumsum(gaps.astype(np.int64))[numbers] + origin % 2)


def neighbourhoods_by_place(rule: Rule | None) -> Array:
    """Which offsets a cell looks at in any generation: [y parity, x parity, dy, dx].

    The cell is in the middle of the last two axes. A parity that does not matter has length 1.
    """
    if rule is None or periods(rule.form)[1:] == (1, 1):
        weights = weights_of(rule) if rule else MOORE.weights
        return np.asarray(weights != 0)[None, None]
    form = rule.form
    assert isinstance(form, Choice)
    nothing = np.zeros_like(weights_of(rule))
    each = np.array([weights_in(part, form.reach) if part else nothing for part in form.forms]) != 0
    rows, columns = periods(form)[1:]
    seen = np.zeros((rows, columns, *nothing.shape), bool)
    for y, x in np.ndindex(rows, columns):
        seen[y, x] = each[np.unique(form.sources[:, y, x])].any(axis=0)
    return seen


def _split_off_structure(seen: Array) -> tuple[Array, Array]:
    """The symmetric 3x3 neighbourhood that all cells share, and what they look at besides."""
    shared = np.asarray(seen.all(axis=(0, 1)))
    shared = shared & shared[::-1, ::-1]
    ry, rx = (side // 2 for side in shared.shape)
    ys, xs = np.indices(shared.shape)
    shared &= (abs(ys - ry) <= 1) & (abs(xs - rx) <= 1)
    structure = np.pad(shared, 1)[ry : ry + 3, rx : rx + 3]
    rest = seen & ~shared
    rest[..., ry, rx] = False
    return structure, rest


def _merge_neighbours(
    sets: _DisjointSets,
    xs: Array,
    ys: Array,
    seen: Array,
    grid: Grid,
    label_at: Callable[[Array, Array], Array],
) -> None:
    """Merge the label of each of these cells with those of the cells that it looks at."""
    rows, columns, height, width = seen.shape
    if (rows, columns) == (1, 1) and grid.edges in ("wrap", "dead"):
        # With no parity and no twist, each link is found from one of its ends.
        seen = seen | seen[..., ::-1, ::-1]
        seen.ravel()[: seen.size // 2 + 1] = False
    for y, x in np.ndindex(rows, columns):
        (alike,) = np.nonzero((ys % rows == y) & (xs % columns == x))
        for first in range(0, len(alike), _BATCH):
            batch = alike[first : first + _BATCH]
            across = xs[batch]
            down = ys[batch]
            own = label_at(across, down)
            for dy, dx in np.argwhere(seen[y, x]) - (height // 2, width // 2):
                sets.merge(own, label_at(*_joined(grid, across + dx, down + dy)))


def _joined(grid: Grid, xs: Array, ys: Array) -> tuple[Array, Array]:
    """The cells that are seen at these places, which may lie past a joined edge."""
    if grid.edges == "dead":
        return xs, ys
    if grid.finite:
        return sources_of(grid, xs, ys)
    return xs % grid.width if grid.width else xs, ys % grid.height if grid.height else ys

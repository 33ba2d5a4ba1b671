"""The measures of clusters: groups of live cells, joined through the rule's neighbourhood.

Here a cluster is simply a connected component, as in percolation.

Every live cell gets a label, and a union-find structure then merges the labels of neighbours,
across the grid's joined edges too. There are two ways to give the labels:

- A dense pattern is labelled as an image by SciPy, which already joins the neighbours in a 3x3
  block. Only the farther neighbours and the edges are left to merge.
- A sparse pattern is a sorted list of cells, each labelled by its place in the list. Neighbours
  are found by binary search.

Under a rule with a parity, the neighbourhood depends on where a cell is. So neighbourhoods here
are masks [y parity, x parity, dy, dx], as `neighbourhoods_by_place` gives them.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cellauto._core.box import Array, Box
from cellauto._core.choice import Choice
from cellauto._core.forms import padded_weights
from cellauto._core.frames import PatternFrame
from cellauto._core.grid import Grid, wrap_points
from cellauto._core.neighbourhood import MOORE
from cellauto._core.parity import periods
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule, neighbour_weights
from cellauto._measures.basic import MeasureInput
from cellauto._measures.traits import MeasureTraits
from cellauto._support import limits

_LISTED_CELL_COST = 16  # a cell in a list takes the memory of this many in an image
_CHUNK = 2**20  # cells that are handled at once, which bounds the working memory

_LabelLookup = Callable[[Array, Array], Array]  # the labels at xs and ys; 0 where there is no cell


@MeasureTraits(always_has_value=True)
def clusters(moment: MeasureInput) -> int:
    """How many groups the non-zero cells make, joined through the rule's neighbourhood."""
    return len(_cluster_sizes(moment.world))


@MeasureTraits(always_has_value=True)
def largest_cluster(moment: MeasureInput) -> int:
    """How many cells the largest of those groups has."""
    return int(_cluster_sizes(moment.world).max(initial=0))


def neighbourhoods_by_place(rule: Rule | None) -> Array:
    """A mask [y parity, x parity, dy, dx] of the offsets that a cell looks at in any generation.

    The cell is in the middle of the last two axes. A parity that does not matter has length 1.
    """
    # `periods` gives the rule's periods in time, along y and along x.
    if rule is None or periods(rule.form)[1:] == (1, 1):
        weights = neighbour_weights(rule) if rule else MOORE.weights
        return np.asarray(weights != 0)[None, None]
    form = rule.form
    assert isinstance(form, Choice)
    # A choice picks one of its `forms`, here called parts, for each cell. A part of None looks at
    # no neighbours. `sources[generation, y, x, ...]` has the index of the part, by those parities.
    no_weights = np.zeros_like(neighbour_weights(rule))
    part_weights = [padded_weights(part, form.reach) if part else no_weights for part in form.forms]
    part_masks = np.array(part_weights) != 0
    _, rows, columns = periods(form)
    neighbourhoods = np.zeros((rows, columns, *no_weights.shape), bool)
    for y, x in np.ndindex(rows, columns):
        parts_used = np.unique(form.sources[:, y, x])
        neighbourhoods[y, x] = part_masks[parts_used].any(axis=0)
    return neighbourhoods


@lru_cache(maxsize=1)  # the two measures are often taken together
def _cluster_sizes(frame: PatternFrame) -> Array:
    """The number of cells in each cluster, by whichever labelling takes less memory."""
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
        """The label that stands for the set of each of these."""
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
        # Take the roots as the nodes of a graph, and the pairs as its edges. In each component of
        # that graph, the lowest root becomes the parent of all the others.
        roots, nodes = np.unique(pairs, return_inverse=True)
        starts, ends = nodes.reshape(2, -1)
        graph = coo_array((np.ones(len(starts), bool), (starts, ends)), (len(roots), len(roots)))
        _, components = connected_components(graph, directed=False)
        _, first_nodes = np.unique(components, return_index=True)
        self._parents[roots] = roots[first_nodes[components]]

    def sizes(self, labels: Array) -> Array:
        """How many of these labels each set has, leaving out the label 0."""
        counts = np.zeros(len(self._parents), np.int32)
        for _, chunk in _chunks(labels):
            np.add.at(counts, self.roots(chunk[chunk != 0]), np.int32(1))
        return np.asarray(counts[counts != 0])


def _dense_sizes(pattern: Pattern, box: Box) -> Array:
    """Cluster sizes, from an image of the pattern's box."""
    grid = pattern.grid or Grid(None, None)
    structure, other_neighbours = _split_off_structure(neighbourhoods_by_place(pattern._rule))
    image, count = ndimage.label(pattern._plane.window(box), structure)
    sets = _DisjointSets(count)
    # Along an endless side, only the parity of a coordinate matters.
    left = box.x if grid.width else box.x % 2
    top = box.y if grid.height else box.y % 2
    image_box = Box(left, top, box.width, box.height)

    def label_at(xs: Array, ys: Array) -> Array:
        labels = image[(ys - top).clip(0, box.height - 1), (xs - left).clip(0, box.width - 1)]
        return np.where(image_box.holds(xs, ys), labels, 0)

    if other_neighbours.any():
        for start, chunk in _chunks(image.ravel()):
            ys, xs = np.divmod(np.flatnonzero(chunk) + start, box.width)
            _merge_neighbours(sets, xs + left, ys + top, other_neighbours, grid, label_at)
    if pattern.grid and grid.edges != "dead":
        for side in _sides(image_box):  # SciPy does not look across the grid's joined edges
            ys, xs = np.nonzero(image[side.within(image_box)])
            _merge_neighbours(sets, xs + side.x, ys + side.y, structure[None, None], grid, label_at)
    return sets.sizes(image.ravel())


def _split_off_structure(neighbourhoods: Array) -> tuple[Array, Array]:
    """Split neighbourhoods into the part that SciPy can follow, and the rest.

    SciPy's "structure" is one symmetric 3x3 mask for all cells. So it gets the offsets that every
    cell has, whose opposites every cell has too, and that are at most one cell away.
    """
    shared = np.asarray(neighbourhoods.all(axis=(0, 1)))
    shared = shared & shared[::-1, ::-1]
    ry, rx = (side // 2 for side in shared.shape)  # the radii, and so the middle cell's indices
    ys, xs = np.indices(shared.shape)
    shared &= (abs(ys - ry) <= 1) & (abs(xs - rx) <= 1)
    structure = np.pad(shared, 1)[ry : ry + 3, rx : rx + 3]  # the middle 3x3, even of one row
    rest = neighbourhoods & ~shared
    rest[..., ry, rx] = False
    return structure, rest


def _sides(box: Box) -> set[Box]:
    """The outermost rows and columns of a box."""
    rows = {Box(box.x, y, box.width, 1) for y in (box.y, box.bottom - 1)}
    columns = {Box(x, box.y, 1, box.height) for x in (box.x, box.right - 1)}
    return rows | columns


def _sparse_sizes(pattern: Pattern) -> Array:
    """Cluster sizes, from a list of the pattern's live cells."""
    grid = pattern.grid or Grid(None, None)
    plane = pattern._plane
    neighbourhoods = neighbourhoods_by_place(pattern._rule)
    ry, rx = (side // 2 for side in neighbourhoods.shape[2:])
    # The store yields chunks of (xs, ys, states), measured from the plane's offset.
    xs, ys, _ = map(np.concatenate, zip(*plane.store.points()))
    xs = xs.astype(np.int64) + plane.x if grid.width else _shorten_gaps(xs, plane.x, rx)
    ys = ys.astype(np.int64) + plane.y if grid.height else _shorten_gaps(ys, plane.y, ry)
    row_length = (grid.width or int(xs.max()) + 1) + rx  # so that no row reaches into the next
    keys = ys * row_length + xs  # the cells come in reading order, so these are sorted

    def label_at(xs: Array, ys: Array) -> Array:
        query_keys = ys * row_length + xs
        indices = np.searchsorted(keys, query_keys).clip(max=len(keys) - 1)
        return np.where(keys[indices] == query_keys, indices + 1, 0)  # labels count from 1

    sets = _DisjointSets(len(keys))
    _merge_neighbours(sets, xs, ys, neighbourhoods, grid, label_at)
    return sets.sizes(np.arange(1, len(keys) + 1))


def _shorten_gaps(coordinates: Array, origin: int, reach: int) -> Array:
    """Coordinates with every long gap shortened, so that a world of any size fits in 64 bits.

    Such a gap stays out of reach, and each cell keeps the parity of `origin + coordinate`.
    """
    distinct, indices = np.unique(coordinates, return_inverse=True)
    gaps = np.diff(distinct, prepend=0)
    # The cap is an even number beyond the neighbourhood's reach, plus 1 if the gap was odd.
    gaps = np.minimum(gaps, 2 * reach + 2 + gaps % 2)
    return np.asarray(np.cumsum(gaps.astype(np.int64))[indices] + origin % 2)


def _merge_neighbours(
    sets: _DisjointSets,
    xs: Array,
    ys: Array,
    neighbourhoods: Array,
    grid: Grid,
    label_at: _LabelLookup,
) -> None:
    """Merge the label of each of these cells with those of the cells that it looks at."""
    # `rows` and `columns` are the rule's periods along y and x, each 1 or 2.
    rows, columns, height, width = neighbourhoods.shape
    if (rows, columns) == (1, 1) and grid.edges in ("wrap", "dead"):
        # With no parity and no twist, it is enough to follow each link from one of its ends.
        # So make the mask symmetric, and keep the offsets after its middle in reading order.
        neighbourhoods = neighbourhoods | neighbourhoods[..., ::-1, ::-1]
        neighbourhoods.ravel()[: neighbourhoods.size // 2 + 1] = False
    for y, x in np.ndindex(rows, columns):
        offsets = np.argwhere(neighbourhoods[y, x]) - (height // 2, width // 2)
        with_this_parity = np.flatnonzero((ys % rows == y) & (xs % columns == x))
        for _, chunk in _chunks(with_this_parity):
            chunk_xs, chunk_ys = xs[chunk], ys[chunk]
            labels = label_at(chunk_xs, chunk_ys)
            for dy, dx in offsets:
                neighbours = _across_edges(grid, chunk_xs + dx, chunk_ys + dy)
                sets.merge(labels, label_at(*neighbours))


def _across_edges(grid: Grid, xs: Array, ys: Array) -> tuple[Array, Array]:
    """The cells that are seen at these places, which may lie past a joined edge."""
    if grid.edges == "dead":
        return xs, ys
    return wrap_points(grid, xs, ys)


def _chunks(values: Array) -> Iterator[tuple[int, Array]]:
    """Consecutive slices of a long array, each with the index at which it starts."""
    for start in range(0, len(values), _CHUNK):
        yield start, values[start : start + _CHUNK]

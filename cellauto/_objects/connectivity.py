"""Sorting cells into connected sets, by how close they lie.

An island is a set of cells that touch. A group is a set linked by hops of some given length.
"""

from collections.abc import Iterator

import numpy as np

from cellauto._core.box import Array


def group_by_distance(xs: Array, ys: Array, distance: int) -> Iterator[Array]:
    """The indices of each set of points that are linked by hops of at most `distance` each way.

    Rows are cut into stretches of `distance` cells. The points in one stretch are all linked, so
    only the first and last of each look for neighbours. That finds the same sets as a search from
    every point, without listing every near pair of a crowded pattern.
    """
    from scipy.spatial import KDTree

    if not len(xs):
        return
    order = np.lexsort((xs, ys))
    # For each point in reading order, whether the next one lies in the same stretch.
    continues = (np.diff(ys[order]) == 0) & (np.diff(xs[order] // distance) == 0)
    within_stretches = [order[:-1][continues], order[1:][continues]]
    mid_stretch = np.flatnonzero(continues[:-1] & continues[1:]) + 1
    ends = np.delete(order, mid_stretch)
    tree = KDTree(np.stack([xs[ends], ys[ends]], 1))
    # Links are arrays [2, link] of point indices. `np.inf` selects the distance max(|dx|, |dy|).
    between_ends = ends[tree.query_pairs(distance + 0.5, np.inf, output_type="ndarray")].T
    links = np.concatenate([between_ends, within_stretches], axis=1)
    yield from indices_by_label(component_labels(len(xs), *links))


def island_labels(xs: Array, ys: Array, hexagonal: bool) -> Array:
    """For each point, the number of its island."""
    from scipy.spatial import KDTree

    tree = KDTree(np.stack([xs, ys], 1))
    ones, others = tree.query_pairs(1.5, np.inf, output_type="ndarray").T
    if hexagonal:  # north-east and south-west are not neighbours
        touch = xs[ones] + ys[ones] != xs[others] + ys[others]
        ones = ones[touch]
        others = others[touch]
    return component_labels(len(xs), ones, others)


def component_labels(count: int, ones: Array, others: Array) -> Array:
    """Number the connected components of a graph, and return the number for each of `count` nodes.

    Link i joins node `ones[i]` to node `others[i]`.
    """
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(ones), bool), (ones, others)), (count, count))
    return np.asarray(csgraph.connected_components(links, directed=False)[1])


def indices_by_label(labels: Array) -> list[Array]:
    """The indices at which each label occurs, in order of label."""
    if not len(labels):
        return []
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)

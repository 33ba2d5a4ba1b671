"""Deciding whether periodic clusters of cells can ever meet, without running them.

Each cluster gets a box that slides evenly at the cluster's velocity, and is large enough to hold
it at all times. Two boxes of different velocities meet if there is a time at which they overlap
along both axes. Two of the same velocity overlap now or never.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from cellauto._core.box import Array, Box
from cellauto._core.forms import Form
from cellauto._objects.connectivity import component_labels, indices_by_label

_PAIRS_AT_ONCE = 2**16
_STRIP_HEIGHT = 16  # in ranks of y; see `_overlapping_pairs`


class Periodic(Protocol):
    """Cells that come back after a period, moved by `displacement`."""

    @property
    def envelope(self) -> Box:
        """The bounding box of every phase of the first period."""

    @property
    def displacement(self) -> tuple[int, int]: ...

    @property
    def velocity(self) -> tuple[float, float]:
        """In cells a generation."""


def may_meet(clusters: Sequence[Periodic], form: Form) -> bool:
    """Whether any two clusters are close enough to share a neighbour, or ever will be."""
    boxes = SlidingBoxes.around(clusters, form)
    return boxes.any_collide() or len(boxes.overlapping_sets()) < len(clusters)


class SlidingBoxes(NamedTuple):
    """A moving box for each cluster. The first three arrays are [cluster, x or y].

    `low` is each box's top left corner, and `high` its bottom right one, inclusive. `high` has a
    margin added, so that two boxes overlap if their clusters could share a neighbour.
    """

    low: Array
    high: Array
    velocity: Array
    velocity_class: Array  # [cluster], the same number for clusters of one velocity

    @classmethod
    def around(cls, clusters: Sequence[Periodic], form: Form) -> SlidingBoxes:
        """Each box is the cluster's envelope, stretched backwards by one period's travel."""
        envelopes = np.array([cluster.envelope for cluster in clusters], float)
        displacements = np.array([cluster.displacement for cluster in clusters], float)
        corners = envelopes[:, :2]  # a Box is (x, y, width, height)
        sizes = envelopes[:, 2:]
        low = corners - displacements.clip(min=0)
        high = corners + sizes - 1 - displacements.clip(max=0) + 2 * max(form.reach)
        velocities = [cluster.velocity for cluster in clusters]
        numbers = {velocity: number for number, velocity in enumerate(set(velocities))}
        classes = np.array([numbers[velocity] for velocity in velocities])
        return cls(low, high, np.array(velocities), classes)

    def any_collide(self) -> bool:
        """Whether two boxes of different velocities ever overlap."""
        # Pair each box with all those in later classes, which begin at `starts[box]` in `order`.
        order = np.argsort(self.velocity_class)
        starts = np.searchsorted(self.velocity_class[order], self.velocity_class, "right")
        for ones, positions in _batches_of_pairs(starts, len(order) - starts):
            if self._ever_overlap(ones, order[positions]).any():
                return True
        return False

    def _ever_overlap(self, ones: Array, others: Array) -> Array:
        """For each pair of boxes, whether they overlap now or at some later time."""
        velocity = self.velocity[ones] - self.velocity[others]
        # Along each axis, they overlap while the relative move lies between these two.
        least_move = self.low[others] - self.high[ones]
        most_move = self.high[others] - self.low[ones]
        with np.errstate(divide="ignore", invalid="ignore"):
            times = np.array([least_move / velocity, most_move / velocity])
        # With no relative move along an axis, they overlap there always or never.
        end_if_still = np.where((least_move <= 0) & (most_move >= 0), np.inf, -np.inf)
        start = np.where(velocity != 0, times.min(axis=0), -end_if_still).max(axis=1)
        end = np.where(velocity != 0, times.max(axis=0), end_if_still).min(axis=1)
        return np.asarray(np.maximum(start, 0) <= end)

    def overlapping_sets(self) -> list[Array]:
        """Group the boxes of each velocity into sets that overlap, and return each set's indices.

        Two sets are merged if their bounding boxes overlap. A lone box is a set of its own.
        """
        # Only the order of coordinates matters, so they are replaced by their ranks. Each velocity
        # is then moved to rows of its own, so that boxes of different velocities cannot overlap.
        left, right = _ranks(self.low[:, 0], self.high[:, 0])
        top, bottom = _ranks(self.low[:, 1], self.high[:, 1]) + 2 * len(left) * self.velocity_class
        low = np.stack([left, top], 1)
        high = np.stack([right, bottom], 1)
        set_of_box = np.arange(len(left))
        while True:
            ones, others = _overlapping_pairs(low, high)
            if not len(ones):
                return indices_by_label(set_of_box)
            # Replace each connected set by its bounding box, and look again.
            labels = component_labels(len(low), ones, others)
            order = np.argsort(labels)
            starts = np.flatnonzero(np.diff(labels[order], prepend=-1))  # where each set begins
            low = np.minimum.reduceat(low[order], starts)
            high = np.maximum.reduceat(high[order], starts)
            set_of_box = labels[set_of_box]


def _ranks(low: Array, high: Array) -> Array:
    """The two arrays, with each value replaced by the number of distinct values below it."""
    return np.unique(np.concatenate([low, high]), return_inverse=True)[1].reshape(2, -1)


def _overlapping_pairs(low: Array, high: Array) -> tuple[Array, Array]:
    """The pairs of boxes that overlap, given their first and last (x, y) as ranks.

    The plane is cut into horizontal strips, and each box is listed in every strip that it crosses.
    There it is compared only with the boxes whose left edge lies within its own columns.
    """
    first_strips = low[:, 1] // _STRIP_HEIGHT
    last_strips = high[:, 1] // _STRIP_HEIGHT
    boxes, strips = _expand_ranges(first_strips, last_strips - first_strips + 1)
    # Lay the strips end to end, so that one sort serves them all.
    strip_starts = strips * (high[:, 0].max() + 1)
    lefts = strip_starts + low[boxes, 0]
    rights = strip_starts + high[boxes, 0]
    order = np.argsort(lefts)
    boxes = boxes[order]
    starts = np.arange(len(order)) + 1
    counts = np.searchsorted(lefts[order], rights[order], "right") - starts
    ones = []
    others = []
    for positions, later_positions in _batches_of_pairs(starts, counts):
        i = boxes[positions]
        j = boxes[later_positions]
        rows_overlap = (low[i, 1] <= high[j, 1]) & (low[j, 1] <= high[i, 1])
        ones.append(i[rows_overlap])
        others.append(j[rows_overlap])
    return np.concatenate(ones), np.concatenate(others)


def _expand_ranges(starts: Array, counts: Array) -> tuple[Array, Array]:
    """Pair every index i with every number in range(starts[i], starts[i] + counts[i]).

    For example, starts [5, 9] and counts [2, 1] give the arrays [0, 0, 1] and [5, 6, 9].
    """
    offsets = np.repeat(starts + counts - np.cumsum(counts), counts)
    return np.repeat(np.arange(len(counts)), counts), offsets + np.arange(len(offsets))


def _batches_of_pairs(starts: Array, counts: Array) -> Iterator[tuple[Array, Array]]:
    """The pairs of `_expand_ranges`, a limited number at a time to bound the memory."""
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _PAIRS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(counts)), cuts):
        indices, numbers = _expand_ranges(starts[batch], counts[batch])
        yield batch[indices], numbers

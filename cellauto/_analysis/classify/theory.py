"""Langton's lambda and the mean field: what a rule's table predicts, without running it.

Both ask how likely a cell is to be live next, if all cells are drawn independently from one
mixture of states. For lambda the states are equally likely. For the mean field there are two
states, at each of 1,025 densities; where the answer equals the density, there is a fixed point.

The neighbourhoods are far too many to list, so the expectation follows the form. For a tally it
takes the distribution of the weighted sum, by Fourier transform. For a tree it averages each
node's children from the leaves up. For a choice it adds up the forms that are chosen among.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import DRAWS, Choice, is_deterministic
from cellauto._core.forms import Form, Tally, Tree

THEORY_COLUMNS = "lambda", "mean_field", "mean_field_threshold"  # in a table of classifications

_DENSITIES = np.linspace(0, 1, 1025)
_IS_LIVE = np.arange(256) != 0  # by state
_MOST_WORK = 2**24  # array elements; a rule that needs more is left without theory
_ROUNDING_ERROR = 1e-11


class FixedPoint(NamedTuple):
    """A density that the mean field keeps from one generation to the next."""

    density: float
    stable: bool  # whether densities near it are drawn towards it


class _NeighbourhoodTooLargeError(Exception):
    """The rule's neighbourhood is too large for the calculation."""


def langtons_lambda(form: Form) -> float | None:
    """The share of neighbourhoods that lead to a state other than 0.

    It is None for a stochastic rule, or one whose neighbourhood is too large to calculate.
    """
    if not is_deterministic(form):
        return None
    try:
        (share,) = _expected_score(form, _IS_LIVE, uniform=True)
    except _NeighbourhoodTooLargeError:
        return None
    return round(float(share), 10) + 0.0  # adding 0.0 turns -0.0 into 0.0


def fixed_points(form: Form) -> list[FixedPoint] | None:
    """The mean field's fixed points, in order of density.

    The list is empty if the rule keeps every density. It is None for a rule with more than two
    states, or one whose neighbourhood is too large to calculate.
    """
    if form.states != 2:
        return None
    try:
        next_densities = _expected_score(form, _IS_LIVE, uniform=False)
    except _NeighbourhoodTooLargeError:
        return None
    gains = next_densities - _DENSITIES  # a fixed point is where this is 0, or crosses 0
    signs = np.where(np.abs(gains) > _ROUNDING_ERROR, np.sign(gains), 0)
    if not signs.any():
        return []
    changes_sign = signs * np.append(signs[1:], 0) < 0
    step = _DENSITIES[1]
    points = []
    for index in np.flatnonzero((signs == 0) | changes_sign).tolist():
        above = min(index + 1, len(gains) - 1)
        if changes_sign[index]:  # the point lies between this density and the next
            below = index
            position = index + gains[index] / (gains[index] - gains[above])
        else:
            below = max(index - 1, 0)
            position = index
        slope = (next_densities[above] - next_densities[below]) / ((above - below) * step)
        points.append(FixedPoint(round(float(position * step), 4), stable=bool(abs(slope) < 1)))
    return points


def theory_of(form: Form) -> dict[str, float | None]:
    """The values of the `THEORY_COLUMNS` columns, with None for any that does not apply.

    They are lambda, the greatest stable density, and the unstable fixed point just below that. A
    soup that is sparser than this threshold does not reach the stable density.
    """
    points = fixed_points(form) or []
    while points and not points[-1].stable:
        points.pop()
    density = points[-1].density if points else None
    threshold = points[-2].density if len(points) > 1 else None
    return dict(zip(THEORY_COLUMNS, (langtons_lambda(form), density, threshold)))


def _mixtures(states: int, uniform: bool) -> Array:
    """Probabilities [mixture, state]: one `uniform` mixture, or two states at each density."""
    if uniform:
        return np.full((1, states), 1 / states)
    return np.column_stack([1 - _DENSITIES, _DENSITIES])


def _expected_score(form: Form, scores: Array, uniform: bool) -> Array:
    """For each mixture of states, the mean of `scores[value]` over the values that a form gives.

    With a score of 1 for each live state, that is the probability that a cell is live next. Other
    scores arise inside a choice, whose parts give values that it then maps to states.
    """
    if isinstance(form, Tally):
        return _tally_score(form, scores, uniform)
    if isinstance(form, Tree):
        return _tree_score(form, scores, uniform)
    assert isinstance(form, Choice)
    return _choice_score(form, scores, uniform)


def _choice_score(form: Choice, scores: Array, uniform: bool) -> Array:
    """Add up the choice's parts, each weighted by how often it is chosen.

    A cell picks a part by its phase (the parities of the generation, y and x) and by its slot (the
    range in which its random number falls; `form.ends` has the end of each). `form.sources` gives
    the part for each phase and slot, and `form.results` maps that part's value to the next state.
    """
    mixtures = _mixtures(form.states, uniform)
    phase_count = form.sources[..., 0].size
    slot_probabilities = np.diff([0, *(end / DRAWS for end in form.ends)]) / phase_count
    weighted_scores = scores[form.results] * slot_probabilities[:, None]
    total: Array = np.zeros(len(mixtures))
    for index, part in enumerate(form.forms):
        part_scores = weighted_scores[form.sources == index].sum(axis=0)
        if part:
            total += _expected_score(part, part_scores, uniform)
        else:  # the value is the cell's own state
            total += mixtures @ part_scores[: form.states]
    return total


def _tally_score(form: Tally, scores: Array, uniform: bool) -> Array:
    """Average the table over the cell's own state and the sum of its neighbours.

    A tally adds up `weight * values[state]` over the neighbourhood, whose middle is the cell
    itself. The next state is `table[own state, columns[sum - lowest]]`.
    """
    weights = form.weights.ravel()
    middle = len(weights) // 2
    sum_count = form.highest - form.lowest + 1
    distinct_weights, counts = np.unique(np.delete(weights, middle), return_counts=True)
    weight_counts = tuple(zip(distinct_weights.tolist(), counts.tolist()))
    sum_probabilities = _sum_distribution(
        weight_counts, tuple(form.values.tolist()), sum_count, uniform
    )
    # Sums are taken modulo their range, which loses nothing. These arrays are [own state, sum].
    own_terms = weights[middle] * form.values - form.lowest
    totals = (np.arange(sum_count) + own_terms[:, None]) % sum_count
    outcome_scores = scores[np.take_along_axis(form.table, form.columns[totals], axis=1)]
    by_own_state = sum_probabilities @ outcome_scores.T.astype(float)
    return np.asarray((by_own_state * _mixtures(form.states, uniform)).sum(axis=1))


@lru_cache(maxsize=4)
def _sum_distribution(
    weight_counts: tuple[tuple[int, int], ...],
    values: tuple[int, ...],
    sum_count: int,
    uniform: bool,
) -> Array:
    """Probabilities [mixture, sum] of the neighbours' weighted sum, modulo `sum_count`.

    `weight_counts` has each weight, with how many neighbours have it. The neighbours are
    independent, so the Fourier transform of their sum is the product of theirs.
    """
    mixtures = _mixtures(len(values), uniform)
    work_per_sum = max(len(mixtures) * len(weight_counts) // 2, len(mixtures), len(values))
    if work_per_sum * sum_count > _MOST_WORK:
        raise _NeighbourhoodTooLargeError
    frequencies = np.arange(sum_count // 2 + 1)
    spectrum = np.ones((len(mixtures), len(frequencies)), complex)
    for weight, count in weight_counts:
        terms = weight * np.array(values) % sum_count  # what one neighbour adds, by its state
        # The angle of each [state, frequency], as a fraction of a full turn.
        turns = np.outer(terms, frequencies) % sum_count / sum_count
        spectrum *= (mixtures @ np.exp(-2j * np.pi * turns)) ** count
    return np.fft.irfft(spectrum, sum_count)


def _tree_score(form: Tree, scores: Array, uniform: bool) -> Array:
    """Score the leaves, and then each level of nodes by its children, up to the root.

    Each level reads one cell, and `form.nodes[node, state]` is the child for that cell's state. The
    leaves are the values that the form gives. `node_scores` is [mixture, node of the level].
    """
    mixtures = _mixtures(form.states, uniform)
    if len(mixtures) * form.nodes.size > _MOST_WORK:
        raise _NeighbourhoodTooLargeError
    root = len(form.nodes) - 1
    levels = [np.array([root])]  # the nodes at each depth, sorted
    for _ in form.offsets:
        levels.append(np.unique(form.nodes[levels[-1]]))
    below = levels.pop()
    node_scores = np.broadcast_to(scores[below], (len(mixtures), len(below)))
    for nodes in reversed(levels):
        children = np.searchsorted(below, form.nodes[nodes])
        node_scores = (node_scores[:, children] * mixtures[:, None]).sum(axis=2)
        below = nodes
    return node_scores[:, 0]

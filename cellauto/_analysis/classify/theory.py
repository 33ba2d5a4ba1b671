"""What a rule's table predicts if every cell is independent of its neighbours."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cellauto._core.box import Array
from cellauto._core.choice import DRAWS, Choice, is_deterministic
from cellauto._core.forms import Form, Tally, Tree

THEORY = "lambda", "mean_field", "mean_field_threshold"

_DENSITIES = np.linspace(0, 1, 1025)
_MOST_WORK = 2**24  # numbers; a rule that needs more is left without theory
_NOISE = 1e-11


class FixedPoint(NamedTuple):
    density: float
    stable: bool


class _TooWideError(Exception):
    pass


def langtons_lambda(form: Form) -> float | None:
    """The share of neighbourhoods that lead to a state other than 0. None under chance."""
    if not is_deterministic(form):
        return None
    try:
        return round(float(_expected(form, np.arange(256) != 0, evenly=True)[0]), 10) + 0.0
    except _TooWideError:
        return None


def fixed_points(form: Form) -> list[FixedPoint] | None:
    """The densities that a two-state rule keeps, in the mean field. Empty if it keeps them all."""
    if form.states != 2:
        return None
    try:
        following = _expected(form, np.arange(256) != 0, evenly=False)
    except _TooWideError:
        return None
    gain = following - _DENSITIES
    signs = np.sign(gain) * (np.abs(gain) > _NOISE)
    points, step = [], _DENSITIES[1]
    crossings = (signs == 0) | (signs * np.append(signs[1:], 0) < 0)
    for n in map(int, np.flatnonzero(crossings & signs.any())):
        way = gain[n] / (gain[n] - gain[n + 1]) if signs[n] else 0
        low, high = n if signs[n] else max(n - 1, 0), min(n + 1, len(gain) - 1)
        slope = (following[high] - following[low]) / ((high - low) * step)
        points.append(FixedPoint(round(float((n + way) * step), 4), bool(abs(slope) < 1)))
    return points


def theory_of(form: Form) -> dict[str, float | None]:
    """Lambda, the greatest stable density, and the unstable one below which that is not reached."""
    points = fixed_points(form) or []
    stable = max((n for n, point in enumerate(points) if point.stable), default=None)
    density = None if stable is None else points[stable].density
    threshold = points[stable - 1].density if stable else None
    return dict(zip(THEORY, (langtons_lambda(form), density, threshold)))


def _shares(states: int, evenly: bool) -> Array:
    """[mixture, state]: all states alike, or two at each density."""
    return np.full((1, states), 1 / states) if evenly else np.c_[1 - _DENSITIES, _DENSITIES]


def _expected(form: Form, worth: Array, evenly: bool) -> Array:
    """For each mixture of states, the mean of `worth[the form's value]`."""
    shares = _shares(form.states, evenly)
    if isinstance(form, Tally):
        return _of_tally(form, worth, shares, evenly)
    if isinstance(form, Tree):
        return _of_tree(form, worth, shares)
    assert isinstance(form, Choice)
    chances = np.diff([0, *(end / DRAWS for end in form.ends)]) / form.sources[..., 0].size
    worths = worth[form.results] * chances[:, None]
    total: Array = np.zeros(len(shares))
    for index, part in enumerate(form.forms):
        own = worths[form.sources == index].sum(axis=0)
        total += _expected(part, own, evenly) if part else shares @ own[: form.states]
    return total


def _of_tally(form: Tally, worth: Array, shares: Array, evenly: bool) -> Array:
    weights, length = form.weights.ravel(), form.highest - form.lowest + 1
    middle = len(weights) // 2
    groups = zip(*(x.tolist() for x in np.unique(np.delete(weights, middle), return_counts=True)))
    chances = _sums(tuple(groups), tuple(form.values.tolist()), length, evenly)
    # Sums are taken modulo their range, which loses nothing.
    places = (np.arange(length) + (weights[middle] * form.values - form.lowest)[:, None]) % length
    worths = worth[np.take_along_axis(form.table, form.columns[places], axis=1)]
    return np.asarray(((chances @ worths.T.astype(float)) * shares).sum(axis=1))


@lru_cache(maxsize=4)
def _sums(
    groups: tuple[tuple[int, int], ...], values: tuple[int, ...], length: int, evenly: bool
) -> Array:
    """[mixture, sum]: how likely each sum is. `groups` has how many neighbours have each weight."""
    shares = _shares(len(values), evenly)
    if max(len(shares) * len(groups) // 2, len(shares), len(values)) * length > _MOST_WORK:
        raise _TooWideError
    turns = np.arange(length // 2 + 1)
    spectrum = np.ones((len(shares), len(turns)), complex)
    for weight, count in groups:
        angles = np.outer(weight * np.array(values) % length, turns) % length / length
        spectrum *= (shares @ np.exp(-2j * np.pi * angles)) ** count
    return np.fft.irfft(spectrum, length)


def _of_tree(form: Tree, worth: Array, shares: Array) -> Array:
    if len(shares) * form.nodes.size > _MOST_WORK:
        raise _TooWideError
    levels = [np.array([len(form.nodes) - 1])]
    for _ in form.offsets:
        levels.append(np.unique(form.nodes[levels[-1]]))
    worths = np.broadcast_to(worth[levels[-1]], (len(shares), len(levels[-1])))
    for nodes, below in zip(levels[-2::-1], levels[:0:-1]):
        children = np.searchsorted(below, form.nodes[nodes])
        worths = (worths[:, children] * shares[:, None]).sum(axis=2)
    return worths[:, 0]

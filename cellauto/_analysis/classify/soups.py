"""Making the random worlds on which a rule is classified, and starting them as a batch.

Each soup has a twin, which is the same but for a few flipped cells. The soups follow from the
settings, the rule's dimensions and its number of states, so like rules start from the same cells.

The exception is an elementary rule that is a mirror image or an inverse of a lower-numbered one.
Its soups are mirrored or inverted too (its "reflection"), so that both get the same verdict.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cellauto._analysis.classify.equivalents import reflection_of
from cellauto._analysis.classify.settings import SEED_SIDE, Settings, TorusNeeds, with_torus_size
from cellauto._core.box import Box, Cells
from cellauto._core.forms import Tree
from cellauto._core.grid import Grid
from cellauto._core.rule import Rule, cached_form, is_stochastic
from cellauto._core.soup import make_twin, soup_from_stream
from cellauto._engines.batches import Batch, make_batch
from cellauto._engines.resources import Resources
from cellauto._rules.families.functions import TabulatedFunction
from cellauto._rules.parameters import base_definition

_SEED_DENSITY = 0.5
_SOUP_NUMBER_SHIFT = 64  # a world's random seed is the user's seed + its soup's number * 2**64


def torus_needs(rule: Rule) -> TorusNeeds:
    """What the size of this rule's torus depends on."""
    return TorusNeeds(rule.form.reach, rule._definition.has_parity())


def torus_for(rule: Rule, settings: Settings) -> Grid:
    """The grid on which a rule is classified: a square torus, or a ring for a 1-D rule."""
    side = with_torus_size(settings, torus_needs(rule)).size
    return Grid(side, 1 if rule.one_dimensional else side)


def twin_soups(rule: Rule, settings: Settings) -> Cells:
    """The soups and then their twins, as an array [2, soup, y, x].

    The array may be cached, so do not change it.
    """
    reflection = reflection_of(rule)
    if reflection.inverted:  # so that the soups have the density asked for once they are inverted
        settings = replace(settings, density=1 - settings.density)
    return reflection.apply(_make_twin_soups(settings, rule.one_dimensional, soup_states(rule)))


def small_seeds(rule: Rule, settings: Settings) -> Cells:
    """An array [world, y, x]: small soups in empty space, and last of all empty space alone."""
    settings = replace(settings, density=_SEED_DENSITY)
    soups, _twins = _make_twin_soups(settings, rule.one_dimensional, soup_states(rule))
    seeds = np.zeros((len(soups) + 1, *soups.shape[1:]), np.uint8)
    seeds[:-1, :SEED_SIDE, :SEED_SIDE] = soups[:, :SEED_SIDE, :SEED_SIDE]
    return reflection_of(rule).apply(seeds)


def soup_states(rule: Rule) -> int:
    """How many states a rule's soups are made of.

    The rule's definition may say. Otherwise, where states are kinds of cell, as in WireWorld, a
    soup has them all. Where the higher ones only record the past, as in Generations rules, it has
    two.
    """
    if declared := rule._definition.soup_states():
        return declared
    base = base_definition(rule)
    # They are taken to be so in a rule with its own colours, a Python function, or a rule table.
    states_are_kinds = (
        base.colours() is not None
        or isinstance(base, TabulatedFunction)
        or isinstance(cached_form(base), Tree)
    )
    return rule.states if states_are_kinds else 2


def start_worlds(
    rules: Sequence[Rule],
    settings: Settings,
    resources: Resources,
    worlds: Cells,
    soups: Iterable[int],
) -> Batch:
    """Start a batch of toruses from an array [world, y, x], under each of the rules.

    `soups` has a soup's number for each world. Under a stochastic rule that number picks the
    world's random numbers, so a twin can share those of its soup.
    """
    _, height, width = worlds.shape
    jobs = [resources.job(rule, Grid(width, height)) for rule in rules]
    if is_stochastic(rules[0]):
        random_seeds = [settings.random_seed + (int(n) << _SOUP_NUMBER_SHIFT) for n in soups]
    else:
        random_seeds = [0 for _ in soups]
    engine = resources.engine_for(rules[0], jobs[0])
    return make_batch(engine, jobs, worlds, settings.generations, random_seeds)


@lru_cache(maxsize=8)
def _make_twin_soups(settings: Settings, one_row: bool, states: int) -> Cells:
    assert settings.size
    box = Box(0, 0, settings.size, 1 if one_row else settings.size)
    pairs = np.empty((2, settings.soups, box.height, box.width), np.uint8)
    soups, twins = pairs
    for number in range(settings.soups):
        soup = soup_from_stream(
            box.width, box.height, settings.density, settings.random_seed, states, number
        )
        soups[number] = soup.to_array(box)
        twins[number] = make_twin(soups[number], settings.random_seed, number)
    return pairs

"""The soups on which a rule is judged, and starting them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cellauto._analysis.classify.equivalents import reflection_of
from cellauto._analysis.classify.settings import SEED_SIDE, Needs, Settings, sized
from cellauto._core.box import Box, Cells
from cellauto._core.forms import Tree
from cellauto._core.grid import Grid
from cellauto._core.rule import Rule, is_stochastic, lowered
from cellauto._core.soup import soup_from_stream, with_flips
from cellauto._engines.batches import Batch, batch_of
from cellauto._engines.resources import Resources
from cellauto._rules.families.functions import Tabulated
from cellauto._rules.parameters import base_definition


def needs_of(rule: Rule) -> Needs:
    return Needs(rule.form.reach, rule._definition.has_parity())


def torus_for(rule: Rule, settings: Settings) -> Grid:
    side = sized(settings, needs_of(rule)).size
    return Grid(side, 1 if rule.one_dimensional else side)


def start_worlds(
    rules: Sequence[Rule],
    settings: Settings,
    resources: Resources,
    worlds: Cells,
    soups: Iterable[int],
) -> Batch:
    """Each world gets the draws of the soup whose number it has, so twins can share theirs."""
    jobs = [resources.job(rule, Grid(worlds.shape[2], worlds.shape[1])) for rule in rules]
    seeds = [(settings.random_seed + (int(n) << 64)) * is_stochastic(rules[0]) for n in soups]
    engine = resources.engine_for(rules[0], jobs[0])
    return batch_of(engine, jobs, worlds, settings.generations, seeds)


def twin_soups(rule: Rule, settings: Settings) -> Cells:
    """An array [twin, soup, y, x]. Each twin differs in a few cells. Do not change it."""
    reflection = reflection_of(rule)
    if reflection.inverted:
        settings = replace(settings, density=1 - settings.density)
    return reflection.of(_twin_soups(settings, rule.one_dimensional, soup_states(rule)))


def soup_states(rule: Rule) -> int:
    """Every state where states are kinds of cell, and two where the rest record the past."""
    plain = base_definition(rule)
    kinds = (
        plain.colours() is not None
        or isinstance(plain, Tabulated)
        or isinstance(lowered(plain), Tree)
    )
    return rule._definition.soup_states() or (rule.states if kinds else 2)


@lru_cache(maxsize=8)
def _twin_soups(settings: Settings, one_row: bool, states: int) -> Cells:
    assert settings.size
    box = Box(0, 0, settings.size, 1 if one_row else settings.size)
    pairs = np.empty((2, settings.soups, box.height, box.width), np.uint8)
    for number, (world, twin) in enumerate(zip(*pairs)):
        soup = soup_from_stream(
            box.width, box.height, settings.density, settings.random_seed, states, number
        )
        world[:] = soup.to_array(box)
        twin[:] = with_flips(world, settings.random_seed, number)
    return pairs


def small_seeds(rule: Rule, settings: Settings) -> Cells:
    """An array [world, y, x]: small soups in empty space, and last of all empty space alone."""
    soups = _twin_soups(replace(settings, density=0.5), rule.one_dimensional, soup_states(rule))[0]
    seeds = np.zeros((len(soups) + 1, *soups.shape[1:]), np.uint8)
    seeds[:-1, :SEED_SIDE, :SEED_SIDE] = soups[:, :SEED_SIDE, :SEED_SIDE]
    return reflection_of(rule).of(seeds)

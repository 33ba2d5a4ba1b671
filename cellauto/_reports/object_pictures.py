"""Small pictures of the objects that a search finds, as data URIs for a web page.

A still life is a PNG. Anything that changes is a GIF of one period, which loops without a seam.
A still life, oscillator or spaceship is given as a `Cycle`, which holds each of its phases.
"""

from dataclasses import replace

from cellauto._analysis.search.any_rule import start_simulation
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._objects.shapes import Cycle, apparent_recurrence
from cellauto._outputs.animation import data_uri
from cellauto._outputs.loop import render_to_bytes
from cellauto._outputs.options import Output
from cellauto._simulation.sources import Frames, PatternSource, Simulations
from cellauto._support.errors import CellautoError

_SIZE = 132  # pixels
_DIAGRAM_GENERATIONS = 32
_MOST_FRAMES = 150
_LOOP_SECONDS = 1.5
_SLOWEST_FPS = 4
_FASTEST_FPS = 25


class _FramesWithoutRecipe(Frames):
    """Frames whose picture is not stamped with a recipe, which would be larger than the picture."""

    def recipe(self) -> None:
        return None


def phase_of(cycle: Cycle, age: int, rule: Rule) -> Pattern:
    """An object's cells at some age, as a pattern.

    Under a block or triangular rule, an object works only at x and y of the right parity, so it is
    moved by a cell where need be.
    """
    piece = cycle.at(age)
    _generation_parity, x_parity, y_parity = cycle.phases[0].background_phase.parities
    pattern = Pattern.from_array(piece.shape.cells).moved(piece.x + x_parity, piece.y + y_parity)
    pattern = replace(pattern, background=piece.shape.background)
    return replace(pattern, _rule=rule)


def cycle_picture(cycle: Cycle, rule: Rule) -> str:
    """A picture of a still life, oscillator or spaceship. Under a 1-D rule, time runs down it."""
    if rule.one_dimensional:
        sim = start_simulation(rule, phase_of(cycle, 0, rule))
        return _png(Simulations([sim], generations=_DIAGRAM_GENERATIONS))

    def phase(age: int) -> Pattern:
        return phase_of(cycle, age, rule)

    visible_period, displacement = apparent_recurrence(cycle, rule.form)
    if visible_period == 1 and displacement == (0, 0):
        return _png(_FramesWithoutRecipe(phase, generations=0))
    return _looping_gif(_FramesWithoutRecipe(phase, generations=cycle.period), cycle.period)


def gun_or_puffer_picture(seed: Pattern, rule: Rule, period: int) -> str | None:
    """A loop of a gun or a puffer. None if its surroundings do not repeat."""
    try:
        return _looping_gif(Simulations([start_simulation(rule, seed)], generations=0), period)
    except CellautoError:
        return None


def _options(path: str) -> Output:
    return Output.from_arguments({"path": path, "size": _SIZE, "grid_lines": True})


def _png(source: PatternSource) -> str:
    return data_uri("image/png", render_to_bytes(source, _options("find.png")))


def _looping_gif(source: PatternSource, period: int) -> str:
    every = _generations_between_frames(period)
    frames = period // every
    fps = min(max(int(frames / _LOOP_SECONDS), _SLOWEST_FPS), _FASTEST_FPS)
    options = _options("find.gif").changed(loop="seamless", every=every, fps=fps)
    return data_uri("image/gif", render_to_bytes(source, options))


def _generations_between_frames(period: int) -> int:
    """The least divisor of the period that gives from 2 to `_MOST_FRAMES` frames, or else 1."""
    for every in range(1, period):
        if period % every == 0 and period // every <= _MOST_FRAMES:
            return every
    return 1

"""A find as something to look at: its cells, and a small loop of it."""

from dataclasses import replace

from cellauto._analysis.search.any_rule import started
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._objects.pieces import Cycle, as_it_looks
from cellauto._outputs.animation import data_uri
from cellauto._outputs.loop import rendered
from cellauto._outputs.options import Output
from cellauto._simulation.sources import Frames, PatternSource, Simulations
from cellauto._support.errors import CellautoError

_SIDE, _MOST_FRAMES, _FASTEST = 132, 150, 25  # the first is in pixels


class _Unstamped(Frames):
    """A recipe would be larger than the picture."""

    def recipe(self) -> None:
        return None


def phase_of(cycle: Cycle, age: int, rule: Rule) -> Pattern:
    """At a place with the parity that it needs."""
    piece, (_, x, y) = cycle.at(age), cycle.phases[0].ground.parities
    cells = Pattern.from_array(piece.shape.cells).moved(piece.x + x, piece.y + y)
    return replace(replace(cells, background=piece.shape.background), _rule=rule)


def cycle_picture(cycle: Cycle, rule: Rule) -> str:
    """A data URI. A 1-D rule's has time running down."""
    if rule.one_dimensional:
        run = Simulations([started(rule, phase_of(cycle, 0, rule))], generations=32)
        return _picture(run, 0)
    period, still = cycle.period, as_it_looks(cycle, rule.form) == (1, (0, 0))
    source = _Unstamped(lambda age: phase_of(cycle, age, rule), generations=period * (not still))
    return _picture(source, 0 if still else period)


def grower_picture(seed: Pattern, rule: Rule, period: int) -> str | None:
    """None if what is round it does not repeat."""
    try:
        return _picture(Simulations([started(rule, seed)], generations=0), period)
    except CellautoError:
        return None


def _picture(source: PatternSource, period: int) -> str:
    output = Output.from_arguments({"path": "find.gif", "size": _SIDE, "grid_lines": True})
    if not period:
        return data_uri("image/png", rendered(source, output.changed(path="find.png")))
    every = next(n for n in range(1, period + 1) if period % n == 0 and period <= n * _MOST_FRAMES)
    every = every if every < period else 1
    fps = min(max(period // every * 2 // 3, 4), _FASTEST)
    looping = output.changed(loop="seamless", every=every, fps=fps)
    return data_uri("image/gif", rendered(source, looping))

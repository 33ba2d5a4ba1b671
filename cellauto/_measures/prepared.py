"""Measures that are prepared for each world before its run starts.

Each takes the source and the world's number, and returns the functions that fill its columns.
That lets a measure choose its columns to suit the rule, or keep something between rows.
Each of those functions is called once for each row, with a `MeasureInput` whose `world` is a view
of the present cells. `@MeasureTraits` declares what a measure needs and gives.

A plot may name one column instead of a measure. If two measures here have a column of that name,
the later one in this file is meant.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from cellauto._core.box import Box
from cellauto._core.frames import PatternFrame
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.soup import make_twin
from cellauto._measures import basic
from cellauto._measures.basic import Columns, MeasureInput
from cellauto._measures.traits import MeasureTraits
from cellauto._simulation.sources import PatternSource
from cellauto._support.errors import CellautoError

_EMPTY_BOX = None, None, 0, 0  # an empty world has no x or y


@MeasureTraits(prepared=True, several_columns=True, axis_label="cells")
def box(source: PatternSource, world: int) -> Columns:
    """The x, y, width and height of the least box round the cells."""

    def box_field(index: int, moment: MeasureInput) -> int | None:
        return (moment.world.box or _EMPTY_BOX)[index]

    return {name: partial(box_field, index) for index, name in enumerate(Box._fields)}


@MeasureTraits(prepared=True, several_columns=True, axis_label="cells")
def states(source: PatternSource, world: int) -> Columns:
    """How many cells are in each state: a column for each."""
    finite = is_finite(source.seeds[world])
    names = _state_names(source, world)

    def count_state(state: int, moment: MeasureInput) -> int | None:
        frame = moment.world
        if state != frame.pattern.background:
            return frame.off_background[state]  # the counts of all states but the background
        return frame.area - frame.population() if finite else None

    first_state = 0 if finite else 1  # an endless world has endlessly many cells in state 0
    return {names[state]: partial(count_state, state) for state in range(first_state, len(names))}


@MeasureTraits(prepared=True, several_columns=True, axis_label="cells")
def probes(source: PatternSource, world: int) -> Columns:
    """The population of each box under `probes`."""
    if not source.probes:
        raise CellautoError("there are no probes. Add `probes: {name: [x, y, width, height]}`.")

    def count_within(probe: Box, moment: MeasureInput) -> int:
        return moment.world.pattern._plane.population_in(probe)

    return {name: partial(count_within, probe) for name, probe in source.probes.items()}


@MeasureTraits(prepared=True, always_has_value=True, needs_finite_grid=True, uses_random_seed=True)
def difference(source: PatternSource, world: int) -> Columns:
    """The share of cells unlike those of a twin, which started with a few cells flipped."""
    seed = source.seeds[world]
    flipped = make_twin(seed.to_array(whole_box(seed)), source.random_seed(world), stream=0)
    # The twin is a second simulation, which catches up with the real one at each row.
    twin = source.side_run(world, replace(seed, _plane=Pattern.from_array(flipped)._plane))

    def compare_with_twin(moment: MeasureInput) -> Any:
        twin.advance(moment.world.pattern.generation - twin.generation)
        return basic.difference(replace(moment, twin=PatternFrame(twin.pattern)))

    return {"difference": compare_with_twin}


def is_finite(pattern: Pattern) -> bool:
    """Whether the pattern is on a grid that is bounded in both directions."""
    return pattern.grid is not None and pattern.grid.finite


def _state_names(source: PatternSource, world: int) -> Sequence[str]:
    """A column name for each state: the rule's own if it names them all, or else `state_N`."""
    rule = source.seeds[world]._rule
    count = rule.states if rule else source.top_state + 1
    names = rule._definition.state_names() if rule else ()
    if len(names) == count and not any(name.isdecimal() for name in names):
        return names
    return [f"state_{state}" for state in range(count)]

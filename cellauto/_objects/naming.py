"""What objects are called: apgcodes, common names and speeds.

An apgcode is a prefix and the object's cells, as in `xq4_153` for the glider. The prefix is `xs`
and the population for a still life, `xp` and the period for an oscillator, or `xq` and the period
for a spaceship. Every phase and orientation of an object gets the same code.
Common names, such as "glider", come from matching against the catalogue of named patterns.

A `Shape` is an object's cells in one phase, and a `Cycle` is all its phases. A `BackgroundPhase` is
the state of the empty space round it, with the parity of its time and place.
"""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.code_numbers import code_numbers
from cellauto._core.forms import Form
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import Pattern, apgcode_states
from cellauto._core.rule import Rule
from cellauto._core.symmetry import orientations
from cellauto._objects.shapes import (
    Cycle,
    PlacedShape,
    Shape,
    apparent_recurrence,
    cycle_of,
    step_shape,
)
from cellauto._patterns.catalogue import named_patterns
from cellauto._patterns.formats.apgcode import encode
from cellauto._patterns.loading import load_pattern

LARGEST_CODED = 10**5  # cells in the bounding box; a larger object is "oversized", as on Catagolue
_KINDS = {"s": "still-life", "p": "oscillator", "q": "spaceship"}


def apgcode_of_cycle(cycle: Cycle, form: Form) -> str:
    """The apgcode of a still life, oscillator or spaceship."""
    shapes = [phase.shape for phase in cycle.phases]
    period, displacement = apparent_recurrence(cycle, form)
    population = int(np.count_nonzero(shapes[0].cells))
    return apgcode_of_phases(shapes, period, any(displacement), population, form)


def apgcode_of_phases(
    phases: Iterable[Shape], period: int, moves: bool, population: int, form: Form
) -> str:
    """Choose an apgcode: the shortest, then the first in order, over every phase and orientation.

    A code stands for cells on a dead background at generation 0, so other phases are chosen last:
    under B0 those in which space is alive, and under alternating rules those of odd generations.
    """
    # Each candidate sorts by (background is alive, parity of the generation, length, text).
    candidates = (
        (shape.background != 0, shape.background_phase.parities[0], len(text), text)
        for shape in phases
        for text in _encode_orientations(shape, form)
    )
    best = min(candidates, default=None)
    return add_apgcode_prefix(best[-1] if best else "", period, moves, population)


def _encode_orientations(shape: Shape, form: Form) -> list[str]:
    """The shape's code, without a prefix, in each orientation that is not too large for one."""
    oriented = orientations(_padded_to_even_corner(shape), form, LARGEST_CODED)
    return [encode(code_numbers(cells, form)) for cells in oriented]


def _padded_to_even_corner(shape: Shape) -> Cells:
    """Its cells, with an empty row or column first if they need that to keep their parity."""
    _, x, y = shape.background_phase.parities  # 1 where the shape starts at an odd coordinate
    return np.pad(shape.cells, ((y, 0), (x, 0))) if x or y else shape.cells


def add_apgcode_prefix(cells: str, period: int, moves: bool, population: int) -> str:
    """Complete an apgcode, given its encoded cells. Those are empty for an oversized object."""
    if moves:
        prefix = f"q{period}"
    elif period > 1:
        prefix = f"p{period}"
    else:
        prefix = f"s{population}"
    return f"x{prefix}_{cells}" if cells else f"ov_{prefix}"


def periodic_kind(period: int, moves: bool) -> str:
    """Whether a periodic pattern is a spaceship, an oscillator or a still life."""
    if moves:
        return "spaceship"
    return "oscillator" if period > 1 else "still-life"


def kind_and_period(code: str) -> tuple[str, int] | None:
    """Read an apgcode's prefix. None unless it is a still life, an oscillator or a spaceship."""
    found = re.match(r"(?:x|ov_)([spq])([0-9]+)", code)
    if found is None:
        return None
    letter, number = found.groups()
    period = 1 if letter == "s" else int(number)
    return _KINDS[letter], period


def cycle_from_apgcode(code: str, form: Form) -> Cycle | None:
    """The object that a code stands for, or None if it does not come back under this rule.

    It is tried on each background that empty space keeps returning to, dead space first.
    """
    prefix = kind_and_period(code)
    if prefix is None or not code.startswith("x"):
        return None
    _, period = prefix
    loaded = apgcode_states(load_pattern(code), form)
    cells = loaded.to_array()
    x, y, _, _ = loaded.box or (0, 0, 0, 0)
    # By these generations, empty space has entered its cycle of states and been all round it.
    late_generations = range(form.states, 2 * form.states)
    for background in sorted(
        {form.background_after(0, generation) for generation in late_generations}
    ):
        shape = PlacedShape.from_array(cells, BackgroundPhase.at(form, background), x, y).shape
        # The background or the parity may take twice the period that the code shows.
        if cycle := cycle_of(shape, form, 2 * period):
            return cycle
    return None


def common_name(
    shape: Shape, rule: Rule, kind: str, period: int | None, lifespan: int | None
) -> str | None:
    """The catalogue's name for a shape, in any orientation and in any phase of one period."""
    oriented = list(orientations(shape.cells, rule.form, LARGEST_CODED))
    for entry in named_patterns():
        could_match = (
            entry.kind == kind
            and entry.period in (None, period)
            and entry.lifespan in (None, lifespan)
        )
        if not could_match:
            continue
        named_pattern = load_pattern(entry.name)
        if named_pattern._rule != rule:
            continue
        phase = _in_empty_space(named_pattern)
        for _ in range(entry.period or 1):
            if any(np.array_equal(phase.shape.cells, cells) for cells in oriented):
                return entry.name
            phase = step_shape(phase, rule.form)
    return None


def common_names_by_code(codes: Iterable[str], rule: Rule | None = None) -> dict[str, str]:
    """The common name of each apgcode that has one: under that rule, or else under any."""
    codes = list(codes)
    kinds_and_periods = set(map(kind_and_period, codes))
    names: dict[str | None, str] = {}
    for entry in named_patterns():
        period = entry.period or 1
        if (entry.kind, period) in kinds_and_periods:
            entry_rule, code = _rule_and_code(entry.name, period)
            if rule in (None, entry_rule):
                names.setdefault(code, entry.name)
    return {code: names[code] for code in codes if code in names}


@cache
def _rule_and_code(name: str, period: int) -> tuple[Rule, str | None]:
    """The rule and the apgcode of a pattern in the catalogue."""
    named_pattern = load_pattern(name)
    rule = named_pattern._running_rule
    cycle = cycle_of(_in_empty_space(named_pattern).shape, rule.form, period)
    return rule, apgcode_of_cycle(cycle, rule.form) if cycle else None


def _in_empty_space(pattern: Pattern) -> PlacedShape:
    return PlacedShape.from_array(pattern.to_array(), BackgroundPhase(0), 0, 0)


def format_object_counts(counts: Mapping[str, int], names: Mapping[str, str]) -> str:
    """A census as text, such as "8 block, 6 glider". An object with no name shows its apgcode."""
    items = [f"{count} {names.get(code, code)}" for code, count in counts.items()]
    return ", ".join(items) or "nothing"


def format_speed(displacement: tuple[int, int], period: int) -> str:
    """A speed as it is published: "c/4 diagonal", "2c/5 orthogonal" or "(2,1)c/6 oblique"."""
    shorter, longer = sorted(map(abs, displacement))
    if shorter not in (0, longer):
        return f"({longer},{shorter})c/{period} oblique"
    divisor = math.gcd(longer, period)
    cells = longer // divisor
    generations = period // divisor
    numerator = f"{cells}c" if cells > 1 else "c"
    denominator = f"/{generations}" if generations > 1 else ""
    direction = "diagonal" if shorter else "orthogonal"
    return f"{numerator}{denominator} {direction}"

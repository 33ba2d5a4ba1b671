"""What objects are called: apgcodes, common names and speeds."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from cellauto._core.box import Cells
from cellauto._core.code_numbers import code_numbers
from cellauto._core.forms import Form
from cellauto._core.parity import BackgroundPhase
from cellauto._core.pattern import apgcode_states
from cellauto._core.rule import Rule
from cellauto._core.symmetry import orientations
from cellauto._objects.pieces import Cycle, Piece, Shape, as_it_looks, cycle_of, stepped
from cellauto._patterns.catalogue import named_patterns
from cellauto._patterns.formats.apgcode import encode
from cellauto._patterns.loading import load_pattern

LARGEST_CODED = 10**5  # cells in the box; past this an object is "oversized", as on Catagolue
_KINDS = {"s": "still-life", "p": "oscillator", "q": "spaceship"}


def apgcode(phases: Iterable[Shape], period: int, moves: bool, population: int, form: Form) -> str:
    """The shortest code, then the first in order, over every phase and orientation.

    A code is loaded into empty space at generation 0, so phases that cannot be come last: under
    B0 those in which space is full, and under alternating rules the odd ones.
    """
    codes = (
        ((shape.background != 0, shape.ground.parities[0]), len(code), code)
        for shape in phases
        for code in _codes_of_orientations(shape, form)
    )
    best = min(codes, default=None)
    return prefixed(best[2] if best else "", period, moves, population)


def _codes_of_orientations(shape: Shape, form: Form) -> list[str]:
    turned = orientations(_in_place(shape), form, LARGEST_CODED)
    return [encode(code_numbers(cells, form)) for cells in turned]


def _in_place(shape: Shape) -> Cells:
    _, x, y = shape.ground.parities
    return np.pad(shape.cells, ((y, 0), (x, 0))) if x or y else shape.cells


def prefixed(cells: str, period: int, moves: bool, population: int) -> str:
    """`cells` is the rest of the code, and is empty for an oversized object."""
    prefix = f"q{period}" if moves else f"p{period}" if period > 1 else f"s{population}"
    return f"x{prefix}_{cells}" if cells else f"ov_{prefix}"


def code_of(cycle: Cycle, form: Form) -> str:
    shapes, (period, move) = [phase.shape for phase in cycle.phases], as_it_looks(cycle, form)
    return apgcode(shapes, period, any(move), int(np.count_nonzero(shapes[0].cells)), form)


def kind_and_period(code: str) -> tuple[str, int] | None:
    """Of a still life, an oscillator or a ship."""
    if found := re.match(r"(?:x|ov_)([spq])([0-9]+)", code):
        return _KINDS[found[1]], 1 if found[1] == "s" else int(found[2])
    return None


def cycle_from(code: str, form: Form) -> Cycle | None:
    """The object that a code stands for. Space round it is empty if it ever is under the rule."""
    if not (code.startswith("x") and (known := kind_and_period(code))):
        return None
    loaded = apgcode_states(load_pattern(code), form)
    late = range(form.states, 2 * form.states)
    cells, (x, y, _, _) = loaded.to_array(), loaded.box or (0, 0, 0, 0)
    states = sorted({form.background_after(0, generation) for generation in late})
    shapes = (Piece.of(cells, BackgroundPhase.at(form, state), x, y).shape for state in states)
    cycles = (cycle_of(shape, form, 2 * known[1]) for shape in shapes)
    return next(filter(None, cycles), None)


def common_name(
    shape: Shape, rule: Rule, kind: str, period: int | None, lifespan: int | None
) -> str | None:
    """The catalogue's name for it, in any orientation and in any phase of one period."""
    looks = list(orientations(shape.cells, rule.form, LARGEST_CODED))
    for entry in named_patterns():
        alike = (
            entry.kind == kind
            and entry.period in (None, period)
            and entry.lifespan in (None, lifespan)
        )
        if alike and (known := load_pattern(entry.name))._rule == rule:
            piece = Piece.of(known.to_array(), BackgroundPhase(0), 0, 0)
            for _ in range(entry.period or 1):
                if any(np.array_equal(piece.shape.cells, look) for look in looks):
                    return entry.name
                piece = stepped(piece, rule.form)
    return None


def names_in(codes: Iterable[str], rule: Rule | None = None) -> dict[str, str]:
    """The common name of each apgcode that has one: under that rule, or else under any."""
    codes, names = list(codes), dict[str | None, str]()
    wanted = set(map(kind_and_period, codes))
    for entry in named_patterns():
        if (entry.kind, entry.period or 1) in wanted:
            its_rule, code = _rule_and_code(entry.name, entry.period or 1)
            if rule in (None, its_rule):
                names.setdefault(code, entry.name)
    return {code: names[code] for code in codes if code in names}


@cache
def _rule_and_code(name: str, period: int) -> tuple[Rule, str | None]:
    rule = (known := load_pattern(name))._running_rule
    cycle = cycle_of(Piece.of(known.to_array(), BackgroundPhase(0), 0, 0).shape, rule.form, period)
    return rule, code_of(cycle, rule.form) if cycle else None


def counts_in_words(counts: Mapping[str, int], names: Mapping[str, str]) -> str:
    return (
        ", ".join(f"{count} {names.get(code, code)}" for code, count in counts.items()) or "nothing"
    )


def speed(displacement: tuple[int, int], period: int) -> str:
    slow, fast = sorted(map(abs, displacement))
    if slow not in (0, fast):
        return f"({fast},{slow})c/{period} oblique"
    common = math.gcd(fast, period)
    cells, generations = fast // common, period // common
    ratio = f"{cells if cells > 1 else ''}c" + (f"/{generations}" if generations > 1 else "")
    return f"{ratio} {'diagonal' if slow else 'orthogonal'}"

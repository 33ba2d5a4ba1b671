"""The Super and Investigator forms of a Life-like rule, whose further states mark or steer it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from cellauto._core.forms import BLOCK_OFFSETS, Tree, block_table
from cellauto._core.rule import Colour, Definition, RuleText, lowered
from cellauto._core.symmetry import is_hexagonal
from cellauto._rules.families.history import History

Marks = frozenset[int]  # the states of a cell's neighbours, as far as they matter
_Seen = tuple[int, bytes, Marks]  # its own state, and the part of the plain table that is left


@dataclass(frozen=True, slots=True)
class Marked(Definition):
    plain: Definition
    suffix: ClassVar[str]

    def __str__(self) -> str:
        return f"{self.plain}{self.suffix}"

    def soup_states(self) -> int:
        return 2

    def file_text(self) -> str | None:
        return self.plain.file_text()

    def _tree(
        self,
        states: int,
        is_alive: Callable[[int, int], bool],
        noting: Callable[[int, Marks, int], Marks],
        decide: Callable[[int, bool, Marks], int],
    ) -> Tree:
        """`is_alive` and `noting` take the cell's own state first, and a neighbour's last."""
        form = lowered(self.plain)
        cube = np.reshape(np.asarray(block_table(form)), [2] * 9)
        shape = getattr(self.plain, "neighbourhood", None)
        skipped = [(1, -1), (-1, 1)] * is_hexagonal(form)
        around = (
            shape.offsets() if shape else [o for o in BLOCK_OFFSETS if any(o) and o not in skipped]
        )
        axes = [BLOCK_OFFSETS.index(offset) for offset in [(0, 0), *around]]
        others = [axis for axis in range(9) if axis not in axes]
        table = cube.transpose(others + axes).tobytes()[: 2 ** len(axes)]

        def absorb(seen: _Seen, position: int, state: int) -> _Seen:
            own, rest, marks = seen
            own, half = own if position else state, len(rest) // 2
            rest = rest[half:] if is_alive(own, state) else rest[:half]
            return own, rest, noting(own, marks, state) if position else marks

        start: _Seen = 0, table, frozenset()
        return Tree.build(
            [(0, 0), *around], states, start, absorb, lambda s: decide(s[0], bool(s[1][0]), s[2])
        )


_BOUNDARY = 6
_IF_DEAD = {1: 2, 3: 4, 5: 4, 7: 8, 9: 10, 11: 12}  # and the other live states go to 0
_IF_BORN = {4: 3, 8: 7}
# What a label becomes beside certain states, where 1 stands for any live one.
_LABELS = {16: (14, {1, 14}), 18: (22, {22}), 20: (18, {18}), 22: (20, {20}), 24: (18, {1, 14, 18})}
_TOUCHED, _MIXED = 0, 27  # marks: a label has seen its cause; several states of 13 or more


@cache
def _noting_super(own: int, marks: Marks, state: int) -> Marks:
    if own == _BOUNDARY or (state == _BOUNDARY and (own % 2 or own == 8 or own > 12)):
        return frozenset({_BOUNDARY})
    if own % 2 or own in _IF_BORN or _BOUNDARY in marks:
        return marks
    touched = own in _LABELS and (1 if state % 2 else state) in _LABELS[own][1]
    live = {mark for mark in (*marks, state) if mark % 2}
    if len(high := {mark for mark in live if mark >= 13}) > 1:
        live = live - high | {_MIXED}
    live = {1} if live - {3} and _child_of(live) == 1 else live  # no further neighbour can mend it
    return frozenset(live | {_TOUCHED} if touched or _TOUCHED in marks else live)


def _child_of(live: set[int]) -> int:
    most = max(live, default=1)
    if 9 <= most < _MIXED and live <= {most, 3 if most >= 13 else 7}:
        return most
    return 13 if live and all(state == 7 or state >= 13 for state in live) else 1


def _decide_super(own: int, alive: bool, marks: Marks) -> int:
    if own == _BOUNDARY:
        return own
    if _BOUNDARY in marks:
        return 0 if own in (7, 8) else _IF_DEAD.get(own, 0)
    if own % 2:
        return own if alive else _IF_DEAD.get(own, 0)
    if alive:
        return _IF_BORN.get(own) or _child_of({mark for mark in marks if mark % 2})
    return _LABELS[own][0] if _TOUCHED in marks else 0 if own == 14 else own


@dataclass(frozen=True, slots=True)
class Super(Marked):
    suffix = "Super"

    def lower(self) -> Tree:
        return self._tree(26, lambda own, state: state % 2 == 1, _noting_super, _decide_super)

    def describe(self) -> str:
        return (
            f"{self.plain} in 26 states, of which the odd ones are alive. States 0 to 6 are "
            "History's. 7 to 12 are further marked cells and their trails, the odd states from 13 "
            "are colours that leave no trail and pass to their children, and the even ones from 14 "
            f"are labels. {self.plain.describe()}"
        )

    def colours(self) -> Mapping[int, Colour]:
        trails = {7: (150, 60, 190), 8: (225, 195, 240), 9: (20, 90, 210), 10: (190, 230, 235)}
        trails |= {11: (0, 140, 130), 12: (205, 235, 200)}
        live = (40, 110, 60), (200, 40, 120), (220, 90, 0), (90, 70, 220), (130, 110, 0)
        colours = dict(zip(range(13, 26, 2), (*live, (0, 120, 170), (170, 30, 30))))
        labels = {state: (250 - 3 * state, 215, 100 + 4 * state) for state in range(14, 25, 2)}
        return {**History(self.plain).colours(), **trails, **colours, **labels}


_SWAPS = {6: 7, 7: 6, 10: 11, 11: 10, 12: 13, 13: 12, 19: 20, 20: 19}
_COUNTED = {1, 2, 4, 6, 8, 10, 12, 15, 16}
_KILLING, _BEARING, _BARREN = {2, 3, 6, 7, 14, 16}, {8, 9, 12, 13, 14}, {15, 16}


def _counts_for(own: int, state: int) -> bool:
    return own < 2 and (state in _COUNTED or state in ((18, 20) if own else (17, 19)))


@cache
def _noting_investigator(own: int, marks: Marks, state: int) -> Marks:
    """One state stands for each kind."""
    kinds = (_BEARING, _BARREN, {1}) if own == 0 else (_KILLING,) if own == 1 else ()
    return marks | {min(kind) for kind in kinds if state in kind}


def _decide_investigator(own: int, alive: bool, marks: Marks) -> int:
    if own > 1:
        return _SWAPS.get(own, own)
    if marks & _BEARING:
        return 1
    return int(alive and not marks & _KILLING and (1 in marks or not marks & _BARREN))


@dataclass(frozen=True, slots=True)
class Investigator(Marked):
    suffix = "Investigator"

    def lower(self) -> Tree:
        return self._tree(21, _counts_for, _noting_investigator, _decide_investigator)

    def describe(self) -> str:
        return (
            f"{self.plain} in states 0 and 1, among 19 kinds of fixed cell, of which 6 and 7, 10 "
            "and 11, 12 and 13, and 19 and 20 swap at each step. A live cell dies beside 2, 3, "
            "6, 7, 14 or 16. A dead one is born beside 8, 9, 12, 13 or 14, but not beside "
            "15 or 16 unless a live cell is there too. Otherwise 1, 2, 4, 6, 8, 10, 12, 15 and 16 "
            "count as alive, with 17 and 19 for births or 18 and 20 for survivals. "
            f"{self.plain.describe()}"
        )

    def colours(self) -> Mapping[int, Colour]:
        def colour(state: int) -> Colour:
            base = (
                (200, 40, 40)
                if state in _KILLING
                else (20, 140, 60)
                if state in _BEARING
                else (50, 90, 190)
            )
            lift = 2 * state + (0 if _counts_for(0, state) or state > 16 else 70)
            red, green, blue = (min(255, part + lift) for part in base)
            return red, green, blue

        return {1: (0, 0, 0)} | {state: colour(state) for state in range(2, 21)}


def parse(rule: RuleText) -> Definition | None:
    if not (found := re.search(r"(?i)(?<=.)(super|investigator)$", rule.text)) or "|" in rule.text:
        return None
    name = rule.text[: found.start()].rstrip()
    name = name if name.endswith("--") else name.removesuffix("-")
    kind = Super if found[1].lower() == "super" else Investigator
    nested = name.lower().endswith(("super", "investigator", "history"))
    plain = None if nested else rule.parse(name)
    if plain is None or block_table(form := lowered(plain)) is None or form.reach != (1, 1):
        raise rule.error(len(name), f"{kind.suffix} needs a 2-D rule of two states and range 1.")
    return kind(plain)

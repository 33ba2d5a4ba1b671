"""Super and Investigator rules, such as `B3/S23Super` and `B36/S125Investigator`.

Each adds states to a two-state rule of range 1, called the plain rule here. Super's states mark
cells without changing the pattern, apart from a boundary state that kills its neighbours.
Investigator's are fixed cells that force or prevent births and deaths.

Both are lowered to a tree, by `Marked._build_tree`. As it reads the neighbours, it follows the
plain rule to learn whether the cell will be alive. It also collects marks: a small set of states
that records whatever else matters about those neighbours, such as that one is a boundary. The tree
is built by exploring every distinct set of marks, so sets that have the same effect are made equal.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from cellauto._core.forms import BLOCK_OFFSETS, Offset, Tree, block_table
from cellauto._core.rule import Colour, Definition, RuleText, cached_form
from cellauto._core.symmetry import is_hexagonal
from cellauto._rules.families.history import BOUNDARY, HISTORY_COLOURS, name_before_suffix

_Marks = frozenset[int]
_Summary = tuple[int, bytes, _Marks]  # the cell, what is left of the plain table, and the marks

_SUFFIX = re.compile(r"(?i)(?<=.)(super|investigator)$")
_NOT_HEXAGONAL = [(1, -1), (-1, 1)]  # the corners that a hexagonal neighbourhood leaves out


@dataclass(frozen=True, slots=True)
class MarkedRule(Definition):
    """What Super and Investigator rules share: the plain rule, and the building of the tree."""

    plain: Definition
    suffix: ClassVar[str]

    def __str__(self) -> str:
        return f"{self.plain}{self.suffix}"

    def soup_states(self) -> int:
        return 2

    def file_text(self) -> str | None:
        return self.plain.file_text()

    def _build_tree(
        self,
        states: int,
        counts_as_alive: Callable[[int, int], bool],
        add_marks: Callable[[int, _Marks, int], _Marks],
        next_state: Callable[[int, bool, _Marks], int],
    ) -> Tree:
        """Build the tree from three functions, each of which takes the cell's state first.

        `counts_as_alive(cell, state)` says how the plain rule sees a state.
        `add_marks(cell, marks, neighbour)` gives the marks after one more neighbour.
        `next_state(cell, alive, marks)` is told whether the plain rule makes the cell alive.
        """

        # `Tree.build` calls `absorb` to add the cell at `offsets[position]` to a summary of the
        # cells read so far, and `decide` to turn the last summary into the next state.
        def absorb(summary: _Summary, position: int, state: int) -> _Summary:
            cell, table, marks = summary
            if position == 0:
                cell = state
            else:
                marks = add_marks(cell, marks, state)
            # This cell is the highest bit of the table's index, so its state selects one half.
            half = len(table) // 2
            table = table[half:] if counts_as_alive(cell, state) else table[:half]
            return cell, table, marks

        def decide(summary: _Summary) -> int:
            cell, table, marks = summary
            return next_state(cell, bool(table[0]), marks)

        offsets = [(0, 0), *self._neighbour_offsets()]
        start: _Summary = (0, self._plain_table(offsets), frozenset())
        return Tree.build(offsets, states, start, absorb, decide)

    def _neighbour_offsets(self) -> list[Offset]:
        if neighbourhood := getattr(self.plain, "neighbourhood", None):
            return list(neighbourhood.offsets())
        skipped = [(0, 0), *_NOT_HEXAGONAL] if is_hexagonal(cached_form(self.plain)) else [(0, 0)]
        return [offset for offset in BLOCK_OFFSETS if offset not in skipped]

    def _plain_table(self, offsets: list[Offset]) -> bytes:
        """The plain rule's next states, indexed by a bit for each offset, highest first.

        Reading one cell therefore keeps one half of the table. Cells at other offsets are dead.
        """
        # Give the table an axis, dead or alive, for each cell of the 3x3 square.
        cells = len(BLOCK_OFFSETS)
        table = np.reshape(np.asarray(block_table(cached_form(self.plain))), [2] * cells)
        used_axes = [BLOCK_OFFSETS.index(offset) for offset in offsets]
        unused_axes = [axis for axis in range(cells) if axis not in used_axes]
        # With the unused axes first, the leading entries are those where all such cells are dead.
        return table.transpose(unused_axes + used_axes).tobytes()[: 2 ** len(used_axes)]


# Super. The odd states are alive. A trail is the dead state that a live one leaves behind, and a
# newborn cell's parents are its live neighbours.
#
#     0 to 6          as in History rules: dead, alive, its trail, a marked cell, its trail,
#                     a starting cell, and the boundary
#     7 to 12         three more pairs of a marked cell and its trail
#     13, 15 ... 25   colours: live cells that pass their state to their children
#     14, 16 ... 24   labels: dead cells, most of which change when a certain neighbour appears

_SUPER_STATES = 26
_FIRST_COLOUR = 13
_TRAILS = {1: 2, 3: 4, 5: 4, 7: 8, 9: 10, 11: 12}  # what a live state dies to; colours leave none
_REVIVED = {4: 3, 8: 7}  # trails that are born as their own live state, whatever their parents
# A label changes when it has a neighbour in one of its trigger states, where 1 is any live state.
_LABEL_TRIGGERS = {16: {1, 14}, 18: {22}, 20: {18}, 22: {20}, 24: {1, 14, 18}}
_LABEL_SUCCESSORS = {16: 14, 18: 22, 20: 18, 22: 20, 24: 18}
_BRIEF_LABEL = 14  # it lasts one generation
# Two marks that are not a neighbour's state. The second is odd, so that it counts as a parent.
_TRIGGERED = 0  # a label has met its trigger
_MIXED_COLOURS = 27  # the parents have more than one colour

_SUPER_COLOURS = {
    7: (150, 60, 190), 8: (225, 195, 240), 9: (20, 90, 210), 10: (190, 230, 235),
    11: (0, 140, 130), 12: (205, 235, 200), 13: (40, 110, 60), 15: (200, 40, 120),
    17: (220, 90, 0), 19: (90, 70, 220), 21: (130, 110, 0), 23: (0, 120, 170), 25: (170, 30, 30),
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Super(MarkedRule):
    """The 26-state Super version of the rule `plain`."""

    suffix = "Super"

    def lower(self) -> Tree:
        return self._build_tree(
            _SUPER_STATES, _super_counts_as_alive, _super_add_marks, _super_next_state
        )

    def describe(self) -> str:
        return (
            f"{self.plain} in 26 states, of which the odd ones are alive. States 0 to 6 are "
            "History's. 7 to 12 are further marked cells and their trails, the odd states from 13 "
            "are colours that leave no trail and pass to their children, and the even ones from 14 "
            f"are labels. {self.plain.describe()}"
        )

    def colours(self) -> Mapping[int, Colour]:
        label_states = range(_FIRST_COLOUR + 1, _SUPER_STATES, 2)
        labels = {state: (250 - 3 * state, 215, 100 + 4 * state) for state in label_states}
        return HISTORY_COLOURS | _SUPER_COLOURS | labels


def _super_counts_as_alive(cell: int, state: int) -> bool:
    return state % 2 == 1


@cache
def _super_add_marks(cell: int, marks: _Marks, neighbour: int) -> _Marks:
    """The marks after one more neighbour.

    If the cell is a boundary or a boundary kills it, that is the only mark. Otherwise the marks of
    a dead cell are its parents' states, and _TRIGGERED if it is a label that has met its trigger.
    """
    is_alive = cell % 2 == 1
    # A boundary also erases the trail 8, and any label.
    boundary_kills = is_alive or cell == 8 or cell >= _FIRST_COLOUR
    if cell == BOUNDARY or (neighbour == BOUNDARY and boundary_kills):
        return frozenset({BOUNDARY})
    # These cells' next states do not depend on who their parents are.
    if is_alive or cell in _REVIVED or BOUNDARY in marks:
        return marks

    new_marks = _simplify_parents({mark for mark in (*marks, neighbour) if mark % 2})
    trigger = 1 if neighbour % 2 else neighbour
    if _TRIGGERED in marks or trigger in _LABEL_TRIGGERS.get(cell, ()):
        new_marks.add(_TRIGGERED)
    return frozenset(new_marks)


def _simplify_parents(parents: set[int]) -> set[int]:
    """Replace a set of live states by a simpler one that will always have the same child."""
    colours = {state for state in parents if state >= _FIRST_COLOUR}
    if len(colours) > 1:
        parents = (parents - colours) | {_MIXED_COLOURS}
    # Once the child would be state 1, no further parent can change that, unless all so far are 3s.
    if parents - {3} and _child_of(parents) == 1:
        return {1}
    return parents


def _child_of(parents: set[int]) -> int:
    """The state of a cell that is born from parents in these states.

    A colour is inherited if every other parent has that colour or is a 3. State 9 or 11 is
    inherited if every other parent has that state or is a 7. Failing that, parents that are all
    colours or 7s give the first colour, and any others give state 1.
    """
    top_state = max(parents, default=1)
    ignored_state = 3 if top_state >= _FIRST_COLOUR else 7
    if 9 <= top_state < _MIXED_COLOURS and parents <= {top_state, ignored_state}:
        return top_state
    if parents and all(state == 7 or state >= _FIRST_COLOUR for state in parents):
        return _FIRST_COLOUR
    return 1


def _super_next_state(cell: int, alive: bool, marks: _Marks) -> int:
    if cell == BOUNDARY:
        return cell
    if BOUNDARY in marks:
        return 0 if cell in (7, 8) else _TRAILS.get(cell, 0)  # a killed 7 leaves no trail
    if cell % 2:
        return cell if alive else _TRAILS.get(cell, 0)
    if alive:
        return _REVIVED.get(cell) or _child_of({mark for mark in marks if mark % 2})
    if _TRIGGERED in marks:
        return _LABEL_SUCCESSORS[cell]
    return 0 if cell == _BRIEF_LABEL else cell


# Investigator. States 0 and 1 follow the plain rule, and the others are fixed cells.

_INVESTIGATOR_STATES = 21
_SWAPS = {6: 7, 7: 6, 10: 11, 11: 10, 12: 13, 13: 12, 19: 20, 20: 19}  # these flip at each step
# The neighbours that the plain rule sees as alive: always, round a dead cell, and round a live one.
_ALWAYS_COUNTED = {1, 2, 4, 6, 8, 10, 12, 15, 16}
_COUNTED_FOR_BIRTH = _ALWAYS_COUNTED | {17, 19}
_COUNTED_FOR_SURVIVAL = _ALWAYS_COUNTED | {18, 20}
_FORCES_DEATH = {2, 3, 6, 7, 14, 16}
_FORCES_BIRTH = {8, 9, 12, 13, 14}
_PREVENTS_BIRTH = {15, 16}  # unless the cell also has a neighbour in state 1
# The kinds of neighbour that a dead and a live cell must remember.
_KINDS_THAT_MATTER = {0: [_FORCES_BIRTH, _PREVENTS_BIRTH, {1}], 1: [_FORCES_DEATH]}


@dataclass(frozen=True, slots=True)
class Investigator(MarkedRule):
    """The 21-state Investigator version of the rule `plain`."""

    suffix = "Investigator"

    def lower(self) -> Tree:
        return self._build_tree(
            _INVESTIGATOR_STATES,
            _investigator_counts_as_alive,
            _investigator_add_marks,
            _investigator_next_state,
        )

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
        fixed = {state: _fixed_cell_colour(state) for state in range(2, _INVESTIGATOR_STATES)}
        return {1: (0, 0, 0)} | fixed


def _investigator_counts_as_alive(cell: int, state: int) -> bool:
    if cell > 1:  # a fixed cell ignores the plain rule
        return False
    return state in (_COUNTED_FOR_SURVIVAL if cell else _COUNTED_FOR_BIRTH)


@cache
def _investigator_add_marks(cell: int, marks: _Marks, neighbour: int) -> _Marks:
    """The marks after one more neighbour.

    A kind is a set of states with one effect, such as _FORCES_BIRTH. If the neighbour is of a kind
    that matters to the cell, the kind's lowest state is the mark that stands for it.
    """
    kinds = _KINDS_THAT_MATTER.get(cell, [])
    return marks | {min(kind) for kind in kinds if neighbour in kind}


def _investigator_next_state(cell: int, alive: bool, marks: _Marks) -> int:
    if cell > 1:
        return _SWAPS.get(cell, cell)
    if marks & _FORCES_BIRTH:
        return 1
    if marks & _FORCES_DEATH or (marks & _PREVENTS_BIRTH and 1 not in marks):
        return 0
    return int(alive)


def _fixed_cell_colour(state: int) -> Colour:
    """Red if it kills, green if it gives birth and otherwise blue; paler if it never counts."""
    if state in _FORCES_DEATH:
        base = (200, 40, 40)
    elif state in _FORCES_BIRTH:
        base = (20, 140, 60)
    else:
        base = (50, 90, 190)
    ever_counts = state in _COUNTED_FOR_BIRTH | _COUNTED_FOR_SURVIVAL
    lightening = 2 * state + (0 if ever_counts else 70)
    red, green, blue = (min(255, channel + lightening) for channel in base)
    return red, green, blue


def parse(rule: RuleText) -> Definition | None:
    """Read a two-state rule of range 1 that is followed by the word Super or Investigator."""
    found = _SUFFIX.search(rule.text)
    if not found or "|" in rule.text:  # in an alternating rule, the suffix is the second rule's
        return None
    kind = Super if found[1].lower() == "super" else Investigator
    name = name_before_suffix(rule.text[: found.start()])
    # A second suffix is refused unparsed, so that a long text cannot recurse deeply.
    if not name.lower().endswith(("super", "investigator", "history")):
        plain = rule.parse(name)
        form = cached_form(plain)
        if block_table(form) is not None and form.reach == (1, 1):
            return kind(plain)
    raise rule.error(len(name), f"{kind.suffix} needs a 2-D rule of two states and range 1.")

"""Three rule notations of the program MCell, which calls them games. Each is lowered to a tally.

Weighted Life lists a weight for each place in the 3x3 square (ME is the middle), the number of
states (HI), and each weighted sum of live cells at which a cell survives (RS) or is born (RB):

    NW3,NN2,NE3,WW2,ME0,EE2,SW3,SS2,SE3,HI0,RS3,RS5,RB4

Weighted Generations has C states, and weights for the states (SW) as well as the places (PW):

    WeightedGen,C3,SW0;1;0,PW1;1;1;1;1;1;1;1,RS3;5,RB2

A Rules table starts with its neighbourhood (1 Moore, 2 von Neumann), whether a cell counts itself,
and whether every odd state counts. Then each state has ten next states, for the counts 0 to 9:

    RulesTable,1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cellauto._core.forms import Tally, sum_range
from cellauto._core.neighbourhood import MOORE, VON_NEUMANN, Neighbourhood
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.generations import (
    MAX_STATES,
    describe_dying,
    generations_tally,
    live_cell_values,
    parse_state_count,
)

_PLACES = ("NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE")  # in reading order
_MIDDLE = _PLACES.index("ME")

_TABLE_SHAPES = {1: MOORE, 2: VON_NEUMANN}
_TABLE_HEADER = (tuple(_TABLE_SHAPES), (0, 1), (0, 1))  # the allowed values of the first 3 numbers
_ROW_LENGTH = 10  # a table's entries for each state

_WEIGHTED_LIFE = re.compile(rf"(?i)(?:{'|'.join(_PLACES)})\s*-?[0-9]+\s*,")
_WEIGHTED_GENERATIONS = re.compile(r"(?i)weighted\s*gen\s*,")
_RULES_TABLE = re.compile(r"(?i)rules\s*table\s*,")
_NUMBERS = r"(?:-?[0-9]{1,18}(?:;|$))*+"  # such as 3;5, and short enough to fit in 64 bits
_BETWEEN_COMMAS = re.compile(r"[^,\s][^,]*")


@dataclass(frozen=True, slots=True)
class WeightedLife(Definition):
    """Weighted Life or, with `state_weights`, Weighted Generations. A negative sum counts as 0."""

    neighbourhood: Neighbourhood
    birth: Counts
    survival: Counts
    states: int
    state_weights: tuple[int, ...] | None = None

    def __str__(self) -> str:
        weights = self.neighbourhood.weights.ravel().tolist()
        if self.state_weights:
            del weights[_MIDDLE]
            return (
                f"WeightedGen,C{self.states},SW{_join(self.state_weights)},PW{_join(weights)},"
                f"RS{_join(self.survival)},RB{_join(self.birth)}"
            )
        fields = [f"{place}{weight}" for place, weight in zip(_PLACES, weights)]
        fields.append(f"HI{self.states if self.states > 2 else 0}")
        fields += [f"RS{total}" for total in self.survival]
        fields += [f"RB{total}" for total in self.birth]
        return ",".join(fields)

    def lower(self) -> Tally:
        weights = self.neighbourhood.weights
        values = list(self.state_weights or live_cell_values(self.states))
        lowest, highest = sum_range(weights, np.array(values))
        sums = np.maximum(np.arange(lowest, highest + 1), 0)  # every sum, with negatives as 0
        born = np.isin(sums, list(self.birth))
        survives = np.isin(sums, list(self.survival))
        return generations_tally(weights, values, born, survives)

    def describe(self) -> str:
        summed = "the weights of the live cells in its 3x3 block, and a negative sum counts as 0"
        if self.state_weights:
            summed = (
                "its eight neighbours, each by the weight of its place times that of its state. "
                f"The states weigh {_join(self.state_weights, ', ')}"
            )
        return (
            f"Each cell adds up {summed}. A dead cell is born at "
            f"{self.birth.in_words() or 'no sum'}, and a live one survives at "
            f"{self.survival.in_words() or 'no sum'}. {describe_dying(self.states)}"
        )


@dataclass(frozen=True, slots=True)
class RulesTable(Definition):
    """A rule that looks a cell's next state up by its own state and its count of neighbours."""

    neighbourhood: Neighbourhood
    counts_itself: bool
    odd_states_count: bool  # rather than state 1 alone
    rows: tuple[tuple[int, ...], ...]  # [state][count]

    def __str__(self) -> str:
        shape = 1 if self.neighbourhood == MOORE else 2
        header = [shape, int(self.counts_itself), int(self.odd_states_count)]
        entries = [entry for row in self.rows for entry in row]
        return f"RulesTable,{_join(header + entries, ',')}"

    def soup_states(self) -> int:
        return len(self.rows)

    def lower(self) -> Tally:
        weights = self.neighbourhood.weights.copy()
        weights[1, 1] = self.counts_itself
        if self.odd_states_count:
            values = [state % 2 for state in range(len(self.rows))]
        else:
            values = live_cell_values(len(self.rows))
        return Tally(weights, values, self.rows)

    def describe(self) -> str:
        counted = "an odd state" if self.odd_states_count else "state 1"
        cells = "neighbours and itself" if self.counts_itself else "neighbours"
        lines = [
            f"Each cell counts those in {counted} among its {self.neighbourhood} {cells}. For "
            "each state, the next state at a count of 0, 1, 2... is:"
        ]
        lines += [f"{state}: {_join(row, ' ')}" for state, row in enumerate(self.rows)]
        return "\n".join(lines)


def _join(numbers: Iterable[int], separator: str = ";") -> str:
    return separator.join(map(str, numbers))


def parse(rule: RuleText) -> Definition | None:
    """Read a rule of any of the three games."""
    if _WEIGHTED_GENERATIONS.match(rule.text):
        return _parse_weighted_generations(rule)
    if _WEIGHTED_LIFE.match(rule.text):
        return _parse_weighted_life(rule)
    if _RULES_TABLE.match(rule.text):
        return _parse_rules_table(rule)
    return None


class _Field(NamedTuple):
    """The text between two commas: a key, and then numbers with semicolons between them."""

    key: str
    numbers: list[int]
    position: int


def _split_fields(rule: RuleText, keys: Sequence[str], start: int = 0) -> Iterator[_Field]:
    """Read the fields from `start` on. If there are no `keys`, each is only numbers."""
    pattern = re.compile(f"({'|'.join(keys)})({_NUMBERS})")
    for part in _BETWEEN_COMMAS.finditer(rule.text, start):
        found = pattern.fullmatch("".join(part[0].upper().split()))
        if not found:
            expected = f"{', '.join(keys)} and a number" if keys else "a number"
            raise rule.error(part.start(), f"expected {expected}.")
        numbers = [int(digits) for digits in found[2].split(";") if digits]
        yield _Field(found[1], numbers, part.start())


def _parse_weighted_life(rule: RuleText) -> WeightedLife:
    weights = dict.fromkeys(_PLACES, 1) | {"ME": 0}
    states = 2
    sums: dict[str, list[int]] = {"RS": [], "RB": []}
    for key, numbers, position in _split_fields(rule, [*_PLACES, "HI", *sums]):
        if len(numbers) != 1:
            raise rule.error(position, f"one number belongs after {key}.")
        if key == "HI":
            states = parse_state_count(rule, position, str(max(numbers[0], 2)))
        elif key in sums:
            sums[key].append(numbers[0])
        else:
            weights[key] = numbers[0]
    birth = Counts.of(total for total in sums["RB"] if total > 0)  # MCell keeps empty space empty
    survival = Counts.of(total for total in sums["RS"] if total >= 0)
    neighbourhood = Neighbourhood.weighted(np.reshape(list(weights.values()), (3, 3)))
    return WeightedLife(neighbourhood, birth, survival, states)


def _parse_weighted_generations(rule: RuleText) -> WeightedLife:
    # Each key with its default numbers.
    fields = {"C": [2], "SW": [0, 1], "PW": [1] * 8, "RS": [], "RB": []}
    fixed_lengths = {"C": 1, "PW": 8}
    first_comma = rule.text.index(",")
    for key, numbers, position in _split_fields(rule, list(fields), first_comma):
        wrong_length = key in fixed_lengths and len(numbers) != fixed_lengths[key]
        if wrong_length or any(number < 0 for number in numbers):
            raise rule.error(position, "C takes one number and PW eight, and none is negative.")
        fields[key] = numbers
    states = parse_state_count(rule, first_comma, str(fields["C"][0]))
    neighbourhood = Neighbourhood.weighted(np.insert(fields["PW"], _MIDDLE, 0).reshape(3, 3))
    padded = fields["SW"] + [0] * states
    state_weights = tuple(padded[:states])
    sum_range(neighbourhood.weights, np.array(state_weights))  # checks the limit
    birth = Counts.of(fields["RB"])
    survival = Counts.of(fields["RS"])
    return WeightedLife(neighbourhood, birth, survival, states, state_weights)


def _parse_rules_table(rule: RuleText) -> RulesTable:
    shape, counts_itself, odd_states_count, *entries = _read_table_numbers(rule)
    entries[0] = 0  # MCell keeps empty space empty
    # The list may stop early, even before the row of a state that it mentions.
    states = max(2, max(entries) + 1, math.ceil(len(entries) / _ROW_LENGTH))
    entries += [0] * (states * _ROW_LENGTH - len(entries))
    row_starts = range(0, len(entries), _ROW_LENGTH)
    rows = tuple(tuple(entries[start : start + _ROW_LENGTH]) for start in row_starts)
    return RulesTable(_TABLE_SHAPES[shape], bool(counts_itself), bool(odd_states_count), rows)


def _read_table_numbers(rule: RuleText) -> list[int]:
    """Read and check a table's header and its entries, of which there is at least one."""
    header_length = len(_TABLE_HEADER)
    max_numbers = header_length + MAX_STATES * _ROW_LENGTH
    numbers: list[int] = []
    for index, field in enumerate(_split_fields(rule, [], rule.text.index(","))):
        allowed = _TABLE_HEADER[index] if index < header_length else range(MAX_STATES)
        is_one_allowed_number = len(field.numbers) == 1 and field.numbers[0] in allowed
        if not is_one_allowed_number or index >= max_numbers:
            raise rule.error(
                field.position, "a table is 1 or 2, 0 or 1 twice, and ten states for each."
            )
        numbers += field.numbers
    if len(numbers) <= header_length:
        raise rule.error(len(rule.text), "the table's entries belong here.")
    return numbers

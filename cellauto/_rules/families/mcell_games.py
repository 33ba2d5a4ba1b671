"""MCell's Weighted Life, Weighted Generations and Rules table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cellauto._core.forms import Tally, sum_range
from cellauto._core.neighbourhood import MOORE, VON_NEUMANN, Neighbourhood
from cellauto._core.rule import Definition, RuleText
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.fading import (
    checked_states,
    describe_dying,
    fading_tally,
    only_live_cells_count,
)

_PLACES = "NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE"
_ROW = 10  # a table's entries for each state: one for each count, from 0 to 9
TABLE = "RulesTable"


@dataclass(frozen=True, slots=True)
class Weighted(Definition):
    """With `state_weights` it is Weighted Generations. A negative sum counts as 0."""

    neighbourhood: Neighbourhood
    birth: Counts
    survival: Counts
    states: int
    state_weights: tuple[int, ...] | None = None

    def __str__(self) -> str:
        weights = self.neighbourhood.weights.ravel().tolist()
        if self.state_weights:
            lists = [
                [*self.state_weights],
                weights[:4] + weights[5:],
                [*self.survival],
                [*self.birth],
            ]
            fields = (k + ";".join(map(str, v)) for k, v in zip(("SW", "PW", "RS", "RB"), lists))
            return f"WeightedGen,C{self.states},{','.join(fields)}"
        return ",".join([
            *(f"{place}{weight}" for place, weight in zip(_PLACES, weights)),
            f"HI{self.states * (self.states > 2)}",
            *(f"RS{total}" for total in self.survival),
            *(f"RB{total}" for total in self.birth),
        ])  # fmt: skip

    def lower(self) -> Tally:
        weights = self.neighbourhood.weights
        values = list(self.state_weights or only_live_cells_count(self.states))
        lowest, highest = sum_range(weights, np.array(values))
        sums = np.maximum(np.arange(lowest, highest + 1), 0)
        born, survives = (np.isin(sums, list(counts)) for counts in (self.birth, self.survival))
        return fading_tally(weights, values, born, survives)

    def describe(self) -> str:
        counted = "the weights of the live cells in its 3x3 block, and a negative sum counts as 0"
        if self.state_weights:
            counted = (
                "its eight neighbours, each by the weight of its place times that of its state. "
                f"The states weigh {', '.join(map(str, self.state_weights))}"
            )
        return (
            f"Each cell adds up {counted}. A dead cell is born at "
            f"{self.birth.in_words() or 'no sum'}, and a live one survives at "
            f"{self.survival.in_words() or 'no sum'}. {describe_dying(self.states)}"
        )


@dataclass(frozen=True, slots=True)
class Table(Definition):
    neighbourhood: Neighbourhood
    counts_itself: bool
    odd_states_count: bool  # rather than state 1 alone
    rows: tuple[tuple[int, ...], ...]  # [state, count]

    def __str__(self) -> str:
        head = 1 if self.neighbourhood == MOORE else 2, self.counts_itself, self.odd_states_count
        return ",".join([TABLE, *(str(int(n)) for row in (head, *self.rows) for n in row)])

    def soup_states(self) -> int:
        return len(self.rows)

    def lower(self) -> Tally:
        weights, states = self.neighbourhood.weights.copy(), range(len(self.rows))
        weights[1, 1] = self.counts_itself
        values = [int(n % 2 if self.odd_states_count else n == 1) for n in states]
        return Tally(weights, values, self.rows)

    def describe(self) -> str:
        rows = (f"{state}: {' '.join(map(str, row))}" for state, row in enumerate(self.rows))
        return "\n".join([
            f"Each cell counts those in {'an odd state' if self.odd_states_count else 'state 1'} "
            f"among its {self.neighbourhood} neighbours{' and itself' * self.counts_itself}. For "
            "each state, the next state at a count of 0, 1, 2... is:",
            *rows,
        ])  # fmt: skip


def parse(rule: RuleText) -> Definition | None:
    if re.match(r"(?i)weighted\s*gen\s*,", rule.text):
        return _weighted_generations(rule)
    if re.match(rf"(?i)(?:{'|'.join(_PLACES)})\s*-?[0-9]+\s*,", rule.text):
        return _weighted_life(rule)
    return _table(rule) if re.match(r"(?i)rules\s*table\s*,", rule.text) else None


def _fields(rule: RuleText, keys: str, start: int = 0) -> Iterator[tuple[str, list[int], int]]:
    """Each field's letters, its numbers and its position."""
    for part in re.compile(r"[^,\s][^,]*").finditer(rule.text, start):
        text = "".join(part[0].upper().split())
        if not (found := re.fullmatch(rf"({keys})((?:-?[0-9]{{1,6}};?)*+)", text)):
            expected = f"{keys.replace('|', ', ')} and " * bool(keys)
            raise rule.error(part.start(), f"expected {expected}a number.")
        yield found[1], [int(n) for n in found[2].split(";") if n], part.start()


def _weighted_life(rule: RuleText) -> Definition:
    weights, states = dict.fromkeys(_PLACES, 1) | {"ME": 0}, 2
    sums = {"RS": set[int](), "RB": set[int]()}
    for key, numbers, position in _fields(rule, "|".join([*_PLACES, "HI", *sums])):
        if len(numbers) != 1:
            raise rule.error(position, f"one number belongs after {key}.")
        if key == "HI":
            states = checked_states(rule, position, str(max(numbers[0], 2)))
        elif key in sums:
            sums[key].add(numbers[0])
        else:
            weights[key] = numbers[0]
    birth, survival = (Counts.of(n for n in sums[k] if n >= (k == "RB")) for k in ("RB", "RS"))
    seen = Neighbourhood.weighted(np.reshape(list(weights.values()), (3, 3)))
    return Weighted(seen, birth, survival, states)


def _weighted_generations(rule: RuleText) -> Definition:
    given = {"C": [2], "SW": [0, 1], "PW": [1] * 8, "RS": [], "RB": []}
    for key, numbers, position in _fields(rule, "|".join(given), rule.text.index(",")):
        if min(numbers, default=0) < 0 or len(numbers) != {"C": 1, "PW": 8}.get(key, len(numbers)):
            raise rule.error(position, "C takes one number and PW eight, and none is negative.")
        given[key] = numbers
    states = checked_states(rule, rule.text.index(","), str(given["C"][0]))
    seen = Neighbourhood.weighted(np.insert(given["PW"], 4, 0).reshape(3, 3))
    values = tuple((given["SW"] + [0] * states)[:states])
    sum_range(seen.weights, np.array(values))  # checks the limit
    return Weighted(seen, Counts.of(given["RB"]), Counts.of(given["RS"]), states, values)


def _table(rule: RuleText) -> Definition:
    numbers: list[int] = []
    for _, found, position in _fields(rule, "", rule.text.index(",")):
        allowed = ((1, 2), (0, 1), (0, 1))[len(numbers)] if len(numbers) < 3 else range(256)
        if len(found) != 1 or found[0] not in allowed or len(numbers) >= 3 + 256 * _ROW:
            raise rule.error(position, "a table is 1 or 2, 0 or 1 twice, and ten states for each.")
        numbers.append(found[0])
    if len(numbers) < 4:
        raise rule.error(len(rule.text), "the table's entries belong here.")
    shape, itself, odd, _, *entries = numbers
    entries = [0, *entries]  # MCell keeps empty space empty
    states = max(2, max(entries) + 1, -(-len(entries) // _ROW))
    rows = np.pad(entries, (0, states * _ROW - len(entries))).reshape(states, _ROW).tolist()
    return Table(
        MOORE if shape == 1 else VON_NEUMANN, bool(itself), bool(odd), tuple(map(tuple, rows))
    )

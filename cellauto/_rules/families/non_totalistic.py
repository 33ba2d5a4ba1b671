"""Rules in which the arrangement of a cell's eight neighbours matters, not only their number.

    B3/S2-i34q    isotropic, in Hensel's letters; read by `birth_survival`
    MAPAAD//w     any other; read by `map_strings`

An arrangement is held as a block: a number with a bit for each cell of the 3x3 square.

    256 128  64
     32  16   8
      4   2   1

The rule is lowered to a tally with those bits as its weights, so that the sum is the block.

A MAP string is the rule's table in base 64, with one bit, the next state, for each arrangement of a
cell and its von Neumann, hexagonal or Moore neighbours.
"""

import base64
from dataclasses import dataclass

import numpy as np

from cellauto._core.forms import Tally
from cellauto._core.neighbourhood import Neighbourhood
from cellauto._core.rule import Definition
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.generations import describe_dying, generations_tally, live_cell_values
from cellauto._rules.families.totalistic import SHAPE_SUFFIXES, Totalistic, short_spelling

MIDDLE = 16
BLOCK_BITS = np.array([[256, 128, 64], [32, MIDDLE, 8], [4, 2, 1]])
_BLOCKS = range(512)
# Each arrangement of the neighbours, round a dead middle cell.
NEIGHBOUR_BLOCKS = [block for block in _BLOCKS if not block & MIDDLE]

# The number of base-64 digits in a MAP string, for each neighbourhood.
_VON_NEUMANN_LENGTH = 6
_HEXAGONAL_LENGTH = 22
_MOORE_LENGTH = 86
MAP_LENGTHS = (_VON_NEUMANN_LENGTH, _HEXAGONAL_LENGTH, _MOORE_LENGTH)


@dataclass(frozen=True, slots=True)
class NonTotalistic(Definition):
    """A Life-like or Generations rule, given by the arrangements for birth and for survival.

    `birth` and `survival` hold blocks whose middle bit is clear.
    """

    birth: frozenset[int]
    survival: frozenset[int]
    states: int = 2

    @property
    def is_isotropic(self) -> bool:
        """Whether turning or mirroring a pattern never changes how it behaves."""
        # Hensel's letters can spell exactly the isotropic sets of blocks.
        return hensel.spell(self.birth) is not None and hensel.spell(self.survival) is not None

    def simplest(self) -> Definition:
        """This rule as a `Totalistic` if only counts matter, and otherwise unchanged.

        That gives all the spellings of one rule equal definitions.
        """
        for neighbourhood in SHAPE_SUFFIXES:
            birth = _as_counts(self.birth, neighbourhood)
            survival = _as_counts(self.survival, neighbourhood)
            if birth is not None and survival is not None:
                return Totalistic(birth, survival, self.states, neighbourhood)
        return self

    def __str__(self) -> str:
        birth = hensel.spell(self.birth)
        survival = hensel.spell(self.survival)
        if birth is None or survival is None:
            return self._map_string()
        return short_spelling(birth, survival, self.states)

    def _map_string(self) -> str:
        """The MAP string over the smallest neighbourhood that holds every cell that matters."""
        alive_next = self.birth | {block | MIDDLE for block in self.survival}
        for length in MAP_LENGTHS:
            bits = map_bits(length, self.states)
            mask = sum(bits)
            # This neighbourhood is enough if clearing the cells outside it changes no outcome.
            if all((block in alive_next) == ((block & mask) in alive_next) for block in _BLOCKS):
                break
        table = np.zeros(1 << len(bits), np.uint8)
        table[[map_index(block, bits) for block in alive_next]] = 1
        digits = base64.b64encode(np.packbits(table).tobytes()).decode().rstrip("=")
        return f"MAP{digits}/{self.states}" if self.states > 2 else f"MAP{digits}"

    def lower(self) -> Tally:
        born = np.isin(_BLOCKS, list(self.birth))
        survives = np.isin(_BLOCKS, list(self.survival))
        weights = BLOCK_BITS & ~MIDDLE
        return generations_tally(weights, live_cell_values(self.states), born, survives)

    def describe(self) -> str:
        if self.is_isotropic:
            symmetry = (
                "In the rule's text a digit is a count of live neighbours, and letters after it "
                "pick (or, after a minus, leave out) arrangements of that many, in any orientation."
            )
        else:
            symmetry = "Turning or mirroring a pattern can change how it behaves."
        return (
            "Where a cell's live neighbours are matters, not only how many there are. Of the 256 "
            f"arrangements, a dead cell is born in {len(self.birth)} and a live cell survives in "
            f"{len(self.survival)}. {describe_dying(self.states)} {symmetry}"
        )


def _as_counts(blocks: frozenset[int], neighbourhood: Neighbourhood) -> Counts | None:
    """The counts over a neighbourhood that pick exactly these blocks, or None if none do."""
    mask = int((neighbourhood.weights * BLOCK_BITS).sum())  # the bits of the cells that it counts
    counts = {(block & mask).bit_count() for block in blocks}
    picked = {block for block in NEIGHBOUR_BLOCKS if (block & mask).bit_count() in counts}
    return Counts.of(counts) if picked == blocks else None


def map_bits(length: int, states: int) -> list[int]:
    """The cells that make up an index into a MAP table of `length` digits, highest bit first.

    Each cell is given as its bit in a block. These are Golly's orders, and on hexagons Golly uses
    one order for two states and another for more.
    """
    if length == _VON_NEUMANN_LENGTH:
        return [128, 32, 16, 8, 2]
    if length == _HEXAGONAL_LENGTH:
        return [2, 1, 32, 16, 8, 256, 128] if states == 2 else [256, 128, 32, 16, 8, 2, 1]
    return [256, 128, 64, 32, 16, 8, 4, 2, 1]


def map_index(block: int, bits: list[int]) -> int:
    """A block's index in a MAP table, where `bits` is from `map_bits`."""
    return sum(1 << place for place, bit in enumerate(reversed(bits)) if block & bit)

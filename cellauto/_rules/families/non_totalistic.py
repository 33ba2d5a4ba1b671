"""Rules in which the arrangement of a cell's eight neighbours matters: isotropic and MAP."""

import base64
from dataclasses import dataclass

import numpy as np

from cellauto._core.forms import Tally
from cellauto._core.rule import Definition
from cellauto._rules.families import hensel
from cellauto._rules.families.counts import Counts
from cellauto._rules.families.fading import describe_dying, fading_tally, only_live_cells_count
from cellauto._rules.families.totalistic import SUFFIXES, Totalistic, short_spelling

MIDDLE = 16
BLOCK_BITS = np.array([[256, 128, 64], [32, MIDDLE, 8], [4, 2, 1]])
RINGS = [block for block in range(512) if not block & MIDDLE]


def map_bits(characters: int, states: int) -> list[int]:
    """The block bit behind each bit of a MAP string's index, highest first, as Golly has them."""
    if characters == 6:
        return [128, 32, 16, 8, 2]
    if characters == 22:
        return [2, 1, 32, 16, 8, 256, 128] if states == 2 else [256, 128, 32, 16, 8, 2, 1]
    return BLOCK_BITS.ravel().tolist()  # type: ignore[no-any-return]


def map_index(block: int, bits: list[int]) -> int:
    return sum(1 << place for place, bit in enumerate(reversed(bits)) if block & bit)


@dataclass(frozen=True, slots=True)
class NonTotalistic(Definition):
    """`birth` and `survival` hold arrangements of live neighbours, as sums of BLOCK_BITS."""

    birth: frozenset[int]
    survival: frozenset[int]
    states: int = 2

    def simplest(self) -> Definition:
        """The same rule as a Totalistic if only counts matter, so that the two compare equal."""
        for neighbourhood in SUFFIXES:
            mask = int((neighbourhood.weights * BLOCK_BITS).sum())
            counts = []
            for blocks in (self.birth, self.survival):
                seen = {(block & mask).bit_count() for block in blocks}
                if blocks == {block for block in RINGS if (block & mask).bit_count() in seen}:
                    counts.append(Counts.of(seen))
            if len(counts) == 2:
                return Totalistic(counts[0], counts[1], self.states, neighbourhood)
        return self

    def __str__(self) -> str:
        birth, survival = hensel.spell(self.birth), hensel.spell(self.survival)
        if birth is not None and survival is not None:
            return short_spelling(birth, survival, self.states)
        alive = self.birth | {block | MIDDLE for block in self.survival}
        for characters in (6, 22, 86):
            bits = map_bits(characters, self.states)
            if all((block in alive) == (block & sum(bits) in alive) for block in range(512)):
                break
        table = np.zeros(1 << len(bits), np.uint8)
        table[[map_index(block, bits) for block in alive]] = 1
        text = base64.b64encode(np.packbits(table).tobytes()).decode().rstrip("=")
        return f"MAP{text}" + (f"/{self.states}" if self.states > 2 else "")

    def lower(self) -> Tally:
        born, survives = (np.isin(range(512), list(b)) for b in (self.birth, self.survival))
        return fading_tally(
            BLOCK_BITS & ~MIDDLE, only_live_cells_count(self.states), born, survives
        )

    def describe(self) -> str:
        birth, survival = hensel.spell(self.birth), hensel.spell(self.survival)
        symmetry = (
            "Turning or mirroring a pattern can change how it behaves."
            if birth is None or survival is None
            else "In the rule's text a digit is a count of live neighbours, and letters after it "
            "pick (or, after a minus, leave out) arrangements of that many, in any orientation."
        )
        return (
            "Where a cell's live neighbours are matters, not only how many there are. Of the 256 "
            f"arrangements, a dead cell is born in {len(self.birth)} and a live cell survives in "
            f"{len(self.survival)}. {describe_dying(self.states)} {symmetry}"
        )

"""Alan Hensel's letters, which name each arrangement of live neighbours up to symmetry.

In `B3/S2-i34q`, the term `4q` is one class: an arrangement of four live neighbours with all its
rotations and reflections. `2-i` is every class of two neighbours except i, and a bare `3` is every
class of three. This file lists the arrangements in each class, and spells a set of them in letters.

An arrangement is held as a block: a number with a bit for each cell of the 3x3 square, and here
with the middle bit clear.

    256 128  64
     32  16   8
      4   2   1
"""

from functools import cache

# The neighbours clockwise from north, each with its bit in a block.
_BITS = {"N": 128, "NE": 64, "E": 8, "SE": 1, "S": 2, "SW": 4, "W": 32, "NW": 256}
_ALL_NEIGHBOURS = sum(_BITS.values())
_COUNTS = range(len(_BITS) + 1)

# One example of each class. With 5 to 7 neighbours, a letter describes the dead ones instead.
_EXAMPLES = {
    1: {"c": "NE", "e": "N"},
    2: {"a": "N NE", "c": "NE SE", "e": "N E", "i": "N S", "k": "N SE", "n": "NE SW"},
    3: {
        "a": "N NE E", "c": "NE SE SW", "e": "N E S", "i": "NW N NE", "j": "N NE W",
        "k": "N E SW", "n": "N NE SE", "q": "N NE SW", "r": "N NE S", "y": "N SE SW",
    },
    4: {
        "a": "N NE E SE", "c": "NE SE SW NW", "e": "N E S W", "i": "N NE SE S",
        "j": "N NE S W", "k": "N NE SE W", "n": "NW N NE SE", "q": "N NE E SW",
        "r": "N NE E S", "t": "NW N NE S", "w": "N NE SW W", "y": "N NE SE SW",
        "z": "N NE S SW",
    },
}  # fmt: skip
LETTERS = frozenset(_EXAMPLES[4])  # four neighbours use every letter

# The hexagonal neighbourhood leaves out two corners. Its classes are ortho, meta and para, given
# here by places round the hexagon.
_HEXAGON = [_BITS[name] for name in ("N", "E", "SE", "S", "W", "NW")]
_UNUSED_CORNERS = (0, _BITS["NE"], _BITS["SW"], _BITS["NE"] + _BITS["SW"])  # each way to fill them
_HEXAGONAL_EXAMPLES = {
    2: {"o": [0, 1], "m": [0, 2], "p": [0, 3]},
    3: {"o": [0, 1, 2], "m": [0, 1, 3], "p": [0, 2, 4]},
    4: {"o": [0, 1, 2, 3], "m": [0, 1, 2, 4], "p": [0, 1, 3, 4]},
}


@cache
def classes(count: int) -> dict[str, frozenset[int]]:
    """The blocks of each class with `count` live neighbours, by its letter.

    The counts 0 and 8 have one class each, whose letter is "".
    """
    if count == 0:
        return {"": frozenset({0})}
    if count > 4:  # swap live and dead in the classes of the opposite count
        return {
            letter: frozenset(_ALL_NEIGHBOURS ^ block for block in blocks)
            for letter, blocks in classes(8 - count).items()
        }
    names = list(_BITS)
    by_letter = {}
    for letter, example in _EXAMPLES[count].items():
        places = [names.index(name) for name in example.split()]
        by_letter[letter] = _symmetric_blocks(places, list(_BITS.values()), step=2)
    return by_letter


@cache
def all_classes() -> tuple[frozenset[int], ...]:
    """The blocks of each of the 51 classes, in order of count and then of letter."""
    return tuple(blocks for count in _COUNTS for blocks in classes(count).values())


@cache
def hexagonal_classes(count: int) -> dict[str, frozenset[int]]:
    """Like `classes`, for the hexagonal neighbourhood. The unused corners take every state."""
    examples = _HEXAGONAL_EXAMPLES.get(count, {"": list(range(count))})
    by_letter = {}
    for letter, places in examples.items():
        hexagons = _symmetric_blocks(places, _HEXAGON, step=1)
        by_letter[letter] = frozenset(
            hexagon + corners for hexagon in hexagons for corners in _UNUSED_CORNERS
        )
    return by_letter


def _symmetric_blocks(places: list[int], ring: list[int], step: int) -> frozenset[int]:
    """The blocks of every rotation and reflection of one arrangement.

    `ring` has each neighbour's bit, in order round the cell, and `places` are the indices in it of
    the live ones. One rotation moves them by `step` places: a quarter turn of the square is 2.
    """
    return frozenset(
        sum(ring[(direction * place + turn) % len(ring)] for place in places)
        for turn in range(0, len(ring), step)
        for direction in (1, -1)  # -1 reflects
    )


def spell(blocks: frozenset[int]) -> str | None:
    """The shortest text for a set of blocks, such as `2-i34q`, or None if it is not isotropic."""
    text = ""
    for count in _COUNTS:
        by_letter = classes(count)
        present = [letter for letter, members in by_letter.items() if members <= blocks]
        absent = [letter for letter, members in by_letter.items() if not members & blocks]
        if len(present) + len(absent) < len(by_letter):  # some class is only partly there
            return None
        if not absent:
            text += str(count)
        elif present:
            letters = min("".join(present), "-" + "".join(absent), key=len)
            text += f"{count}{letters}"
    return text

"""Reads and writes the neighbourhood code that follows N in a Larger than Life or HROT rule.

    M  N  C  H  +  ...    a named shape
    @5A                   a bit for each cell but the middle, in reading order, as hex
    W121202121            a weight for each cell, in reading order, as hex

HROT stands for higher-range outer-totalistic. In `R2,C2,S6-9,B7-8,NH`, the code is the last H.

The weights in a W code all have the same number of digits. The top bit of a weight is its sign, and
the other bits are its size: with one digit, 3 is 3 and B is -3.
"""

import re

import numpy as np

from cellauto._core.neighbourhood import Neighbourhood
from cellauto._support.errors import CellautoError
from cellauto._support.registry import folded_name

_SHAPES = {
    "M": "moore",
    "N": "von-neumann",
    "C": "circular",
    "2": "euclidean",
    "H": "hexagonal",
    "B": "checkerboard",
    "D": "aligned-checkerboard",
    "+": "cross",
    "X": "saltire",
    "*": "star",
    "#": "hash",
    "A": "asterisk",
    "3": "tripod",
    "G": "gaussian",
}
_DIGITS_PER_WEIGHT = (1, 2, 4, 8)  # Golly reads 1 or 2; the wider ones hold users' larger weights


def parse_shape_code(code: str, radius: int) -> Neighbourhood:
    """The neighbourhood that a code stands for at some range."""
    letter = code[:1].upper()
    digits = code[1:]
    if letter in _SHAPES and not digits:
        return Neighbourhood.named(_SHAPES[letter], radius)
    if letter not in ("@", "W"):
        raise CellautoError(
            f"unknown neighbourhood {code[:20]}. "
            f"Use one of {' '.join(_SHAPES)}, or @ or W with hex digits."
        )

    digits = digits.upper().removesuffix("H")  # an H only asks Golly to draw hexagons
    side = 2 * radius + 1
    cells = side**2
    # A mask has four cells in each digit. The division rounds down, which leaves out the middle.
    lengths = [cells // 4] if letter == "@" else [cells * width for width in _DIGITS_PER_WEIGHT]
    if len(digits) not in lengths or not re.fullmatch("[0-9a-fA-F]*", digits):
        raise CellautoError(
            f"at range {radius}, {letter} takes {' or '.join(map(str, lengths[:2]))} hex digits, "
            f"and this has {len(digits)} characters."
        )
    weights = _decode_mask(digits) if letter == "@" else _decode_weights(digits, cells)
    return Neighbourhood.weighted(np.reshape(weights, (side, side)))


def _decode_mask(digits: str) -> list[int]:
    bits = [int(digit, 16) >> place & 1 for digit in digits for place in (3, 2, 1, 0)]
    bits.insert(len(bits) // 2, 0)  # the middle cell
    return bits


def _decode_weights(digits: str, cells: int) -> list[int]:
    width = len(digits) // cells
    sign_bit = _sign_bit(width)
    numbers = (int(digits[start : start + width], 16) for start in range(0, len(digits), width))
    return [sign_bit - number if number >= sign_bit else number for number in numbers]


def shape_code(neighbourhood: Neighbourhood, state_weights: tuple[int, ...] | None) -> str:
    """The shortest code for a neighbourhood.

    `state_weights` say what a neighbour in each state is worth. They are written after a comma, and
    only a W code may have them.
    """
    weights = neighbourhood.weights.ravel().tolist()
    if state_weights is None:
        return _letter_for(neighbourhood) or _encode_mask(weights) or _encode_weights(weights)
    return _encode_weights(weights) + "," + "".join(f"{weight:X}" for weight in state_weights)


def _letter_for(neighbourhood: Neighbourhood) -> str | None:
    """The letter of the named shape that equals this neighbourhood, or None if none does."""
    # Two shapes can coincide at a small range, so try the neighbourhood's own shape name first.
    letters = sorted(_SHAPES, key=lambda code: folded_name(_SHAPES[code]) != neighbourhood.shape)
    for letter in letters:
        try:
            if Neighbourhood.named(_SHAPES[letter], neighbourhood.radius) == neighbourhood:
                return letter
        except CellautoError:  # a Gaussian of this range would exceed a limit, so it is no match
            continue
    return None


def _encode_mask(weights: list[int]) -> str | None:
    """The @ code, or None if the middle counts or some weight is neither 0 nor 1."""
    middle = len(weights) // 2
    if weights[middle] or not set(weights) <= {0, 1}:
        return None
    bits = "".join(map(str, weights[:middle] + weights[middle + 1 :]))
    return f"@{int(bits, 2):0{len(bits) // 4}X}"


def _encode_weights(weights: list[int]) -> str:
    max_magnitude = max(map(abs, weights))
    width = next(width for width in _DIGITS_PER_WEIGHT if max_magnitude < _sign_bit(width))
    sign_bit = _sign_bit(width)
    numbers = (sign_bit - weight if weight < 0 else weight for weight in weights)
    return "W" + "".join(f"{number:0{width}X}" for number in numbers)


def _sign_bit(hex_digits: int) -> int:
    return 1 << (4 * hex_digits - 1)

"""The codes that follow N in Larger than Life and HROT rules."""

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
_DIGITS_A_WEIGHT = (1, 2, 4, 8)  # Golly reads 1 or 2; the wider ones hold users' larger weights


def parse_shape_code(code: str, radius: int) -> Neighbourhood:
    letter, digits = code[:1].upper(), code[1:]
    if letter in _SHAPES and not digits:
        return Neighbourhood.named(_SHAPES[letter], radius)
    if letter not in ("@", "W"):
        raise CellautoError(
            f"unknown neighbourhood {code[:20]}. "
            f"Use one of {' '.join(_SHAPES)}, or @ or W with hex digits."
        )
    digits = digits.upper().removesuffix("H")  # it only asks Golly to draw hexagons
    side = 2 * radius + 1
    lengths = [side**2 // 4] if letter == "@" else [side**2 * n for n in _DIGITS_A_WEIGHT]
    if len(digits) not in lengths or not re.fullmatch("[0-9a-fA-F]*", digits):
        raise CellautoError(
            f"at range {radius}, {letter} takes {' or '.join(map(str, lengths[:2]))} hex digits, "
            f"and this has {len(digits)} characters."
        )
    if letter == "@":
        weights = [int(digit, 16) >> bit & 1 for digit in digits for bit in (3, 2, 1, 0)]
        weights.insert(side**2 // 2, 0)
    else:
        width = len(digits) // side**2
        minus = 1 << 4 * width - 1
        numbers = (int(digits[i : i + width], 16) for i in range(0, len(digits), width))
        weights = [minus - n if n >= minus else n for n in numbers]
    return Neighbourhood.weighted(np.reshape(weights, (side, side)))


def shape_code(neighbourhood: Neighbourhood, state_weights: tuple[int, ...] | None) -> str:
    weights = neighbourhood.weights.ravel().tolist()
    if state_weights is None:
        # A shape's own name comes first, as two shapes can coincide at a small range.
        for code, shape in sorted(
            _SHAPES.items(), key=lambda s: folded_name(s[1]) != neighbourhood.shape
        ):
            try:
                if Neighbourhood.named(shape, neighbourhood.radius) == neighbourhood:
                    return code
            except CellautoError:  # a Gaussian this wide is past the limit, so it is not that
                continue
        middle = len(weights) // 2
        if set(weights) <= {0, 1} and not weights[middle]:
            bits = "".join(map(str, weights[:middle] + weights[middle + 1 :]))
            return f"@{int(bits, 2):0{len(bits) // 4}X}"
    largest = max(map(abs, weights))
    width = next(n for n in _DIGITS_A_WEIGHT if largest < 1 << 4 * n - 1)
    minus = 1 << 4 * width - 1
    code = "W" + "".join(f"{minus - w if w < 0 else w:0{width}X}" for w in weights)
    return code + ("," + "".join(f"{w:X}" for w in state_weights) if state_weights else "")

"""NumPy arrays of states."""

import io
import math

import numpy as np

from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.raw import RawPattern, Source
from cellauto._core.rule import Rule
from cellauto._patterns.seeds import Seed
from cellauto._support.errors import CellautoError, warn

extensions = (".npy",)


def recognises(source: Source) -> bool:
    return source.data.startswith(b"\x93NUMPY")


def read(source: Source, rule: Rule | None = None) -> RawPattern:
    """Read an array. `rule` is the one that will run, which says what floats mean."""
    file, npy = io.BytesIO(source.data), np.lib.format
    try:
        # The header is checked first, since NumPy allocates whatever shape it claims.
        old = npy.read_magic(file) == (1, 0)
        shape = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)[0]
        if math.prod(max(side, 1) for side in shape) > len(source.data):
            raise ValueError(f"too little data for the shape {shape}")
        array = np.load(io.BytesIO(source.data), allow_pickle=False)
    except Exception as error:  # a damaged header raises many kinds
        raise CellautoError(f"the .npy data is damaged or is not plain numbers: {error}") from None
    seed = Seed.of_array(array, rule)
    return RawPattern(seed.pattern, size=seed.size)


def write_true_states(pattern: Pattern) -> bytes:
    if pattern.background:
        warn(
            f"An array cannot say that all space round it is state {pattern.background}. Use .rle."
        )
    file = io.BytesIO()
    np.save(file, pattern.to_array(whole_box(pattern)))
    return file.getvalue()

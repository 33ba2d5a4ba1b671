"""NumPy's .npy files, which hold one array [y, x] of states and no rule or position."""

import io
import math

import numpy as np

from cellauto._core.file_formats import RawPattern, Source
from cellauto._core.pattern import Pattern, whole_box
from cellauto._core.rule import Rule
from cellauto._patterns.seeds import Seed
from cellauto._support.errors import CellautoError, warn

extensions = (".npy",)


def recognises(source: Source) -> bool:
    """Whether it starts with NumPy's signature."""
    return source.data.startswith(b"\x93NUMPY")


def read(source: Source, rule: Rule | None = None) -> RawPattern:
    """Read an array. `rule` is the one that will run, which says what floats mean."""
    try:
        _check_header(source.data)
        array = np.load(io.BytesIO(source.data), allow_pickle=False)
    except Exception as error:  # a damaged header raises many kinds
        raise CellautoError(f"the .npy data is damaged or is not plain numbers: {error}") from None
    seed = Seed.of_array(array, rule)
    return RawPattern(seed.pattern, size=seed.size)


def _check_header(data: bytes) -> None:
    """Refuse a shape that is larger than the data, since NumPy allocates whatever is claimed."""
    file = io.BytesIO(data)
    if np.lib.format.read_magic(file) == (1, 0):
        shape, _, _ = np.lib.format.read_array_header_1_0(file)
    else:
        shape, _, _ = np.lib.format.read_array_header_2_0(file)
    if math.prod(max(side, 1) for side in shape) > len(data):
        raise ValueError(f"too little data for the shape {shape}")


def write_true_states(pattern: Pattern) -> bytes:
    """Write what `pattern.to_array()` gives. Unlike other formats, it is not inverted under B0."""
    if pattern.background:
        warn(
            f"An array cannot say that all space round it is state {pattern.background}. Use .rle."
        )
    file = io.BytesIO()
    np.save(file, pattern.to_array(whole_box(pattern)))
    return file.getvalue()

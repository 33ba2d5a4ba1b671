"""Writing all the frames given to `animate` as one NumPy file, with the axes [frame, y, x].

The frames are read twice: once to find the box that holds them all, which fixes the array's shape,
and once to write their cells after the .npy header.
"""

import gzip
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from cellauto._core.pattern import Pattern, common_window
from cellauto._outputs.options import Output
from cellauto._outputs.paths import placeholders_in
from cellauto._simulation.sources import PatternSource
from cellauto._support.files import atomic_write, reporting_write_errors, user_path


def is_stack(output: Output) -> bool:
    """Whether an output is one .npy file, rather than one for each frame."""
    return output.path.lower().endswith((".npy", ".npy.gz")) and not placeholders_in(output.path)


def write_stack(source: PatternSource, output: Output) -> Path:
    """Write the frames in one window that holds them all, and return the file's path.

    They are written one at a time, so that memory does not grow with their number.
    """
    output.require_only(frozenset())  # no option applies to an array, so refuse them all
    path = user_path(output.path)
    window = common_window(_frames_of(source.preview_copy()))
    shape = source.generations + 1, window.height, window.width
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}  # "|u1" is uint8
    is_gzip = output.extension == ".gz"
    with (
        atomic_write(path) as draft,
        reporting_write_errors(path),
        draft.open("wb") as plain,
        gzip.GzipFile("", "wb", fileobj=plain, mtime=0) if is_gzip else nullcontext(plain) as file,
    ):
        np.lib.format.write_array_header_1_0(file, header)
        for frame in _frames_of(source):
            file.write(frame.to_array(window).tobytes())
    return path


def _frames_of(source: PatternSource) -> Iterator[Pattern]:
    for moment in range(source.generations + 1):
        for _ in source.move_to(moment):  # a generator, which moves only as it is consumed
            pass
        yield source.patterns()[0]

"""The style that all plots share, and small helpers for drawing them with matplotlib."""

import io
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from cellauto._core.box import Array
from cellauto._support.plot_library import load_matplotlib

LINE_COLOURS = ("#1b4f9c", "#d9480f", "#2b8a3e", "#9c36b5", "#b08900", "#0c8599", "#495057")
_LARGEST_FLOAT = 1e300  # leaves room for the arithmetic that places the axes


@contextmanager
def plotting() -> Iterator[None]:
    """Draw with matplotlib's default settings, whatever the user's are, but in the user's fonts."""
    matplotlib = load_matplotlib()
    fonts: Any = matplotlib.rcParams.find_all(r"^font\.(family|serif|sans-serif|monospace)$")
    with matplotlib.style.context(["default", fonts]):
        yield


def new_axes(columns: int = 1, size: tuple[float, float] = (8, 4.2)) -> tuple[Any, list[Any]]:
    """Make a figure whose `size` is in inches, with a row of `columns` axes. Return both.

    It avoids pyplot, which is slow to load and keeps state.
    """
    from matplotlib.figure import Figure

    figure = Figure(size, dpi=120, layout="constrained")
    row = list(figure.subplots(1, columns, squeeze=False)[0])
    for axes in row:
        axes.set_prop_cycle(color=LINE_COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e9ecef")
        axes.set_axisbelow(True)
    return figure, row


def png_of(figure: Any) -> bytes:
    """A figure as the content of a PNG file."""
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def escape_mathtext(text: str) -> str:
    """Escape a user's text, so that matplotlib does not read it as mathematics."""
    return text.replace("$", r"\$")


def as_floats(values: Iterable[Any]) -> Array:
    """Numbers ready to plot. None becomes NaN, and an integer too large for a float is clipped."""
    floats = [
        math.nan if value is None else max(min(value, _LARGEST_FLOAT), -_LARGEST_FLOAT)
        for value in values
    ]
    return np.array(floats, float)

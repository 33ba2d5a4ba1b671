"""The look that all plots share."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cellauto._support.plot_library import load_matplotlib

LINE_COLOURS = ("#1b4f9c", "#d9480f", "#2b8a3e", "#9c36b5", "#b08900", "#0c8599", "#495057")


@contextmanager
def plotting() -> Iterator[None]:
    """Draw with matplotlib's own settings, whatever the user's, but in the user's fonts."""
    matplotlib = load_matplotlib()
    fonts: Any = matplotlib.rcParams.find_all(r"^font\.(family|serif|sans-serif|monospace)$")
    with matplotlib.style.context(["default", fonts]):
        yield


def new_axes(columns: int = 1, size: tuple[float, float] = (8, 4.2)) -> tuple[Any, list[Any]]:
    """A figure in the house style. It avoids pyplot, which is slow to load and keeps state."""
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
    figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()


def plain(text: str) -> str:
    """Users' text, kept from being read as mathematics."""
    return text.replace("$", r"\$")

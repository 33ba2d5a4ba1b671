"""Loading matplotlib, which is slow and so is done only when a plot is drawn."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def load_matplotlib() -> Any:
    """Import matplotlib, whatever backend the environment names."""
    # A notebook passes on a backend that may not be installed here, and the import then fails.
    # So the variable is hidden during the import, and applied afterwards if it is valid.
    backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
    try:
        import matplotlib.style
    finally:
        if backend:
            os.environ["MPLBACKEND"] = backend
    if backend:
        with suppress(ValueError):
            matplotlib.rcParams["backend"] = backend
    return matplotlib


def font_file() -> Path:
    """The file of matplotlib's font DejaVu Sans, found without importing matplotlib."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"

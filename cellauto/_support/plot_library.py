"""Getting at matplotlib, which is slow to load and minds its surroundings."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def load_matplotlib() -> Any:
    # A notebook passes on a backend that may not be installed here, and the import then fails.
    backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
    try:
        import matplotlib.style
    finally:
        if backend:
            os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams.update({"backend": backend} if backend else {})
    return matplotlib


def font_file() -> Path:
    """DejaVu Sans, which it brings along, found without loading it."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"

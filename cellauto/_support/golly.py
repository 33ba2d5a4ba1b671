"""Finding an installed Golly, for its pattern collection and its rule files."""

import os
import shutil
from pathlib import Path

from cellauto._support.errors import CellautoError
from cellauto._support.files import no_such_file

_SYSTEM_FOLDERS = "/usr/share/golly", "/usr/local/share/golly", "/opt/homebrew/share/golly"
_EXTENSIONS = "", ".rle", ".mc", ".gz", ".rle.gz", ".mc.gz", ".mcl", ".lif"


def golly_folder() -> Path | None:
    """The folder that holds Golly's Patterns and Rules. GOLLY_DIR overrides the search."""
    chosen = os.environ.get("GOLLY_DIR")
    places = [Path(chosen)] if chosen else _likely_places()
    return next((place for place in places if (place / "Patterns").is_dir()), None)


def _likely_places() -> list[Path]:
    places = [Path(place) for place in _SYSTEM_FOLDERS]
    if program := shutil.which("golly"):
        places.append(Path(program).resolve().parent)
    for programs in ("/Applications", os.environ.get("PROGRAMFILES")):
        if programs:
            places += sorted(Path(programs).glob("[Gg]olly*"))
    return places


def golly_pattern(name: str) -> Path:
    """The file that `golly:NAME` stands for. The extension may be left out."""
    folder = golly_folder()
    if folder is None:
        raise CellautoError(
            f"golly:{name} is in Golly's pattern collection, and Golly was not found. Install it "
            "(`apt install golly`, or from golly.sourceforge.io) and, if it is in an unusual "
            "place, set GOLLY_DIR to the folder that holds its Patterns folder."
        )
    path = folder / "Patterns" / name.replace("\\", "/").lstrip("/").removeprefix("Patterns/")
    for extension in _EXTENSIONS:
        file = Path(f"{path}{extension}")
        if os.path.isfile(file):
            return file
    raise no_such_file(path)

"""Finding an installed Golly, for its pattern collection and its rule files."""

import os
import shutil
from pathlib import Path

from cellauto._support.errors import CellautoError
from cellauto._support.files import no_such_file

_USUAL_PLACES = ("/usr/share/golly", "/usr/local/share/golly", "/opt/homebrew/share/golly")


def golly_folder() -> Path | None:
    """The folder that holds Golly's Patterns and Rules. GOLLY_DIR overrides the search."""
    if chosen := os.environ.get("GOLLY_DIR"):
        places = [Path(chosen)]
    else:
        places = [Path(place) for place in _USUAL_PLACES]
        places += [Path(program).resolve().parent for program in [shutil.which("golly")] if program]
        for programs in ("/Applications", os.environ.get("PROGRAMFILES")):
            places += sorted(Path(programs).glob("[Gg]olly*")) if programs else []
    return next((place for place in places if (place / "Patterns").is_dir()), None)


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
    for extension in ("", ".rle", ".mc", ".gz", ".rle.gz", ".mc.gz", ".mcl", ".lif"):
        if os.path.isfile(found := Path(f"{path}{extension}")):
            return found
    raise no_such_file(path)

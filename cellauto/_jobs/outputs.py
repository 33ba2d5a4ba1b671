"""Checking the outputs that a job's file lists, and placing them in the output folder."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from cellauto._outputs.kinds import find_exporter, find_kind
from cellauto._outputs.options import Output
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError
from cellauto._support.files import user_path

_LONGEST_PATH = 4000  # characters
_EXTENSION_THEN_SEPARATOR = r"\.\w{2,4}\s*[,;]"  # as in "a.gif, b.png"


def check_and_locate_outputs(
    outputs: Sequence[Output], document: Document, out_dir: Path, check: Callable[[Output], object]
) -> list[Output]:
    """Check each output with `check`, and return them all with their paths under `out_dir`."""
    located: dict[Path, Output] = {}
    for index, output in enumerate(outputs):
        with document.at("outputs", index, "path"):
            check_name(output.path)
            check(output)
            path = path_in(out_dir, output.path, document.is_trusted("outputs", index, "path"))
            if path.resolve() in located:
                raise CellautoError(
                    f"{output.path} is listed twice. Give each output its own name."
                )
        located[path.resolve()] = output.changed(path=str(path))
    return list(located.values())


def check_name(name: str) -> None:
    """Refuse text that cannot be the path of one file."""
    if "\0" in name or len(name) > _LONGEST_PATH:
        raise CellautoError("this cannot be the name of a file.")
    if re.search(_EXTENSION_THEN_SEPARATOR, name):
        raise CellautoError(f"this looks like several files. Write [{name}].")


def path_in(out_dir: Path, name: str, trusted: bool) -> Path:
    """Join an output's name to the output folder.

    Only a `trusted` name, such as one that the user typed, may lead out of that folder. An
    experiment file may come from a stranger, and must not be able to write anywhere else.
    """
    folder = user_path(out_dir)
    path = folder / user_path(name)
    if not trusted and not path.resolve().is_relative_to(folder.resolve()):
        raise CellautoError(
            f"{name} lies outside the output folder. Use a path within it, and "
            "choose the folder with --out-dir."
        )
    return path


def check_sweep_output(output: Output) -> None:
    """Refuse an output that is neither a sweep's own nor one that a run's sink can write."""
    if kind := find_kind("sweep", output.extension):
        if not kind.takes_all(output):
            raise CellautoError("a sweep's .csv, .html atlas and .png plot take no options.")
    elif find_exporter(output.extension) is None:
        raise CellautoError(
            "a sweep writes a .csv, an .html atlas, a .png plot, or a film such as a .gif."
        )


def check_search_output(output: Output) -> None:
    """Refuse an output that a search cannot write."""
    kind = find_kind("search", output.extension)
    if kind is None or not kind.takes_all(output):
        raise CellautoError(
            "a search writes a .csv or an .html page, with no options. The page plays each find."
        )

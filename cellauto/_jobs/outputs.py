"""Where an experiment's outputs go."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from cellauto._outputs.options import Output
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError
from cellauto._support.files import user_path
from cellauto._support.registry import EXPORTERS

_DOCUMENTS = ".csv", ".html", ".png"


def located_outputs(
    outputs: Sequence[Output], document: Document, out_dir: Path, check: Callable[[Output], object]
) -> list[Output]:
    """The outputs with their folder. A file from a stranger may write nowhere else."""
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
    if "\0" in name or len(name) > 4000:
        raise CellautoError("this cannot be the name of a file.")
    if re.search(r"\.\w{2,4}\s*[,;]", name):
        raise CellautoError(f"this looks like several files. Write [{name}].")


def path_in(out_dir: Path, name: str, trusted: bool) -> Path:
    path = (out_dir := user_path(out_dir)) / user_path(name)
    if not trusted and not path.resolve().is_relative_to(out_dir.resolve()):
        raise CellautoError(
            f"{name} lies outside the output folder. Use a path within it, and "
            "choose the folder with --out-dir."
        )
    return path


def check_sweep_output(output: Output) -> None:
    if output.extension in _DOCUMENTS and output.settings():
        raise CellautoError("a sweep's .csv, .html atlas and .png plot take no options.")
    if output.extension not in _DOCUMENTS and EXPORTERS.find(output.extension) is None:
        raise CellautoError(
            "a sweep writes a .csv, an .html atlas, a .png plot, or a film such as a .gif."
        )


def check_search_output(output: Output) -> None:
    if output.extension not in (".csv", ".html") or output.settings():
        raise CellautoError(
            "a search writes a .csv or an .html page, with no options. The page plays each find."
        )

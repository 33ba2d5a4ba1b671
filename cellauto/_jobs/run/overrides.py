"""Laying the command line's flags over an experiment file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cellauto._jobs.keys import set_key
from cellauto._jobs.run.model import Experiment
from cellauto._outputs.options import FILM_EXTENSIONS, FILM_OPTIONS, STILL_EXTENSIONS
from cellauto._outputs.paths import blanks_in
from cellauto._rules.spelling import split_spelling
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, Place, errors_at, short_repr
from cellauto._support.fields import as_list

_SUITED: dict[str, Sequence[str]] = {
    **dict.fromkeys(FILM_OPTIONS, FILM_EXTENSIONS),
    "every": (*FILM_EXTENSIONS, ".csv"),
    "max_bytes": (*FILM_EXTENSIONS, ".png"),
    "sheet": STILL_EXTENSIONS,
}
_PLACES = {"grid": ("grid", "size"), "edges": ("grid", "edges")}
# The flags for soups, and the keys that each takes out of them.
_REPLACES = {"density": ["shares"], "shares": ["density", "states"], "symmetry": []}


def apply_flags(
    document: Document,
    flags: Mapping[str, Any],
    outputs: Sequence[str] = (),
    looks: Mapping[str, Any] | None = None,
    assignments: Iterable[str] = (),
) -> None:
    """`flags` and `looks`, which are options of outputs, go by name. Each beats the file."""
    if not isinstance(data := document.data, dict):
        return  # checking will say so
    if rule := flags.get("rule"):
        with errors_at("--rule"):
            suffixed = bool(split_spelling(rule).suffix)
        for key in ("rules", "neighbourhood", *["grid"] * suffixed):  # those went with the old rule
            data.pop(key, None)
    grid = data.get("grid") if "edges" in flags else None
    if isinstance(grid, dict) and str(grid.get("edges", "wrap")).lower() != flags["edges"].lower():
        data["grid"] = {key: grid[key] for key in grid.keys() - {"twist", "shift"}}
    for name, value in flags.items():
        if name not in _REPLACES:
            set_key(document, Experiment, _PLACES.get(name, (name,)), value, flag_for(name))
            continue
        for soup in _soups(data, name):
            set_key(document, Experiment, (*soup, name), value, flag_for(name))
            for other in set(_REPLACES[name]) - flags.keys():
                set_key(document, Experiment, (*soup, other), None, flag_for(name))
    if outputs:
        own = _outputs_in(data)
        data["outputs"] = [_options_for(path, own) | {"path": path} for path in outputs]
        for index, path in enumerate(outputs):
            set_key(document, Experiment, ("outputs", index, "path"), path, "-o")
    for option, value in (looks or {}).items():
        for index in _outputs_for(option, data):
            set_key(document, Experiment, ("outputs", index, option), value, flag_for(option))
    for assignment in assignments:
        _assign(document, assignment)


def flag_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _soups(data: dict[str, Any], flag: str) -> list[Place]:
    places: list[Place] = [
        ("seed", index, "soup")
        for index, item in enumerate(as_list(data.get("seed")))
        if ("soup" in item if isinstance(item, dict) else str(item).lower() == "soup")
    ]
    if not places:
        raise CellautoError(f"--{flag} is for soups, and this seed has none.")
    return places


def _outputs_in(data: dict[str, Any]) -> list[dict[str, Any]]:
    return [x if isinstance(x, dict) else {"path": x} for x in as_list(data.get("outputs") or [])]


def _options_for(path: str, own: list[dict[str, Any]]) -> dict[str, Any]:
    """The file's own output that `-o` means: the one of that name, or the first of its kind."""
    for item in own:
        if Path(str(item.get("path"))) == Path(path):
            return item
    extension = _extension({"path": path})
    alike = [item for item in own if _extension(item) == extension and "plot" not in item]
    plain = [item for item in alike if "view" not in item]
    return next(iter(plain + alike), {})


def _outputs_for(option: str, data: dict[str, Any]) -> list[int]:
    kinds = _SUITED.get(option, (*FILM_EXTENSIONS, *STILL_EXTENSIONS))

    def suits(item: dict[str, Any]) -> bool:
        series = option == "every" and "generation" in blanks_in(str(item.get("path")))
        return (series or _extension(item) in kinds) and "plot" not in item

    if not (suited := [index for index, item in enumerate(_outputs_in(data)) if suits(item)]):
        raise CellautoError(
            f"{flag_for(option)} needs an output to apply to, of one of these kinds: "
            f"{', '.join(kinds)}. Add one, like -o run{kinds[0]}."
        )
    return suited


def _extension(output: dict[str, Any]) -> str:
    return Path(str(output.get("path"))).suffix.lower()


def _assign(document: Document, assignment: str) -> None:
    key, equals, text = map(str.strip, assignment.partition("="))
    if not (key and equals and text):
        raise CellautoError(
            f"--set {short_repr(assignment)}: give KEY=VALUE, as in --set seed.soup.density=0.3."
        )
    flag = f"--set {key}"
    # Only what is plainly YAML is read as YAML, so that rules and titles need no quotes.
    is_yaml = text[0] in "[{'\"" or text in ("null", "~")
    value = Document.parse(f"value: {text}", flag).data["value"] if is_yaml else text
    dotted = re.sub(r"\[([0-9]+)\]", r".\1", key)  # as messages write an item
    set_key(document, Experiment, dotted.split("."), value, flag)

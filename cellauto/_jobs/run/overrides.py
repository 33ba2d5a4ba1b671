"""Laying the flags of `cellauto run` over an experiment file, before the file is checked.

Each flag becomes a change to the document's keys. The document remembers which flag made each
change, so that an error in the value names the flag and not a line of the file.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cellauto._jobs.keys import set_key
from cellauto._jobs.run.model import Experiment
from cellauto._outputs.kinds import KINDS
from cellauto._outputs.options import TIMING_OPTIONS
from cellauto._outputs.paths import placeholders_in
from cellauto._rules.spelling import split_spelling
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, Place, errors_at, short_repr
from cellauto._support.fields import as_list

# The flags that do not set a top-level key of their own name.
_NESTED_KEYS = {"grid": ("grid", "size"), "edges": ("grid", "edges")}
# The flags that set a key of every soup, and the keys that each takes out of those soups.
# `shares` gives each state's share of the cells, and cannot be combined with `density` or `states`.
_SOUP_FLAGS = {"density": ["shares"], "shares": ["density", "states"], "symmetry": []}


def apply_flags(
    document: Document,
    flags: Mapping[str, Any],
    outputs: Sequence[str] = (),
    output_options: Mapping[str, Any] | None = None,
    assignments: Iterable[str] = (),
) -> None:
    """Change a document as the command line asks. Each argument overrides those before it.

    `flags` are the experiment's own keys, such as `rule`, and `outputs` are the paths given to
    `-o`. `output_options`, such as `fps`, go to each output that they suit. `assignments` are the
    KEY=VALUE texts of `--set`.
    """
    data = document.data
    if not isinstance(data, dict):
        return  # checking the document will say so
    _drop_outdated_keys(data, flags)
    for name, value in flags.items():
        if name in _SOUP_FLAGS:
            _set_in_soups(document, name, flags)
        else:
            set_key(document, Experiment, _NESTED_KEYS.get(name, (name,)), value, flag_for(name))
    if outputs:
        _replace_outputs(document, outputs)
    for option, value in (output_options or {}).items():
        for index in _outputs_suited_to(option, data):
            set_key(document, Experiment, ("outputs", index, option), value, flag_for(option))
    for assignment in assignments:
        _assign(document, assignment)


def flag_for(name: str) -> str:
    """The flag for a key, such as --random-seed for `random_seed`."""
    return f"--{name.replace('_', '-')}"


def _drop_outdated_keys(data: dict[str, Any], flags: Mapping[str, Any]) -> None:
    """Remove the keys that went with a rule, or with edges, that a flag replaces."""
    if rule := flags.get("rule"):
        with errors_at("--rule"):
            names_grid = bool(split_spelling(rule).suffix)  # as in B3/S23:T64,64
        data.pop("rules", None)
        data.pop("neighbourhood", None)
        if names_grid:
            data.pop("grid", None)
    grid = data.get("grid")
    if "edges" in flags and isinstance(grid, dict):
        old_edges = str(grid.get("edges", "wrap"))
        if old_edges.lower() != flags["edges"].lower():
            data["grid"] = {key: grid[key] for key in grid if key not in ("twist", "shift")}


def _set_in_soups(document: Document, name: str, flags: Mapping[str, Any]) -> None:
    """Set one flag's value in every soup of the seed, and remove the keys that clash with it."""
    seed = as_list(document.data.get("seed"))
    soups: list[Place] = [
        ("seed", index, "soup") for index, item in enumerate(seed) if _is_soup(item)
    ]
    if not soups:
        raise CellautoError(f"--{name} is for soups, and this seed has none.")
    for soup in soups:
        set_key(document, Experiment, (*soup, name), flags[name], flag_for(name))
        for replaced in _SOUP_FLAGS[name]:
            if replaced not in flags:
                set_key(document, Experiment, (*soup, replaced), None, flag_for(name))


def _is_soup(item: Any) -> bool:
    return "soup" in item if isinstance(item, dict) else str(item).lower() == "soup"


def _listed_outputs(data: dict[str, Any]) -> list[dict[str, Any]]:
    """The document's outputs, each as a mapping. They have not been checked yet."""
    items = as_list(data.get("outputs") or [])
    return [item if isinstance(item, dict) else {"path": item} for item in items]


def _replace_outputs(document: Document, paths: Sequence[str]) -> None:
    listed = _listed_outputs(document.data)
    document.data["outputs"] = [_inherited_options(path, listed) | {"path": path} for path in paths]
    for index, path in enumerate(paths):
        set_key(document, Experiment, ("outputs", index, "path"), path, "-o")


def _inherited_options(path: str, listed: list[dict[str, Any]]) -> dict[str, Any]:
    """The options that a path given to `-o` takes from the outputs that the file lists, if any.

    They come from the output with the same path, or else from the first with the same extension
    that is not a plot. Outputs with a `view`, which shows something other than the run, come last.
    """
    for item in listed:
        if Path(str(item.get("path"))) == Path(path):
            return item
    extension = Path(path).suffix.lower()
    alike = [item for item in listed if _extension_of(item) == extension and "plot" not in item]
    without_view = [item for item in alike if "view" not in item]
    return next(iter(without_view + alike), {})


def _outputs_suited_to(option: str, data: dict[str, Any]) -> list[int]:
    """The indices of the outputs that an option's flag applies to. It never applies to a plot."""
    extensions = _extensions_suited_to(option)
    suited = []
    for index, item in enumerate(_listed_outputs(data)):
        # A path such as frame-{generation}.png writes many stills, so timing options apply to it.
        is_series = "generation" in placeholders_in(str(item.get("path")))
        suits = _extension_of(item) in extensions or (is_series and option in TIMING_OPTIONS)
        if suits and "plot" not in item:
            suited.append(index)
    if not suited:
        raise CellautoError(
            f"{flag_for(option)} needs an output to apply to, of one of these kinds: "
            f"{', '.join(extensions)}. Add one, like -o run{extensions[0]}."
        )
    return suited


def _extensions_suited_to(option: str) -> list[str]:
    # A still takes `every` too, but --every is meant for the frames or rows of the other outputs.
    roles = ("film", "table") if option in TIMING_OPTIONS else ("film", "still", "table")
    kinds = [kind for kind in KINDS["run"] if kind.role in roles and option in (kind.options or ())]
    return [extension for kind in kinds for extension in kind.extensions.split()]


def _extension_of(output: dict[str, Any]) -> str:
    return Path(str(output.get("path"))).suffix.lower()


def _assign(document: Document, assignment: str) -> None:
    """Carry out one `--set KEY=VALUE`."""
    key, equals, text = map(str.strip, assignment.partition("="))
    if not (key and equals and text):
        raise CellautoError(
            f"--set {short_repr(assignment)}: give KEY=VALUE, as in --set seed.soup.density=0.3."
        )
    flag = f"--set {key}"
    # Only what is plainly YAML is read as YAML, so that rules and titles need no quotes.
    is_yaml = text[0] in "[{'\"" or text in ("null", "~")
    value = Document.parse(f"value: {text}", flag).data["value"] if is_yaml else text
    dotted = re.sub(r"\[([0-9]+)\]", r".\1", key)  # messages write an item as outputs[0]
    set_key(document, Experiment, dotted.split("."), value, flag)

"""Lists of the things that have names: what `ca.catalogue` returns and `cellauto list` shows.

Each list imports only what it needs, so that asking for one does not load the whole package.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cellauto._support.errors import CellautoError, short_repr, suggestion

_Records = list[dict[str, Any]]


def catalogue(kind: str) -> list[dict[str, Any]]:
    """List the things of one kind that have names, as `cellauto list KIND --json` does.

    `kind` is "rules", "patterns", "palettes", "engines", "measures", "examples" or
    "neighbourhoods". Each record has a "name". What plugins add is included.
    """
    name = str(kind).lower().replace("neighbor", "neighbour")
    if name not in _LISTS:
        raise CellautoError(f"there is no list of {short_repr(kind)}. {suggestion(name, _LISTS)}")
    return _LISTS[name]()


def _rules() -> _Records:
    from cellauto._rules.catalogue import named_rules

    fields = "name", "rule", "character", "aliases", "family", "density", "seed", "shares"
    return [_record(entry, fields) for entry in named_rules()]


def _patterns() -> _Records:
    from cellauto._patterns.catalogue import named_patterns

    fields = "name", "kind", "period", "lifespan", "credit", "aliases"
    return [_record(entry, fields) for entry in named_patterns()]


def _record(entry: object, fields: tuple[str, ...]) -> dict[str, Any]:
    """Some fields of a catalogue entry, copied so that the caller cannot change the entry."""
    record = {field: getattr(entry, field) for field in fields}
    for field, value in record.items():
        if isinstance(value, list | tuple):
            record[field] = list(value)
        elif isinstance(value, dict):
            record[field] = dict(value)
    return record


def _palettes() -> _Records:
    from cellauto._core.palettes import PALETTES

    return [{"name": name, "character": palette.character} for name, palette in PALETTES.items()]


def _engines() -> _Records:
    from cellauto._support.registry import ENGINES

    return [{"name": name, "about": _summary(engine)} for name, engine in ENGINES.items()]


def _measures() -> _Records:
    from cellauto._support.registry import MEASURES

    return [{"name": name, "about": _summary(measure)} for name, measure in MEASURES.items()]


def _summary(documented: object) -> str:
    """The first line of its docstring."""
    return (documented.__doc__ or "").strip().partition("\n")[0]


def _neighbourhoods() -> _Records:
    from cellauto._core.neighbourhood import Neighbourhood
    from cellauto._support.registry import NEIGHBOURHOODS

    return [
        {"name": name, "count at radius 2": Neighbourhood.named(name, 2).size}
        for name in NEIGHBOURHOODS.names()
    ]


def _examples() -> _Records:
    from cellauto._jobs.opening import examples

    return [_job_file(path) if path.suffix == ".yaml" else _script(path) for path in examples()]


def _job_file(path: Path) -> dict[str, Any]:
    from cellauto._jobs.kinds import job_kind
    from cellauto._support.document import Document

    document = Document.read(path)
    kind = job_kind(document)
    verb = "run" if kind == "study" else kind
    title = document.data.get("title")
    return {"name": path.name, "title": title, "command": f"cellauto {verb} {path.name}"}


def _script(path: Path) -> dict[str, Any]:
    """An example in Python. Its title is its first line, which starts its docstring."""
    first_line = path.read_text("utf-8").partition("\n")[0]
    return {"name": path.name, "title": first_line.strip('"'), "command": f"python {path}"}


_LISTS: dict[str, Callable[[], _Records]] = {
    "rules": _rules,
    "patterns": _patterns,
    "palettes": _palettes,
    "engines": _engines,
    "measures": _measures,
    "examples": _examples,
    "neighbourhoods": _neighbourhoods,
}

"""`cellauto list`."""

import re

import click

from cellauto._cli import options
from cellauto._cli.console import print_json, print_table, reporting
from cellauto._cli.options import Command
from cellauto._support.errors import CellautoError, short_repr, suggestion

Rows = list[dict[str, object]]


@click.command("list", cls=Command)
@click.argument("kind")
@options.json_flag
def list_(kind: str, as_json: bool) -> None:
    """List the things that have names.

    KIND is rules, patterns, palettes, engines, measures, examples or neighbourhoods.
    """
    with reporting():
        if (name := kind.lower().replace("neighbor", "neighbour")) not in _LISTS:
            raise CellautoError(
                f"there is no list of {short_repr(kind)}. {suggestion(name, _LISTS)}"
            )
        rows = _LISTS[name]()
    if as_json:
        print_json(rows)
    else:
        shown = [
            key for key in rows[0] if key not in ("aliases", "family", "density", "seed", "shares")
        ]
        print_table(shown, ([row[key] or "" for key in shown] for row in rows))


def _fields(entry: object, *names: str) -> dict[str, object]:
    return {name: getattr(entry, name) for name in names}


def _rules() -> Rows:
    from cellauto._rules.catalogue import named_rules

    names = "name", "rule", "character", "aliases", "family", "density", "seed", "shares"
    return [_fields(entry, *names) for entry in named_rules()]


def _patterns() -> Rows:
    from cellauto._patterns.catalogue import named_patterns

    names = "name", "kind", "period", "lifespan", "credit", "aliases"
    return [_fields(entry, *names) for entry in named_patterns()]


def _palettes() -> Rows:
    from cellauto._core.palettes import PALETTES

    return [{"name": name, "character": palette.character} for name, palette in PALETTES.items()]


def _first_line(part: object) -> str:
    return (part.__doc__ or "").strip().partition("\n")[0]


def _engines() -> Rows:
    from cellauto._support.registry import ENGINES

    return [{"name": name, "about": _first_line(engine)} for name, engine in ENGINES.items()]


def _measures() -> Rows:
    from cellauto._support.registry import MEASURES

    return [{"name": name, "about": _first_line(measure)} for name, measure in MEASURES.items()]


def _neighbourhoods() -> Rows:
    from cellauto._core.neighbourhood import Neighbourhood
    from cellauto._support.registry import NEIGHBOURHOODS

    return [
        {"name": name, "count at radius 2": Neighbourhood.named(name, 2).size}
        for name in NEIGHBOURHOODS.names()
    ]


def _examples() -> Rows:
    from cellauto._jobs.sources import examples

    rows: Rows = []
    for path in examples():
        text = path.read_text("utf-8")
        title = re.search(r'^(?:title: *|""")"?(.*?)"*$', text, re.MULTILINE)
        verb = next((job for job in ("sweep", "search") if f"\n{job}:" in text), "run")
        command = f"cellauto {verb} {path.name}" if path.suffix == ".yaml" else f"python {path}"
        rows.append({"name": path.name, "title": title and title[1], "command": command})
    return rows


_LISTS = {
    "rules": _rules,
    "patterns": _patterns,
    "palettes": _palettes,
    "engines": _engines,
    "measures": _measures,
    "examples": _examples,
    "neighbourhoods": _neighbourhoods,
}

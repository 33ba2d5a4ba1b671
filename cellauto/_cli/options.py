"""Options that several commands share. Numbers come as text, so that 1e6 and 2^20 work."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cellauto._analysis.classify.settings import USUAL
from cellauto._support.limits import DEFAULT_MEMORY

WORLD, SOUPS, FILES, MACHINE = "World", "Soups", "Outputs", "Machine"  # sections of --help


class _Option(click.Option):
    def __init__(self, *arguments: Any, section: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


class Command(click.Command):
    """Lists its options in sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(row)
        for name, rows in sections.items():
            with formatter.section(name):
                formatter.write_dl(rows)


Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def option(section: str, usage: str, help_text: str, **settings: Any) -> Decorator:
    """`usage` is its names and then what it takes, as in "--generations -n N"."""
    *names, takes = usage.split()
    return click.option(
        *names, cls=_Option, section=section, metavar=takes, help=help_text, **settings
    )


def switch(section: str, name: str, help_text: str) -> Decorator:
    """It is None unless it is typed."""
    return click.option(
        name, cls=_Option, section=section, is_flag=True, default=None, help=help_text
    )


def outputs(help_text: str) -> Decorator:
    return option(FILES, "--output -o FILE", f"{help_text} Repeatable.", multiple=True)


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed."""
    return {name: value for name, value in values.items() if value is not None}


json_flag = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."
)
out_dir = option(
    FILES, "--out-dir FOLDER", "Where outputs go. Default: here.", type=Path, default=Path()
)
memory = option(
    MACHINE, "--memory SIZE", f"Memory cap. Default: {DEFAULT_MEMORY}.", default=DEFAULT_MEMORY
)
rule = option("Options", "--rule RULE", "Default: its own, or Life.")
engine = option(MACHINE, "--engine NAME", "See 'cellauto list engines'.")
workers = option(MACHINE, "--workers N", "Processes to share runs. Default: one a core.", type=int)
scheduler = option(MACHINE, "--scheduler ADDRESS", "Share them on this Dask cluster.")
length = option(SOUPS, "--generations -n N", f"Default: {USUAL.generations}.")
soups = option(SOUPS, "--soups N", f"Soups for each rule. Default: {USUAL.soups}.")

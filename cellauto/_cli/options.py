"""The options that several commands share, and the sections in which `--help` lists them.

Most numbers are passed on as text, and read as in a YAML file, so that 1e6 and 2^20 work.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cellauto._analysis.classify.settings import DEFAULT_SETTINGS
from cellauto._support.limits import DEFAULT_MEMORY

# The sections of --help.
WORLD = "World"
SOUPS = "Soups"
FILES = "Outputs"
MACHINE = "Machine"
GENERAL = "Options"

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class _SectionedOption(click.Option):
    """An option that knows its section of `--help`."""

    def __init__(self, *arguments: Any, section: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


class SectionedCommand(click.Command):
    """A command whose `--help` lists its options in sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if not isinstance(parameter, click.Option):
                continue
            if row := parameter.get_help_record(ctx):
                section = getattr(parameter, "section", GENERAL)
                sections.setdefault(section, []).append(row)
        for section, rows in sections.items():
            with formatter.section(section):
                formatter.write_dl(rows)


def option(section: str, usage: str, help_text: str, **settings: Any) -> Decorator:
    """Declare an option that takes a value, with a `usage` such as "--generations -n N"."""
    *names, metavar = usage.split()
    return click.option(
        *names, cls=_SectionedOption, section=section, metavar=metavar, help=help_text, **settings
    )


def switch(section: str, name: str, help_text: str) -> Decorator:
    """Declare an option that takes no value. It is True if typed, and otherwise None."""
    return click.option(
        name, cls=_SectionedOption, section=section, is_flag=True, default=None, help=help_text
    )


def outputs(help_text: str) -> Decorator:
    """Declare `-o FILE`, which may be repeated."""
    return option(FILES, "--output -o FILE", f"{help_text} Repeatable.", multiple=True)


def typed_flags(values: dict[str, Any]) -> dict[str, Any]:
    """Keep only the options that the user typed."""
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
rule = option(GENERAL, "--rule RULE", "The rule to run. Default: the pattern's own, or Life.")
engine = option(
    MACHINE, "--engine NAME", "The engine that steps the cells. See 'cellauto list engines'."
)
workers = option(
    MACHINE,
    "--workers N",
    "How many processes share the work. Default: one for each core.",
    type=int,
)
scheduler = option(
    MACHINE, "--scheduler ADDRESS", "Share the work on the Dask cluster at this address."
)
soup_generations = option(
    SOUPS,
    "--generations -n N",
    f"How long each soup runs. Default: {DEFAULT_SETTINGS.generations}.",
)
soups = option(SOUPS, "--soups N", f"Soups for each rule. Default: {DEFAULT_SETTINGS.soups}.")

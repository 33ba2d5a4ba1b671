"""Printing, for every command: facts, tables, JSON, warnings and errors."""

from __future__ import annotations

import dataclasses
import json
import logging
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from cellauto._support.errors import CellautoError, CellautoWarning, RunError
from cellauto._support.interrupts import signals_as_interrupts

if TYPE_CHECKING:
    from rich.console import Console

_PIPED_WIDTH = 200  # columns that a table may fill when it is not going to a terminal
_RUN_FAILED = 1  # exit statuses
_BAD_INPUT = 2
_INTERRUPTED = 130


def rich_console(stderr: bool = False) -> Console:
    """A Rich console that reads no markup, so that users' text stays text."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def printable(text: str) -> str:
    """Replace control characters with spaces, so that a file cannot command the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def print_error(message: object) -> None:
    """Print a message on stderr, after a red "Error:"."""
    _print_labelled("Error", "red", message)


def _print_warning(message: object, *_: Any, **__: Any) -> None:
    """Stands in for `warnings.showwarning`, and leaves out the file and line."""
    _print_labelled("Warning", "yellow", message)


def _print_labelled(label: str, colour: str, message: object) -> None:
    click.echo(click.style(f"{label}: ", colour, bold=True) + printable(str(message)), err=True)


def public_fields(item: Any) -> dict[str, Any]:
    """The fields of a dataclass whose names have no leading underscore."""
    names = (field.name for field in dataclasses.fields(item))
    return {name: getattr(item, name) for name in names if not name.startswith("_")}


def print_json(value: Any) -> None:
    """Print one line of JSON, in which a dataclass appears as its public fields."""
    click.echo(json.dumps(value, default=public_fields))


def print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Print aligned columns, the first in bold. Long cells wrap rather than being cut."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for index, heading in enumerate(headings):
        table.add_column(heading, style="bold" if index == 0 else None, overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    rich_console().print(table)


def print_facts(facts: Iterable[tuple[str, object]]) -> None:
    """Print a line for each (label, value) pair, with the values aligned."""
    for label, value in facts:
        click.echo(click.style(f"{label:<12}", dim=True) + printable(str(value)))


class _NoticeHandler(logging.Handler):
    """Prints the package's log messages, such as "compiling", on stderr."""

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@contextmanager
def report_errors() -> Iterator[None]:
    """Turn errors into a message and an exit status, and warnings into plain lines."""
    logger = logging.getLogger("cellauto")
    handler = _NoticeHandler()
    logger.addHandler(handler)
    try:
        with signals_as_interrupts(), warnings.catch_warnings():
            warnings.simplefilter("default", CellautoWarning)
            warnings.showwarning = _print_warning
            yield
    except CellautoError as error:
        print_error(error)
        status = _RUN_FAILED if isinstance(error, RunError) else _BAD_INPUT
        raise click.exceptions.Exit(status) from None
    except MemoryError:
        print_error("the machine ran out of memory. Try a smaller grid or pattern.")
        raise click.exceptions.Exit(_RUN_FAILED) from None
    except KeyboardInterrupt as interrupt:
        _print_labelled("Stopped", "yellow", str(interrupt) or "earlier files are unharmed.")
        raise click.exceptions.Exit(_INTERRUPTED) from None
    finally:
        logger.removeHandler(handler)

"""What every command prints with: facts, tables, JSON, warnings and errors."""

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


def console(stderr: bool = False) -> Console:
    """A console that takes no markup, so that users' text stays text."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 200
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def printable(text: str) -> str:
    """Without the control characters by which a file could command the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def complain(label: str, colour: str, message: object) -> None:
    click.echo(click.style(f"{label}: ", colour, bold=True) + printable(str(message)), err=True)


def public_fields(item: Any) -> dict[str, Any]:
    public = (field.name for field in dataclasses.fields(item) if field.name[0] != "_")
    return {name: getattr(item, name) for name in public}


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, default=public_fields))


def print_table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for index, heading in enumerate(headings):
        table.add_column(heading, style="bold" if index == 0 else None, overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    console().print(table)


def print_facts(facts: Iterable[tuple[str, object]]) -> None:
    for name, value in facts:
        click.echo(click.style(f"{name:<12}", dim=True) + printable(str(value)))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@contextmanager
def reporting() -> Iterator[None]:
    """Turn errors into a message and an exit status, and warnings into plain lines."""
    notices = _Notices()
    logging.getLogger("cellauto").addHandler(notices)
    try:
        with signals_as_interrupts(), warnings.catch_warnings():
            warnings.simplefilter("default", CellautoWarning)
            warnings.showwarning = lambda message, *_, **__: complain("Warning", "yellow", message)
            yield
    except CellautoError as error:
        complain("Error", "red", error)
        raise click.exceptions.Exit(1 if isinstance(error, RunError) else 2) from None
    except MemoryError:
        complain("Error", "red", "the machine ran out of memory. Try a smaller grid or pattern.")
        raise click.exceptions.Exit(1) from None
    except KeyboardInterrupt as stop:
        complain("Stopped", "yellow", str(stop) or "earlier files are unharmed.")
        raise click.exceptions.Exit(130) from None
    finally:
        logging.getLogger("cellauto").removeHandler(notices)

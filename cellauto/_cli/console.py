"""What every command shares: errors, warnings, progress and JSON."""

from __future__ import annotations

import dataclasses
import json
import logging
import signal
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cellauto._errors import CellautoError, CellautoWarning, RunError

if TYPE_CHECKING:
    from rich.console import Console

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]

_BAR_AFTER = 0.5  # seconds
_LINE_EVERY = 5.0  # seconds, where there is no terminal to draw a bar on


def option(panel: str, metavar: str, help_text: str, *names: str) -> Any:
    return typer.Option(
        *names, metavar=metavar, help=help_text, rich_help_panel=panel, show_default=False
    )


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
    typer.echo(typer.style(f"{label}: ", colour, bold=True) + printable(str(message)), err=True)


def print_json(value: Any) -> None:
    def plain(item: Any) -> Any:
        public = (field.name for field in dataclasses.fields(item) if field.name[0] != "_")
        return {name: getattr(item, name) for name in public}

    print(json.dumps(value, default=plain))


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
        typer.echo(typer.style(f"{name:<12}", dim=True) + printable(str(value)))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        typer.echo(record.getMessage(), err=True)


@contextmanager
def reporting() -> Iterator[None]:
    """Turn errors into a message and an exit status, and warnings into plain lines."""
    notices = _Notices()
    logging.getLogger("cellauto").addHandler(notices)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", CellautoWarning)
            warnings.showwarning = lambda message, *_, **__: complain("Warning", "yellow", message)
            yield
    except CellautoError as error:
        complain("Error", "red", error)
        raise typer.Exit(1 if isinstance(error, RunError) else 2) from None
    except MemoryError:
        complain("Error", "red", "the machine ran out of memory. Try a smaller grid or pattern.")
        raise typer.Exit(1) from None
    except KeyboardInterrupt as stop:
        complain("Stopped", "yellow", str(stop) or "earlier files are unharmed.")
        raise typer.Exit(130) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
        logging.getLogger("cellauto").removeHandler(notices)


class ProgressBar:
    """Shows on stderr, and only once the work has proved long."""

    def __init__(self) -> None:
        self._due = time.monotonic() + (_BAR_AFTER if sys.stderr.isatty() else _LINE_EVERY)
        self._bar: Any = None
        self._task, self._since, self._first = "", 0.0, 0.0

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def __call__(self, task: str, done: int, total: int) -> None:
        now, share = time.monotonic(), done / max(total, 1)
        if task != self._task:
            self._task, self._since, self._first = task, now, share
        if now < self._due:
            return
        words = f"{done:,} of {total:,}"
        if share > self._first:
            left = (now - self._since) * (1 - share) / (share - self._first)
            words += f", {duration(left)} left"
        if sys.stderr.isatty():
            self._bar = self._bar or self._new_bar()
            self._bar.update(0, description=task, completed=share, words=words)
        else:
            typer.echo(f"{task}: {share:.0%} ({words})", err=True)
        self._due = now + (0.1 if self._bar else _LINE_EVERY)

    @staticmethod
    def _new_bar() -> Any:
        from rich.progress import BarColumn, Progress, TaskProgressColumn

        columns = "{task.description}", BarColumn(), TaskProgressColumn(), "{task.fields[words]}"
        bar = Progress(
            *columns, console=console(stderr=True), transient=True, redirect_stdout=False
        )
        bar.add_task("", total=1, words="")
        bar.start()
        return bar


def duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds:.1f} s"

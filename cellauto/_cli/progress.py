"""Showing how far a long command has got, and how long it has left."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

import click

from cellauto._cli.console import rich_console

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

# All of these are in seconds.
_BAR_AFTER = 0.5  # before the bar appears on a terminal
_BAR_EVERY = 0.1  # between redrawings of the bar
_LINE_EVERY = 5.0  # between lines of text, when stderr is not a terminal
_UNITS = {"years": 31_557_600, "days": 86_400, "h": 3600, "min": 60}


class ProgressBar:
    """A progress callback that writes to stderr, but only once the work has proved long.

    On a terminal it draws a bar, which is erased at the end of the `with` block. Elsewhere it
    prints a line every few seconds.
    """

    def __init__(self) -> None:
        delay = _BAR_AFTER if sys.stderr.isatty() else _LINE_EVERY
        self._next_update = time.monotonic() + delay
        self._bar: tuple[Progress, TaskID] | None = None
        self._task = ""
        self._task_started = 0.0
        self._share_at_start = 0.0  # above 0 when a job resumes

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            display, _line = self._bar
            display.stop()

    def __call__(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        share = done / max(total, 1)
        if task != self._task:
            self._task = task
            self._task_started = now
            self._share_at_start = share
        if now < self._next_update:
            return
        words = f"{done:,} of {total:,}"
        if share > self._share_at_start:
            seconds_left = (now - self._task_started) * (1 - share) / (share - self._share_at_start)
            words += f", {format_duration(seconds_left)} left"
        if sys.stderr.isatty():
            self._bar = self._bar or _start_bar()
            display, line = self._bar
            display.update(line, description=task, completed=share, words=words)
            self._next_update = now + _BAR_EVERY
        else:
            click.echo(f"{task}: {share:.0%} ({words})", err=True)
            self._next_update = now + _LINE_EVERY


def _start_bar() -> tuple[Progress, TaskID]:
    """Start a Rich display with one bar, which runs from 0 to 1."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), "{task.fields[words]}"
    display = Progress(
        *columns, console=rich_console(stderr=True), transient=True, redirect_stdout=False
    )
    line = display.add_task("", total=1, words="")
    display.start()
    return display, line


def format_duration(seconds: float) -> str:
    """Format a time in the largest unit of which it has at least two, as in "3.5 min"."""
    for unit, length in _UNITS.items():
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds:.1f} s"


def print_work_done(work: str, resumed: int, started: float) -> None:
    """Print the line that ends a sweep or a search.

    `work` says what was done, as in "500 rows", and `resumed` is how many of those an earlier run
    had done. `started` is from `time.monotonic`.
    """
    if resumed:
        work += f", {resumed:,} of them from an earlier run"
    click.echo(f"\n{work}, in {format_duration(time.monotonic() - started)}.")

"""The `cellauto` program."""

import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from cellauto._cli.compare import compare
from cellauto._cli.console import complain
from cellauto._cli.explain import explain
from cellauto._cli.identify import identify
from cellauto._cli.listing import list_
from cellauto._cli.replay import replay
from cellauto._cli.run import run
from cellauto._cli.sweep import sweep
from cellauto._cli.view import view
from cellauto._version import __version__

app = typer.Typer(
    name="cellauto",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Start with: cellauto run gosper-gun.yaml",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"cellauto {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Run, film and compare cellular automata."""


app.command(epilog="Example: cellauto run acorn -n 1000 --every 5 -o acorn.gif")(run)
app.command(epilog="Example: cellauto compare Life Seeds Maze -o report.html")(compare)
app.command(epilog="Example: cellauto sweep life-like --sample 2000 -o atlas.html")(sweep)
app.command(epilog="Example: cellauto identify r-pentomino")(identify)
app.command()(view)
app.command()(explain)
app.command(epilog="Example: cellauto replay made.gif -o again.mp4")(replay)
app.command("list")(list_)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # an old console may lack some characters
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        app(windows_expand_args=False)  # which would read the $$ in RLE as $
    except OSError as error:  # files have messages of their own, so this is mostly stdout
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit flushes it again
        with suppress(OSError):
            complain(
                "Error", "red", f"{error.filename or 'the output'}: {error.strerror or error}."
            )
        sys.exit(1)

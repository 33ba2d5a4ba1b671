"""The `cellauto` program: its list of commands, and the set-up of its process."""

import gc
import os
import sys
from contextlib import suppress

import click

from cellauto._cli.compare import compare
from cellauto._cli.console import print_error
from cellauto._cli.explain import explain
from cellauto._cli.identify import identify
from cellauto._cli.listing import list_
from cellauto._cli.replay import replay
from cellauto._cli.run import run
from cellauto._cli.search import search
from cellauto._cli.sweep import sweep
from cellauto._cli.view import view
from cellauto._version import __version__


@click.group(
    "cellauto",
    commands=[run, compare, sweep, search, identify, view, explain, replay, list_],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with: cellauto run gosper-gun.yaml",
)
@click.version_option(__version__, message="cellauto %(version)s", help="Show the version.")
def app() -> None:
    """Run, film and compare cellular automata."""


def main() -> None:
    """Run the command in `sys.argv`, and exit."""
    # These two settings only shorten start-up. NumPy need not start threads for matrix products,
    # and the garbage collector need not run often while modules are imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):  # an old console may lack some characters
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        app(windows_expand_args=False)  # on Windows, click would turn the $$ in RLE text into $
    except OSError as error:
        _report_failed_write(error)
        sys.exit(1)
    finally:
        gc.freeze()  # spares the collector a pass over every object at exit


def _report_failed_write(error: OSError) -> None:
    """Report an error that is most likely stdout's, since files have messages of their own."""
    # Python flushes stdout at exit, which would fail again.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    with suppress(OSError):
        print_error(f"{error.filename or 'the output'}: {error.strerror or error}.")

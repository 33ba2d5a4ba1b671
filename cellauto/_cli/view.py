"""`cellauto view`."""

from contextlib import suppress
from importlib.util import find_spec

import click

from cellauto._cli import options
from cellauto._cli.console import reporting
from cellauto._cli.options import Command, given, option
from cellauto._support.errors import CellautoError

_EXTRA = "starlette", "uvicorn", "websockets", "pydantic"


@click.command(cls=Command)
@click.argument("source", default="!")
@options.rule
@option("Options", "--grid WxH", "Default: infinite.")
@option("Options", "--port N", "Default: any free one.", type=int, default=0)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def view(source: str, port: int, no_browser: bool, **flags: str | None) -> None:
    """Draw, run and explore in the browser. SOURCE is an experiment file, 'soup' or a pattern."""
    with reporting():
        if not all(map(find_spec, _EXTRA)):
            raise CellautoError(
                f"the viewer needs the view extra. Run: pip install {' '.join(_EXTRA)}"
            )
        import threading
        import webbrowser

        from cellauto._jobs.run.starting import starting_worlds
        from cellauto._viewer.server import Viewer
        from cellauto._viewer.session import Session

        experiment, worlds = starting_worlds(source, given(flags))
        seeds = (world.pattern for world in worlds)
        viewer = Viewer(Session(*seeds, random_seed=experiment.random_seed), port)
        click.echo(f"The viewer is at {viewer.url} (Ctrl-C stops it)")
        if not no_browser:  # a text browser would not return
            threading.Thread(target=webbrowser.open, args=[viewer.url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            viewer.serve()

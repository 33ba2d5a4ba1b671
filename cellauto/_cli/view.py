"""`cellauto view`: start the viewer's server, and open its page."""

from contextlib import suppress
from importlib.util import find_spec

import click

from cellauto._cli import options
from cellauto._cli.console import report_errors
from cellauto._cli.options import GENERAL, SectionedCommand, option, typed_flags
from cellauto._support.errors import CellautoError

# The optional packages that the viewer needs.
_VIEW_EXTRA = "starlette", "uvicorn", "websockets", "pydantic"
_EMPTY_PATTERN = "!"  # in RLE


@click.command(cls=SectionedCommand)
@click.argument("source", default=_EMPTY_PATTERN)
@options.rule
@option(GENERAL, "--grid WxH", "A finite grid. Default: infinite.")
@option(
    GENERAL,
    "--port N",
    "The port to serve the page on. Default: any free one.",
    type=int,
    default=0,
)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def view(source: str, port: int, no_browser: bool, **flags: str | None) -> None:
    """Draw, run and explore in the browser. SOURCE is an experiment file, 'soup' or a pattern."""
    with report_errors():
        if not all(map(find_spec, _VIEW_EXTRA)):
            raise CellautoError(
                f"the viewer needs the view extra. Run: pip install {' '.join(_VIEW_EXTRA)}"
            )
        import threading
        import webbrowser

        from cellauto._jobs.run.starting import start_from_source
        from cellauto._viewer.server import ViewerServer
        from cellauto._viewer.session import ViewerSession

        experiment, worlds = start_from_source(source, typed_flags(flags))
        seeds = (world.pattern for world in worlds)
        session = ViewerSession(*seeds, random_seed=experiment.random_seed)
        viewer = ViewerServer(session, port)
        click.echo(f"The viewer is at {viewer.url} (Ctrl-C stops it)")
        if not no_browser:
            # In a thread, since a text browser would not return.
            threading.Thread(target=webbrowser.open, args=[viewer.url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            viewer.serve()

"""`cellauto replay`, which makes a file again from the recipe inside it."""

from pathlib import Path

import click

from cellauto._cli import options
from cellauto._cli.console import print_facts, report_errors
from cellauto._cli.options import FILES, SectionedCommand, option
from cellauto._cli.progress import ProgressBar


@click.command(cls=SectionedCommand, epilog="Example: cellauto replay made.gif -o again.mp4")
@click.argument("file", type=Path)
@option(FILES, "--output -o NEW", "The file to write.", type=Path, required=True)
@options.memory
def replay(file: Path, output: Path, memory: str) -> None:
    """Make a picture, film or report again from the recipe inside it."""
    with report_errors(), ProgressBar() as progress:
        from cellauto._jobs.replay import replay_file

        replay_file(file, output, memory, progress)
    print_facts([("wrote", output)])

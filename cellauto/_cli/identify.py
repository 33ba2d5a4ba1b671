"""`cellauto identify`, which says what a pattern is, prints it, and can film one loop of it.

The pattern is run until its kind is known. The command prints those facts, and then a text drawing
and the RLE of the pattern, if it is small enough.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from cellauto._cli import options
from cellauto._cli.console import print_facts, print_json, printable, public_fields, report_errors
from cellauto._cli.options import SectionedCommand, option, typed_flags
from cellauto._cli.progress import ProgressBar
from cellauto._support.errors import CellautoError
from cellauto._support.limits import MAX_GENERATIONS

if TYPE_CHECKING:
    from cellauto._core.pattern import Pattern
    from cellauto._outputs.options import Output

_MAX_DRAWING_SIDE = 40  # cells a side
_MOST_CELLS_IN_RLE = 2000
# The character that draws each state, under a rule with more than two.
_STATE_MARKS = ".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz".ljust(256, "#")
_FILM_SIDE = 480  # pixels
_SLOWEST_FPS = 4
_FASTEST_FPS = 25


@click.command(
    cls=SectionedCommand, epilog="Example: cellauto identify copperhead -o copperhead.gif"
)
@click.argument("source")
@options.rule
@option("Options", "--max-generations N", f"When to give up. Default: {MAX_GENERATIONS:,}.")
@options.outputs("A .gif, .mp4 or .webp of its loop, or a still of it.")
@options.json_flag
def identify(source: str, output: Sequence[str], as_json: bool, **flags: str | None) -> None:
    """Say whether a pattern is an oscillator, a ship, a gun or something else.

    SOURCE is a pattern's name or file, an apgcode, RLE text, an experiment file, or - for a pattern
    on standard input.
    """
    with report_errors(), ProgressBar() as progress:
        from cellauto._jobs.run.starting import start_from_source
        from cellauto._objects.identify import describe_identity, identify_simulation
        from cellauto._outputs.drafts import Drafts
        from cellauto._outputs.loop import check_options, record
        from cellauto._simulation.sources import Simulations

        experiment, simulations = start_from_source(source, typed_flags(flags))
        sim = simulations[0]
        pattern = sim.pattern
        film_source = Simulations([sim], generations=0)  # a looping film sets its own length
        for path in output:  # bad paths are refused before the slow work
            check_options(film_source, _output_for(path, period=None))
        identity = identify_simulation(sim, experiment.max_generations, progress)
        outputs = [_output_for(path, identity.period) for path in output]
        films = [each.path for each in outputs if each.loop]
        if films and not identity.period:
            raise CellautoError(
                f"its kind is {identity.kind}, so it has no period to loop over. "
                f"Film it with `cellauto run`, or leave out -o {films[0]}."
            )
        with Drafts() as drafts:
            written = record(film_source, outputs, drafts, progress)
        rle = pattern.to_rle() if pattern.population <= _MOST_CELLS_IN_RLE else None
    if as_json:
        print_json(public_fields(identity) | {"rle": rle})
        return
    files = [("wrote", path) for path in written]
    print_facts([*describe_identity(identity).items(), *files])
    for block in (_text_drawing(pattern), rle):
        if block:
            click.echo("\n" + printable(block.rstrip()))


def _output_for(path: str, period: int | None) -> Output:
    """The output for a path given to `-o`. A picture has grid lines, and a film is a loop."""
    from cellauto._outputs.kinds import extensions_of
    from cellauto._outputs.options import output_at

    output = output_at(path, {})
    if output.extension in extensions_of("run", "film"):
        # A period takes about a second and a half, so that a short one can be followed.
        fps = min(max((period or 0) * 2 // 3, _SLOWEST_FPS), _FASTEST_FPS)
        return output.changed(loop="seamless", grid_lines=True, fps=fps, size=_FILM_SIDE)
    if output.extension in extensions_of("run", "still"):
        return output.changed(grid_lines=True)
    return output


def _text_drawing(pattern: Pattern) -> str | None:
    """A small pattern as lines of text. Rows of hexagons are shifted, so that they interlock."""
    from cellauto._core.lattices import Hexagons, lattice_for

    box = pattern.box
    if not box or max(box.width, box.height) > _MAX_DRAWING_SIDE:
        return None
    cells = pattern.to_array(box)
    is_hexagonal = isinstance(lattice_for(pattern, None), Hexagons)
    marks = ".O" if cells.max() < 2 else _STATE_MARKS
    lines = []
    for y, row in enumerate(cells.tolist()):
        shift = box.height - 1 - y if is_hexagonal else 0
        lines.append(" " * (2 + shift) + " ".join(marks[state] for state in row))
    return "\n".join(lines)

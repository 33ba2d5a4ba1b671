"""`cellauto identify`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from cellauto._cli import options
from cellauto._cli.console import print_facts, print_json, printable, public_fields, reporting
from cellauto._cli.options import Command, given, option
from cellauto._cli.progress import ProgressBar
from cellauto._support.errors import CellautoError
from cellauto._support.limits import MAX_GENERATIONS

if TYPE_CHECKING:
    from cellauto._core.pattern import Pattern
    from cellauto._outputs.options import Output

_WIDEST, _TALLEST = 40, 40  # cells, in a drawing
_MOST_LISTED = 2000  # cells, in RLE
_MARKS = ".ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


@click.command(cls=Command, epilog="Example: cellauto identify copperhead -o copperhead.gif")
@click.argument("source")
@options.rule
@option("Options", "--max-generations N", f"When to give up. Default: {MAX_GENERATIONS:,}.")
@options.outputs("A .gif, .mp4 or .webp of its loop, or a still of it.")
@options.json_flag
def identify(source: str, output: Sequence[str], as_json: bool, **flags: str | None) -> None:
    """Say whether a pattern is an oscillator, a ship, a gun or what.

    SOURCE is a pattern's name or file, an apgcode, RLE text, an experiment file, or - for a pattern
    on standard input.
    """
    with reporting(), ProgressBar() as progress:
        from cellauto._jobs.run.starting import starting_worlds
        from cellauto._objects.identify import facts_of, identity_of
        from cellauto._outputs.drafts import Drafts
        from cellauto._outputs.loop import check_options, record
        from cellauto._simulation.sources import Simulations

        experiment, (sim, *_) = starting_worlds(source, given(flags))
        pattern, shown = sim.pattern, Simulations([sim], generations=0)
        for path in output:
            check_options(shown, _output(path, None))
        found = identity_of(sim, experiment.max_generations, progress)
        films = [path for path in output if _output(path, None).loop]
        if films and not found.period:
            raise CellautoError(
                f"its kind is {found.kind}, so it has no period to loop over. "
                f"Film it with `cellauto run`, or leave out -o {films[0]}."
            )
        with Drafts() as drafts:
            written = record(shown, [_output(p, found.period) for p in output], drafts, progress)
        rle = pattern.to_rle() if pattern.population <= _MOST_LISTED else None
    if as_json:
        print_json(public_fields(found) | {"rle": rle})
        return
    print_facts([*facts_of(found).items(), *(("wrote", path) for path in written)])
    for block in filter(None, (_drawing(pattern), rle)):
        click.echo("\n" + printable(block.rstrip()))


def _output(path: str, period: int | None) -> Output:
    """A short period is played slowly enough to follow."""
    from cellauto._outputs.options import FILM_EXTENSIONS, STILL_EXTENSIONS, output_at

    if (output := output_at(path, {})).extension in FILM_EXTENSIONS:
        fps = min(max((period or 0) * 2 // 3, 4), 25)
        return output.changed(loop="seamless", grid_lines=True, fps=fps, size=480)
    return output.changed(grid_lines=True) if output.extension in STILL_EXTENSIONS else output


def _drawing(pattern: Pattern) -> str | None:
    from cellauto._core.lattices import Hexagons, lattice_for

    if not (box := pattern.box) or box.width > _WIDEST or box.height > _TALLEST:
        return None
    cells = pattern.to_array(pattern.box)
    slant = isinstance(lattice_for(pattern, None), Hexagons)
    marks = ".O" if cells.max() < 2 else _MARKS.ljust(256, "#")
    return "\n".join(
        " " * (2 + (box.height - 1 - y) * slant) + " ".join(marks[state] for state in row)
        for y, row in enumerate(cells.tolist())
    )

"""Writing a sweep's outputs from its finished table.

An output's extension decides what it is: the atlas (a web page on which to browse the rules), a
plot, or a film of some rules side by side.
"""

from collections.abc import Sequence
from pathlib import Path

from cellauto._engines.resources import Resources
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.kinds import find_kind
from cellauto._outputs.loop import record
from cellauto._outputs.options import Output
from cellauto._patterns.packing import Packed
from cellauto._reports.atlas import atlas_page
from cellauto._reports.sweep_plots import sweep_png
from cellauto._reports.sweep_table import read_sweep_table
from cellauto._reports.thumbnails import sweep_film
from cellauto._support.progress import Progress


def write_sweep(
    results_csv: Path,
    outputs: Sequence[Output],
    title: str,
    settings: Packed,
    resources: Resources,
    progress: Progress,
) -> None:
    """Write every output of a sweep but its table, which is read from `results_csv`.

    `settings` is the `sweep:` section of its file, for the recipe.
    """
    table = read_sweep_table(results_csv)
    recipe = {"kind": "sweep", "title": title, "sweep": settings}
    with Drafts() as drafts:
        for output in outputs:
            kind = find_kind("sweep", output.extension)
            match kind.role if kind else "film":
                case "page":
                    drafts.write(output, atlas_page(table, title, resources, progress), recipe.copy)
                case "plot":
                    drafts.write(output, sweep_png(table, title), recipe.copy)
                case _:
                    record(sweep_film(table, resources, recipe), [output], drafts, progress)

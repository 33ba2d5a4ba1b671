"""`cellauto sweep`: classify a space of rules, and print how many got each verdict."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from cellauto._analysis.classify.settings import DEFAULT_SETTINGS, DEFAULT_SIDE
from cellauto._cli import options
from cellauto._cli.console import print_facts, print_json, print_table, report_errors
from cellauto._cli.options import SOUPS, SectionedCommand, option
from cellauto._cli.progress import ProgressBar, print_work_done


@click.command(
    cls=SectionedCommand, epilog="Example: cellauto sweep life-like --sample 2000 -o atlas.html"
)
@click.argument("space", nargs=-1, required=True)
@option(SOUPS, "--sample N", "Classify only N rules, picked at random from SPACE.")
@option(SOUPS, "--size N,...", f"Sides of the torus. Default: {DEFAULT_SIDE}, or to suit the rule.")
@option(
    SOUPS, "--density D,...", "The soups' shares of live cells: a list, or a range like 0.1..0.9."
)
@options.soup_generations
@options.soups
@option(SOUPS, "--random-seed N,...", f"Picks the soups. Default: {DEFAULT_SETTINGS.random_seed}.")
@options.outputs(
    "A .csv of results, an .html page to browse them, a .png map or phase diagram, or a film."
)
@options.out_dir
@options.engine
@options.workers
@options.scheduler
@options.json_flag
def sweep(
    space: Sequence[str],
    output: Sequence[str],
    out_dir: Path,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    **flags: str | None,
) -> None:
    """Classify a whole space of rules. After a stop, the same command goes on from there.

    SPACE is a list of rules, an experiment file, or one of these rule spaces: life-like;
    elementary; catalogue (every named rule); a range like B3/S23..B3678/S234678; or around:RULE (a
    rule and those one small change away). The spaces generations and isotropic are too large to
    list, so they need --sample.
    """
    started = time.monotonic()
    with report_errors(), ProgressBar() as progress:
        from cellauto._jobs.run.overrides import flag_for
        from cellauto._jobs.sweep.job import open_sweep, run_sweep

        document = open_sweep(list(space), flags, list(output), flag_for)
        result = run_sweep(document, out_dir, workers, scheduler, progress)
    if as_json:
        print_json(result)
        return
    rows = [
        (verdict, f"{count:,}", f"{count / result.rows:.1%}")
        for verdict, count in Counter(result.verdicts).most_common()
    ]
    print_table(("verdict", "rows", "share"), rows)
    print_work_done(f"{result.rows:,} rows", result.resumed, started)
    print_facts(("wrote", path) for path in result.outputs)

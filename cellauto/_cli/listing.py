"""`cellauto list`: print the named rules, patterns, palettes and so on, as a table or as JSON."""

import click

from cellauto._cli import options
from cellauto._cli.console import print_json, print_table, report_errors
from cellauto._cli.options import SectionedCommand

# Keys of the records that the table has no column for.
_ONLY_IN_JSON = "aliases", "family", "density", "seed", "shares"


@click.command("list", cls=SectionedCommand)
@click.argument("kind")
@options.json_flag
def list_(kind: str, as_json: bool) -> None:
    """List the things that have names.

    KIND is rules, patterns, palettes, engines, measures, examples or neighbourhoods.
    """
    with report_errors():
        from cellauto._jobs.catalogue import catalogue

        records = catalogue(kind)
    if as_json:
        print_json(records)
        return
    columns = [key for key in records[0] if key not in _ONLY_IN_JSON]
    rows = ([record[key] or "" for key in columns] for record in records)
    print_table(columns, rows)

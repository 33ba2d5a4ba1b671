"""`cellauto explain`: print the description of a rule that `_reports.explain` writes."""

import click

from cellauto._cli import options
from cellauto._cli.console import print_facts, print_json, printable, report_errors
from cellauto._cli.options import SectionedCommand


@click.command(cls=SectionedCommand)
@click.argument("rule")
@options.json_flag
def explain(rule: str, as_json: bool) -> None:
    """Say in words what a rule does, and draw its neighbourhood.

    RULE is any notation or name, a .rule file, or a YAML file with a rule in it.
    """
    with report_errors():
        from cellauto._reports.explain import RuleExplanation

        explanation = RuleExplanation(rule)
        if as_json:
            print_json(explanation.record())
        else:
            print_facts(explanation.facts())
            click.echo("\n" + printable(explanation.body()))

"""`cellauto identify`."""

from collections.abc import Mapping
from typing import Annotated

import typer

from cellauto._cli.console import AsJson, ProgressBar, print_facts, print_json, reporting


def identify(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A pattern's name or file, an apgcode, RLE text, or an experiment file.",
        ),
    ],
    rule: Annotated[
        str | None, typer.Option(metavar="RULE", help="Default: its own, or Life.")
    ] = None,
    max_generations: Annotated[
        str | None, typer.Option(metavar="N", help="When to give up. Default: 200,000.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say what a pattern is: a still life, oscillator, spaceship, gun, puffer or methuselah."""
    with reporting(), ProgressBar() as progress:
        from cellauto._analysis.identify import identity_of
        from cellauto._experiment.model import Experiment
        from cellauto._experiment.setup import set_up
        from cellauto._experiment.sources import Overrides, open_source
        from cellauto._simulation import Simulation

        document, folder = open_source(source)
        Overrides(rule=rule, max_generations=max_generations).apply(document)
        with document.at():
            experiment = Experiment.checked(document.data)
        setup = set_up(experiment, document, folder)
        seed = Simulation(setup.seed, setup.rules[0], setup.grid).pattern
        found = identity_of(seed, experiment.max_generations, progress)
    if as_json:
        print_json(found)
        return
    facts = {
        "kind": found.kind,
        "name": found.name,
        "rule": found.rule,
        "apgcode": found.apgcode,
        "period": found.period,
        "speed": found.speed and f"{found.speed}, moving {found.displacement} a period",
        "fires": found.fires and f"{counts_in_words(found.fires, found.names)} a period",
        "lifespan": None if found.lifespan is None else f"{found.lifespan:,} generations",
        "leaves": None
        if found.census is None
        else f"{found.final_population:,} cells: {counts_in_words(found.census, found.names)}",
        "tried": found.tried,
    }
    print_facts((name, value) for name, value in facts.items() if value is not None)


def counts_in_words(counts: Mapping[str, int], names: Mapping[str, str]) -> str:
    return (
        ", ".join(f"{count} {names.get(code, code)}" for code, count in counts.items()) or "nothing"
    )

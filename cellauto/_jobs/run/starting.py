"""What `run` would start from, for commands that do something else with it."""

from collections.abc import Mapping
from typing import Any

from cellauto._engines.resources import Resources
from cellauto._jobs.run.assembly import worlds_of
from cellauto._jobs.run.model import Experiment
from cellauto._jobs.run.overrides import apply_flags
from cellauto._jobs.sources import open_source
from cellauto._patterns.loading import names_a_file
from cellauto._rules.spelling import mentions_rule_path
from cellauto._simulation.simulation import Simulation
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError


def experiment_in(document: Document) -> Experiment:
    for job in ("sweep", "search"):
        if isinstance(document.data, dict) and job in document.data:
            raise CellautoError(
                f"{document.name} describes a {job}. Run it with `cellauto {job}` or `ca.{job}`."
            )
    with document.at():
        return Experiment.checked(document.data)


def starting_worlds(source: str, flags: Mapping[str, Any]) -> tuple[Experiment, list[Simulation]]:
    apply_flags(document := open_source(source), flags)
    return _started(experiment_in(document), document)


def _started(experiment: Experiment, document: Document) -> tuple[Experiment, list[Simulation]]:
    """The experiment with the random seed that it runs with, and its worlds."""
    assemblies, simulations = worlds_of(experiment, document, Resources())
    return experiment.changed(random_seed=assemblies[0].experiment.random_seed), simulations


def uploaded_worlds(content: bytes, name: str) -> tuple[Experiment, list[Simulation]]:
    """From a file that came without its folder, and so may name no other."""
    experiment = experiment_in(document := Document.from_bytes(content, name))
    for part in (experiment, *(experiment.rules or ())):
        patterns = [item.pattern for item in part.seed or () if isinstance(item.pattern, str)]
        if mentions_rule_path(str(part.rule)) or any(map(names_a_file, patterns)):
            raise CellautoError(
                f"{name} needs other files, which the page cannot open. Run: cellauto view {name}"
            )
    return _started(experiment, document)

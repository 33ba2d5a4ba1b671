"""Starting an experiment's simulations without running them, for `identify` and the viewer."""

from collections.abc import Mapping
from typing import Any

from cellauto._engines.resources import Resources
from cellauto._jobs.opening import open_source
from cellauto._jobs.run.assembly import assemble_panels
from cellauto._jobs.run.model import Experiment, Panel, read_experiment
from cellauto._jobs.run.overrides import apply_flags
from cellauto._patterns.loading import names_a_file
from cellauto._rules.spelling import mentions_rule_path
from cellauto._simulation.simulation import Simulation
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError


def start_from_source(source: str, flags: Mapping[str, Any]) -> tuple[Experiment, list[Simulation]]:
    """The experiment and simulations that `cellauto run` would start for a SOURCE and its flags."""
    document = open_source(source)
    apply_flags(document, flags)
    return _start(read_experiment(document), document)


def start_from_upload(content: bytes, name: str) -> tuple[Experiment, list[Simulation]]:
    """The experiment and simulations in a file that was uploaded to the viewer.

    The file came without its folder, so it may not name any other file.
    """
    document = Document.from_bytes(content, name)
    experiment = read_experiment(document)
    if _needs_files(experiment) or any(map(_needs_files, experiment.rules or ())):
        raise CellautoError(
            f"{name} needs other files, which the page cannot open. Run: cellauto view {name}"
        )
    return _start(experiment, document)


def _needs_files(settings: Experiment | Panel) -> bool:
    """Whether its rule or any item of its seed is read from a file."""
    patterns = [item.pattern for item in settings.seed or () if isinstance(item.pattern, str)]
    return mentions_rule_path(str(settings.rule)) or any(map(names_a_file, patterns))


def _start(experiment: Experiment, document: Document) -> tuple[Experiment, list[Simulation]]:
    """The experiment with the random seed that it runs with, and its simulations."""
    assemblies, simulations = assemble_panels(experiment, document, Resources())
    return experiment.changed(random_seed=assemblies[0].experiment.random_seed), simulations

"""Starting an experiment's simulations without running them, for `identify` and the viewer.

The experiment comes from a command line or from an uploaded file. It is read into a `Document` of
raw settings and checked, and a simulation is then started for each of its rules.
"""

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
    """The experiment and simulations that `cellauto run` would start for a SOURCE and its flags.

    `source` is that command's argument: a job file, or a seed such as a pattern's name or file.
    """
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
    """Start the simulations, and return them with the experiment.

    A saved pattern may bring a random seed, so the experiment is updated with the one in use.
    """
    assemblies, simulations = assemble_panels(experiment, document, Resources())
    return experiment.changed(random_seed=assemblies[0].experiment.random_seed), simulations

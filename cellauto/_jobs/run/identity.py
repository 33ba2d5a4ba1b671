"""What identifies the stored numbers of a run, for studies and checkpoints alike."""

import inspect
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from cellauto._jobs.run.assembly import Assembly
from cellauto._jobs.run.model import Experiment
from cellauto._patterns.fingerprints import fingerprint
from cellauto._support.registry import MEASURES

# Every other key counts, so a new key cannot be forgotten.
_CHANGE_NO_NUMBER = {"version", "title", "engine", "max_generations", "compare", "outputs"}
_STORED_BESIDE_IT = {"vary", "repeats", "random_seed", "measures"}


def experiment_fingerprint(assembly: Assembly) -> str:
    """The digest of all that a run's numbers depend on, but for its random seed and measures."""
    left_out = _CHANGE_NO_NUMBER | _STORED_BESIDE_IT
    settings = vars(assembly.resolved())
    return fingerprint(Experiment(**{key: settings[key] for key in settings.keys() - left_out}))


def plugin_digests(measures: Iterable[str]) -> list[tuple[str, str]]:
    """Each measure that comes from a plugin, with a digest of its version and its source."""
    return [
        (name, _plugin_digest(name))
        for name in sorted(measures)
        if MEASURES.name_of(name) == name and MEASURES.is_plugin(name)
    ]


@cache
def _plugin_digest(measure: str) -> str:
    from importlib.metadata import entry_points  # slow to import, and only plugins need it

    entries = entry_points(group="cellauto.measures", name=measure)
    versions = [entry.dist.version for entry in entries if entry.dist]
    module = inspect.getmodule(MEASURES.get(measure))
    source = ""
    with suppress(OSError, TypeError):  # a compiled module has only its version
        source = inspect.getsource(module) if module else ""
    return fingerprint([versions, source])

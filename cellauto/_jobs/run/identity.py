"""Digests that tell whether the measurements stored by an earlier run can be used again.

A study's table keeps a digest of the experiment that gave its rows. Tables and checkpoints also
keep one of each plugin's measure, since a new version of the plugin may give other numbers.
"""

import inspect
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from cellauto._jobs.run.assembly import Assembly
from cellauto._jobs.run.model import Experiment
from cellauto._patterns.fingerprints import fingerprint
from cellauto._support.registry import MEASURES

# These keys are left out of the digest. All others go in, so a new key cannot be forgotten.
_KEYS_THAT_CHANGE_NO_RESULT = {
    "version",
    "title",
    "engine",
    "max_generations",
    "compare",
    "outputs",
}
_KEYS_STORED_SEPARATELY = {"vary", "repeats", "random_seed", "measures"}


def experiment_fingerprint(assembly: Assembly) -> str:
    """The digest of all that a run's numbers depend on, but for its random seed and measures."""
    left_out = _KEYS_THAT_CHANGE_NO_RESULT | _KEYS_STORED_SEPARATELY
    settings = vars(assembly.resolved())  # with rules and patterns loaded, so their content counts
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

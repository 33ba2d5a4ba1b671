"""Run, film and compare cellular automata.

The names in `__all__` here and in `cellauto.plugin` are the whole public interface. They are
imported on first use, which keeps the command line quick to start.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from cellauto._errors import CellautoError, CellautoWarning
from cellauto._version import __version__

if _TYPE_CHECKING:
    from cellauto._analysis.census import census
    from cellauto._analysis.classify import classify, compare
    from cellauto._analysis.identify import identify
    from cellauto._catalogue.loading import load_pattern
    from cellauto._catalogue.rules import parse_rule
    from cellauto._catalogue.saving import save_pattern
    from cellauto._core.grid import Grid
    from cellauto._core.pattern import Pattern
    from cellauto._core.rule import Rule
    from cellauto._core.soup import soup
    from cellauto._experiment.run import run_experiment
    from cellauto._simulation import Simulation

__all__ = [
    "CellautoError",
    "CellautoWarning",
    "Grid",
    "Pattern",
    "Rule",
    "Simulation",
    "__version__",
    "census",
    "classify",
    "compare",
    "identify",
    "load_pattern",
    "parse_rule",
    "run_experiment",
    "save_pattern",
    "soup",
]

_HOMES = {
    "Grid": "_core.grid",
    "Pattern": "_core.pattern",
    "Rule": "_core.rule",
    "Simulation": "_simulation",
    "census": "_analysis.census",
    "identify": "_analysis.identify",
    "classify": "_analysis.classify",
    "compare": "_analysis.classify",
    "load_pattern": "_catalogue.loading",
    "parse_rule": "_catalogue.rules",
    "run_experiment": "_experiment.run",
    "save_pattern": "_catalogue.saving",
    "soup": "_core.soup",
}

if not _TYPE_CHECKING:  # a type checker should still catch a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'cellauto' has no attribute {name!r}")
        value = globals()[name] = getattr(_import_module(f"cellauto.{_HOMES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return __all__

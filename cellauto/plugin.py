"""What a plugin needs. docs/plugins.md gives the steps.

A plugin is a package with entry points in these groups:

    cellauto.families        a `Family`, which parses text to a `Definition`
    cellauto.neighbourhoods  a function of arrays x and y and a radius, which gives weights
    cellauto.engines         an `Engine`, which starts a `World`
    cellauto.formats         a `Format`, which reads a `Source` into a `RawPattern`
    cellauto.exporters       a `Sink` class, named after the extension that it writes
"""

from cellauto._core.file_formats import Format, RawPattern, Source
from cellauto._core.forms import Form, Tally, Tree
from cellauto._core.rule import Definition, Family, RuleText
from cellauto._core.world import Engine, Job, World
from cellauto._outputs.sink import Sink, Take
from cellauto._simulation.conformance import check_engine
from cellauto._support.registry import API_VERSION

__all__ = [
    "API_VERSION",
    "Definition",
    "Engine",
    "Family",
    "Form",
    "Format",
    "Job",
    "RawPattern",
    "RuleText",
    "Sink",
    "Source",
    "Take",
    "Tally",
    "Tree",
    "World",
    "check_engine",
]

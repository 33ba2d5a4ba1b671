"""The keys of a job file that describes a search.

A search runs random soups and counts the objects that they leave. `rules` lists rules or spaces of
rules, and `sample` picks that many of them at random. As on Catagolue, each soup's cells come from
the hash of a text, which is `root` followed by the soup's number.
"""

from typing import Annotated, Any

from cellauto._analysis.search.hauls import DEFAULT_ROOT, DEFAULT_SOUPS, DEFAULT_SYMMETRY
from cellauto._core.catagolue import SYMMETRIES
from cellauto._jobs.model import JobFile, RuleField, require_items
from cellauto._simulation.settings import symmetry_among
from cellauto._support import limits
from cellauto._support.errors import CellautoError, errors_in_key, short_repr
from cellauto._support.fields import Fields, Positive, ReadBy, as_list


def _read_root(value: Any) -> str:
    if not isinstance(value, str) or not value.isprintable():
        raise CellautoError(f"expected one line of text, such as k_mine, not {short_repr(value)}.")
    limits.ROOT.check(len(value))
    return value


class SearchSpec(Fields):
    """What to search. One rule gives a row for each object; several give a row for each rule."""

    rules: Annotated[list[RuleField], ReadBy(as_list)]
    sample: Positive | None = None
    soups: Positive = DEFAULT_SOUPS
    symmetry: Annotated[str, symmetry_among(SYMMETRIES)] = DEFAULT_SYMMETRY
    root: Annotated[
        str,
        ReadBy(_read_root, {"type": "string"}),
        "The text that is hashed, with a soup's number, to make that soup.",
    ] = DEFAULT_ROOT

    def check(self) -> None:
        require_items(self, "rules")
        with errors_in_key("soups"):
            limits.SOUPS.check(self.soups)


class SearchExperiment(JobFile):
    """A search of soups for the objects that live in a rule."""

    search: SearchSpec

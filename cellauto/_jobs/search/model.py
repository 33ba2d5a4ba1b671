"""The keys of an experiment file that describes a search."""

from typing import Annotated, Any

from cellauto._analysis.search.hauls import USUAL_ROOT, USUAL_SOUPS, USUAL_SYMMETRY
from cellauto._core.catagolue import SYMMETRIES
from cellauto._jobs.run.model import VERSION, RuleField, Version, symmetry_among
from cellauto._outputs.options import Output
from cellauto._support import limits
from cellauto._support.errors import CellautoError, FieldError, errors_in_key, short_repr
from cellauto._support.fields import Fields, Positive, ReadBy, as_list


def _root(value: Any) -> str:
    if not isinstance(value, str) or not value.isprintable():
        raise CellautoError(f"expected one line of text, such as k_mine, not {short_repr(value)}.")
    limits.ROOT.check(len(value))
    return value


class SearchSpec(Fields):
    """One rule gives a row for each object, and several or a space a row for each rule."""

    rules: Annotated[list[RuleField], ReadBy(as_list)]
    sample: Positive | None = None
    soups: Positive = USUAL_SOUPS
    symmetry: Annotated[str, symmetry_among(SYMMETRIES)] = USUAL_SYMMETRY
    root: Annotated[str, ReadBy(_root, {"type": "string"}), "Starts each soup's text."] = USUAL_ROOT

    def check(self) -> None:
        if not self.rules:
            raise FieldError("the list is empty. Give at least one item.", ("rules",))
        with errors_in_key("soups"):
            limits.SOUPS.check(self.soups)


class SearchExperiment(Fields):
    """A search of soups for what lives in a rule."""

    version: Version = VERSION
    title: str | None = None
    search: SearchSpec
    outputs: Annotated[list[Output], ReadBy(as_list)] = []

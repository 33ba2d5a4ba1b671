"""The keys of an experiment file that describes a sweep."""

from typing import Annotated, Any

from cellauto._analysis.classify.settings import USUAL
from cellauto._jobs.run.model import VERSION, RuleField, SoupTrials, Version
from cellauto._outputs.options import Output
from cellauto._support.errors import CellautoError, FieldError
from cellauto._support.fields import Count, Fields, Positive, ReadBy, Share, as_list, comma_list
from cellauto._support.numbers import parse_number

_DENSITY_STEP = 0.05


def _densities(value: Any) -> Any:
    if not (isinstance(value, str) and ".." in value):
        return comma_list(value)
    low, high = (parse_number(end, 0, 1) for end in value.split("..", 1))
    if low > high:
        raise CellautoError(f"a range runs from low to high, as in {high:g}..{low:g}.")
    steps = int((high - low) / _DENSITY_STEP + 1e-9)
    return [round(low + step * _DENSITY_STEP, 6) for step in range(steps + 1)]


class SweepSpec(SoupTrials):
    """Every rule is classified under every combination of the settings."""

    rules: Annotated[list[RuleField], ReadBy(as_list)]
    sample: Positive | None = None
    sizes: Annotated[list[Positive | None], ReadBy(comma_list)] = [None]
    densities: Annotated[list[Share], ReadBy(_densities)] = [USUAL.density]
    random_seeds: Annotated[list[Count], ReadBy(comma_list)] = [0]

    def check(self) -> None:
        for key in ("rules", "sizes", "densities", "random_seeds"):
            if not getattr(self, key):
                raise FieldError("the list is empty. Give at least one item.", (key,))


class SweepExperiment(Fields):
    """A sweep over rules and soups."""

    version: Version = VERSION
    title: str | None = None
    sweep: SweepSpec
    engine: str = "auto"
    outputs: Annotated[list[Output], ReadBy(as_list)] = []

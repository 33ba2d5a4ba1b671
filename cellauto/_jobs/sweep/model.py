"""The keys of a job file that describes a sweep.

A sweep gives a verdict on many rules by running soups. `rules` lists rules or spaces of rules, and
`sample` picks that many of them at random. The other lists are settings of the soups.
"""

from typing import Annotated, Any

from cellauto._analysis.classify.settings import DEFAULT_SETTINGS
from cellauto._jobs.model import ClassificationSpec, JobFile, RuleField, require_items
from cellauto._support.errors import CellautoError
from cellauto._support.fields import Count, Positive, ReadBy, Share, as_list, comma_list
from cellauto._support.numbers import parse_number

_DENSITY_STEP = 0.05
_ROUNDING_SLACK = 1e-9  # so that a range's upper end is not lost to floating point


def _read_densities(value: Any) -> Any:
    """Read a list of densities, or spell out a range such as 0.1..0.5."""
    if not (isinstance(value, str) and ".." in value):
        return comma_list(value)
    low, high = (parse_number(end, 0, 1) for end in value.split("..", 1))
    if low > high:
        raise CellautoError(f"a range runs from low to high, as in {high:g}..{low:g}.")
    steps = int((high - low) / _DENSITY_STEP + _ROUNDING_SLACK)
    return [round(low + step * _DENSITY_STEP, 6) for step in range(steps + 1)]


class SweepSpec(ClassificationSpec):
    """What to sweep. Every rule is classified under every combination of the settings."""

    rules: Annotated[list[RuleField], ReadBy(as_list)]
    sample: Positive | None = None
    sizes: Annotated[list[Positive | None], ReadBy(comma_list)] = [None]  # None: the default
    densities: Annotated[list[Share], ReadBy(_read_densities)] = [DEFAULT_SETTINGS.density]
    random_seeds: Annotated[list[Count], ReadBy(comma_list)] = [0]

    def check(self) -> None:
        require_items(self, "rules", "sizes", "densities", "random_seeds")


class SweepExperiment(JobFile):
    """A sweep over rules and soups."""

    sweep: SweepSpec
    engine: str = "auto"

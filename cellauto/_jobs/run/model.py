"""The keys of an experiment file, which describes one run or a study.

Each class is a `Fields`, whose annotated attributes are the keys. In an annotation, `ReadBy` names
the function that converts the value as written, and a final string describes the key. A class's
`check` then looks for mistakes that involve several keys.

The classes' names and docstrings go into the public JSON Schema. Their keys and defaults go into
the digests of stored work, so those cannot change.
"""

from typing import Annotated, Any, Self

from cellauto._core.neighbourhood import NeighbourhoodSpec
from cellauto._jobs.kinds import job_kind
from cellauto._jobs.model import ClassificationSpec, JobFile, RuleField, read_rule, require_items
from cellauto._outputs.options import BoxField, CaptionField
from cellauto._outputs.series import CSV_COLUMNS
from cellauto._simulation.settings import GridSpec, SeedItem, lists_picture_rows
from cellauto._support import limits
from cellauto._support.document import Document
from cellauto._support.errors import CellautoError, FieldError, errors_in_key, short_repr
from cellauto._support.fields import (
    Count,
    Fields,
    Positive,
    ReadBy,
    Share,
    as_list,
    comma_list,
    standard_key,
)
from cellauto._support.limits import MAX_GENERATIONS
from cellauto._support.numbers import parse_integer

SETTLED = "settled"  # as `generations`: run until the pattern has settled

# A study reads `vary` for itself, before any of its runs is checked.
_READ_VARY = ReadBy(
    lambda keys: keys,
    {"type": ["object", "null"], "additionalProperties": {"type": ["array", "object"]}},
)


def _read_generations(value: Any) -> int | str:
    if isinstance(value, str) and value.strip().isalpha():
        if value.strip().lower() != SETTLED:
            raise CellautoError(f"expected a whole number or `{SETTLED}`, not {short_repr(value)}.")
        return SETTLED
    return parse_integer(value, 0)


class CompareSpec(ClassificationSpec):
    """The soups on which rules are classified."""

    size: Positive | None = None
    density: Share | None = None


class Panel(Fields):
    """One of several worlds side by side. A rule alone is short for this."""

    rule: RuleField = None
    label: Annotated[CaptionField, "In place of the rule's name and verdict."] = ""
    seed: Annotated[list[SeedItem] | None, ReadBy(as_list), "In place of the experiment's."] = None
    short_forms = [{"type": ["string", "object"]}]

    @classmethod
    def checked(cls, data: Any) -> Self:
        """Read a panel. A mapping that has none of a panel's keys is taken to be a rule."""
        if isinstance(data, cls):
            return data
        if isinstance(data, dict) and any(standard_key(key) in cls.keys for key in data):
            return super().checked(data)
        return cls(rule=read_rule(data))

    def check(self) -> None:
        require_items(self, "seed")


class Experiment(JobFile):
    """A run of cellauto: a seed, a rule and the files to make."""

    rule: Annotated[RuleField, "By default the seed's own rule, or B3/S23."] = None
    rules: Annotated[list[Panel] | None, "Several rules, side by side."] = None
    neighbourhood: NeighbourhoodSpec | None = None
    grid: GridSpec | None = None
    seed: Annotated[list[SeedItem], ReadBy(as_list)] = []
    random_seed: Count = 0
    generations: Annotated[Any, ReadBy(_read_generations, {"type": ["integer", "string"]})] = 100
    max_generations: Annotated[Positive, "The bound for `generations: settled`."] = MAX_GENERATIONS
    probes: Annotated[dict[str, BoxField], "Boxes to count in."] = {}
    vary: Annotated[Any, _READ_VARY, "Dotted keys, and their values."] = None
    repeats: Annotated[Positive | None, "Runs of each, with random_seed counting up."] = None
    measures: Annotated[list[str], ReadBy(comma_list), "See `cellauto list measures`."] = []
    average_from: Annotated[Count | None, "Give means from this generation on."] = None
    engine: str = "auto"
    compare: CompareSpec = CompareSpec()

    def check(self) -> None:
        panels_have_seeds = self.rules and all(panel.seed for panel in self.rules)
        if "seed" not in self.given and not panels_have_seeds:
            raise FieldError("the key `seed` is needed, and is missing.", ("seed",))
        if self.rule is not None and self.rules is not None:
            raise FieldError("give `rule` or `rules`, but not both.", ("rules",))
        if lists_picture_rows(self.seed):
            raise FieldError("put the rows of a picture on lines below `seed: |`.", ("seed",))
        if self.generations == SETTLED and len(self.rules or ()) > 1:
            raise FieldError(
                "several rules settle at different times. Give a number.", ("generations",)
            )
        if self.average_from is not None:
            with errors_in_key("average_from"):
                self._check_average_from(self.average_from)
        for name in self.probes:
            if name in CSV_COLUMNS:
                raise FieldError(
                    "a column of measures has this name. Choose another.", ("probes", name)
                )
        require_items(self, "rules", "seed")

    def _check_average_from(self, first: int) -> None:
        if self.generations == SETTLED or first > self.generations:
            raise CellautoError(
                f"it is {first:,}, and `generations` is {self.generations}. "
                "Give a number of generations that is at least as large."
            )
        limits.ROWS.check(self.generations - first)


def read_experiment(document: Document) -> Experiment:
    """Check a document as an experiment. A sweep or a search is referred to its own command."""
    kind = job_kind(document)
    if kind in ("sweep", "search"):
        raise CellautoError(
            f"{document.name} describes a {kind}. Run it with `cellauto {kind}` or `ca.{kind}`."
        )
    with document.at():
        return Experiment.checked(document.data)

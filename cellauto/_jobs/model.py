"""The settings that several kinds of job file share.

The names and docstrings of the subclasses go into the public JSON Schema. Keys and defaults go
into the digests of stored work, so those cannot change.

Each class is a `Fields`, whose annotated attributes are the keys that a file may have.
`ReadBy(function, schema)` in an annotation names the function that converts the value as written.
"""

from typing import Annotated, Any

from cellauto._analysis.classify.settings import DEFAULT_SETTINGS, Settings
from cellauto._core.rule import Rule
from cellauto._outputs.options import Output
from cellauto._rules.parsing import parse_rule
from cellauto._rules.written.spec import RuleSpec
from cellauto._support.errors import CellautoError, FieldError
from cellauto._support.fields import Count, Fields, Positive, ReadBy, as_list
from cellauto._support.numbers import parse_integer
from cellauto._support.stored_format import StoredFormat

JOB_FORMAT: StoredFormat[dict[str, Any], []] = StoredFormat("this file")


def _read_version(value: Any) -> int:
    version = parse_integer(value, 1)
    JOB_FORMAT.check(version)
    return version


def _read_outputs(value: Any) -> Any:
    return [] if value is None else as_list(value)


class JobFile(Fields):
    """The keys that every job file has, whether it describes a run, a sweep or a search."""

    version: Annotated[int, ReadBy(_read_version, {"const": JOB_FORMAT.version})] = (
        JOB_FORMAT.version
    )
    title: str | None = None
    outputs: Annotated[list[Output], ReadBy(_read_outputs)] = []

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Keys are checked and listed in order, and a file's outputs come after the job itself.
        cls.keys["outputs"] = cls.keys.pop("outputs")


def read_rule(value: Any) -> Any:
    """Check a rule's type. Text is parsed later, once the neighbourhood and folder are known."""
    if callable(value):
        return parse_rule(value)
    if isinstance(value, int):  # the parser's error will say how to write a rule
        return str(value)
    if not isinstance(value, str | dict | Rule):
        raise CellautoError("a rule is text such as B3/S23. For several, use `rules`.")
    return value


RuleField = Annotated[Any, ReadBy(read_rule, RuleSpec)]


class ClassificationSpec(Fields):
    """The keys that comparisons and sweeps share, for the soups on which they classify rules."""

    soups: Positive | None = None
    generations: Count | None = None

    def settings(self, size: int | None, density: float, random_seed: int) -> Settings:
        """The classifier's settings, with its defaults for any key that was left out."""
        generations = DEFAULT_SETTINGS.generations if self.generations is None else self.generations
        return Settings(
            size, density, generations, self.soups or DEFAULT_SETTINGS.soups, random_seed
        )


def require_items(settings: Fields, *keys: str) -> None:
    """Refuse an empty list that was given for any of these keys."""
    for key in keys:
        if key in settings.given and getattr(settings, key) == []:
            raise FieldError("the list is empty. Give at least one item.", (key,))

"""Parameters: a model's own, and the `synchrony` and `noise` that any rule takes."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cellauto._core.choice import exactly, noisy, sometimes
from cellauto._core.forms import Form
from cellauto._core.rule import Colour, Definition, Rule, lowered, on_many_rows
from cellauto._rules.spelling import Values, number_text, with_values, with_values_in_files
from cellauto._support.errors import CellautoError, errors_in_key, short_repr, suggestion
from cellauto._support.fields import standard_key
from cellauto._support.numbers import parse_number

UNDISTURBED = {"synchrony": 1.0, "noise": 0.0}


class Model(Definition):
    """A rule with parameters of its own, spelt as its name and all their values."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def values(self) -> Values: ...

    @property
    def shown(self) -> Values:
        """Those that its text has."""
        return self.values

    @abstractmethod
    def with_value(self, parameter: str, given: Any) -> "Model":
        """`parameter` is in lower case."""

    def bounds(self, parameter: str) -> tuple[float, float]:
        """The least and the most that a number among its values may be."""
        return 0, 1

    @property
    def in_catalogue(self) -> bool:
        """Whether its title leads back to it."""
        return True

    def __str__(self) -> str:
        return with_values(self.title, self.shown)

    def name_in_files(self) -> str:
        return with_values_in_files(self.title.replace(" ", "_"), self.shown)


@dataclass(frozen=True, slots=True)
class NoisyAsyncRule(Definition):
    plain: Definition
    synchrony: float
    noise: float

    def __str__(self) -> str:
        return with_values(str(self.plain), noise_and_synchrony(self))

    def name_in_files(self) -> str:
        return with_values_in_files(self.plain.name_in_files(), noise_and_synchrony(self))

    def lower(self) -> Form:
        form = lowered(self.plain)
        if self.synchrony < 1:
            form = sometimes(form, exactly(self.synchrony))
        return noisy(form, exactly(self.noise)) if self.noise else form

    def describe(self) -> str:
        sentences = {
            "synchrony": f"Each generation a cell follows this rule with chance "
            f"{number_text(self.synchrony)}, and otherwise keeps its state.",
            "noise": f"Last of all, with chance {number_text(self.noise)}, a cell turns into "
            "another state at random.",
        }
        words = self.plain.describe()
        return ("\n" if "\n" in words else " ").join(
            [words, *map(sentences.__getitem__, noise_and_synchrony(self))]
        )

    def colours(self) -> Mapping[int, Colour] | None:
        return self.plain.colours()

    def file_text(self) -> str | None:
        return self.plain.file_text()

    def on_many_rows(self) -> Definition:
        return replace(self, plain=on_many_rows(Rule(self.plain))._definition)

    def state_names(self) -> Sequence[str]:
        return self.plain.state_names()

    def has_parity(self) -> bool:
        return self.plain.has_parity()

    def soup_states(self) -> int | None:
        return self.plain.soup_states()

    def has_triangles(self) -> bool:
        return self.plain.has_triangles()

    def has_values(self) -> bool:
        return self.plain.has_values()

    def require_accurate(self) -> None:
        self.plain.require_accurate()


def undisturbed(definition: Definition) -> Definition:
    return definition.plain if isinstance(definition, NoisyAsyncRule) else definition


def base_definition(rule: Rule) -> Definition:
    return undisturbed(rule._definition)


def noise_and_synchrony(definition: Definition) -> dict[str, float]:
    """Its synchrony and noise, where they make a difference."""
    if not isinstance(definition, NoisyAsyncRule):
        return {}
    values = {"synchrony": definition.synchrony, "noise": definition.noise}
    return {name: value for name, value in values.items() if value != UNDISTURBED[name]}


def with_parameters(
    definition: Definition, given: Mapping[Any, Any], other_keys: Iterable[str] = ()
) -> Definition:
    """`other_keys` are those that a slip of the pen may also have meant."""
    plain, shared = undisturbed(definition), UNDISTURBED | noise_and_synchrony(definition)
    own = list(plain.values) if isinstance(plain, Model) else []
    for key, value in given.items():
        with errors_in_key(str(key)):
            if (name := standard_key(key)) in map(standard_key, own) and isinstance(plain, Model):
                plain = plain.with_value(name, value)
            elif name in shared:
                shared[name] = parse_number(value, 0, 1)
            else:
                takes = f"This rule takes {', '.join([*own, *shared])}."
                hint = suggestion(name, [*own, *shared, *other_keys], takes)
                kind = "rule key or parameter" if other_keys else "parameter"
                raise CellautoError(f"unknown {kind} {short_repr(key)}. {hint}")
    return plain if shared == UNDISTURBED else NoisyAsyncRule(plain, **shared)

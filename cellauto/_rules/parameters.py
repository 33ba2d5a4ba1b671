"""Parameters of rules, which follow the rule's text as in `Ising temperature=2.3 noise=0.01`.

There are two kinds. A `Model` is a definition with parameters of its own. And any rule takes
`synchrony` and `noise`, which wrap its definition in a `NoisyAsyncRule`. `with_parameters` sets
both kinds.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cellauto._core.choice import decimal_fraction, with_noise, with_update_probability
from cellauto._core.forms import Form
from cellauto._core.rule import Colour, Definition, Rule, add_sentences, cached_form
from cellauto._rules.spelling import (
    ParameterValues,
    number_text,
    with_values,
    with_values_in_files,
)
from cellauto._support.errors import CellautoError, errors_in_key, short_repr, suggestion
from cellauto._support.fields import standard_key
from cellauto._support.numbers import parse_number

# The parameters that every rule takes, at the values that leave it unchanged.
COMMON_PARAMETERS = {"synchrony": 1.0, "noise": 0.0}


class Model(Definition):
    """A rule with parameters of its own. It is spelt as its title and then their values."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The rule's name, without parameters."""

    @property
    @abstractmethod
    def values(self) -> ParameterValues:
        """The value of every parameter."""

    @property
    def shown_values(self) -> ParameterValues:
        """The parameters that appear in the rule's text. By default all do."""
        return self.values

    @abstractmethod
    def with_value(self, parameter: str, given: Any) -> "Model":
        """A copy with one parameter changed.

        `parameter` is in lower case. `given` is the user's text or number, not yet checked.
        """

    def bounds(self, parameter: str) -> tuple[float, float]:
        """The least and the greatest value of a numeric parameter."""
        return 0, 1

    @property
    def in_catalogue(self) -> bool:
        """Whether looking the title up in the catalogue gives this model."""
        return True

    def __str__(self) -> str:
        return with_values(self.title, self.shown_values)

    def name_in_files(self) -> str:
        return with_values_in_files(self.title.replace(" ", "_"), self.shown_values)


@dataclass(frozen=True, slots=True)
class NoisyAsyncRule(Definition):
    """Another rule, made asynchronous, noisy or both.

    Each cell follows `plain` with probability `synchrony`, and otherwise keeps its state. Then,
    with probability `noise`, it turns into a different state at random.
    """

    plain: Definition
    synchrony: float
    noise: float

    def __str__(self) -> str:
        return with_values(str(self.plain), noise_and_synchrony(self))

    def name_in_files(self) -> str:
        return with_values_in_files(self.plain.name_in_files(), noise_and_synchrony(self))

    def lower(self) -> Form:
        form = cached_form(self.plain)
        if self.synchrony < 1:
            form = with_update_probability(form, decimal_fraction(self.synchrony))
        if self.noise:
            form = with_noise(form, decimal_fraction(self.noise))
        return form

    def describe(self) -> str:
        sentences = []
        if self.synchrony < 1:
            sentences.append(
                "Each generation a cell follows this rule with chance "
                f"{number_text(self.synchrony)}, and otherwise keeps its state."
            )
        if self.noise:
            sentences.append(
                f"Last of all, with chance {number_text(self.noise)}, a cell turns into "
                "another state at random."
            )
        return add_sentences(self.plain.describe(), sentences)

    # The remaining methods only pass the question on to the wrapped rule.

    def on_many_rows(self) -> Definition:
        return replace(self, plain=self.plain.on_many_rows())

    def colours(self) -> Mapping[int, Colour] | None:
        return self.plain.colours()

    def file_text(self) -> str | None:
        return self.plain.file_text()

    def state_names(self) -> Sequence[str]:
        return self.plain.state_names()

    def has_parity(self) -> bool:
        return self.plain.has_parity()

    def has_triangles(self) -> bool:
        return self.plain.has_triangles()

    def soup_states(self) -> int | None:
        return self.plain.soup_states()

    def has_values(self) -> bool:
        return self.plain.has_values()

    def require_accurate(self) -> None:
        self.plain.require_accurate()


def without_noise_and_synchrony(definition: Definition) -> Definition:
    """The definition inside a `NoisyAsyncRule`. Any other definition is returned as it is."""
    return definition.plain if isinstance(definition, NoisyAsyncRule) else definition


def base_definition(rule: Rule) -> Definition:
    """A rule's definition as its family made it, without `synchrony` or `noise`."""
    return without_noise_and_synchrony(rule._definition)


def noise_and_synchrony(definition: Definition) -> dict[str, float]:
    """A definition's `synchrony` and `noise` by name, leaving out either if it has its default."""
    if not isinstance(definition, NoisyAsyncRule):
        return {}
    values = {"synchrony": definition.synchrony, "noise": definition.noise}
    return {name: value for name, value in values.items() if value != COMMON_PARAMETERS[name]}


def with_parameters(
    definition: Definition, given: Mapping[Any, Any], other_keys: Iterable[str] = ()
) -> Definition:
    """A copy of a definition with the given parameters set, and the rest unchanged.

    If a model has its own parameter called `noise` or `synchrony`, that is the one which is set.
    `other_keys` are further names to suggest in the error for a misspelt parameter.
    """
    plain = without_noise_and_synchrony(definition)
    common_values = COMMON_PARAMETERS | noise_and_synchrony(definition)
    model_parameters = list(plain.values) if isinstance(plain, Model) else []
    for key, value in given.items():
        with errors_in_key(str(key)):
            name = standard_key(key)
            if isinstance(plain, Model) and name in map(standard_key, model_parameters):
                plain = plain.with_value(name, value)
            elif name in common_values:
                common_values[name] = parse_number(value, 0, 1)
            else:
                raise _unknown_parameter(key, [*model_parameters, *common_values], other_keys)
    return plain if common_values == COMMON_PARAMETERS else NoisyAsyncRule(plain, **common_values)


def _unknown_parameter(
    key: Any, known_names: list[str], other_keys: Iterable[str]
) -> CellautoError:
    fallback = f"This rule takes {', '.join(known_names)}."
    hint = suggestion(standard_key(key), [*known_names, *other_keys], fallback)
    kind = "rule key or parameter" if other_keys else "parameter"
    return CellautoError(f"unknown {kind} {short_repr(key)}. {hint}")

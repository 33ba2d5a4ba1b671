"""The errors and warnings that users see, and helpers that word them."""

import difflib
import operator
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

Place = tuple[str | int, ...]  # the keys and indices that lead to a value in nested settings

_EXACT_IN_A_FLOAT = 2**53  # a float holds every whole number up to this


class CellautoError(ValueError):
    """The base of cellauto's errors. Its message names the place, the cause and the fix."""


class LimitError(CellautoError):
    """An error for input that is larger than a stated limit."""


class RunError(CellautoError):
    """An error for a run that failed on sound input: a full disk, a dead encoder, no memory."""


class FieldError(CellautoError):
    """An error at some place in nested settings."""

    def __init__(self, cause: str, place: Place = ()) -> None:
        super().__init__(cause)
        self.place = place


class CellautoWarning(UserWarning):
    """A warning that the run goes on, but not quite as asked."""


def warn(message: str) -> None:
    """Give a `CellautoWarning`."""
    warnings.warn(message, CellautoWarning, stacklevel=3)


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Put `place` before the message of any error raised inside."""
    try:
        yield
    except CellautoError as error:
        if not place:
            raise
        raise type(error)(f"{place}: {error}") from None


@contextmanager
def errors_in_key(*place: str | int) -> Iterator[None]:
    """Say that any error raised inside is about this part of some nested settings."""
    try:
        yield
    except CellautoError as error:
        raise FieldError(str(error), (*place, *getattr(error, "place", ()))) from None


def short_repr(value: object, length: int = 60) -> str:
    """Quote a user's value for a message, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= length else text[: length - 3] + "..."


def suggestion(word: str, choices: Iterable[str], otherwise: str | None = None) -> str:
    """A hint for a mistyped word, such as "Did you mean 'glider'?".

    If no choice is near the word, the hint is `otherwise` or, without that, a list of the choices.
    """
    by_lower = {choice.lower(): choice for choice in choices}
    if near := difflib.get_close_matches(word[:80].lower(), by_lower, n=1, cutoff=0.65):
        return f"Did you mean {by_lower[near[0]]!r}?"
    return otherwise or f"Choose one of: {', '.join(by_lower.values())}."


def require_known_keys(given: Iterable[object], known: Collection[str], noun: str) -> None:
    """Refuse a key that is not `known`. `noun` says what the keys are of."""
    for key in given:
        if key not in known:
            hint = suggestion(str(key), known)
            raise FieldError(f"unknown {noun} key {short_repr(key)}. {hint}", (str(key),))


def whole_number(value: Any, name: str, least: int | None = None, most: int | None = None) -> int:
    """Check an integer argument, and return it as a Python int."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT_IN_A_FLOAT:
        value = int(value)
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise CellautoError(f"{name} must be a whole number, not {short_repr(value)}.")
    number = operator.index(value)
    if least is not None and number < least:
        raise CellautoError(f"{name} is {short_repr(number)}, but the minimum is {least}.")
    if most is not None and number > most:
        raise CellautoError(f"{name} is {short_repr(number)}, but the maximum is {most}.")
    return number

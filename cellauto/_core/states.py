"""Reading a state that a user gives by name or by number."""

from collections.abc import Sequence

from cellauto._support.errors import CellautoError, short_repr, suggestion
from cellauto._support.fields import standard_key

_MOST_DIGITS = 3  # states end at 255


def parse_state(given: object, names: Sequence[str], states: int) -> int:
    """The number of the state that a user wrote, such as 1 for "Alive" or for "1".

    `states` is how many states the rule has, and `names` names them from state 0 up.
    """
    key = standard_key(given)
    if key in names:
        return names.index(key)
    if key.isdecimal() and len(key) <= _MOST_DIGITS and int(key) < states:
        return int(key)
    words = [name for name in names if not name.isdecimal()]
    choices = f"a number from 0 to {states - 1}"
    if words:
        choices = f"{', '.join(words)} or {choices}"
    hint = suggestion(key, words, f"Use {choices}.")
    raise CellautoError(f"unknown state {short_repr(given)}. {hint}")

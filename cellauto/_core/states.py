"""States as users call them: by name or by number."""

from collections.abc import Sequence

from cellauto._support.errors import CellautoError, short_repr, suggestion
from cellauto._support.fields import standard_key


def state_called(given: object, names: Sequence[str], states: int) -> int:
    key = standard_key(given)
    if key in names:
        return names.index(key)
    if key.isdecimal() and len(key) < 4 and int(key) < states:
        return int(key)
    by_number = f"a number from 0 to {states - 1}"
    named = [name for name in names if not name.isdecimal()]
    hint = suggestion(key, named, f"Use {', '.join(named)}{' or ' * bool(named)}{by_number}.")
    raise CellautoError(f"unknown state {short_repr(given)}. {hint}")

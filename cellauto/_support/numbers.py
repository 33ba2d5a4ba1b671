"""Parsing numbers and sizes as people type them, such as 1,000, 2^20, 35%, 160x120 and 500MB.

Each parser takes text or a Python value, and raises a `CellautoError` that says what was expected.
"""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr, whole_number

_POWER = re.compile(r"([0-9]{1,9})\s*(?:\^|\*\*)\s*([0-9]{1,9})")  # 2^20
_GROUPED = re.compile(r"[+-]?[0-9]{1,3}(?:[,_ ][0-9]{3})+")  # 1,000
_GROUPED_OR_DECIMAL = re.compile(r"[+-]?[0-9]{1,3}\.[0-9]{3}")  # 1.000
_DECIMAL = re.compile(r"[+-]?[0-9]+(?:\.[0-9]*)?(?:[eE]\+?[0-9]{1,3})?")  # 030, 2.0, 1e6
_BYTES_WITH_UNIT = re.compile(r"(?i)\s*([0-9]{1,9}(?:\.[0-9]+)?)\s*([kmgt])(i?)b?\s*")  # 1.5 GiB
_TIMES = re.compile(r"\s*[xX\u00d7*]\s*")
_ENDLESS = "none", "endless", "infinite", "inf", ".inf"


def parse_integer(value: Any, least: int | None = None, most: int | None = None) -> int:
    """A whole number, also from text such as 030, 1,000, 1e6 or 2^20."""
    if isinstance(value, str):
        value = _integer_in(value)
    return whole_number(value, "the value", least, most)


def _integer_in(typed: str) -> int | str:
    """The whole number that some text spells, or else the text."""
    limits.NUMBER_DIGITS.check(len(typed))
    text = typed.strip()
    if power := _POWER.fullmatch(text):
        base, exponent = power.groups()
        # Estimate the power's digits first, since working out a vast one would hang.
        limits.NUMBER_DIGITS.check(len(base) * int(exponent) // 2)
        return int(int(base) ** int(exponent))
    if _GROUPED.fullmatch(text):
        return int(re.sub("[,_ ]", "", text))
    if _GROUPED_OR_DECIMAL.fullmatch(text):
        raise CellautoError(f"{text} is ambiguous. Write a whole number without a full stop.")
    if _DECIMAL.fullmatch(text):
        numerator, denominator = Decimal(text).as_integer_ratio()
        if denominator == 1:
            return numerator
    return typed


def parse_number(value: Any, least: float, most: float) -> float:
    """A real number, also from text such as 0.35 or 35%."""
    try:
        text = str(value).strip()
        # Adding zero turns -0.0 into 0.0.
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text) + 0.0
    except ValueError:
        raise CellautoError(f"expected a number such as 0.5, not {short_repr(value)}.") from None
    if not least <= number <= most:
        raise CellautoError(f"the value is {text[:40]}, but it must be from {least:g} to {most:g}.")
    return number


def parse_integers(value: Any, count: int, example: str) -> tuple[int, ...]:
    """Exactly `count` whole numbers, from a list or from text. `example` is for the error."""
    parts = re.split(r"[\s,]+", value.strip("()[] ")) if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or len(parts) != count:
        raise CellautoError(f"expected {count} numbers, {example}, not {short_repr(value)}.")
    return tuple(parse_integer(part) for part in parts)


def parse_size(value: Any) -> tuple[int | None, ...]:
    """The sides in [160, 120] or "160x120", or the one side of a square. None is endless."""
    if isinstance(value, str):
        parts = _TIMES.split(value.strip())
    elif isinstance(value, Iterable) and not isinstance(value, Mapping):
        parts = list(value)
    else:
        parts = [value]
    if len(parts) not in (1, 2):
        raise CellautoError(f"a size is [width, height] or WIDTHxHEIGHT, not {short_repr(value)}.")
    return tuple(
        None if str(part).lower() in _ENDLESS else parse_integer(part, 1) for part in parts
    )


def parse_bytes(value: Any) -> int:
    """A size in bytes, also from text such as 500MB. A KB is 1,000 bytes, and a KiB 1,024."""
    if not isinstance(value, str):
        return parse_integer(value, 1)
    if found := _BYTES_WITH_UNIT.fullmatch(value):
        amount, prefix, binary_mark = found.groups()
        kilo = 1024 if binary_mark else 1000
        return int(Decimal(amount) * kilo ** ("kmgt".index(prefix.lower()) + 1))
    if re.search("[a-df-zA-DF-Z]", value):  # any letter but the e of 1e6
        raise CellautoError(
            f"expected a size with a unit, like 500KB or 2MB, not {short_repr(value)}."
        )
    return parse_integer(value, 1)


def require_separate(before: str, after: str, others_are_spaced: bool = False) -> None:
    """Refuse two items of a list, with a bare comma between them, that may be one number.

    1,000 is always refused. 1,500 and the decimal 0,35 are refused only if `others_are_spaced`,
    which means that the list's other commas have a space after them.
    """
    if not (re.fullmatch(r"[+-]?[0-9]{1,3}", before) and after.isdecimal()):
        return
    in_thousands = len(after) == 3 and (after[0] == "0" or others_are_spaced)
    if in_thousands or (before == "0" and others_are_spaced):
        number = before + after if in_thousands else f"{before}.{after}"
        raise CellautoError(
            f"a comma ends a value in a list, so {before},{after} would be two values. "
            f"Write {number} for one, or {before}, {int(after)} for two."
        )

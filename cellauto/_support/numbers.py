"""Numbers and sizes as people type them."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from cellauto._support import limits
from cellauto._support.errors import CellautoError, short_repr, whole_number


def parse_integer(value: Any, least: int | None = None, most: int | None = None) -> int:
    """A whole number, also from text such as 030, 1,000, 1e6 or 2^20."""
    if isinstance(value, str):
        limits.NUMBER_DIGITS.check(len(value))
        text = value.strip()
        if power := re.fullmatch(r"([0-9]{1,9})\s*(?:\^|\*\*)\s*([0-9]{1,9})", text):
            limits.NUMBER_DIGITS.check(len(power[1]) * int(power[2]) // 2)
            value = int(power[1]) ** int(power[2])
        elif re.fullmatch(r"[+-]?[0-9]{1,3}(?:[,_ ][0-9]{3})+", text):
            value = int(re.sub("[,_ ]", "", text))
        elif re.fullmatch(r"[+-]?[0-9]{1,3}\.[0-9]{3}", text):
            raise CellautoError(f"{text} is ambiguous. Write a whole number without a full stop.")
        elif re.fullmatch(r"[+-]?[0-9]+(?:\.[0-9]*)?(?:[eE]\+?[0-9]{1,3})?", text):
            numerator, denominator = Decimal(text).as_integer_ratio()
            value = numerator if denominator == 1 else value
    return whole_number(value, "the value", least, most)


def parse_number(value: Any, least: float, most: float) -> float:
    """A real number, also from text such as 0.35 or 35%."""
    try:
        text = str(value).strip()
        number = float(text[:-1]) / 100 if text.endswith("%") else float(text) + 0.0  # not -0.0
    except ValueError:
        raise CellautoError(f"expected a number such as 0.5, not {short_repr(value)}.") from None
    if not least <= number <= most:
        raise CellautoError(f"the value is {text[:40]}, but it must be from {least:g} to {most:g}.")
    return number


def parse_integers(value: Any, count: int, example: str) -> tuple[int, ...]:
    parts = re.split(r"[\s,]+", value.strip("()[] ")) if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or len(parts) != count:
        raise CellautoError(f"expected {count} numbers, {example}, not {short_repr(value)}.")
    return tuple(parse_integer(part) for part in parts)


def parse_size(value: Any) -> tuple[int | None, ...]:
    """The sides in [160, 120] or "160x120", or the one side of a square. None is endless."""
    parts = re.split(r"\s*[xX\u00d7*]\s*", value.strip()) if isinstance(value, str) else value
    parts = (
        list(parts) if isinstance(parts, Iterable) and not isinstance(parts, Mapping) else [parts]
    )
    if len(parts) not in (1, 2):
        raise CellautoError(f"a size is [width, height] or WIDTHxHEIGHT, not {short_repr(value)}.")
    endless = ("none", "endless", "infinite", "inf", ".inf")
    return tuple(None if str(part).lower() in endless else parse_integer(part, 1) for part in parts)


def parse_bytes(value: Any) -> int:
    """A size in bytes, also from text such as 500MB. A KB is 1,000 bytes, and a KiB 1,024."""
    units = r"(?i)\s*([0-9]{1,9}(?:\.[0-9]+)?)\s*([kmgt])(i?)b?\s*"
    if found := isinstance(value, str) and re.fullmatch(units, value):
        power = "kmgt".index(found[2].lower()) + 1
        return int(Decimal(found[1]) * (1024 if found[3] else 1000) ** power)
    if isinstance(value, str) and re.search("[a-df-zA-DF-Z]", value):
        raise CellautoError(
            f"expected a size with a unit, like 500KB or 2MB, not {short_repr(value)}."
        )
    return parse_integer(value, 1)


def require_separate(before: str, after: str, others_are_spaced: bool = False) -> None:
    """Refuse two items of a list, with a bare comma between them, that may be one number."""
    if not (re.fullmatch(r"[+-]?[0-9]{1,3}", before) and after.isdecimal()):
        return
    in_thousands = len(after) == 3 and (after[0] == "0" or others_are_spaced)
    if in_thousands or (before == "0" and others_are_spaced):
        number = before + after if in_thousands else f"{before}.{after}"
        raise CellautoError(
            f"a comma ends a value in a list, so {before},{after} would be two values. "
            f"Write {number} for one, or {before}, {int(after)} for two."
        )

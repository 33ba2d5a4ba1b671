"""What varied keys and their values are called in pictures."""

from collections.abc import Iterable, Mapping

from cellauto._jobs.study.axes import Label
from cellauto._jobs.study.plan import Plan
from cellauto._reports.style import shortened
from cellauto._support.fields import standard_key


def in_words(
    settings: Mapping[str, Label], plan: Plan, leaving: Iterable[str], measure: str = ""
) -> str:
    def said(key: str, label: Label) -> str:
        text = shortened(" ".join(str(label).split()))
        obvious = standard_key(key) in ("rule", "seed") and isinstance(label, str)
        return text if obvious else f"{short_key(key, plan, measure)} = {text}"

    return ", ".join(
        said(*each) for each in settings.items() if standard_key(each[0]) not in leaving
    )


def short_key(key: str, plan: Plan, measure: str = "") -> str:
    """As many of its last parts as tell it from the other keys, and from the measure."""
    parts = key.split(".")
    others = [*(axis.key for axis in plan.axes if axis.key != key), measure]
    for count in range(1, len(parts)):
        end = parts[-count:]
        telling = not end[0].isdecimal() and end != ["size"]
        if telling and all(other.split(".")[-count:] != end for other in others):
            return " ".join(end)
    return " ".join(parts)

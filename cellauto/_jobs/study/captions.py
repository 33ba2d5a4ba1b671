"""Captions for a study's cases, in films and plots, such as "Life, density = 0.3".

A caption lists the case's value of each varied key, with the key cut as short as stays clear.
A `Label` is the number or text that stands for a value, and `plan.axes` are the varied keys.
"""

from collections.abc import Collection, Mapping

from cellauto._jobs.study.axes import Label
from cellauto._jobs.study.plan import Plan
from cellauto._reports.style import shortened
from cellauto._support.fields import standard_key


def case_caption(
    settings: Mapping[str, Label], plan: Plan, omitted: Collection[str], measure: str = ""
) -> str:
    """The caption of a case: each of its keys and values, but for the `omitted` keys.

    `measure` is the one that a plot shows, if any. No key is shortened to that same name.
    """
    parts = []
    for key, label in settings.items():
        name = standard_key(key)
        if name in omitted:
            continue
        text = shortened(" ".join(str(label).split()))
        needs_no_key = name in ("rule", "seed") and isinstance(label, str)
        parts.append(text if needs_no_key else f"{short_key(key, plan, measure)} = {text}")
    return ", ".join(parts)


def short_key(key: str, plan: Plan, measure: str = "") -> str:
    """The shortest ending of a dotted key that tells it from the other keys and the measure.

    So `seed.soup.density` is "density", but is "soup density" in a plot of the measure `density`.
    """
    parts = key.split(".")
    others = [*(axis.key for axis in plan.axes if axis.key != key), measure]
    for count in range(1, len(parts)):
        ending = parts[-count:]
        # A list index, as in `0.at`, or "size" alone would not say what it belongs to.
        is_vague = ending[0].isdecimal() or ending == ["size"]
        if not is_vague and all(other.split(".")[-count:] != ending for other in others):
            return " ".join(ending)
    return " ".join(parts)

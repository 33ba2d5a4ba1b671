"""From a study's means to a chart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from cellauto._jobs.study.axes import Label
from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.summary import Summary
from cellauto._jobs.study.words import in_words, short_key
from cellauto._measures.columns import axis_name
from cellauto._measures.recorders import Mean
from cellauto._outputs.render.charts import Chart, Series
from cellauto._reports.style import shortened
from cellauto._support.fields import standard_key

Point = tuple[Label, ...]  # a value for each axis


@dataclass
class _Curve:
    others: tuple[Label, ...]  # all that tells it from the other curves
    label: str
    means: dict[Point, Mean] = field(default_factory=dict)


def chart_of(wanted: StudyOutput, summary: Summary, columns: Sequence[str], title: str) -> Chart:
    plan, against, measure = wanted.plan, wanted.against, wanted.column or axis_name(wanted.measure)
    curves = _curves(wanted, summary, [wanted.column] if wanted.column else columns, measure)
    xs, *rest = (_ordered(p[n] for c in curves for p in c.means) for n in range(len(against)))
    ys = rest[0] if rest else []
    points = [(x, y) for y in ys for x in xs] or [(x,) for x in xs]
    counts = {mean.count for curve in curves for mean in curve.means.values()}
    bars = max(counts) > 1 and not ys

    # The first thing that differs between curves gets the colours, and the rest the dashes.
    differing = [values for values in zip(*(c.others for c in curves)) if len(set(values)) > 1]
    colours, dashes = (
        _numbered(zip(*part), len(curves)) for part in (differing[:1], differing[1:])
    )
    series = []
    for curve, colour, dash in zip(curves, colours, dashes):
        means = [curve.means.get(point) or Mean() for point in points]
        values, errors = [mean.value for mean in means], [mean.error for mean in means if bars]
        series.append(
            Series(label=curve.label, values=values, errors=errors, colour=colour, dash=dash)
        )
    keys = {axis.name: short_key(axis.key, plan, measure) for axis in plan.axes}
    first_case, _ = next(iter(summary))
    own = in_words(plan.settings(first_case), plan, keys.keys() - wanted.blanks, measure)
    return Chart(
        title=": ".join(filter(None, [title, own])),
        note=_note(counts, 1 if "random_seed" in wanted.blanks else len(plan.seeds), bars),
        measure=measure,
        x_name=keys.get(against[0], against[0]),
        xs=list(map(_tick, xs)),
        y_name=keys.get(against[-1], against[-1]),
        ys=list(map(_tick, ys)),
        series=series,
        graded=bool(differing) and not isinstance(differing[0][0], str),
        growing=wanted.output.growth > 1 and against == ["generation"],
        for_print=True,
        size=wanted.output.size,
    )


def _curves(
    wanted: StudyOutput, summary: Summary, columns: Sequence[str], measure: str
) -> list[_Curve]:
    plan, against, curves = wanted.plan, wanted.against, dict[Point, _Curve]()
    several = list(columns) != [measure]
    for (case, generation), means in summary.items():
        settings = plan.settings(case)
        values = {standard_key(key): label for key, label in settings.items()}
        others = [label for key, label in values.items() if key not in against]
        words = in_words(settings, plan, [*against, *wanted.blanks], measure)
        for column in columns:
            if means.of[column].count or not several:  # this rule may have no such state
                label = ", ".join(filter(None, [words, column if several else ""]))
                curve = curves.setdefault(key := (column, *others), _Curve(key, label))
                curve.means[tuple(values.get(axis, generation) for axis in against)] = means.of[
                    column
                ]
    return list(curves.values())


def _note(counts: set[int], runs: int, bars: bool) -> str:
    if not max(counts):
        return "No run has a value"
    errors = ", \u00b1 one standard error" if bars else ""
    if min(counts) == runs:
        return f"Means of {runs:,} runs{errors}" if runs > 1 else ""
    span = " to ".join(f"{n:,}" for n in sorted({min(counts), max(counts)}))
    return f"Means of the runs that have a value, {span} of {runs:,}{errors}"


def _numbered(kinds: Iterable[Point], count: int) -> list[int]:
    numbers: dict[Point, int] = {}
    return [numbers.setdefault(kind, len(numbers)) for kind in kinds] or [0] * count


def _ordered(ticks: Iterable[Any]) -> list[Any]:
    """Numbers ascend, and names stay as they were listed."""
    distinct = list(dict.fromkeys(ticks))
    return distinct if isinstance(distinct[0], str) else sorted(distinct)


def _tick(label: Label) -> Label:
    return shortened(label, 24) if isinstance(label, str) else label

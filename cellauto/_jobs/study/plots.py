"""Turning a study's means into a chart.

A `Summary` holds the mean of each measured column over the random seeds, for each case and
generation. The plot's option `against` names the chart's axes, which are varied keys or the
generation. Each combination of the other varied keys, and each column of the measure, makes a
series: a curve or, with two axes, a heat map.

A `Label` is the number or text that stands for one value of a varied key. An output's `blanks` are
the keys that are placeholders in its path, so each has one value throughout a chart.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from cellauto._jobs.study.axes import Label
from cellauto._jobs.study.captions import case_caption, short_key
from cellauto._jobs.study.outputs import StudyOutput
from cellauto._jobs.study.summary import Summary
from cellauto._measures.columns import axis_name
from cellauto._measures.recorders import RunningMean
from cellauto._outputs.render.charts import Chart, Series
from cellauto._reports.style import shortened
from cellauto._support.fields import standard_key

_LONGEST_TICK = 24  # characters

Point = tuple[Label, ...]  # a value on each of the chart's axes


@dataclass
class _Curve:
    """The means of one series."""

    identity: tuple[Label, ...]  # its column, and its value of each key that is not an axis
    label: str
    means: dict[Point, RunningMean] = field(default_factory=dict)


def chart_of(output: StudyOutput, summary: Summary, columns: Sequence[str], title: str) -> Chart:
    """The chart for one file of a plot. `columns` are all those of its measure."""
    plan = output.plan
    against = output.against
    measure = output.column or axis_name(output.measure)
    curves = _curves(output, summary, [output.column] if output.column else columns, measure)
    xs = _axis_values(curves, 0)
    ys = _axis_values(curves, 1) if len(against) > 1 else []
    points: list[Point] = [(x, y) for y in ys for x in xs] if ys else [(x,) for x in xs]
    counts = {mean.count for curve in curves for mean in curve.means.values()}
    has_error_bars = max(counts) > 1 and not ys

    # The first part of the identity that differs between curves chooses their colours. Any other
    # parts that differ choose their dash patterns. `differing` is indexed [part][curve].
    identities = [curve.identity for curve in curves]
    differing = [values for values in zip(*identities) if len(set(values)) > 1]
    colours = _number_distinct(zip(*differing[:1]), len(curves))
    dashes = _number_distinct(zip(*differing[1:]), len(curves))
    colours_stand_for_numbers = bool(differing) and not isinstance(differing[0][0], str)
    series = []
    for curve, colour, dash in zip(curves, colours, dashes):
        means = [curve.means.get(point) or RunningMean() for point in points]
        values = [mean.value for mean in means]
        errors = [mean.error for mean in means] if has_error_bars else []
        series.append(
            Series(label=curve.label, values=values, errors=errors, colour=colour, dash=dash)
        )

    key_names = {axis.name: short_key(axis.key, plan, measure) for axis in plan.axes}
    first_case, _ = next(iter(summary))
    # The subtitle has the values of the keys in the file's path, which all its curves share.
    subtitle = case_caption(
        plan.settings(first_case), plan, key_names.keys() - output.blanks, measure
    )
    runs_per_point = 1 if "random_seed" in output.blanks else len(plan.seeds)
    return Chart(
        title=": ".join(filter(None, [title, subtitle])),
        note=_note(counts, runs_per_point, has_error_bars),
        measure=measure,
        x_name=key_names.get(against[0], against[0]),
        xs=list(map(_tick, xs)),
        y_name=key_names.get(against[-1], against[-1]),
        ys=list(map(_tick, ys)),
        series=series,
        graded=colours_stand_for_numbers,
        # `growth` spaces the generations geometrically.
        growing=output.output.growth > 1 and against == ["generation"],
        size=output.output.size,
    )


def _curves(
    output: StudyOutput, summary: Summary, columns: Sequence[str], measure: str
) -> list[_Curve]:
    """Sort a summary's means into curves."""
    plan = output.plan
    against = output.against
    has_column_labels = list(columns) != [measure]
    curves: dict[tuple[Label, ...], _Curve] = {}
    for (case, generation), means in summary.items():
        settings = plan.settings(case)
        values = {standard_key(key): label for key, label in settings.items()}
        # The only axis that is not a varied key is the generation.
        point = tuple(values.get(key, generation) for key in against)
        other_values = [label for key, label in values.items() if key not in against]
        description = case_caption(settings, plan, [*against, *output.blanks], measure)
        for column in columns:
            mean = means.of[column]
            if has_column_labels and not mean.count:  # this case's rule may have no such state
                continue
            identity = (column, *other_values)
            if identity not in curves:
                parts = [description, column] if has_column_labels else [description]
                curves[identity] = _Curve(identity, ", ".join(filter(None, parts)))
            curves[identity].means[point] = mean
    return list(curves.values())


def _note(counts: set[int], runs: int, has_error_bars: bool) -> str:
    """The line below a chart that says what its points are.

    Each point has `runs` runs, but some may give no value. `counts` holds the different numbers of
    values that the points' means were taken over.
    """
    if not max(counts):
        return "No run has a value"
    errors = ", \N{PLUS-MINUS SIGN} one standard error" if has_error_bars else ""
    if min(counts) == runs:
        return f"Means of {runs:,} runs{errors}" if runs > 1 else ""
    span = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
    return f"Means of the runs that have a value, {span} of {runs:,}{errors}"


def _number_distinct(items: Iterable[tuple[Label, ...]], count: int) -> list[int]:
    """Number items from 0, with equal ones sharing a number. With no items, `count` zeros."""
    numbers: dict[tuple[Label, ...], int] = {}
    return [numbers.setdefault(item, len(numbers)) for item in items] or [0] * count


def _axis_values(curves: Sequence[_Curve], axis: int) -> list[Any]:
    """The values along one axis. Numbers ascend, and names stay as they were listed."""
    values: list[Any] = [point[axis] for curve in curves for point in curve.means]
    distinct = list(dict.fromkeys(values))
    return distinct if isinstance(distinct[0], str) else sorted(distinct)


def _tick(label: Label) -> Label:
    return shortened(label, _LONGEST_TICK) if isinstance(label, str) else label

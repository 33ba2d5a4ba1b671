"""A sweep in one picture.

A sweep at one soup density becomes a map: a scatter plot with a point for each row of its table.
Along x is activity, the share of cells that fit no cycle. Along y is damage, which is how far
flipping a few cells of a soup changes its future.

A sweep over several densities becomes a phase diagram for each rule, which plots its measures
against the soup's density, on a background in the colour of the verdict.
"""

import math
from typing import Any

import numpy as np

from cellauto._analysis.classify.verdicts import VERDICTS
from cellauto._core.box import Array
from cellauto._outputs.render.figures import escape_mathtext, new_axes, plotting, png_of
from cellauto._reports.style import VERDICT_COLOURS, count_of_rules, shortened
from cellauto._reports.sweep_table import SweepTable, catalogue_names

_COLOURS = np.array([VERDICT_COLOURS[verdict] for verdict in VERDICTS])
_LIFE = "B3/S23"

_ACTIVITY_TICKS = 0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1
_MOST_LABELS = 9
_MAX_LABEL_LENGTH = 24  # characters
_LABEL_WIDTH = 0.2  # as a share of the map's width
_LABEL_HEIGHT = 0.07  # as a share of its height

_MOST_PHASE_DIAGRAMS = 8
_CURVES = {  # each measure's label and dashes in a phase diagram
    "activity": ("activity", "-"),
    "damage": ("damage", "--"),
    "density": ("final density", ":"),
}


@plotting()
def sweep_png(table: SweepTable, title: str = "") -> bytes:
    """Draw a sweep's map, or its phase diagrams if it has more than one soup density."""
    densities = {settings.density for settings in table.settings}
    if len(densities) > 1:
        return png_of(_phase_diagrams(table, title))
    return png_of(_rule_map(table, title))


def _rule_map(table: SweepTable, title: str) -> Any:
    """A figure that scatters the rows by activity and damage, coloured by verdict."""
    from matplotlib.patches import Patch

    figure, (axes,) = new_axes(size=(10, 6.4))
    activity = np.maximum(table.numbers["activity"], 0)
    damage = np.maximum(table.numbers["damage"], 0)
    verdict_counts = np.bincount(table.verdicts, minlength=len(VERDICTS))
    row_count = len(table.rules)
    # The more points there are, the smaller and fainter they get.
    size = np.clip(400 / row_count**0.5, 1.6, 36)
    alpha = np.clip(12 / row_count**0.3, 0.3, 0.85)
    for verdict in np.argsort(-verdict_counts):  # the rarest go on top
        rows = table.verdicts == verdict
        colour = _COLOURS[verdict]
        axes.scatter(activity[rows], damage[rows], size, colour, alpha=alpha, linewidths=0)

    right = 1.08 * max(activity.max(), 0.3)
    top = 1.04 * max(damage.max(), 1)
    _set_map_axes(axes, right, top)
    _label_rules(axes, table, activity, damage, right, top)
    figure.legend(
        [Patch(color=colour) for colour in _COLOURS],
        [f"{verdict} {count / row_count:.1%}" for verdict, count in zip(VERDICTS, verdict_counts)],
        loc="outside lower center",
        ncols=len(VERDICTS),
        frameon=False,
    )
    title = title or f"{count_of_rules(len(set(table.rules)))} by behaviour"
    axes.set_title(escape_mathtext(title), loc="left")
    return figure


def _set_map_axes(axes: Any, right: float, top: float) -> None:
    # A square root opens up the calm end, where Life and its kin would otherwise hug the axis.
    axes.set_xscale("function", functions=(_signed_root, _signed_square))
    ticks = [tick for tick in _ACTIVITY_TICKS if tick <= right]
    axes.set_xticks(ticks, [f"{tick:.0%}" for tick in ticks])
    axes.set(
        xlim=(-0.0003, right),
        ylim=(-0.04, top),
        xlabel="activity: cells that fit no cycle (square-root scale)",
        ylabel="damage: 0 if a few flipped cells heal, 1 if they change everything",
    )


def _signed_root(x: Array) -> Array:
    return np.asarray(np.sign(x) * np.sqrt(np.abs(x)))


def _signed_square(x: Array) -> Array:
    return np.asarray(x * np.abs(x))


def _label_rules(
    axes: Any, table: SweepTable, activity: Array, damage: Array, right: float, top: float
) -> None:
    """Label Life, then other named rules, wherever there is room. In a tiny sweep, try them all."""
    row_by_rule = {rule: row for row, rule in enumerate(table.rules)}
    names = catalogue_names()
    candidates = [_LIFE, *names]
    if len(row_by_rule) <= _MOST_LABELS:
        candidates += row_by_rule
    label_places: list[tuple[float, float]] = []
    for rule in dict.fromkeys(candidates):
        row = row_by_rule.get(rule)
        if row is None:
            continue
        x, y = (activity[row] / right) ** 0.5, damage[row] / top  # as shares of the map
        if any(abs(x - a) < _LABEL_WIDTH and abs(y - b) < _LABEL_HEIGHT for a, b in label_places):
            continue
        point = activity[row], damage[row]
        on_the_left = x > 1 - _LABEL_WIDTH
        axes.scatter(*point, 55, _COLOURS[table.verdicts[row]], edgecolors="black", zorder=3)
        axes.annotate(
            escape_mathtext(shortened(names.get(rule, rule), _MAX_LABEL_LENGTH)),
            point,
            (-8 if on_the_left else 8, 6),
            textcoords="offset points",
            ha="right" if on_the_left else "left",
            fontweight="bold" if rule == _LIFE else "normal",
            bbox={"boxstyle": "round,pad=0.2", "fc": "white", "ec": "none", "alpha": 0.8},
        )
        label_places.append((x, y))
        if len(label_places) == _MOST_LABELS:
            return


def _phase_diagrams(table: SweepTable, title: str) -> Any:
    """A figure with a phase diagram for each of the first few rules."""
    from matplotlib.patches import Patch

    rules = list(dict.fromkeys(table.rules))
    shown = rules[:_MOST_PHASE_DIAGRAMS]
    columns = 1 if len(shown) < 3 else 2
    rows = math.ceil(len(shown) / columns)
    figure, (placeholder,) = new_axes(size=(11 if columns > 1 else 9, 1.6 + 2.2 * rows))
    placeholder.remove()
    for place, rule in enumerate(shown, 1):
        axes = figure.add_subplot(rows, columns, place)
        _draw_phase_diagram(axes, table, rule)
        axes.set_title(
            escape_mathtext(shortened(catalogue_names().get(rule, rule))), loc="left", fontsize=11
        )
        if place > len(shown) - columns:  # nothing is below it
            axes.set_xlabel("density of the soup")
    figure.legend(
        [*(Patch(color=colour, alpha=0.55) for colour in _COLOURS), *axes.lines],
        [*VERDICTS, *(label for label, _ in _CURVES.values())],
        loc="outside lower center",
        ncols=len(VERDICTS) + len(_CURVES),
        frameon=False,
        fontsize=9,
    )
    heading = escape_mathtext(title or "Behaviour by the soup's density")
    if len(shown) < len(rules):
        heading += f" (the first {len(shown)} of {len(rules):,} rules)"
    figure.suptitle(heading, x=0.008, ha="left")
    return figure


def _draw_phase_diagram(axes: Any, table: SweepTable, rule: str) -> None:
    """Draw one rule's measures against the soup's density, on a background of verdict colours.

    Rows that share a density give their commonest verdict and their median measures.
    """
    rows = np.flatnonzero([other == rule for other in table.rules])
    density_by_settings = np.array([settings.density for settings in table.settings])
    row_densities = density_by_settings[table.settings_indices[rows]]
    densities = np.unique(row_densities)
    groups = [rows[row_densities == density] for density in densities]

    # Each density gets a vertical stripe of colour, which reaches halfway to its neighbours.
    margin = np.diff(densities).min(initial=0.1) / 2
    midpoints = (densities[1:] + densities[:-1]) / 2
    edges = [max(densities[0] - margin, 0), *midpoints, min(densities[-1] + margin, 1)]
    for group, left, right in zip(groups, edges, edges[1:]):
        colour = _COLOURS[np.bincount(table.verdicts[group]).argmax()]
        axes.axvspan(left, right, color=colour, alpha=0.2, linewidth=0)
        axes.axvspan(left, right, 0.95, 1, color=colour, linewidth=0)  # a solid strip at the top
    for measure, (_, dashes) in _CURVES.items():
        medians = [np.median(table.numbers[measure][group]) for group in groups]
        axes.plot(densities, medians, dashes, color="#212529", linewidth=1.3)
    axes.set_yticks([0, 0.5, 1])
    axes.set(xlim=(edges[0], edges[-1]), ylim=(-0.04, 1.1 * max(1.05, axes.get_ylim()[1])))
    axes.spines[["top", "right"]].set_visible(False)

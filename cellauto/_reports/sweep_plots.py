"""A sweep in one picture: a map of the rules, or a phase diagram over the soup's density."""

from typing import Any

import numpy as np

from cellauto._analysis.classify.verdicts import VERDICTS
from cellauto._core.box import Array
from cellauto._outputs.render.figures import new_axes, plain, plotting, png_of
from cellauto._reports.style import VERDICT_COLOURS, shortened
from cellauto._reports.sweep_table import LIFE, SweepTable, catalogue_names

_MOST_PHASES, _MOST_MARKED = 8, 9
_COLOURS = np.array([VERDICT_COLOURS[verdict] for verdict in VERDICTS])
_CURVES = {
    "activity": ("activity", "-"),
    "damage": ("damage", "--"),
    "density": ("final density", ":"),
}


@plotting()
def sweep_png(table: SweepTable, title: str = "") -> bytes:
    several = len({settings.density for settings in table.settings}) > 1
    return png_of((_phase_diagram if several else _map)(table, title))


def _map(table: SweepTable, title: str) -> Any:
    from matplotlib.patches import Patch

    figure, (axes,) = new_axes(size=(10, 6.4))
    activity, damage = (np.maximum(table.numbers[name], 0) for name in ("activity", "damage"))
    counts, total = np.bincount(table.verdicts, minlength=len(VERDICTS)), len(table.rules)
    size, alpha = np.clip(400 / total**0.5, 1.6, 36), np.clip(12 / total**0.3, 0.3, 0.85)
    for verdict in np.argsort(-counts):  # the rarest go on top
        chosen, colour = table.verdicts == verdict, _COLOURS[verdict]
        axes.scatter(activity[chosen], damage[chosen], size, colour, alpha=alpha, linewidths=0)
    # A square root opens up the calm end, where Life and its kin would otherwise hug the axis.
    axes.set_xscale("function", functions=(_signed_root, lambda x: x * np.abs(x)))
    right, top = 1.08 * max(activity.max(), 0.3), 1.04 * max(damage.max(), 1)
    ticks = [x for x in (0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1) if x <= right]
    axes.set_xticks(ticks, [f"{x:.0%}" for x in ticks])
    axes.set(
        xlim=(-0.0003, right),
        ylim=(-0.04, top),
        xlabel="activity: cells that fit no cycle (square-root scale)",
        ylabel="damage: 0 if a few flipped cells heal, 1 if they change everything",
    )
    _mark_named(axes, table, activity, damage, (right, top))
    figure.legend(
        [Patch(color=colour) for colour in _COLOURS],
        [f"{verdict} {count / total:.1%}" for verdict, count in zip(VERDICTS, counts)],
        loc="outside lower center",
        ncols=len(VERDICTS),
        frameon=False,
    )
    rules = len(set(table.rules))
    axes.set_title(plain(title or f"{rules:,} rule{'s' * (rules > 1)} by behaviour"), loc="left")
    return figure


def _signed_root(x: Array) -> Array:
    root: Array = np.sign(x) * np.sqrt(np.abs(x))
    return root


def _mark_named(
    axes: Any, table: SweepTable, activity: Array, damage: Array, limits: tuple[float, float]
) -> None:
    """Life first, then other named rules wherever their labels have room."""
    rows, names = {rule: row for row, rule in enumerate(table.rules)}, catalogue_names()
    taken: list[tuple[float, float]] = []
    for rule in dict.fromkeys([LIFE, *names, *(rows if len(rows) <= _MOST_MARKED else ())]):
        if (row := rows.get(rule)) is None or len(taken) == _MOST_MARKED:
            continue
        x, y = (activity[row] / limits[0]) ** 0.5, damage[row] / limits[1]
        if any(abs(x - a) < 0.2 and abs(y - b) < 0.07 for a, b in taken):
            continue
        taken.append((x, y))
        point, side = (activity[row], damage[row]), -1 if x > 0.8 else 1
        axes.scatter(*point, 55, _COLOURS[table.verdicts[row]], edgecolors="black", zorder=3)
        axes.annotate(
            plain(shortened(names.get(rule, rule), 24)),
            point,
            (8 * side, 6),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            fontweight="bold" if rule == LIFE else "normal",
            bbox={"boxstyle": "round,pad=0.2", "fc": "white", "ec": "none", "alpha": 0.8},
        )


def _phase_diagram(table: SweepTable, title: str) -> Any:
    from matplotlib.patches import Patch

    rules = list(dict.fromkeys(table.rules))
    shown = rules[:_MOST_PHASES]
    columns = 1 if len(shown) < 3 else 2
    figure, (first,) = new_axes(
        size=(11 if columns > 1 else 9, 1.6 + 2.2 * -(-len(shown) // columns))
    )
    first.remove()
    soup = np.array([settings.density for settings in table.settings])[table.trials]
    for place, rule in enumerate(shown, 1):
        axes = figure.add_subplot(-(-len(shown) // columns), columns, place)
        _phases(axes, table, np.flatnonzero([rule == other for other in table.rules]), soup)
        axes.set_title(plain(shortened(catalogue_names().get(rule, rule))), loc="left", fontsize=11)
        if place > len(shown) - columns:
            axes.set_xlabel("density of the soup")
    figure.legend(
        [*(Patch(color=colour, alpha=0.55) for colour in _COLOURS), *axes.lines],
        [*VERDICTS, *(label for label, _ in _CURVES.values())],
        loc="outside lower center",
        ncols=8,
        frameon=False,
        fontsize=9,
    )
    some = f" (the first {len(shown)} of {len(rules):,} rules)" * (len(shown) < len(rules))
    figure.suptitle(plain(title or "Behaviour by the soup's density") + some, x=0.008, ha="left")
    return figure


def _phases(axes: Any, table: SweepTable, rows: Array, soup: Array) -> None:
    """Rows that share a density give their commonest verdict and their median measures."""
    densities = np.unique(soup[rows])
    groups = [rows[soup[rows] == density] for density in densities]
    margin = np.diff(densities).min(initial=0.1) / 2
    middles = (densities[1:] + densities[:-1]) / 2
    edges = [max(densities[0] - margin, 0), *middles, min(densities[-1] + margin, 1)]
    for group, left, right in zip(groups, edges, edges[1:]):
        colour = _COLOURS[np.bincount(table.verdicts[group]).argmax()]
        axes.axvspan(left, right, color=colour, alpha=0.2, linewidth=0)
        axes.axvspan(left, right, 0.95, 1, color=colour, linewidth=0)
    for measure, (_, dashes) in _CURVES.items():
        values = [np.median(table.numbers[measure][group]) for group in groups]
        axes.plot(densities, values, dashes, color="#212529", linewidth=1.3)
    axes.set_yticks([0, 0.5, 1])
    axes.set(xlim=(edges[0], edges[-1]), ylim=(-0.04, 1.1 * max(1.05, axes.get_ylim()[1])))
    axes.spines[["top", "right"]].set_visible(False)

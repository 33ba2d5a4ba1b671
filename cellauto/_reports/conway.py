"""Conway's test beside the verdicts of a comparison."""

from collections.abc import Sequence
from html import escape

from cellauto._analysis.classify.verdicts import Classification, data_of
from cellauto._analysis.search.quick_test import quick_conway_test
from cellauto._analysis.search.words import HEADINGS, glance_cells
from cellauto._objects.naming import cycle_from
from cellauto._reports.specimens import cycle_picture
from cellauto._reports.style import shortened
from cellauto._support.progress import Progress


def conway_table(results: Sequence[Classification], progress: Progress) -> str:
    heads = "".join(
        f'<th class="text">{escape(h.capitalize())}</th>' for h in ("rule", "verdict", *HEADINGS)
    )
    rows = []
    for done, result in enumerate(results):
        progress("Searching for ships", done, len(results))
        outlook = quick_conway_test(rule := data_of(result).rule)
        cells = list(map(escape, [result.verdict, *glance_cells(outlook, rule)]))
        if cycle := cycle_from(outlook.ship or "", rule.form) if outlook else None:
            cells[-1] = f'<img class="ship" src="{cycle_picture(cycle, rule)}" alt="">{cells[-1]}'
        row = "".join(f'<td class="text">{cell}</td>' for cell in cells)
        rows.append(f'<tr><th scope="row">{escape(shortened(result.name))}</th>{row}</tr>')
    return (
        f'<table id="conway"><thead><tr>{heads}</tr></thead><tbody>{"".join(rows)}</tbody></table>'
    )

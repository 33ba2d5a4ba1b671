"""One rule's search as a web page, with a card for each find."""

import shlex
from collections import defaultdict
from dataclasses import replace
from functools import cache
from html import escape
from typing import Any

from cellauto._analysis.search.any_rule import started
from cellauto._analysis.search.conway import statistics_of
from cellauto._analysis.search.guns_and_puffers import WARM_UP
from cellauto._analysis.search.results import KINDS, Findings, SearchResult
from cellauto._analysis.search.running import haul_of
from cellauto._analysis.search.words import fates_in_words, outlook_in_words
from cellauto._core.pattern import Pattern
from cellauto._core.rule import Rule
from cellauto._objects.naming import cycle_from
from cellauto._objects.ranges import range_in_words, range_of_run, rule_range
from cellauto._outputs.animation import data_uri
from cellauto._patterns.loading import load_pattern
from cellauto._reports.pages import page
from cellauto._reports.specimens import cycle_picture, grower_picture, phase_of
from cellauto._reports.style import shortened
from cellauto._rules.families.functions import Tabulated
from cellauto._rules.parsing import names_of
from cellauto._support.progress import Progress

MOST_CARDS = 1000  # of each kind
_UNSETTLED = 992  # generations shown of a soup that never settles
_HEADINGS = "Spaceships", "Guns", "Puffers", "Oscillators", "Still lifes", "Unidentified"

Look = tuple[Pattern | None, str | None, tuple[str, str] | None]  # cells, picture and rule range


def finds_page(result: SearchResult, title: str, progress: Progress) -> bytes:
    findings, by_kind = result._findings, defaultdict(list)
    for record in result.records():
        by_kind[record["kind"]].append(record)
    sections, links, done, rule = [], [], 0, findings.soups.rule
    known = [entry.name for entry in names_of(rule)][:1]

    @cache
    def command(soup: str) -> str:
        """Long enough for the soup to settle, if it does."""
        number = int(soup.removeprefix(findings.soups.source(0)[:-1]))
        age = min(haul_of(findings.soups, range(number, number + 1)).lifespans, default=_UNSETTLED)
        words = [
            "cellauto",
            "run",
            soup,
            "--rule",
            result.rule,
            "-n",
            str(age + 8),
            "-o",
            "soup.gif",
        ]
        return f"<code>{escape(soup if _is_function(rule) else shlex.join(words))}</code>"

    total = sum(min(len(records), MOST_CARDS) for records in by_kind.values())
    for kind, heading in zip(KINDS, _HEADINGS):
        if not (records := by_kind[kind]):
            continue
        cards, left_out = [], len(records) - MOST_CARDS
        for record in records[:MOST_CARDS]:
            progress("Drawing the finds", done := done + 1, total)
            cards.append(_card(record, command(record["soup"]), _look(findings, record["apgcode"])))
        more = f"<p>The CSV has {left_out:,} rarer ones.</p>" * (left_out > 0)
        links.append(f'<a href="#{kind}">{heading} ({len(records):,})</a>')
        sections.append(
            f'<h2 id="{kind}">{heading}</h2><div class="finds">{"".join(cards)}</div>{more}'
        )
    return page(
        "finds.html",
        title or f"What lives in {', '.join(dict.fromkeys([*known, shortened(result.rule)]))}",
        settings=escape(
            f"{result.soups:,} soups of symmetry {result.symmetry}, from the root {result.root}: "
            + fates_in_words(findings.haul)
        ),
        csv=data_uri("text/csv", findings.table()),
        conway=escape(outlook_in_words(statistics_of(findings.soups, findings.haul), rule)),
        links=" ".join(links),
        sections="\n".join(sections) or "<p>These soups left nothing that repeats.</p>",
        longest="".join(
            f"<tr><td>{age:,}</td><td class='text'>{command(soup)}</td></tr>"
            for soup, age in result.longest.items()
        )
        or "<tr><td colspan='2'>No soup settled or died.</td></tr>",
    )


def _look(findings: Findings, code: str) -> Look:
    rule = findings.soups.rule
    if cycle := cycle_from(code, rule.form):
        phases = ((phase.points(), phase.shape.background) for phase in cycle.phases)
        return (
            phase_of(cycle, 0, rule),
            cycle_picture(cycle, rule),
            rule_range(rule, phases),
        )
    if code.startswith("yl") and (grower := findings.grower(code)):
        seed = replace(load_pattern(f"xp1_{grower.cells}"), background=grower.background)
        sim = started(rule, seed)
        picture = grower_picture(seed, rule, grower.period)
        return sim.pattern, picture, range_of_run(sim, WARM_UP + grower.period)
    return None, None, None


def _card(record: dict[str, Any], command: str, look: Look) -> str:
    (pattern, picture, works_in), code = look, escape(record["apgcode"])
    facts = {
        "Count": f"{record['count']:,}",
        "Period": record["period"] if record["kind"] != "still-life" else None,
        "Speed": record["speed"],
        "Works in": works_in and range_in_words(works_in),
    }
    return "".join([
        '<article class="card">',
        f'<img src="{picture}" alt="A picture of {code}" loading="lazy">' if picture else "",
        f"<h3>{escape(record['name'] or shortened(record['apgcode']))}</h3>",
        "<dl>",
        *(f"<dt>{k}</dt><dd>{escape(str(v))}</dd>" for k, v in facts.items() if v),
        "</dl><details><summary>Apgcode, RLE and soup</summary>",
        f"<code>{code}</code>",
        f"<code>{escape(_rle(pattern))}</code>" if pattern else "",
        command,
        "</details></article>",
    ])  # fmt: skip


def _is_function(rule: Rule) -> bool:
    """Neither a command nor a file can name one."""
    return isinstance(rule._definition, Tabulated)


def _rle(pattern: Pattern) -> str:
    nameless = _is_function(pattern._running_rule)
    return (replace(pattern, _rule=None) if nameless else pattern).to_rle().rstrip()

"""Filling in the templates in web/, to make pages that need no other file."""

from html import escape
from pathlib import Path
from string import Template

from cellauto._analysis.classify.evidence import GROWTH_GENERATIONS
from cellauto._reports.style import VERDICT_COLOURS


def web_file(name: str) -> str:
    return (Path(__file__).with_name("web") / name).read_text(encoding="utf-8")


def page(name: str, title: str, **markup: str) -> bytes:
    """`title` is text. Everything else must be safe as HTML already."""
    colours = "".join(
        f".{verdict} {{ --verdict: {c}; }}\n" for verdict, c in VERDICT_COLOURS.items()
    )
    style = web_file("page.css") + colours
    films = f"<script>{web_file('films.js')}</script>"
    terms = Template(web_file("terms.html")).substitute(growth=GROWTH_GENERATIONS)
    shared = {"style": style, "terms": terms, "films": films}
    template = Template(web_file("head.html") + web_file(name))
    filled = template.substitute(markup | shared, title=escape(title))
    return filled.encode(errors="replace")

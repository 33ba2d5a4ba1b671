"""Rendering the Jinja2 templates in web/.

Every value is escaped on its way into a template, so a user's text stays text. A page needs no
other file: its styles and scripts are copied into it, and its pictures are data URIs.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cellauto._analysis.classify.evidence import GROWTH_GENERATIONS
from cellauto._reports.style import VERDICT_COLOURS, shortened

if TYPE_CHECKING:
    from jinja2 import Environment

_WEB = Path(__file__).with_name("web")


def render_html(template: str, **values: Any) -> str:
    """Fill in the template with this file name."""
    return _environment().get_template(template).render(values)


def render_page(template: str, title: str, **values: Any) -> bytes:
    """The content of an HTML file, from a template that extends page.html."""
    # A title from the command line may hold bytes that are not UTF-8.
    return render_html(template, title=title, **values).encode(errors="replace")


@cache
def _environment() -> "Environment":
    import jinja2  # only here, since most commands make no page

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_WEB),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["shortened"] = shortened
    environment.filters["thousands"] = "{:,}".format
    environment.globals["web_file"] = _web_file
    environment.globals["verdict_colours"] = VERDICT_COLOURS
    environment.globals["growth_generations"] = GROWTH_GENERATIONS
    return environment


def _web_file(name: str) -> str:
    """The text of a script or style sheet. Jinja2's `include` would take it for a template."""
    return (_WEB / name).read_text(encoding="utf-8")

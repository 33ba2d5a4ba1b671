"""How results show in Jupyter."""

import html
import tempfile
from pathlib import Path

from cellauto._analysis.classify import Comparison
from cellauto._analysis.verdicts import EVIDENCE
from cellauto._core.pattern import Pattern
from cellauto._render.calls import save_picture
from cellauto._reports.pages import data_uri

_MEDIA = {".gif": "image/gif", ".png": "image/png", ".mp4": "video/mp4"}


def pattern_png(pattern: Pattern) -> bytes:
    side = max(pattern._whole()[2:])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pattern.png")
        save_picture(pattern, path, {"size": min(480, 16 * (side + 4)), "grid_lines": side < 60})
        return path.read_bytes()


def media_html(path: Path) -> str | None:
    if (kind := _MEDIA.get(path.suffix.lower())) is None or not path.is_file():
        return None
    source = data_uri(kind, path.read_bytes())
    if kind.startswith("video"):
        return f'<video src="{source}" controls autoplay loop muted></video>'
    return f'<img src="{source}" alt="{html.escape(path.name)}">'


def comparison_html(comparison: Comparison) -> str:
    def row(tag: str, cells: list[object]) -> str:
        texts = ("" if c is None else f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells)
        return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) + "</tr>"

    columns = ["name", "verdict", *EVIDENCE, "reason"]
    rows = (row("td", [getattr(result, column) for column in columns]) for result in comparison)
    with tempfile.TemporaryDirectory() as folder:
        comparison.save(path := Path(folder, "plots.png"))
        return f"<table>{row('th', [*columns])}{''.join(rows)}</table>{media_html(path)}"

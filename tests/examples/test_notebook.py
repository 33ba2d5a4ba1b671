import pytest
from support import ROOT

import cellauto as ca


@pytest.mark.slow
def test_the_example_notebook_runs_and_shows_pictures(here):
    nbclient = pytest.importorskip("nbclient", reason="needs the test extra")
    import nbformat

    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", 4)
    nbclient.execute(notebook, timeout=300)
    shown = [
        out["data"] for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out
    ]
    pages = "".join(data.get("text/html", "") for data in shown)
    assert sum("image/png" in data for data in shown) == 2
    assert "data:image/gif" in pages and "<td>chaotic</td>" in pages and "data:image/png" in pages


def test_a_rules_name_stays_text():
    def rule(cell, neighbours):
        return 0

    rule.__name__ = "a<b>c"
    assert "a&lt;b&gt;c" in ca.compare([rule], size=9, generations=8, soups=1)._repr_html_()

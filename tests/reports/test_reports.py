"""Films, plots and pages of comparisons and sweeps."""

import base64
import csv
import io
import json
import re
import zlib
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor
from scipy import ndimage

import cellauto as ca
from cellauto._analysis.classify.compare import Comparison
from cellauto._analysis.classify.soups import twin_soups
from cellauto._analysis.classify.sweep_csv import results_csv
from cellauto._engines.resources import Resources
from cellauto._outputs.drafts import Drafts
from cellauto._outputs.options import Output
from cellauto._reports.atlas import atlas_page
from cellauto._reports.comparison import check_comparison_output, write_comparison
from cellauto._reports.finds import finds_page
from cellauto._reports.notebook import comparison_html
from cellauto._reports.style import VERDICT_COLOURS
from cellauto._reports.sweep_plots import sweep_png
from cellauto._reports.sweep_table import read_sweep_table
from cellauto._support.progress import silent

SIDE = 23
SMALL = {"size": SIDE, "generations": 40, "soups": 2}
HOSTILE = '</script><b x="$y">$\\frac$'


@pytest.fixture(scope="module")
def comparison():
    return ca.compare(["Life", "Seeds"], **SMALL)


def write(comparison, path, title="", **options):
    output = Output.from_arguments({"path": str(path), **options})
    with Drafts() as drafts:
        write_comparison(comparison, [output], drafts, title, generations=6)
    return path


def panel(path, frame, row, column):
    """The live cells of one panel of a film drawn at a pixel a cell."""
    with Image.open(path) as film:
        film.seek(frame)
        grey = np.asarray(film.convert("L"))
    shapes = ndimage.find_objects(ndimage.label(grey < 255)[0])
    borders = [box for box in shapes if grey[box].shape == (SIDE + 2, SIDE + 2)]
    top = sorted({rows.start for rows, _ in borders})[row] + 1
    left = sorted({columns.start for _, columns in borders})[column] + 1
    return grey[top : top + SIDE, left : left + SIDE] < 128


def after(cells, rule, generations):
    height, width = cells.shape
    simulation = ca.Simulation(cells, rule, ca.Grid(width, height))
    return simulation.advance(generations).pattern.to_array((0, 0, width, height)) != 0


def first_pair(result):
    return twin_soups(ca.Rule(result.rule), result.settings)[:, 0]


def results_file(folder, records):
    (path := folder / "results.csv").write_bytes(results_csv(records))
    return read_sweep_table(path)


def test_the_butterfly_film_shows_world_twin_and_difference(comparison, tmp_path):
    path = write(comparison, tmp_path / "a.gif", view="butterfly", scale=1)
    for row, result in enumerate(comparison):
        world, twin = (after(c, result.rule, 5) for c in first_pair(result))
        assert (world != twin).any()
        for column, cells in enumerate((world, twin, world != twin)):
            assert np.array_equal(panel(path, 5, row, column), cells)


def test_a_ring_is_filmed_as_its_history_beside_a_torus(tmp_path):
    life, ring = mixed = ca.compare(["Life", "Rule 30"], **SMALL)
    path = write(mixed, tmp_path / "a.gif", scale=1, every=3)
    soup, row = first_pair(life)[0], first_pair(ring)[0]
    assert np.array_equal(panel(path, 2, 0, 0), after(soup, "Life", 6))
    assert np.array_equal(panel(path, 2, 0, 1)[6:7], after(row, "Rule 30", 6))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "a.htm"}, "Did you mean '.html'"),
        ({"path": "a.csv", "fps": 5}, "`fps` means nothing"),
        ({"path": "a.png", "view": "butterfly"}, "`view` means nothing"),
        ({"path": "a.png", "plot": "births"}, "Leave out `plot`"),
    ],
)
def test_meaningless_outputs_are_refused(arguments, message):
    with pytest.raises(ca.CellautoError, match=message):
        check_comparison_output(Output.from_arguments(arguments))


def test_nothing_is_kept_if_a_later_output_fails(comparison, tmp_path):
    wanted = [{"path": str(tmp_path / "a.csv")}, {"path": str(tmp_path / "b.gif"), "scale": 8000}]
    with pytest.raises(ca.CellautoError, match="too large"), Drafts() as drafts:
        write_comparison(comparison, [Output.from_arguments(each) for each in wanted], drafts)
    assert not list(tmp_path.iterdir())


def test_the_report_holds_everything_and_keeps_text_as_text(comparison, tmp_path):
    renamed = Comparison([replace(comparison[0], name=HOSTILE), comparison[1]])
    text = write(renamed, tmp_path / "a.html", HOSTILE).read_text()
    assert "<b " not in text and "&lt;b x=" in text and not re.search("https?://", text)
    assert comparison[1].reason in text and "2 soups at 50% on a 23x23 torus" in text
    table, *pictures = map(base64.b64decode, re.findall(r'"data:[^,"]+,([^"]+)"', text))
    assert [Image.open(io.BytesIO(data)).format for data in pictures] == ["GIF"] * 4 + ["PNG"] * 3
    comparison.save(tmp_path / "a.csv")
    assert table == (tmp_path / "a.csv").read_bytes()
    assert [row["rule"] for row in csv.DictReader(io.StringIO(table.decode()))] == [
        "B3/S23",
        "B2/S",
    ]


def test_a_notebook_shows_a_table_and_plots_and_keeps_text_as_text(comparison):
    text = comparison_html(Comparison([replace(comparison[0], name=HOSTILE), comparison[1]]))
    assert "<b " not in text and "&lt;b x=" in text
    assert text.count("<tr>") == 3 and "<td>Seeds</td><td>chaotic</td>" in text
    assert '<img src="data:image/png' in text


def test_the_page_of_finds_keeps_text_as_text():
    result = ca.search("B/S0", 1, root="<b>{{7*7}}", workers=1)
    text = finds_page(result, HOSTILE, silent).decode()
    assert "<b " not in text and "<b>" not in text
    assert "&lt;b x=" in text and "from the root &lt;b&gt;{{7*7}}:" in text


def test_the_atlas_packs_each_row(comparison, tmp_path):
    life = comparison[0].record()
    records = [life, life | {"rule": HOSTILE, "period": 7}, life | {"rule": "Rule 30"}]
    (tmp_path / "a.html").write_bytes(
        atlas_page(results_file(tmp_path, records), HOSTILE, Resources())
    )
    text = (tmp_path / "a.html").read_text()
    assert "<b " not in text and not re.search("https?://", text)
    data = json.loads(re.search(r'application/json">(.*?)</script>', text)[1])
    planes = np.frombuffer(zlib.decompress(base64.b64decode(data["packed"])), np.uint8)
    values = planes.reshape(-1, 4, 3).transpose(0, 2, 1).copy().view("<i4")[..., 0]
    columns = {name: row / scale for (name, scale), row in zip(data["columns"], values)}
    assert columns["rule"].tolist() == [1 << 3 | 0b1100 << 9, 2**18, 2**18 + 1]
    assert columns["activity"][0] == pytest.approx(life["activity"], abs=1e-4)
    assert columns["period"][1] == 7
    assert (data["others"], data["rings"]) == ([HOSTILE, "Rule 30"], [2**18 + 1])
    assert data["names"][0][1][0] == "Life"
    assert [row for row, _ in data["thumbnails"]] == [0, 2]


def test_a_phase_diagram_has_a_band_for_each_verdict_in_order(comparison, tmp_path):
    life = comparison[0].record()
    verdicts = {0.8: "dies", 0.2: "static", 0.5: "chaotic"}
    records = [life | {"soup_density": d, "verdict": v} for d, v in verdicts.items()]
    (tmp_path / "a.png").write_bytes(sweep_png(results_file(tmp_path, records), HOSTILE))
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"))
    static, chaotic, dies = (
        np.median(np.nonzero((pixels == ImageColor.getrgb(VERDICT_COLOURS[v])).all(axis=2))[1])
        for v in ("static", "chaotic", "dies")
    )
    assert static < chaotic < dies


def test_the_map_puts_a_rule_where_its_measures_say(comparison, tmp_path):
    life = comparison[0].record()
    records = [
        life | {"verdict": "static", "activity": 0, "damage": 0},
        life | {"rule": "B2/S", "verdict": "chaotic", "activity": 0.4, "damage": 1},
    ]
    (tmp_path / "a.png").write_bytes(sweep_png(results_file(tmp_path, records)))
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"))
    top = pixels[: len(pixels) // 2]
    _, xs = np.nonzero((top == ImageColor.getrgb(VERDICT_COLOURS["chaotic"])).all(axis=2))
    assert xs.min() > 0.75 * pixels.shape[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [(results_csv([]), "holds no results"), (b"a,b\n1,2\n", "not a file of sweep")],
)
def test_other_files_are_refused(content, message, tmp_path):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ca.CellautoError, match=message):
        read_sweep_table(tmp_path / "a.csv")

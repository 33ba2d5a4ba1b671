"""The report, the atlas and the page of finds, as a person uses them in a browser."""

import base64
import shlex
from io import BytesIO

import numpy as np
import pytest
from support import cli, frames_of

import cellauto as ca
from cellauto._analysis.classify.settings import Settings
from cellauto._analysis.classify.soups import twin_soups
from cellauto._rules.for_analysis import parse_analysis_rule

pytestmark = pytest.mark.slow

api = pytest.importorskip("playwright.sync_api", reason="needs the test extra")
axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="needs the test extra")

SMALL = {"size": 13, "generations": 40, "soups": 1}
WRITTEN = "{name: My Forest, states: [soil, tree], transitions: [{from: soil, to: tree}]}"
# Each rule as the sweep is given it, and other ways to type it.
SPELLINGS = {
    "Life": ["23/3", "s23b3", "B3 / S32"],
    "HighLife": ["b36s23"],
    "Seeds": ["seeds", "B2/S"],
    "Brian's Brain": ["Brians Brain", "B2/S/3", "g3b2s"],
    "Rule 30": ["rule30", "W30"],
    "WireWorld": [],
    "B3/S238": [],
    "Star Wars": ["g4b2s345", "B2/S345/C4"],
    "B2/S34H": ["34/2H", "B2/S43H"],
    "B4/S3456L": ["3456/4L"],
    "B2-a/S12": ["12/2-a", "B2ceikn/S12"],
    "B2a/S12": ["b2as12"],
    "Bosco": ["5,34,45,34,58", "r5b34t45s34t58", "R5,C2,S33-57,B34-45"],
    "B3/S23 synchrony=0.9": ["Life synchrony=0.9", "23/3 synchrony=0.9"],
    WRITTEN: [],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    ca.sweep(list(SPELLINGS), output="atlas.html", out_dir=folder, workers=1, **SMALL)
    ca.compare(["Life", "Seeds"], **SMALL).save(folder / "report.html")
    ca.search("Life", 2, output=folder / "finds.html")
    return folder


@pytest.fixture
def opened(folder, new_page):
    return lambda name, width=1200, **how: new_page(f"{folder.as_uri()}/{name}", width, **how)


def test_every_page_passes_axe_in_either_theme_and_fits_a_phone(opened, folder):
    for name in ("report.html", "atlas.html", "finds.html"):
        for width, theme in ((1200, "light"), (390, "dark")):
            page = opened(name, width, color_scheme=theme)
            page.wait_for_selector("tbody tr")
            found = axe.Axe().run(page)
            assert not found.violations_count, found.generate_report()
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (folder / "report.html").stat().st_size < 600_000


def test_films_can_be_paused_where_they_are_and_start_so_for_less_motion(opened):
    def held(page):
        canvas = page.locator("canvas.figure").first
        drawn = "canvas => canvas.getContext('2d').getImageData(0, 0, 1, 1).data[3]"
        page.wait_for_function(drawn, arg=canvas.element_handle())
        shown = frames_in(canvas.evaluate("canvas => canvas.toDataURL()"))[0]
        return [np.array_equal(shown, frame) for frame in film].index(True)

    page = opened("report.html", reduced_motion="reduce")
    film = frames_in(page.locator("img.figure").first.get_attribute("src"))
    playing = page.locator('img[src^="data:image/gif"]:visible')
    assert held(page) == len(film) - 1
    api.expect(playing).to_have_count(0)

    page.evaluate("void (performance.now = () => window.time ?? 0)")
    page.get_by_role("button", name="Play the films").click()
    api.expect(playing).to_have_count(4)
    page.locator("img.figure").first.scroll_into_view_if_needed()
    page.wait_for_selector('img[src^="data:image/gif;start"]')
    page.evaluate("time = 2000")
    page.get_by_role("button", name="Pause the films").click()
    assert abs(held(page) - 16) <= 1  # at about eight frames a second
    api.expect(opened("atlas.html").locator("#pause")).to_be_hidden()


def frames_in(uri):
    return frames_of(BytesIO(base64.b64decode(uri.partition(",")[2])))


def test_the_atlas_finds_any_spelling_and_keeps_its_filters_in_the_address(opened):
    page = opened("atlas.html")
    box, card = page.get_by_label("Rule or name"), page.locator("#detail")
    for rule, spellings in SPELLINGS.items():
        for typed in spellings:
            assert parse_analysis_rule(typed) == parse_analysis_rule(rule)
            box.fill(typed)
            api.expect(page.locator(".picked button")).to_have_text(str(parse_analysis_rule(rule)))
    box.fill("my forest")
    api.expect(card.locator("h2")).to_have_text("My Forest")
    page.reload()
    api.expect(page.locator("#rows tr")).to_have_count(1)
    for typed in ("nothing", "???", "生命"):
        box.fill(typed)
        api.expect(card).to_have_text("No rule matches these filters.")

    box.fill("")
    page.get_by_label("Birth digits required").fill("2")
    page.get_by_label("Survival digits required").fill("4")
    api.expect(page.locator("#rows button")).to_have_text(["345/2/4", "B2/S34H"])


def test_a_search_replaces_the_card_of_a_rule_under_the_pointer(opened):
    page = opened("atlas.html#text=seeds")
    api.expect(page.locator("#detail h2")).to_have_text("Seeds")
    page.evaluate("""() => {
      const { left, top, width, height } = marks.getBoundingClientRect();
      for (let x = 0; x < width; x += 8) for (let y = 0; y < height; y += 8) {
        const before = detail.firstChild;
        const place = { clientX: left + x, clientY: top + y };
        marks.dispatchEvent(new PointerEvent("pointermove", place));
        if (detail.firstChild !== before) return;
      }
      throw new Error("the pointer found no rule");
    }""")
    page.get_by_label("Rule or name").fill("wireworld")
    api.expect(page.locator("#detail h2")).to_have_text("WireWorld")


def test_a_thumbnail_has_the_cells_that_were_measured_in_their_own_shape(opened):
    page = opened("atlas.html")
    for rule in ("Life", "B2/S34H", "B4/S3456L"):
        page.get_by_label("Rule or name").fill(rule)
        api.expect(page.locator(".picked button")).to_have_text(str(ca.parse_rule(rule)))
        (picture,) = frames_in(page.locator("#detail img").get_attribute("src"))
        if rule == "Life":
            soup = twin_soups(ca.parse_rule(rule), Settings(**SMALL))[0, 0]
            end = ca.Simulation(ca.Pattern.from_array(soup), grid=(13, 13)).advance(40)
            assert np.array_equal(picture[..., 0] < 128, np.asarray(end))
        else:
            steps = np.flatnonzero((picture[1:] != picture[:-1]).any(axis=(1, 2)))
            assert len(picture) > 100 and np.diff(steps).min() == 1  # slanting edges


def test_the_atlas_works_by_keyboard_and_films_the_world_that_it_measured(opened, here):
    page = opened("atlas.html")
    card = page.locator("#detail h2")
    page.locator("#rows button").first.focus()
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    api.expect(card).to_have_text("HighLife")
    api.expect(page.locator("#chosen")).to_be_focused()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    api.expect(page.locator(".picked button")).to_be_focused()
    page.locator("#marks").focus()
    page.keyboard.press("ArrowRight")
    api.expect(card).not_to_have_text("HighLife")

    page.locator("#rows").get_by_text("WireWorld").first.click()
    page.mouse.move(300, 300)  # the map has slid under the pointer
    api.expect(card).to_have_text("WireWorld")
    command = shlex.split(page.locator("#command").text_content())
    assert cli(*command[1:-4], "-n", 0, "-o", "soup.npy").exit_code == 0
    measured = twin_soups(ca.parse_rule("WireWorld"), Settings(**SMALL))[0, 0]
    assert np.array_equal(np.load("soup.npy"), measured) and measured.max() == 3

"""The report, the atlas and the page of finds, as a person uses them in a browser."""

import shlex

import numpy as np
import pytest
from support import cli

import cellauto as ca
from cellauto._behaviour.settings import Settings
from cellauto._behaviour.soups import twin_soups

api = pytest.importorskip("playwright.sync_api", reason="needs the test extra")
axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="needs the test extra")

SMALL = {"size": 13, "generations": 40, "soups": 1}
RULES = ["Life", "HighLife", "Seeds", "Brian's Brain", "Rule 30", "WireWorld", "B3/S238"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    ca.sweep(RULES, output="atlas.html", out_dir=folder, workers=1, **SMALL)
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
    assert (folder / "report.html").stat().st_size < 700_000


def test_films_can_be_paused_and_start_so_for_less_motion(opened):
    page = opened("report.html", reduced_motion="reduce")
    playing = page.locator('img[src^="data:image/gif"]:visible')
    api.expect(playing).to_have_count(0)
    page.get_by_role("button", name="Play the films").click()
    api.expect(playing).to_have_count(4)


def test_the_atlas_finds_any_spelling_and_keeps_its_filters_in_the_address(opened):
    page = opened("atlas.html")
    box, card = page.get_by_label("Rule or name"), page.locator("#detail")
    for typed, name in [
        ("b36s23", "HighLife"),
        ("23/3", "Life"),
        ("Brians Brain", "Brian's Brain"),
        ("rule30", "Rule 30"),
        ("B2/S/3", "Brian's Brain"),
        ("seeds", "Seeds"),
    ]:
        box.fill(typed)
        api.expect(card.locator("h2")).to_have_text(name)
    page.reload()
    api.expect(page.locator("#rows tr")).to_have_count(1)
    box.fill("nothing")
    api.expect(card).to_have_text("No rule matches these filters.")


def test_the_atlas_works_by_keyboard_and_films_the_world_that_it_measured(opened, here):
    page = opened("atlas.html")
    card = page.locator("#detail h2")
    page.locator("#rows button").first.focus()
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    api.expect(card).to_have_text("HighLife")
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

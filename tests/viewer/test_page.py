"""The viewer's page, used by mouse, keyboard and touch."""

import threading

import imageio_ffmpeg
import pytest
from browsers import only_chromium, paste, saved_by, type_into

import cellauto as ca
from cellauto._viewer import exports

pytest.importorskip("uvicorn", reason="needs the view extra")

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cellauto._viewer.server import ViewerServer
from cellauto._viewer.session import ViewerSession

pytestmark = pytest.mark.slow

INK = """([x, y, width, height]) => board.getContext('2d').getImageData(x, y, width, height)
  .data.filter((byte, index) => index % 4 === 0 && byte < 60).length"""


class Tab:
    """An empty world is fitted at 16 pixels a cell, with (0, 0) in the middle of what is clear."""

    def __init__(self, page):
        self.page = page
        expect(page.locator("#engine")).not_to_be_empty()
        self.x = page.locator("#board").bounding_box()["width"] / 2
        self.y = (64 + page.locator("nav").bounding_box()["y"]) / 2

    def at(self, x, y):
        return self.x + 16 * x, self.y + 16 * y

    def drag(self, start, end):
        self.page.mouse.move(*self.at(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*end), steps=3)
        self.page.mouse.up()

    def shows(self, **texts):
        for name, text in texts.items():
            expect(self.page.locator(f"#{name}")).to_have_text(str(text))

    def use_rule(self, text):
        type_into(self.page, "#rule", text)

    def wait_for_ink(self, *box):
        for _ in range(200):
            if self.page.evaluate(INK, box):
                return
            self.page.wait_for_timeout(50)
        pytest.fail(f"nothing was drawn in {box}")


@pytest.fixture
def viewer():
    viewer = ViewerServer(ViewerSession(ca.Simulation("!").pattern))
    thread = threading.Thread(target=viewer.serve)
    thread.start()
    yield viewer
    viewer.stop()
    thread.join()


@pytest.fixture
def opened(viewer, new_page):
    return lambda width=1130, **settings: Tab(new_page(viewer.url, width, **settings))


def cells_in(viewer):
    return sorted((x, y) for x, y, _ in viewer._session._first_world.cells())


def test_drawing_selecting_and_undoing(opened, viewer):
    tab = opened()
    page, press = tab.page, tab.page.keyboard.press
    tab.drag((0, 0), (3, 0))
    page.mouse.click(*tab.at(3, 0))
    tab.shows(population=3)
    page.click("#clear")
    tab.shows(population=0)
    for key, population in [("z", 3), ("z", 4), ("z", 0), ("Shift+z", 4), ("y", 3)]:
        press(f"Control+{key}")
        tab.shows(population=population)

    page.mouse.click(*tab.at(-8, -8))
    press("a")
    tab.drag((-1, -1), (4, 1))
    page.click("#identify")
    expect(page.locator("#answer")).to_contain_text("blinker")
    tab.drag((1, 0), (5, 5))
    tab.shows(answer="")
    press("t")
    tab.wait_for_ink(*tab.at(5, 4), 1, 1)
    page.click("#cut")
    tab.shows(population=1)
    page.click("#paste")
    page.mouse.click(*tab.at(-3, 3))
    tab.shows(population=4)
    assert cells_in(viewer) == [(-8, -8), (-3, 2), (-3, 3), (-3, 4)]

    page.click("#soup")
    page.click("#timeline")
    page.click("#undo")
    press(" ")
    tab.shows(play="Pause", population=3)
    assert not Axe().run(page).violations_count, Axe().run(page).generate_report()


def test_no_slip_loses_a_drawing(opened, viewer):
    tab = opened()
    page, press = tab.page, tab.page.keyboard.press
    press("ArrowRight")
    tab.shows(generation=1)
    tab.drag((0, 0), (4, 0))
    tab.shows(population=5)
    drawing = cells_in(viewer)
    for slip in (
        lambda: press("ArrowLeft"),
        lambda: press("s"),
        lambda: paste(page, "3o!"),
        lambda: page.select_option("#rules", "Rule 30"),
    ):
        slip()
        expect(page.locator("#population")).not_to_have_text("5")
        press("Control+z")
        tab.shows(population=5, generation=1, **{"rule-name": "Life"})
        assert cells_in(viewer) == drawing


def test_each_pane_is_drawn_on_alone_and_a_long_film_can_be_cancelled(opened, viewer, monkeypatch):
    monkeypatch.setattr(exports, "_SHORTEST_FILM", 2000)  # or it may end before the page polls
    tab = opened()
    page = tab.page
    tab.drag((0, 0), (2, 0))
    type_into(page, "#second", "B3/S")
    tab.shows(population="3 / 3")
    page.click("#step")
    tab.shows(population="3 / 2")
    page.mouse.click(tab.x * 1.5, 150)
    tab.shows(population="3 / 3")

    tab.use_rule("B3/S23 noise=0.1:T2000,2000")
    expect(page.locator("#about")).to_contain_text("2000")
    page.click("[data-save=gif]")
    page.wait_for_function("() => saved.value > 0")
    page.click("#cancel")
    tab.shows(notice="Saving was cancelled.")
    expect(page.locator("#saving")).to_be_hidden()


def test_fit_leaves_no_cell_under_the_bar_of_a_phone(opened):
    tab = opened(320)
    paste(tab.page, "o$" * 59 + "o!")
    tab.shows(population=60)
    bar = tab.page.locator("nav").bounding_box()["y"]
    tab.wait_for_ink(0, bar - 60, 320, 60)
    assert not tab.page.evaluate(INK, [0, bar, 320, 700 - bar])


def test_nothing_on_show_is_stale(opened, viewer):
    tab, other = opened(), opened()
    tab.use_rule("WireWorld")
    tab.page.locator("#states button").first.click()
    tab.use_rule("HighLife")
    tab.page.select_option("#speed", label="250 / s")
    type_into(tab.page, "#rule", "B9", then="End")
    tab.page.mouse.click(*tab.at(0, 0))
    other.shows(population=1, **{"rule-name": "HighLife"})
    expect(other.page.locator("#speed")).to_have_value("250 / s")
    expect(tab.page.locator("#rule-error")).to_be_visible()

    tab.use_rule("B99")
    tab.page.keyboard.type("ss")  # letters that follow a slip or a choice are not commands
    tab.page.focus("#stamp")
    tab.page.keyboard.type("gosper")
    expect(tab.page.locator("#stamp")).to_have_value("gosper-glider-gun")
    tab.shows(population=1)

    tab.use_rule("Rule 30")
    tab.page.select_option("#speed", label="10,000 / s")
    tab.page.click("#play")
    while int(tab.page.text_content("#generation").strip("…").replace(",", "")) < 2500:
        tab.page.wait_for_timeout(50)
    tab.page.click("#play")
    tab.wait_for_ink(0, 300, 800, 100)
    viewer.stop()
    expect(tab.page.locator("#notice")).to_contain_text("The server has stopped")
    tab.page.wait_for_timeout(1500)  # the notice outlasts a try to connect again
    expect(tab.page.locator("#notice")).to_be_visible()


@only_chromium
def test_hexagons_triangles_and_parameters_by_touch_on_a_small_phone(opened, viewer):
    tab = opened(320, has_touch=True)
    page = tab.page
    for control in page.locator("nav button:visible").all():
        box = control.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 320
    assert page.locator("nav").bounding_box()["height"] < 100  # two rows
    page.tap("#menu")
    for rule, name, place, cell in [
        ("B2/S34H", "Hexagons", (-8, 13.9 * 3), (1, 3)),
        ("B4/S3456L", "Triangles", (12, -11), (0, 0)),
    ]:
        tab.use_rule(rule)
        page.tap("#clear")
        page.tap("#menu")
        page.wait_for_timeout(200)
        page.tap("#fit")
        page.touchscreen.tap(tab.x + place[0], tab.y + place[1])
        tab.shows(population=1)
        assert cells_in(viewer) == [cell], name
        tab.wait_for_ink(tab.x + place[0], tab.y + place[1], 1, 1)
        page.tap("#menu")
    page.get_by_label("synchrony slider").fill("0.5")
    expect(page.locator("#rule")).to_have_value("B4/S3456L synchrony=0.5")


@only_chromium
def test_two_fingers_zoom_without_drawing_and_one_selects_and_moves(opened, viewer):
    tab = opened(390, has_touch=True)
    page, screen = tab.page, tab.page.context.new_cdp_session(tab.page)

    def swipe(*fingers):
        for step, kind in enumerate(["touchStart", "touchMove", "touchMove"]):
            points = [dict(zip("xy", tab.at(*path[step])), id=n) for n, path in enumerate(fingers)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            page.evaluate("new Promise(requestAnimationFrame)")
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.touchscreen.tap(*tab.at(0, 0))
    tab.shows(population=1)
    page.tap("[data-tool=select]")
    swipe([(-2, -2), (0, 0), (2, 2)])
    swipe([(0, 0), (2, 0), (4, 0)])
    tab.wait_for_ink(*tab.at(4, 0), 1, 1)
    page.tap("[data-tool=draw]")
    swipe([(-2, 0), (-3, 0), (-4, 0)], [(2, 0), (3, 0), (4, 0)])
    tab.wait_for_ink(*tab.at(8, 0), 1, 1)
    assert cells_in(viewer) == [(4, 0)]


def test_a_saved_file_of_two_rules_opens_again_and_is_filmed(opened, downloads, here):
    tab = opened()
    page = tab.page
    tab.drag((0, 0), (4, 0))
    type_into(page, "#second", "Seeds")
    tab.shows(population="5 / 5")
    (here / "two.yaml").write_bytes(saved_by(page, "[data-save=yaml]", downloads))
    type_into(page, "#second", " ")
    tab.use_rule("Lenia")
    for name in ("R", "T", "s", "kn"):
        page.get_by_label(f"{name} slider", exact=True).press("Home")
    expect(page.locator("#rule")).to_have_value("Lenia R=2 T=1 m=0.15 s=0.0005 b=1 kn=1 gn=1")

    page.set_input_files("#file", here / "two.yaml")
    tab.shows(population="5 / 5", **{"rule-name": "Life"})
    (here / "two.mp4").write_bytes(saved_by(page, "[data-save=mp4]", downloads))
    assert imageio_ffmpeg.count_frames_and_secs(here / "two.mp4")[0] == 101

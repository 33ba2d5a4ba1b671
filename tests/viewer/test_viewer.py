"""The viewer on a real server: its page in browsers, and its guards from a plain client."""

import base64
import http.client
import json
import struct
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browsers import paste, saved_by, type_into
from support import cli_json, frames_of

import cellauto as ca

pytest.importorskip("uvicorn", reason="needs the view extra")

from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from cellauto._viewer import server
from cellauto._viewer.server import ViewerServer
from cellauto._viewer.session import ViewerSession

GLIDER = ca.load_pattern("glider")


@pytest.fixture
def url():
    viewer = ViewerServer(ViewerSession(ca.Simulation("!").pattern))
    thread = threading.Thread(target=viewer.serve)
    thread.start()
    yield viewer.url
    viewer.stop()
    thread.join()


def socket_at(url, origin=None):
    origin = origin or f"http://{urlsplit(url).netloc}"
    return connect(
        url.replace("http", "ws", 1) + "socket", origin=origin, max_size=None, proxy=None
    )


@pytest.fixture
def ask(url):
    with socket_at(url) as link:

        def exchange(message=None, **fields):
            link.send(json.dumps(fields) if message is None else message)
            reply = link.recv(120)
            (length,) = struct.unpack_from("<I", reply)
            return json.loads(reply[4 : 4 + length]) | {"data": reply[4 + length :]}

        yield exchange


def frame(ask, **view):
    view = {"x": 0, "y": 0, "columns": 8, "rows": 8, "level": 0} | view
    while (reply := ask(do="frame", **view))["busy"]:
        pass
    return reply


def on_screen(ask):
    frame(ask)
    return ca.load_pattern(ask(do="copy")["text"])


def load(ask, text):
    return ask(do="load", base64=base64.b64encode(text.encode()).decode())


@pytest.mark.slow
def test_a_person_draws_steps_changes_the_rule_pastes_and_saves(
    url, ask, here, new_page, downloads
):
    page = new_page(url, height=800)
    expect(page.locator("#engine")).to_have_text("simd")
    page.evaluate("new Promise(requestAnimationFrame)")
    middle = (64 + page.locator("nav").bounding_box()["y"]) / 2
    for x, y, _ in GLIDER.cells():  # an empty world is fitted with cell (0, 0) in the middle
        page.mouse.click(400 + 16 * x, middle + 16 * y)
    expect(page.locator("#population")).to_have_text("5")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#generation")).to_have_text("4")
    assert on_screen(ask) == GLIDER.moved(1, 1)
    inked = "([x, y]) => board.getContext('2d').getImageData(x, y, 1, 1).data[0] === 0"
    assert [page.evaluate(inked, [400 + 16 * x, middle + 16 * y]) for x, y in [(3, 3), (1, 0)]] == [
        True,
        False,
    ]

    type_into(page, "#rule", "B3/S29")
    expect(page.locator("#rule-error")).to_contain_text("9 never occurs")
    page.get_by_label("birth on 6").click()
    expect(page.locator("#rule-name")).to_have_text("HighLife")

    paste(page, "x = 3, y = 3, rule = <img src=x onerror=fail()>\n3o!")
    expect(page.locator("#notice")).to_contain_text("<img src=x")
    paste(page, "x = 7, y = 3\nbo$3bo$2o2b3o!")
    expect(page.locator("#population")).to_have_text("7")
    for _ in range(9):
        page.click("#step")
    expect(page.locator("#generation")).to_have_text("9")
    Path("saved.yaml").write_bytes(saved_by(page, "[data-save=yaml]", downloads))
    assert cli_json("run", "saved.yaml")["rule"] == "B36/S23"
    assert (
        ca.load_pattern("viewed.rle")
        == on_screen(ask)
        == ca.Simulation("acorn", "HighLife").advance(9).pattern
    )


def test_only_its_own_page_is_answered(url):
    address = urlsplit(url)

    def status(path, **headers):
        link = http.client.HTTPConnection(address.netloc)
        link.request("GET", path, headers=headers)
        return link.getresponse().status

    assert address.hostname == "127.0.0.1"
    assert [status(address.path), status(address.path + "main.js")] == [200, 200]
    assert [status("/"), status("/wrong/"), status(address.path + "..%2Fserver.py")] == [
        403,
        403,
        404,
    ]
    assert status(address.path, Host="elsewhere.example") == 403
    assert status(address.path, Origin="http://elsewhere.example") == 403
    for link in (
        lambda: socket_at(url, "http://elsewhere.example"),
        lambda: socket_at(url[:-2] + "/"),
    ):
        with pytest.raises(InvalidStatus):
            link()


def test_the_page_cannot_make_it_read_a_file(ask, here):
    Path("secret.rle").write_text("3o!")
    Path("secret.rule").write_text("@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none")
    assert load(ask, "secret.rle")["kind"] == "error"
    assert load(ask, f"x = 1, y = 1, rule = {here}/secret.rule\no!")["kind"] == "error"
    assert ask(do="stamp", name="secret.rle", x=0, y=0)["kind"] == "error"
    assert ask(do="rule", text=f"{here}/secret.rule")["kind"] == "error"
    assert on_screen(ask).population == 0


def test_bad_messages_get_an_error_and_it_keeps_running(ask):
    oversized = json.dumps({"do": "load", "base64": "A" * 2**25})
    for message in (
        "",
        "[",
        b"\0",
        '{"do": "_stop"}',
        '{"do": "paint", "points": [[0, 0]], "state": 9}',
        oversized,
    ):
        assert ask(message)["kind"] == "error"
    assert ask(do="hello")["kind"] == "state"


def test_going_back_and_resetting(ask):
    load(ask, "b2o$2o$bo!")
    ask(do="step", by=50)
    frame(ask)
    ask(do="goto", generation="20")
    assert on_screen(ask) == ca.Simulation("r-pentomino").advance(20).pattern
    ask(do="paint", points=[[90, 90], [91, 90]], state=1)
    edited = on_screen(ask)
    ask(do="step", by=5)
    frame(ask)
    ask(do="reset")
    assert on_screen(ask) == edited
    ask(do="step", by=-1)
    assert on_screen(ask) == ca.Simulation("r-pentomino").advance(19).pattern


def test_two_rules_run_from_the_same_cells_and_are_filmed(ask, here):
    ask(do="stamp", name="glider", x=1, y=1)
    ask(do="rule", text="Seeds", second=True)
    ask(do="step", by=3)
    expected = (
        ca.Simulation(GLIDER, rule).advance(3).to_array((0, 0, 8, 8)) for rule in ("Life", "Seeds")
    )
    assert frame(ask)["data"] == b"".join(cells.tobytes() for cells in expected)
    Path("a.gif").write_bytes(ask(do="save", kind="gif", x=0, y=0, width=9, height=9)["data"])
    assert len(frames_of("a.gif")) == 101


def test_only_the_window_in_view_is_sent(ask):
    ask(do="paint", points=[[5, 5], [7 * 2**20 + 5, 5]], state=1)
    assert [bool(ink) for ink in frame(ask, level=20, rows=1)["data"]] == [True, *[False] * 6, True]


def test_a_one_dimensional_rule_shows_its_past(ask):
    ask(do="rule", text="Rule 90")
    ask(do="step", by=2)
    assert list(frame(ask, x=-2, columns=5, rows=3)["data"]) == [
        0,
        0,
        1,
        0,
        0,
        0,
        1,
        0,
        1,
        0,
        1,
        0,
        0,
        0,
        1,
    ]


def test_a_rule_can_change_the_grid_and_the_background_back(ask):
    load(ask, "bo$2bo$3o!")
    assert [
        ask(do="rule", text=text)["grid"] for text in ("Life:T20,20", "Seeds", "B03/S23:T0,0")
    ] == [[20, 20], [20, 20], None]
    ask(do="step", by=1)
    assert on_screen(ask).background == 1
    assert "swapped" in ask(do="rule", text="Life")["note"]
    assert on_screen(ask).background == 0


def test_questions(ask):
    load(ask, "3o!")
    assert "name: blinker" in ask(do="identify")["text"]
    ask(do="rule", text="B/S")
    assert "(dies)" in ask(do="classify")["text"]


@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 200), ("localhost:81", 403)])
def test_on_port_80_browsers_name_no_port(host, status, monkeypatch, request):
    monkeypatch.setattr(server, "_host_headers", lambda port, hosts=server._host_headers: hosts(80))
    parts = urlsplit(request.getfixturevalue("url"))
    link = http.client.HTTPConnection(parts.netloc)
    link.request("GET", parts.path, headers={"Host": host, "Origin": f"http://{host}"})
    assert link.getresponse().status == status

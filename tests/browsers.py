"""Pages in Chromium and in Firefox."""

import shutil
from functools import cache

import pytest

# Playwright cannot emulate these in a stock Firefox, so they are its own preferences there.
_FIREFOX_PREFERENCES = {
    ("color_scheme", "dark"): ("layout.css.prefers-color-scheme.content-override", 0),
    ("reduced_motion", "reduce"): ("ui.prefersReducedMotion", 1),
}


@pytest.fixture
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(params=["chromium", "firefox-esr"])
def new_page(request, downloads):
    """Opens an address. A script that fails in any of the pages fails the test."""
    api = pytest.importorskip("playwright.sync_api", reason="needs the test extra")
    if (program := shutil.which(request.param)) is None:
        pytest.skip(f"needs a browser (apt install {request.param})")
    api.expect.set_options(timeout=30_000)
    faults, in_firefox = [], request.param != "chromium"

    @cache
    def browser(*preferences):
        both = {"executable_path": program, "downloads_path": downloads}
        if in_firefox:
            own = {"channel": "moz-firefox", "firefox_user_prefs": dict(preferences)}
            return playwright.firefox.launch(**both, **own)
        return playwright.chromium.launch(**both, args=["--disable-background-networking"])

    def open_page(address, width=1130, height=700, **settings):
        asked = (p for s, p in _FIREFOX_PREFERENCES.items() if in_firefox and s in settings.items())
        page = browser(*asked).new_page(viewport={"width": width, "height": height}, **settings)
        page.on("pageerror", lambda error: faults.append(f"{error}\n{error.stack}"))
        page.goto(address)
        return page

    with api.sync_playwright() as playwright:
        yield open_page
    # Firefox logs a refused socket as if a script had failed.
    faults = [fault for fault in faults if "establish a connection to the server" not in fault]
    assert not faults, faults


# Playwright can send touches only to Chromium.
only_chromium = pytest.mark.parametrize("new_page", ["chromium"], indirect=True)


def type_into(page, selector, text, then="Enter"):
    """Key by key, since Firefox does not count `fill` as a change."""
    page.bring_to_front()
    page.locator(selector).select_text()
    page.keyboard.type(text)
    page.keyboard.press(then)


def paste(page, text):
    """Through the real clipboard, from a box that stands for another program."""
    page.evaluate(
        """value => {
          const box = Object.assign(document.createElement("textarea"), { id: "other", value });
          document.body.append(box);
          box.focus();
          box.select();
        }""",
        text,
    )
    page.keyboard.press("Control+c")
    page.evaluate("other.remove()")
    page.keyboard.press("Control+v")


def saved_by(page, selector, downloads):
    """The content of what a click downloads. Playwright hears of no download in Firefox."""
    before = set(downloads.iterdir())
    page.click(selector)
    for _ in range(1200):
        page.wait_for_timeout(50)
        new = set(downloads.iterdir()) - before
        unfinished = any(path.suffix in (".part", ".crdownload") for path in new)
        if new and not unfinished and (content := new.pop().read_bytes()):
            return content
    pytest.fail("nothing was downloaded")

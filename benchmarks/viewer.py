"""Frames a second that Chromium draws, through Playwright."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from harness import print_heading, print_machine, print_row
from playwright.sync_api import Page, sync_playwright

# Counts each new generation or view that reaches the canvas.
COUNT_FRAMES = """() => {
  const put = CanvasRenderingContext2D.prototype.putImageData;
  window.sizes = [];
  CanvasRenderingContext2D.prototype.putImageData = function (image, ...rest) {
    sizes.push(image.width);
    return put.call(this, image, ...rest);
  };
  window.generations = new Set();
  const watcher = new MutationObserver(() => generations.add(generation.textContent));
  watcher.observe(generation, {childList: true});
}"""


@contextmanager
def playing(speed: str, *source: str) -> Iterator[Page]:
    command = [sys.executable, "-m", "cellauto", "view", *source, "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"),
                args=["--disable-background-networking", "--disable-gpu"],
            )
            page = browser.new_page(viewport={"width": 1460, "height": 1260})
            page.goto(server.stdout.readline().split()[4])
            page.wait_for_selector("#engine:not(:empty)")
            page.select_option("#speed", label=speed)
            page.click("#play")
            page.evaluate(COUNT_FRAMES)
            time.sleep(3)
            yield page
        finally:
            server.terminate()


def report(page: Page, work: str, seconds: float) -> None:
    page.evaluate("generations.clear()")
    time.sleep(seconds)
    rate, width = page.evaluate("[generations.size, sizes.at(-1)]")
    print_row(work, f"{width:,}", f"{rate / seconds:.0f}")


if __name__ == "__main__":
    print_machine()
    print_heading(("Work", "Picture width", "New generations drawn a second"))
    with playing("250 / s", "soup", "--grid", "1024x1024") as page:
        report(page, "1024x1024 Life soup, a cell a pixel", 5)
    with playing("1,000 / s", "golly:HashLife/metapixel-galaxy") as page:
        for presses, work in ((0, "whole"), (4, "16 times closer"), (5, "single cells")):
            for _ in range(presses):
                page.keyboard.press("+")
            report(page, f"`metapixel-galaxy` running: {work}", 3)

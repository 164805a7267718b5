"""Retake the manual's screenshots, by following the tutorial: `python -m scripts.screenshots`."""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser.harness import Server, Tab, chromium

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def take(tab: Tab, name: str) -> None:
    tab.settle()
    tab.page.mouse.move(0, 0)
    tab.page.wait_for_timeout(4000)
    picture = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
    picture.save(IMAGES / f"{name}.png", optimize=True)


with tempfile.TemporaryDirectory() as home, Server(home) as server, chromium() as browser:
    tab = Tab(browser, server.link)
    tab.drawn("Stacked spectra", "density")
    tab.button("t-SNE").click()
    tab.text("T dwarf", "#colours").click()
    tab.drawn("Scatter", "selected")
    tab.until(lambda: set(tab.cells("Objects", 2)) == {"T dwarf"})
    tab.page.locator("#drawer tbody tr").first.click()
    take(tab, "explore")
    tab.button("Clear", "#drawer").click()
    for workspace in ("Decompose", "Vet"):
        tab.go(workspace)
        tab.page.wait_for_timeout(3000)
        take(tab, workspace.lower())
    tab.close()

    tab = Tab(browser, f"{server.link}&demo=sdss&workspace=cluster", dark=True)
    tab.page.wait_for_timeout(5000)
    take(tab, "cluster")
    tab.close()

    tab = Tab(browser, f"{server.link}&demo=survey&workspace=periods")
    tab.page.get_by_role("button", name="Find all").click()
    tab.page.wait_for_timeout(3000)
    take(tab, "periods")

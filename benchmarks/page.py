"""The page's own speed: starting, the next object in Vet, and a lasso on a million rows."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.browser import Session, latency, peer_server, session
from benchmarks.measuring import Figure
from tests.browser.harness import Server, Tab

_PAINTED = """() => {
  const view = plotView("Map");
  const drawn = (each) => each.visible && each.name !== "current" && each.data_source.get_length();
  return view?.model.renderers.some(drawn) && view.has_finished();
}"""


def catalogue(folder: Path, rows: int) -> Path:
    """Ten columns of Parquet, drawn from a few clumps."""
    rng = np.random.default_rng(0)
    centres, clump = rng.normal(0, 3, (6, 10)), rng.integers(6, size=rows)
    columns = {f"f{i}": rng.normal(size=rows) + centres[clump, i] for i in range(10)}
    pd.DataFrame(columns).to_parquet(path := folder / "clumps.parquet")
    return path


def lasso(tab: Tab) -> float:
    """From letting go in the map to the scatter plot's repaint, with most rows selected."""
    tab.drawn("Map", "all image")
    tab.drawn("Scatter", "all image")
    turn = np.linspace(0, 2 * np.pi, 13)

    def draw(step: int) -> None:
        radius = 0.3 + 0.004 * step
        tab.drag("Map", zip(0.4 + radius * np.cos(turn), 0.5 + radius * np.sin(turn), strict=True))

    return latency(tab, "Scatter", "selected image", draw, repeats=9)


def next_object(run: Session, demo: str, plot: str, layer: str) -> float:
    with run.app(demo=demo, workspace="vet") as tab:
        tab.until(lambda: tab.cells("Queue"))
        tab.settle()
        return latency(tab, plot, layer, lambda step: tab.page.keyboard.press(str(step % 6)))


def switch(run: Session) -> float:
    """From a click on Fit to its last plot, on a server that has opened it for another tab."""
    times = []
    with run.app(demo="pantheon", workspace="fit") as tab:
        tab.drawn("Error against λ", "lasso held out")
        for _ in range(5):
            tab.page.goto(f"{tab.server.link}&demo=pantheon")
            tab.drawn("Map", "all")
            tab.settle()
            began = time.perf_counter()
            tab.go("Fit")
            tab.drawn("Error against λ", "lasso held out")
            times.append(time.perf_counter() - began)
    return statistics.median(times)


def start_up(run: Session, start: Callable[[], Server]) -> float:
    """From the command to a painted map, leaving out a first start that fills the caches."""
    times = []
    for _ in range(4):
        tab, began = Tab(run.browser, "about:blank"), time.perf_counter()
        with start() as server:
            tab.page.goto(server.link)
            tab.page.wait_for_function(_PAINTED, polling=30)
            times.append(time.perf_counter() - began)
            tab.close()
    return statistics.median(times[1:])


def measure() -> list[Figure]:
    with session() as run, tempfile.TemporaryDirectory() as folder:
        spectra = next_object(run, "spex", "Spectrum", "flux")
        table = next_object(run, "ztf", "Features", "bars")
        with run.app(catalogue(Path(folder), 1_000_000)) as tab:
            lassoed = lasso(tab)
        switched = switch(run)
        ours = start_up(run, lambda: Server(folder))
        peer = start_up(run, lambda: peer_server("minimal_panel"))
        return [
            run.figure("Key press to next object, SpeX", spectra, 2),
            run.figure("Key press to next object, ZTF", table, 2),
            run.figure("Lasso on 1,000,000 rows to linked view", lassoed, 3),
            Figure("Opening Fit, with six plots", switched, run.slider, "bare Bokeh slider"),
            Figure("Command to painted map", ours, peer, "minimal Panel app", at_most=1.5),
        ]

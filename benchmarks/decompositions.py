"""PCA, ICA, NMF and the self-organising map beside scikit-learn and MiniSom, and their sliders."""

import itertools
import tracemalloc
import warnings
from collections.abc import Iterator

import numpy as np
from minisom import MiniSom
from scipy.spatial.distance import cdist
from sklearn.decomposition import NMF, PCA, FastICA

import explorer
from benchmarks.browser import latency, session
from benchmarks.measuring import Figure, seconds
from explorer.data.dataset import Dataset
from tests.planted import block_gaps, mixtures, with_errors
from tests.tables import table

_COUNT = 10


def _spectra() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """4,000 by 1,000: the positive, complete values that peers need; ours; and their errors."""
    truth, random = mixtures(4000, 1000, 12)[0], np.random.default_rng(1)
    errors = random.uniform(0.05, 0.3, truth.shape)
    noisy = random.normal(truth, errors)
    return noisy.clip(0), np.where(block_gaps(truth.shape, 0.1), np.nan, noisy), errors


def _recount(name: str, data: Dataset) -> float:
    counts = itertools.cycle([_COUNT - 1, _COUNT])
    return seconds(lambda: explorer.run(name, data, scaling="none", n_components=next(counts)))


def _linear() -> Iterator[Figure]:
    complete, gappy, errors = _spectra()
    data = with_errors(gappy, errors)
    peers = {
        "pca": (PCA(_COUNT, random_state=0), 0.1),
        "ica": (FastICA(_COUNT, random_state=0), 0.1),
        "nmf": (NMF(_COUNT, random_state=0), 3),
    }
    for name, (model, bound) in peers.items():
        peer = seconds(lambda model=model: model.fit_transform(complete), 1, warm=name == "pca")
        title = f"{name.upper()}, a new count of components"
        yield Figure(title, _recount(name, data), peer, "scikit-learn", at_most=bound)
    fresh = with_errors(gappy, errors)
    first = seconds(
        lambda: explorer.run("nmf", fresh, scaling="none", n_components=_COUNT), 1, False
    )
    yield Figure("Weighted NMF, from the start", first, peer, "scikit-learn", at_most=3)
    for name in ("pca", "ica", "nmf", "autoencoder"):
        yield _memory(name, with_errors(gappy, errors), gappy.nbytes + errors.nbytes)


def _memory(name: str, data: Dataset, given: int, **settings: object) -> Figure:
    tracemalloc.start()
    explorer.run(name, data, scaling="none", **settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Figure(f"Memory of {name}", peak / 1e6, given / 1e6, "input", at_most=4, unit="MB")


def _som() -> Iterator[Figure]:
    values = mixtures(20_000, 50, 8)[0] + np.random.default_rng(1).normal(0, 0.1, (20_000, 50))
    found = {}

    def ours() -> None:
        found["ours"] = explorer.run("som", table(values), size=20, scaling="none")

    def peer() -> None:
        found["peer"] = som = MiniSom(20, 20, 50, sigma=1.0, learning_rate=0.5, random_seed=0)
        som.random_weights_init(values)
        som.train(values, steps, random_order=True)

    took = seconds(ours)
    error = found["ours"].summary["quantisation_error"]
    for steps in np.geomspace(5000, 80_000, 13).astype(int).tolist():  # noqa: B007
        peers_time = seconds(peer, 1, warm=False)
        peers_error = cdist(values, found["peer"].get_weights().reshape(400, 50)).min(axis=1).mean()
        if peers_error <= error:
            break
    yield Figure("SOM, to equal quantisation error", took, peers_time, "MiniSom", at_most=0.25)
    yield Figure("SOM quantisation error", error, peers_error, "MiniSom", at_most=1.02, unit="")
    yield _memory("som", table(values), values.nbytes, size=20)


def _sliders() -> Iterator[Figure]:
    with session() as run, run.app(demo="spex", workspace="decompose") as tab:
        tab.button("Rebuild").click()
        for label, plot in (("Components", "Reconstruction"), ("By [σ]", "Along a component")):
            tab.drawn(plot, "trace 1")
            tab.settle()
            tab.field(label).focus()
            press = tab.page.keyboard.press
            took = latency(
                tab,
                plot,
                "trace 1",
                lambda n, press=press: press("ArrowRight" if n % 2 else "ArrowLeft"),
            )
            yield run.figure(f"Slider to {plot}", took, 2)


def measure() -> list[Figure]:
    with warnings.catch_warnings(action="ignore"):  # the peers' own, about convergence
        return [*_linear(), *_som(), *_sliders()]

"""Every analysis at a usual size and at ten times that, with its defaults."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

import explorer
from benchmarks.measuring import Figure

USUAL = 10_000
SETTINGS = {
    "regression": {"x": "a", "y": "b", "y_error": "b_err"},
    "xd": {"features": ["a", "b"]},
    "hierarchical": {"features": ["a", "b", "c"]},
}
ANALYSES = (
    *("pca", "ica", "nmf", "tsne", "umap", "autoencoder", "som", "kmeans", "ksc", "hierarchical"),
    *("gmm", "xd", "regression", "isolation_forest", "random_forest", "one_class_svm"),
    *("neighbour_distance", "mean_distance", "class_uncertainty", "consensus"),
)


def clumps_frame(rows: int, width: int = 6) -> pd.DataFrame:
    """Columns in five clumps, with errors, a class, and a fifth of one column missing."""
    rng = np.random.default_rng(rows)
    clump = rng.integers(5, size=rows)
    values = rng.normal(size=(rows, width)) + 10 + 3 * np.eye(width)[clump]
    frame = pd.DataFrame(values, columns=[*"abcdefghij"][:width])
    frame.loc[rng.random(rows) < 0.2, "f"] = np.nan
    errors = {f"{name}_err": rng.uniform(0.1, 0.5, rows) for name in "ab"}
    return frame.assign(**errors, **{"class": np.array([*"vwxyz"])[clump]})


def _seconds(name: str, data: explorer.Dataset) -> float:
    start = time.perf_counter()
    explorer.run(name, data, **SETTINGS.get(name, {}))
    return time.perf_counter() - start


def _curves() -> Figure:
    survey = explorer.open("demo:survey")
    few, many = survey.take(np.arange(20)), survey.take(np.arange(20, 220))
    _seconds("period", survey.take([220]))
    return Figure("`period` on 200 curves", _seconds("period", many), _seconds("period", few), "20")


def measure() -> Iterator[Figure]:
    tiny, usual, large = (explorer.open(clumps_frame(n)) for n in (300, USUAL, 10 * USUAL))
    for name in ANALYSES:
        _seconds(name, tiny)  # loads its compiled code
        seconds = _seconds(name, usual)
        yield Figure(
            f"`{name}` on {len(large):,} rows", _seconds(name, large), seconds, f"{USUAL:,}"
        )
    yield _curves()

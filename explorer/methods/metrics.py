"""Distances between objects, and their nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from explorer.errors import InputError
from explorer.progress import Progress, silent

METRICS = ("euclidean", "manhattan", "cosine", "correlation", "canberra")
_FEWEST_FEATURES = {"cosine": 2, "correlation": 3}
_QUERIES_AT_ONCE = 2048


@dataclass(frozen=True)
class Space:
    """A metric, as a change of coordinates followed by a `plain` metric.

    Cosine and correlation become the chord between unit vectors, √(2 - 2 cos θ), which has the
    same neighbours. Other coordinates are freed of their offset and their common unit.
    """

    metric: str
    centre: np.ndarray | float
    scale: float

    @classmethod
    def of(cls, values: np.ndarray, metric: str) -> "Space":
        if values.shape[1] < (fewest := _FEWEST_FEATURES.get(metric, 1)):
            raise InputError(f"The {metric} metric needs at least {fewest} features.")
        some = values[:: max(1, len(values) // 2000)].astype(float)
        centre = np.median(some, axis=0) if metric in ("euclidean", "manhattan") else 0.0
        sizes = np.abs(some - centre).max(axis=1)
        return cls(metric, centre, float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0)

    @property
    def plain(self) -> str:
        return "euclidean" if self.metric in _FEWEST_FEATURES else self.metric

    def points(self, values: np.ndarray) -> np.ndarray:
        points = np.subtract(values, self.centre, dtype=float) / self.scale
        if self.metric == "correlation":
            points -= points.mean(axis=1, keepdims=True)
        if self.metric in _FEWEST_FEATURES:
            length = np.linalg.norm(points, axis=1, keepdims=True)
            points /= np.where(length > 0, length, 1)
        # Maps are chaotic, so the last digits, which depend on the units, are rounded away.
        fraction, exponent = np.frexp(points.round(9))
        return np.ldexp(fraction.astype(np.float32).astype(float), exponent) + 0.0  # no -0.0


def between(first: np.ndarray, second: np.ndarray, plain: str) -> np.ndarray:
    """(m, n) distances from each of (m, d) points to each of (n, d)."""
    from sklearn.metrics import pairwise_distances

    return pairwise_distances(first, second, metric=plain)


def paired(first: np.ndarray, second: np.ndarray, plain: str) -> np.ndarray:
    """(n,) distances from each point to the one in the same row; exactly 0 between equals."""
    gap = np.abs(first - second)
    if plain == "euclidean":
        return np.sqrt(np.einsum("ij,ij->i", gap, gap))
    if plain == "canberra":
        gap /= np.where(gap > 0, np.abs(first) + np.abs(second), 1)
    return gap.sum(axis=1)


def nearest_among(
    points: np.ndarray, queries: np.ndarray, count: int, plain: str, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """(m, count) indices of the points nearest to each query, nearest first, and distances."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=count, metric=plain).fit(points)
    found = []
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        progress(start / len(queries), "Finding neighbours")
        found.append(search.kneighbors(queries[start : start + _QUERIES_AT_ONCE]))
    distances, indices = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return indices, distances


def neighbour_graph(
    points: np.ndarray, count: int, plain: str, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """`nearest_among` the points themselves, none being its own neighbour."""
    indices, distances = nearest_among(points, points, count + 1, plain, progress)
    own = indices == np.arange(len(points))[:, None]
    own[~own.any(axis=1), -1] = True
    return indices[~own].reshape(-1, count), distances[~own].reshape(-1, count)

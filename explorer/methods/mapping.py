"""What neighbour maps share: a sample to fit, a start, placing the rest, and a measure of trust."""

from dataclasses import dataclass

import numpy as np

from explorer.methods import pca
from explorer.methods.metrics import Space, between, nearest_among, paired
from explorer.methods.weighting import wildness_weights
from explorer.progress import Progress, silent

MOST_FITTED = 30_000
TRUST_NEIGHBOURS = 10
TRUST_OBJECTS = 2000
_SLOW_PAIR_CELLS = 2e10  # pairs times features, for metrics that BLAS cannot work out
_PLACING_NEIGHBOURS = 5
_EXACT_PLACING = 3  # up to this many objects for each fitted one, every fitted one is searched
_CANDIDATES = 1000
_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True)
class Sample:
    points: np.ndarray  # (m, d) distinct, in the metric's space
    rows: np.ndarray  # (s,) the objects they stand for
    point_of: np.ndarray  # (s,) each of those objects' point


def draw(values: np.ndarray, space: Space, seed: int) -> Sample:
    """All the objects, or as many as can be fitted. Equal ones become one point."""
    most = MOST_FITTED
    if space.plain != "euclidean":
        most = min(most, int(np.sqrt(_SLOW_PAIR_CELLS / values.shape[1])))
    rows = _some(len(values), most, seed)
    points = np.ascontiguousarray(space.points(values[rows]))
    whole_rows = points.view(f"V{points.strides[0]}").ravel()
    _, first, point_of = np.unique(whole_rows, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return Sample(points[first[order]], rows, np.argsort(order)[point_of])


def start(points: np.ndarray, seed: int) -> np.ndarray:
    """(m, 2) principal components, a little shaken, with a spread of about 1 and no stragglers."""
    model = pca.fit(points, 2, wildness_weights(points), rough=True)
    layout = np.zeros((len(points), 2))
    layout[:, : len(model.components)] = pca.coordinates(points, model)
    layout -= np.median(layout, axis=0)
    layout /= np.quantile(np.abs(layout[:, 0]), 0.68) or 1
    return layout.clip(-5, 5) + np.random.default_rng(seed).normal(0, 0.01, layout.shape)


def place(
    values: np.ndarray,
    space: Space,
    sample: Sample,
    layout: np.ndarray,
    progress: Progress = silent,
) -> np.ndarray:
    """(n, 2) positions: the fitted objects' own, and for the rest, among their fitted nearest."""
    positions = np.full((len(values), 2), np.nan)
    positions[sample.rows] = layout[sample.point_of]
    rest = np.flatnonzero(np.isnan(positions[:, 0]))
    count = min(_PLACING_NEIGHBOURS, len(layout))
    exact = len(rest) <= _EXACT_PLACING * len(sample.rows)
    regions = None if exact else _Regions(sample.points, space.plain)
    step = 4096 if exact else max(4096, _BLOCK_CELLS // values.shape[1])
    for first in range(0, len(rest), step):
        progress(first / len(rest), "Placing the other objects")
        rows = rest[first : first + step]
        queries = space.points(values[rows])
        if regions is None:
            near = nearest_among(sample.points, queries, count, space.plain)[0]
        else:
            near = regions.nearest(queries, count)
        distances = np.column_stack(
            [paired(queries, sample.points[j], space.plain) for j in near.T]
        )
        positions[rows] = _among(layout[near], distances)
    return positions


def trustworthiness(points: np.ndarray, layout: np.ndarray, plain: str, seed: int = 0) -> float:
    """1 if every object's neighbours on the map are its true ones; about 0.5 for a random map.

    T = 1 - 2 Σ max(0, true rank - k) / (n k (2n - 3k - 1)), over each object's k nearest on the
    map (Venna & Kaski 2001). Past TRUST_OBJECTS objects the sum is estimated from that many.
    """
    size = len(points)
    count = max(1, min(TRUST_NEIGHBOURS, (size - 1) // 2))
    judged = _some(size, TRUST_OBJECTS, seed)
    excess = 0
    for rows in np.array_split(judged, 1 + len(judged) * size // _BLOCK_CELLS):
        true = between(points[rows], points, plain)
        true[np.arange(len(rows)), rows] = np.inf
        shown = nearest_among(layout, layout[rows], count + 1, "euclidean")[0]
        for distances, row, near in zip(true, rows, shown, strict=True):
            apart = distances[near[near != row][:count]]
            closer = np.sort(distances[distances < apart.max()])
            excess += np.maximum(np.searchsorted(closer, apart) + 1 - count, 0).sum()
    return float(1 - 2 * excess / (len(judged) * count * (2 * size - 3 * count - 1)))


class _Regions:
    """Approximate neighbours: find a query's nearest landmark, then search only around that."""

    def __init__(self, points: np.ndarray, plain: str) -> None:
        self.points, self.plain = points, plain
        self.landmarks = points[:: int(np.sqrt(len(points)))]
        home = self._home(points)
        around = nearest_among(points, self.landmarks, min(_CANDIDATES, len(points)), plain)[0]
        self.members = [
            np.union1d(np.flatnonzero(home == j), near) for j, near in enumerate(around)
        ]

    def nearest(self, queries: np.ndarray, count: int) -> np.ndarray:
        home = self._home(queries)
        near = np.empty((len(queries), count), dtype=np.intp)
        for j in np.unique(home):
            here, members = np.flatnonzero(home == j), self.members[j]
            found = nearest_among(self.points[members], queries[here], count, self.plain)[0]
            near[here] = members[found]
        return near

    def _home(self, queries: np.ndarray) -> np.ndarray:
        parts = np.array_split(queries, 1 + len(queries) // 8192)
        return np.concatenate([between(p, self.landmarks, self.plain).argmin(1) for p in parts])


def _among(positions: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """A weighted mean of (n, k, 2) neighbours' positions, which stays out of the map's gaps."""
    nearest = positions[np.arange(len(positions)), distances.argmin(axis=1)]
    offsets = positions - nearest[:, None]
    apart = np.linalg.norm(offsets, axis=2)
    together = apart <= np.median(apart, axis=1, keepdims=True)
    closest = distances.min(axis=1, keepdims=True)
    ratio = np.divide(closest, distances, out=np.ones_like(distances), where=distances > 0)
    weights = together * ratio**2
    return nearest + np.einsum("ij,ijk->ik", weights, offsets) / weights.sum(axis=1, keepdims=True)


def _some(size: int, most: int, seed: int) -> np.ndarray:
    if size <= most:
        return np.arange(size)
    return np.sort(np.random.default_rng(seed).choice(size, most, replace=False))

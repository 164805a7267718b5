"""Trees of a dataset's objects: what they are grown from, what they may cost, and their store."""

from bisect import bisect_left
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.memo import Memo
from explorer.errors import InputError
from explorer.methods import positions
from explorer.methods.distances import Metric
from explorer.methods.trees.linkage import plan
from explorer.methods.trees.tree import Tree
from explorer.progress import Progress

MOST_SECONDS = 900
MOST_MATRIX_BYTES = 2**30
_PLACING_SECONDS = 300
_CELLS_AT_ONCE = 4_000_000
_recent = Memo(2**30)
_alive: "WeakValueDictionary[str, Grown]" = WeakValueDictionary()  # recent, or in a result


class Objects(NamedTuple):
    """What a tree is grown from."""

    values: np.ndarray  # (m, d)
    rows: np.ndarray  # (m,) where they are in the dataset
    notes: tuple[str, ...]


class Grown:
    """A tree, and where every object of the dataset stands in it.

    It is kept as it is made, and again as it arrives from a worker, so that this process can
    cut it afresh. All its cuts share it, so it is counted here and not in their results.
    """

    def __init__(
        self, key: str, tree: Tree, rows: np.ndarray, places: np.ndarray, notes: tuple[str, ...]
    ) -> None:
        self.key, self.tree, self.notes = key, tree, notes
        self.rows = rows  # (n,) of the dataset, for each object of the tree
        self.places = places  # for each row of the dataset; -1 if it has none
        self.weights = np.bincount(places[places >= 0]) if len(rows) < len(places) else None
        _recent.put(key, self, min(_recent.limit, tree.nbytes + rows.nbytes + places.nbytes))
        _alive[key] = self

    def __reduce__(self) -> tuple[type, tuple]:
        return Grown, (self.key, self.tree, self.rows, self.places, self.notes)

    def __repr__(self) -> str:
        return f"<Tree of {len(self.tree):,} objects>"

    def labels(self, threshold: float, min_size: int) -> np.ndarray:
        along = self.tree.cut(threshold, min_size, self.weights)
        return np.append(along, np.int32(-1)).take(self.places)


def recall(key: str) -> Grown | None:
    return _alive.get(key)


def spaces_of(data: Dataset) -> list[str]:
    sky = bool(data.roles.ra and data.roles.dec)
    return ["features", *["comoving"] * (sky and bool(data.roles.redshift)), *["sky"] * sky]


def located(data: Dataset, space: str) -> Objects:
    """Unit vectors for "sky", and positions in Mpc for "comoving"."""
    ra, dec, redshift = data.roles.ra, data.roles.dec, data.roles.redshift
    needs = "RA and Dec" if space == "sky" else "RA, Dec and a redshift above 0"
    if space not in spaces_of(data) or not (ra and dec):
        raise InputError(f"The space {space!r} needs {needs}, which {data.name} lacks.")
    values, notes = positions.directions(data.column(ra), data.column(dec)), []
    if space == "comoving" and redshift:
        values *= positions.comoving_distance(data.column(redshift))[:, None]
        notes.append(f"Positions are comoving, from {redshift}, in the Planck 2018 cosmology.")
    rows = np.flatnonzero(np.isfinite(values).all(axis=1))
    if lacking := len(data) - len(rows):
        notes.append(f"Set aside for lacking {needs}: {lacking:,} of {len(data):,} objects.")
    return Objects(values[rows], rows, tuple(notes))


def affordable(features: int, linkage: str, metric: str, seconds: float) -> int:
    """The most objects, to two figures, whose tree takes about that long and fits in memory."""

    def too_many(size: int) -> bool:
        cost = plan(size, features, linkage, metric)
        return cost.seconds > seconds or cost.matrix_bytes > MOST_MATRIX_BYTES

    most = max(10, bisect_left(range(2**30), True, key=too_many) - 1)
    return most - most % 10 ** (len(str(most)) - 2)


def nearest_leaves(
    metric: Metric, leaves: np.ndarray, values: np.ndarray, progress: Progress
) -> np.ndarray | None:
    """The nearest of a tree's points to each row, or None if that would take too long."""
    searchable = metric.name == "euclidean"
    if not searchable and len(leaves) * len(values) > metric.affordable_pairs(_PLACING_SECONDS):
        return None
    step = min(
        _CELLS_AT_ONCE // leaves.shape[1], max(64, metric.affordable_pairs(5) // len(leaves))
    )
    found = []
    for start in range(0, len(values), step):
        progress(start / len(values), "Placing the other objects")
        found.append(
            metric.nearest(leaves, metric.points(values[start : start + step]), 1)[0][:, 0]
        )
    return np.concatenate(found)

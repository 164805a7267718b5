"""Datasets made straight from arrays, with no reader's guesses in between."""

import numpy as np

from explorer.data.columns import Column, Roles
from explorer.data.dataset import Dataset, digest


def table(columns, **roles):
    """`columns` maps names to values, or is a matrix whose columns become f0, f1, ..."""
    if isinstance(columns, np.ndarray):
        columns = {f"f{j}": column for j, column in enumerate(columns.T)}
    arrays = {name: np.asarray(values) for name, values in columns.items()}
    arrays = {name: a.astype(object) if a.dtype.kind == "U" else a for name, a in arrays.items()}
    size = len(next(iter(arrays.values())))
    roles.setdefault("features", tuple(name for name, a in arrays.items() if a.dtype.kind == "f"))
    return Dataset(
        name="test.csv",
        key=digest(*arrays, *arrays.values(), roles),
        size=size,
        columns={name: Column(values) for name, values in arrays.items()},
        id_column=Column(np.arange(size)),
        fingerprints=Column(np.arange(size, dtype=np.uint64)),
        roles=Roles(**roles),
    )


def clumps(size=150, width=5, seed=0):
    """Three well separated clumps, and which each row is in."""
    random = np.random.default_rng(seed)
    which = np.arange(size) % 3
    return 10 * np.eye(width)[which] + random.normal(size=(size, width)), which

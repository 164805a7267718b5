"""Which points lie inside a lasso."""

import numba
import numpy as np

_SLABS = 256


def inside(x: np.ndarray, y: np.ndarray, corner_x: np.ndarray, corner_y: np.ndarray) -> np.ndarray:
    """A mask of the points (n,) inside a polygon (m,), by the even-odd rule. NaN is outside.

    Edges are filed under the horizontal slabs that they cross, so that a point meets only a few
    of a hand-drawn lasso's hundreds.
    """
    x0, y0 = np.asarray(corner_x, float), np.asarray(corner_y, float)
    if len(x0) < 3 or not y0.max() > y0.min():
        return np.zeros(len(x), bool)
    edges = np.column_stack([x0, y0, np.roll(x0, -1), np.roll(y0, -1)])
    per_slab = (_SLABS - 1) / (y0.max() - y0.min())
    ends = ((np.sort(edges[:, 1::2], axis=1) - y0.min()) * per_slab).astype(int)
    slabs = np.arange(_SLABS)[:, None]
    slab, edge = np.nonzero((ends[:, 0] <= slabs) & (slabs <= ends[:, 1]))
    starts = np.searchsorted(slab, np.arange(_SLABS + 1))
    box = (x0.min(), x0.max(), y0.min(), y0.max())
    return _crossings(x, y, edges[edge], starts, box, per_slab)


@numba.njit(nogil=True, cache=True)
def _crossings(
    x: np.ndarray,
    y: np.ndarray,
    edges: np.ndarray,
    starts: np.ndarray,
    box: tuple[float, float, float, float],
    per_slab: float,
) -> np.ndarray:
    left, right, bottom, top = box
    mask = np.zeros(len(x), np.bool_)
    for i in range(len(x)):
        if (left <= x[i]) & (x[i] <= right) & (bottom <= y[i]) & (y[i] <= top):
            slab = int((y[i] - bottom) * per_slab)
            for e in range(starts[slab], starts[slab + 1]):
                xa, ya, xb, yb = edges[e, 0], edges[e, 1], edges[e, 2], edges[e, 3]
                if (ya > y[i]) != (yb > y[i]):
                    mask[i] ^= x[i] < xa + (y[i] - ya) * (xb - xa) / (yb - ya)
    return mask

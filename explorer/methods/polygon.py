"""Which points lie inside a lasso."""

import numba
import numpy as np

_CELLS = 256
_ON_EDGE = 2


def inside(x: np.ndarray, y: np.ndarray, corner_x: np.ndarray, corner_y: np.ndarray) -> np.ndarray:
    """A mask of the points (n,) inside a polygon (m,), by the even-odd rule. NaN is outside.

    A grid is laid over the polygon. Most cells are wholly in or out, so only the points in a cell
    that an edge passes through are tested against the edges.
    """
    corners = np.column_stack([corner_x, corner_y]).astype(float)
    if len(corners) < 3 or not np.ptp(corners, axis=0).all():
        return np.zeros(len(x), bool)
    # The polygon keeps clear of the grid's outermost cells, which stand for all beyond it.
    scale = (_CELLS - 6) / np.ptp(corners, axis=0)
    origin = corners.min(axis=0) - 3 / scale
    corners = (corners - origin) * scale
    edges = np.hstack([corners, np.roll(corners, -1, axis=0)])
    ends, bands = np.sort(edges[:, 1::2], axis=1).astype(int), np.arange(_CELLS)[:, None]
    band, edge = np.nonzero((ends[:, 0] <= bands) & (bands <= ends[:, 1]))
    by_band, starts = edges[edge], np.searchsorted(band, np.arange(_CELLS + 1))
    return _look_up(x, y, origin, scale, _cells(by_band, starts), by_band, starts)


@numba.njit(nogil=True, cache=True)
def _encloses(u: float, v: float, edges: np.ndarray, starts: np.ndarray) -> bool:
    odd = False
    for e in range(starts[int(v)], starts[int(v) + 1]):
        ua, va, ub, vb = edges[e, 0], edges[e, 1], edges[e, 2], edges[e, 3]
        if (va > v) != (vb > v):
            odd ^= u < ua + (v - va) * (ub - ua) / (vb - va)
    return odd


@numba.njit(nogil=True, cache=True)
def _cells(edges: np.ndarray, starts: np.ndarray) -> np.ndarray:
    cells = np.empty((_CELLS, _CELLS), np.uint8)
    for band in range(_CELLS):
        for cell in range(_CELLS):
            cells[band, cell] = _encloses(cell + 0.5, band + 0.5, edges, starts)
        for e in range(starts[band], starts[band + 1]):
            ua, va, ub, vb = edges[e, 0], edges[e, 1], edges[e, 2], edges[e, 3]
            if va != vb:  # only its part within this band
                below = min(max((band - va) / (vb - va), 0.0), 1.0)
                above = min(max((band + 1 - va) / (vb - va), 0.0), 1.0)
                ua, ub = ua + below * (ub - ua), ua + above * (ub - ua)
            for cell in range(int(min(ua, ub)) - 1, int(max(ua, ub)) + 2):
                cells[band, cell] = _ON_EDGE
    return cells


@numba.njit(nogil=True, cache=True)
def _look_up(
    x: np.ndarray,
    y: np.ndarray,
    origin: np.ndarray,
    scale: np.ndarray,
    cells: np.ndarray,
    edges: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    mask = np.empty(len(x), np.bool_)
    left, bottom, across, up, last = origin[0], origin[1], scale[0], scale[1], _CELLS - 1.0
    for i in range(len(x)):
        u, v = (x[i] - left) * across, (y[i] - bottom) * up
        u, v = (u if u > 0 else 0.0), (v if v > 0 else 0.0)
        u, v = (u if u < last else last), (v if v < last else last)
        state = cells[np.uint32(v), np.uint32(u)]
        mask[i] = _encloses(u, v, edges, starts) if state == _ON_EDGE else state == 1
    return mask

"""The exact gradient of t-SNE's cost, in the form that openTSNE's optimiser takes.

Up to about 20,000 points, vector instructions make every pair cheaper than a tree or a grid.
"""

from typing import Any

import numba
import numpy as np


def exact_gradient(layout: np.ndarray, affinities: Any, **_: Any) -> tuple[float, np.ndarray]:
    """(unused cost, (n, 2) gradient): Σⱼ (pᵢⱼ - wᵢⱼ/Σw) wᵢⱼ (yᵢ - yⱼ), with w = 1/(1 + d²)."""
    x, y = np.ascontiguousarray(np.asarray(layout).T, dtype=np.float32)
    return 0.0, _gradient(x, y, affinities.indptr, affinities.indices, affinities.data)


@numba.njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _gradient(
    x: np.ndarray, y: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, p: np.ndarray
) -> np.ndarray:
    one, zero = np.float32(1), np.float32(0)
    gradient, total = np.empty((len(x), 2)), 0.0
    for i in range(len(x)):
        weight = push_x = push_y = zero
        for j in range(len(x)):
            dx, dy = x[i] - x[j], y[i] - y[j]
            w = one / (one + dx * dx + dy * dy)
            weight += w
            push_x += w * w * dx
            push_y += w * w * dy
        total += float(weight) - 1  # less the point itself
        gradient[i, 0], gradient[i, 1] = push_x, push_y
    for i in range(len(x)):
        pull_x = pull_y = zero
        for k in range(starts[i], starts[i + 1]):
            dx, dy = x[i] - x[neighbours[k]], y[i] - y[neighbours[k]]
            pull = p[k] / (one + dx * dx + dy * dy)
            pull_x += pull * dx
            pull_y += pull * dy
        gradient[i, 0] = pull_x - gradient[i, 0] / total
        gradient[i, 1] = pull_y - gradient[i, 1] / total
    return gradient

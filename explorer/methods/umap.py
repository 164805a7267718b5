"""UMAP (McInnes, Healy & Melville 2018), with the defaults of umap-learn.

umap-learn compiles for minutes when first imported, and can neither show a frame nor be stopped.
The tests and `benchmarks/maps.py` compare this with it.
"""

from typing import Any

import numba
import numpy as np
from scipy import optimize, sparse

from explorer.progress import Progress, silent

_NEGATIVE_SAMPLES = 5
_LARGEST_STEP = 4.0
_START_SPREAD = 2.0
_EPOCHS_PER_FRAME = 5


def embed(
    indices: np.ndarray,
    distances: np.ndarray,
    start: np.ndarray,
    min_dist: float,
    seed: int = 0,
    progress: Progress = silent,
) -> np.ndarray:
    """(n, 2) positions of points with these (n, k) neighbours. Frames are unfinished positions."""
    graph = fuzzy_graph(indices, distances)
    a, b = similarity_curve(min_dist)
    layout = np.ascontiguousarray(start * _START_SPREAD, dtype=np.float32)
    random = np.random.default_rng(seed)
    epochs = 500 if len(start) <= 10_000 else 200
    for epoch in range(epochs):
        # An edge pulls in a share of the epochs that is its weight.
        due = np.flatnonzero(np.floor((epoch + 1) * graph.data) > np.floor(epoch * graph.data))
        others = random.integers(len(start), size=(len(due), _NEGATIVE_SAMPLES), dtype=np.int32)
        constants = np.array([a, b, 1 - epoch / epochs], dtype=np.float32)
        _epoch(layout, graph.row[due], graph.col[due], others, constants)
        frame = layout.copy() if epoch % _EPOCHS_PER_FRAME == 0 else None
        progress(epoch / epochs, "Settling the map", frame)
    return layout.astype(float)


def fuzzy_graph(indices: np.ndarray, distances: np.ndarray) -> Any:
    """The sparse symmetric graph A + Aᵀ - A∘Aᵀ of each point's (n, k) other neighbours.

    A = exp(-(d - ρ)/σ), where ρ is the nearest one's distance and σ makes a row sum to log2(k + 1).
    """
    size, count = indices.shape
    excess = distances - distances[:, :1]
    mean = distances.mean(axis=1, keepdims=True)
    excess /= np.where(mean > 0, mean, 1)
    low, high = np.full((size, 1), 1e-3), np.full((size, 1), 1e3)
    for _ in range(24):
        width = np.sqrt(low * high)
        weights = np.exp(-excess / width)
        too_wide = weights.sum(axis=1, keepdims=True) > np.log2(count + 1)
        low, high = np.where(too_wide, low, width), np.where(too_wide, width, high)
    rows = np.repeat(np.arange(size), count)
    directed = sparse.csr_array((weights.ravel(), (rows, indices.ravel())), shape=(size, size))
    return (directed + directed.T - directed * directed.T).tocoo()


def similarity_curve(min_dist: float) -> tuple[float, float]:
    """a and b of 1/(1 + a d^2b), fitted to 1 within `min_dist` and exp(min_dist - d) beyond."""
    distance = np.linspace(0, 3, 300)
    target = np.exp(np.minimum(0, min_dist - distance))
    (a, b), _ = optimize.curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), distance, target)
    return float(a), float(b)


@numba.njit(nogil=True, cache=True)
def _epoch(
    layout: np.ndarray,
    heads: np.ndarray,
    tails: np.ndarray,
    others: np.ndarray,
    constants: np.ndarray,
) -> None:
    """Pull the ends of each edge together, and push its head away from some other points."""
    a, b, rate = constants
    for edge in range(len(heads)):
        head, tail = heads[edge], tails[edge]
        x, y = layout[head, 0], layout[head, 1]
        dx, dy = x - layout[tail, 0], y - layout[tail, 1]
        square = dx * dx + dy * dy
        if square > 0:
            power = a * square**b
            pull = -2 * b * power / (square * (1 + power))
            step_x, step_y = rate * _clip(pull * dx), rate * _clip(pull * dy)
            layout[tail, 0] -= step_x
            layout[tail, 1] -= step_y
            x, y = np.float32(x + step_x), np.float32(y + step_y)
        # All the pushes are taken from one place, so that the processor can overlap them.
        step_x = step_y = 0.0
        for k in range(others.shape[1]):
            other = others[edge, k]
            if other != head:
                dx, dy = x - layout[other, 0], y - layout[other, 1]
                square = dx * dx + dy * dy
                push = 2 * b / ((0.001 + square) * (1 + a * square**b))
                step_x += _clip(push * dx)
                step_y += _clip(push * dy)
        layout[head, 0], layout[head, 1] = x + rate * step_x, y + rate * step_y


@numba.njit(nogil=True, cache=True)
def _clip(step: float) -> float:
    return min(_LARGEST_STEP, max(-_LARGEST_STEP, step))

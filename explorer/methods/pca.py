"""Principal components, in numpy alone because they draw the first screen."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.progress import Progress, silent

_BLOCK_CELLS = 2_000_000
_EXACT_WIDTH = 2000  # a wider matrix has only its leading components found, by iteration
_ITERATIONS = 6
_SPARE_DIRECTIONS = 20
_WILD = 3.0  # times the distance from the median that nine objects in ten lie within


@dataclass(frozen=True)
class Components:
    mean: np.ndarray  # (d,)
    components: np.ndarray  # (k, d) unit rows, each with its largest element positive
    variance_ratio: np.ndarray  # (k,) falling


def wildness_weights(values: np.ndarray) -> np.ndarray:
    """(n,) 1 for most rows; for a wild one, so little that it pulls less than an ordinary one."""
    centre = np.median(values[:: max(1, len(values) // 500)], axis=0)
    distance = np.concatenate([np.linalg.norm(b, axis=1) for _, b in _blocks(values, centre)])
    usual = np.quantile(distance, 0.9, method="lower")
    weights = np.ones(len(values))
    if usual > 0:
        wild = distance > _WILD * usual
        weights[wild] = (usual / distance[wild]) ** 2
    return weights


def fit(
    values: np.ndarray, count: int, weights: np.ndarray | None = None, progress: Progress = silent
) -> Components:
    """The first `count` components of (n, d) `values`, whose rows may have (n,) `weights`."""
    weights = np.ones(len(values)) if weights is None else weights
    mean = np.einsum("i,ij->j", weights, values) / weights.sum()
    width = values.shape[1]

    def weighted() -> Iterator[np.ndarray]:
        for rows, block in _blocks(values, mean):
            progress(rows.start / len(values), "Finding principal components")
            block *= np.sqrt(weights[rows, None])
            yield block

    if width <= _EXACT_WIDTH:
        scatter = sum((block.T @ block for block in weighted()), np.zeros((width, width)))
        total = np.trace(scatter)
        variance, axes = np.linalg.eigh(scatter)
    else:
        # Subspace iteration (Halko, Martinsson & Tropp 2011): no d by d matrix is made.
        total = sum(np.vdot(block, block) for block in weighted())
        image = np.random.default_rng(0).normal(size=(width, count + _SPARE_DIRECTIONS))
        for _ in range(_ITERATIONS):
            basis = np.linalg.qr(image).Q
            image = sum((block.T @ (block @ basis) for block in weighted()), np.zeros_like(basis))
        variance, turn = np.linalg.eigh(basis.T @ image)
        axes = basis @ turn
    components = axes.T[::-1][:count]
    ratio = np.maximum(variance[::-1][:count], 0) / (total or 1)
    return Components(mean, components * _signs(components), ratio)


def project(
    values: np.ndarray, model: Components, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """(n, k) coefficients, and (n,) mean squares of what the components leave unexplained."""
    coefficients = np.empty((len(values), len(model.components)))
    error = np.empty(len(values))
    for rows, block in _blocks(values, model.mean):
        progress(rows.start / len(values), "Projecting")
        # BLAS rounds a row differently by its position, and equal rows must stay equal.
        coefficients[rows] = np.einsum("ij,kj->ik", block, model.components)
        block -= np.einsum("ik,kj->ij", coefficients[rows], model.components)
        error[rows] = np.einsum("ij,ij->i", block, block) / values.shape[1]
    return coefficients, error


def _signs(components: np.ndarray) -> np.ndarray:
    # Two standardised features load equally, so rounding must not be what picks the largest.
    largest = np.abs(components).round(6).argmax(axis=1, keepdims=True)
    return np.sign(np.take_along_axis(components, largest, axis=1))


def _blocks(values: np.ndarray, centre: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    step = max(1, _BLOCK_CELLS // values.shape[1])
    for start in range(0, len(values), step):
        rows = slice(start, start + step)
        yield rows, np.subtract(values[rows], centre, dtype=float)

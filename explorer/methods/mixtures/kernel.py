"""The E-step, compiled once for each number of dimensions.

With T = RVRᵀ + S and u = RᵀT⁻¹(x - Rm), EM needs only Σq, Σq·u and Σq(uuᵀ - RᵀT⁻¹R) for each
component. The last axis of every array runs over the `LANES` points of a block, so each innermost
loop becomes vector instructions. A symmetric matrix is stored as its lower triangle, row by row.
"""

import math
from typing import Any

import numpy as np
from numba import njit

LANES = 64
_FAST = {"contract", "reassoc", "nsz"}
_TAYLOR = tuple(1 / math.factorial(n) for n in range(14, -1, -1))
_NEGLIGIBLE = -256.0
_helper = njit(
    fastmath=_FAST,
    error_model="numpy",
    forceinline=True,
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)


@_helper
def _at(i: int, j: int) -> int:
    return max(i, j) * (max(i, j) + 1) // 2 + min(i, j)


@_helper
def _exp(x: float) -> float:
    """exp(x) for x <= 0, to 1e-13, as (exp(x / 512))⁵¹². The library's does not vectorise."""
    small, value = max(x, _NEGLIGIBLE) / 512, 0.0
    for coefficient in _TAYLOR:
        value = value * small + coefficient
    for _ in range(9):
        value *= value
    return value if x > _NEGLIGIBLE else 0.0


@_helper
def _fill(a: Any, values: Any, noise: Any, mean: Any, covariance: Any, m: int) -> None:
    """a = [[T, r], [rᵀ, 0]], with r = x - m."""
    for i in range(m):
        for j in range(i + 1):
            entry, intrinsic = _at(i, j), covariance[i, j]
            for n in range(LANES):
                a[entry, n] = intrinsic + noise[entry, n]
        centre = mean[i]
        for n in range(LANES):
            a[_at(m, i), n] = values[i, n] - centre


@_helper
def _fill_projected(
    a: Any, values: Any, noise: Any, r: Any, mean: Any, covariance: Any, spare: Any, m: int, d: int
) -> None:
    for i in range(m):
        for n in range(LANES):
            a[_at(m, i), n] = values[i, n]
        for p in range(d):
            for n in range(LANES):
                a[_at(m, i), n] -= r[i, p, n] * mean[p]
                spare[p, n] = 0.0
            for s in range(d):
                for n in range(LANES):
                    spare[p, n] += r[i, s, n] * covariance[s, p]
        for j in range(i + 1):
            for n in range(LANES):
                a[_at(i, j), n] = noise[_at(i, j), n]
            for p in range(d):
                for n in range(LANES):
                    a[_at(i, j), n] += spare[p, n] * r[j, p, n]


@_helper
def _sweep(a: Any, seen: Any, determinant: Any, spare: Any, m: int) -> None:
    """Turn [[T, r], [rᵀ, 0]] into [[-T⁻¹, T⁻¹r], [·, -χ²]] by the sweep operator.

    A missing value's pivot is given the inverse 0, which takes out its row and column.
    """
    for n in range(LANES):
        determinant[n], a[_at(m, m), n] = 1.0, 0.0
    for p in range(m):
        for n in range(LANES):
            pivot = max(a[_at(p, p), n], 1e-15)
            determinant[n] *= pivot if seen[p, n] else 1.0
            spare[p, n] = -seen[p, n] / pivot
        for i in range(m + 1):
            if i != p:
                for n in range(LANES):
                    spare[i, n] = -a[_at(i, p), n] * spare[p, n]
                for j in range(i + 1):
                    if j != p:
                        for n in range(LANES):
                            a[_at(i, j), n] -= a[_at(i, p), n] * spare[j, n]
        for i in range(m + 1):
            for n in range(LANES):
                a[_at(i, p), n] = spare[i, n]


@_helper
def _lift(lifted: Any, a: Any, r: Any, spare: Any, m: int, d: int) -> None:
    """A swept matrix in the mixture's own dimensions: [[-RᵀT⁻¹R, u], [·, -χ²]]."""
    for p in range(d):
        for i in range(m + 1):
            for n in range(LANES):
                spare[i, n] = 0.0
            for j in range(m):
                for n in range(LANES):
                    spare[i, n] += a[_at(i, j), n] * r[j, p, n]
        for s in range(p + 1):
            for n in range(LANES):
                lifted[_at(p, s), n] = 0.0
            for i in range(m):
                for n in range(LANES):
                    lifted[_at(p, s), n] += spare[i, n] * r[i, s, n]
        for n in range(LANES):
            lifted[_at(d, p), n] = spare[m, n]
    for n in range(LANES):
        lifted[_at(d, d), n] = a[_at(m, m), n]


@_helper
def _weigh(
    q: Any, swept: Any, weights: Any, real: Any, log_density: Any, spare: Any, d: int
) -> None:
    """Turn the determinants in `q` into responsibilities.

    Exponents are taken from that of the nearest component, so a far point does not underflow.
    """
    last = _at(d, d)
    for n in range(LANES):
        log_density[n], spare[0, n] = -np.inf, 0.0
    for k in range(len(weights)):
        for n in range(LANES):
            log_density[n] = max(log_density[n], swept[k, last, n] / 2)
    for k in range(len(weights)):
        weight = weights[k]
        for n in range(LANES):
            q[k, n] = weight / math.sqrt(q[k, n]) * _exp(swept[k, last, n] / 2 - log_density[n])
            spare[0, n] += q[k, n]
    for n in range(LANES):
        log_density[n] += math.log(spare[0, n])
        spare[0, n] = real[n] / spare[0, n]
    for k in range(len(weights)):
        for n in range(LANES):
            q[k, n] *= spare[0, n]


@_helper
def _accumulate(sums: Any, a: Any, q: Any, d: int) -> None:
    """sums += Σq [[uuᵀ - RᵀT⁻¹R, u], [uᵀ, 1]], in its lower triangle."""
    for i in range(d):
        for j in range(i + 1):
            total = 0.0
            for n in range(LANES):
                total += q[n] * (a[_at(d, i), n] * a[_at(d, j), n] + a[_at(i, j), n])
            sums[i, j] += total
        total = 0.0
        for n in range(LANES):
            total += q[n] * a[_at(d, i), n]
        sums[d, i] += total
    total = 0.0
    for n in range(LANES):
        total += q[n]
    sums[d, d] += total


@njit(nogil=True, cache=True, fastmath=_FAST, error_model="numpy")
def expect(
    values: np.ndarray,
    seen: np.ndarray,
    real: np.ndarray,
    noise: np.ndarray,
    projections: np.ndarray | None,
    weights: np.ndarray,
    means: np.ndarray,
    covariances: np.ndarray,
    measured: tuple[int, ...],
    latent: tuple[int, ...],
    sums: np.ndarray,
    log_density: np.ndarray,
    responsibilities: np.ndarray,
) -> None:
    """Fill the last three arrays; `log_density` lacks its factors of 2π.

    `measured` and `latent` are tuples for the sake of their lengths, which numba knows when it
    compiles. `noise` and `responsibilities` may hold one block, which then serves for all.
    """
    m, d = len(measured), len(latent)
    swept = np.empty((len(weights), _at(d, d) + 1, LANES))
    projected = np.empty((_at(m, m) + 1, LANES))
    spare = np.empty((max(m, d) + 1, LANES))
    for block in range(len(values)):
        x, s, q = (
            values[block],
            noise[block % len(noise)],
            responsibilities[block % len(responsibilities)],
        )
        for k in range(len(weights)):
            if projections is None:
                _fill(swept[k], x, s, means[k], covariances[k], m)
                _sweep(swept[k], seen[block], q[k], spare, m)
            else:
                r = projections[block]
                _fill_projected(projected, x, s, r, means[k], covariances[k], spare, m, d)
                _sweep(projected, seen[block], q[k], spare, m)
                _lift(swept[k], projected, r, spare, m, d)
        _weigh(q, swept, weights, real[block], log_density[block], spare, d)
        for k in range(len(weights)):
            _accumulate(sums[k], swept[k], q[k], d)

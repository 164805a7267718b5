"""Compiled loops for the metrics that no library measures quickly in blocks."""

import numpy as np
from numba import njit

_LANES = 32


@njit(nogil=True, cache=True, fastmath={"nnan", "nsz", "contract"})
def warped(first: np.ndarray, second: np.ndarray, window: int) -> np.ndarray:
    """Dynamic time warping: √Σ(aᵢ - bⱼ)² along the cheapest path with |i - j| ≤ window.

    One path's steps wait on each other, so many pairs advance side by side, in SIMD lanes.
    """
    length = first.shape[1]
    distances = np.empty((len(first), len(second)))
    others = np.zeros((length, _LANES))
    above, row = np.empty((length + 1, _LANES)), np.empty((length + 1, _LANES))
    for start in range(0, len(second), _LANES):
        lanes = min(_LANES, len(second) - start)
        for lane in range(lanes):
            for j in range(length):
                others[j, lane] = second[start + lane, j]
        for a in range(len(first)):
            above[:] = np.inf
            row[:] = np.inf
            above[0] = 0.0
            for i in range(length):
                low, value = max(0, i - window), first[a, i]
                row[low] = np.inf
                for j in range(low, min(length, i + window + 1)):
                    for lane in range(_LANES):
                        cheapest = min(min(above[j, lane], above[j + 1, lane]), row[j, lane])
                        row[j + 1, lane] = cheapest + (value - others[j, lane]) ** 2
                above, row = row, above
            for lane in range(lanes):
                distances[a, start + lane] = np.sqrt(above[length, lane])
    return distances


def distance_correlations(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Distance correlation (Székely et al. 2007) of centred rows, in O(d log d) for a pair."""
    (order, sums, spread), (other_order, other_sums, other_spread) = map(_gaps, (first, second))
    ranks = np.argsort(other_order, axis=1)
    covariance = _gap_products(first, order, second, ranks)
    covariance = _double_centred(
        covariance, sums @ other_sums.T, np.outer(sums.sum(1), other_sums.sum(1)), first.shape[1]
    )
    scale = np.sqrt(np.outer(spread, other_spread))
    return np.sqrt(np.clip(covariance / np.where(scale > 0, scale, np.inf), 0, 1))


def _gaps(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's sorting order, its Σⱼ|xᵢ - xⱼ| for every i, and its distance variance."""
    length = rows.shape[1]
    order = np.argsort(rows, axis=1)
    rising = np.take_along_axis(rows, order, axis=1)
    sums = np.empty_like(rows)
    weights = 2 * np.arange(1, length + 1) - length
    np.put_along_axis(sums, order, weights * rising - 2 * rising.cumsum(axis=1), axis=1)
    squares = 2 * length * (rows**2).sum(axis=1)
    return order, sums, _double_centred(squares, (sums**2).sum(1), sums.sum(1) ** 2, length)


def _double_centred(cells: np.ndarray, rows: np.ndarray, whole: np.ndarray, n: int) -> np.ndarray:
    return cells - 2 * rows / n + whole / n**2


@njit(nogil=True, cache=True)
def _gap_products(
    first: np.ndarray, order: np.ndarray, second: np.ndarray, ranks: np.ndarray
) -> np.ndarray:
    """Σᵢⱼ|xᵢ - xⱼ||yᵢ - yⱼ| of centred rows, by a Fenwick tree (Huo & Székely 2016)."""
    length = first.shape[1]
    products = np.empty((len(first), len(second)))
    tree = np.empty((length + 1, 4))
    for a in range(len(first)):
        for b in range(len(second)):
            tree[:] = 0.0
            concordant, dot = 0.0, 0.0
            for i in order[a]:
                x, y = first[a, i], second[b, i]
                dot += x * y
                k = ranks[b, i]
                while k > 0:
                    concordant += tree[k, 0] * x * y - tree[k, 1] * y - tree[k, 2] * x + tree[k, 3]
                    k &= k - 1
                k = ranks[b, i] + 1
                while k <= length:
                    tree[k, 0] += 1.0
                    tree[k, 1] += x
                    tree[k, 2] += y
                    tree[k, 3] += x * y
                    k += k & -k
            # Over all pairs the signed products sum to length * dot.
            products[a, b] = 2 * (2 * concordant - length * dot)
    return products


@njit(nogil=True, cache=True)
def unshared_leaves(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The share of trees in which two objects are not in one leaf that votes real.

    Leaves that vote synthetic are negative. Objects that no tree tells apart are 0 apart.
    """
    trees = first.shape[1]
    distances = np.empty((len(first), len(second)))
    for a in range(len(first)):
        for b in range(len(second)):
            same, real = 0, 0
            for t in range(trees):
                equal = first[a, t] == second[b, t]
                same += equal
                real += equal & (first[a, t] >= 0)
            distances[a, b] = 0.0 if same == trees else 1 - real / trees
    return distances

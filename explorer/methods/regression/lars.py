"""The Lasso's path by least angle regression (Efron et al. 2004).

Between the values of λ at which a term joins or leaves, the weights are linear in λ. The active
columns are kept as QR factors, because their Gram matrix would square a condition number that
is already near the limit of float64.
"""

from typing import Any

import numpy as np
from numba import njit

_DEPENDENT = 1e-11  # a column that adds less than this share of its length cannot join
_STEPS_PER_COLUMN = 200
_SLACK = 0.01  # of λ
_helper = njit(
    fastmath={"reassoc", "contract"},
    error_model="numpy",
    no_cpython_wrapper=True,
    no_cfunc_wrapper=True,
)


def lasso_path(
    design: np.ndarray, target: np.ndarray, strengths: np.ndarray
) -> tuple[np.ndarray, bool]:
    """The θ that minimises ‖target - design·θ‖² + λ‖θ‖₁, a row for each λ of `strengths`.

    Also whether all meet the optimality conditions, which rounding defeats at a tiny enough λ.
    """
    order = np.argsort(-strengths)
    # Only the ratios matter, and the kernel's products must not overflow.
    across, up = np.abs(design).max() or 1.0, np.abs(target).max() or 1.0
    weights = np.zeros((len(strengths), design.shape[1]))
    columns, levels = np.ascontiguousarray(design.T / across), strengths[order] / (2 * across * up)
    _follow(columns, target / up, levels, weights)
    pull = (target / up - weights @ columns) @ columns.T
    excess = np.where(
        weights == 0,
        np.abs(pull) - levels[:, None],
        np.abs(pull - np.sign(weights) * levels[:, None]),
    )
    optimal = bool(np.all(excess <= _SLACK * levels[:, None]))
    return weights[np.argsort(order)] * (up / across), optimal


@_helper
def _dot(a: Any, b: Any) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@_helper
def _add(total: Any, factor: float, vector: Any) -> None:
    for i in range(len(total)):
        total[i] += factor * vector[i]


@_helper
def _orthogonalise(q: Any, r: Any, place: int, column: Any) -> bool:
    """Make this column number `place` of the factors. False if the earlier ones span it."""
    for i in range(len(column)):
        q[place, i] = column[i]
    r[place] = 0.0
    for _ in range(2):  # Gram-Schmidt needs a second pass to stay orthogonal
        for i in range(place):
            overlap = _dot(q[i], q[place])
            r[place, i] += overlap
            _add(q[place], -overlap, q[i])
    r[place, place] = length = np.sqrt(_dot(q[place], q[place]))
    for i in range(len(column)):
        q[place, i] /= length
    return length > _DEPENDENT * np.sqrt(_dot(column, column))


@_helper
def _segment(q: Any, r: Any, signs: Any, target: Any, size: int) -> tuple[Any, Any, Any, Any]:
    """With t = λ/2, the weights are free - t·shrink and the residual is rest + t·pull."""
    free, shrink = np.zeros(size), np.zeros(size)
    rest, pull = target.copy(), np.zeros(len(target))
    for i in range(size):
        free[i] = _dot(q[i], rest)
        shrink[i] = (signs[i] - _dot(r[i, :i], shrink)) / r[i, i]
        _add(rest, -free[i], q[i])
        _add(pull, shrink[i], q[i])
    for i in range(size - 1, -1, -1):
        free[i] /= r[i, i]
        shrink[i] /= r[i, i]
        _add(free[:i], -free[i], r[i])
        _add(shrink[:i], -shrink[i], r[i])
    return free, shrink, rest, pull


@_helper
def _next_to_join(columns: Any, barred: Any, rest: Any, pull: Any) -> tuple[float, int, float]:
    """The highest t at which a column's correlation reaches ±t, the column, and that sign."""
    level, which, sign = 0.0, -1, 0.0
    for j in range(len(columns)):
        if not barred[j]:
            correlation = _dot(columns[j], rest)
            closing = 1 - np.sign(correlation) * _dot(columns[j], pull)
            if closing > 0 and abs(correlation) > level * closing:
                level, which, sign = abs(correlation) / closing, j, np.sign(correlation)
    return level, which, sign


@_helper
def _next_to_leave(free: Any, shrink: Any, signs: Any) -> tuple[float, int]:
    """The highest t at which a weight falls to zero, and its place among the active."""
    level, place = 0.0, -1
    for i in range(len(free)):
        if signs[i] * free[i] < 0 and free[i] / shrink[i] > level:
            level, place = free[i] / shrink[i], i
    return level, place


@njit(nogil=True, cache=True, error_model="numpy")
def _follow(columns: np.ndarray, target: np.ndarray, levels: np.ndarray, out: np.ndarray) -> None:
    count = len(columns)
    q, r = np.zeros((count, len(target))), np.zeros((count, count))  # both transposed
    active, signs, barred = np.zeros(count, np.int64), np.zeros(count), np.zeros(count, np.bool_)
    size, done, level = np.int64(0), 0, np.inf
    for steps_left in range(_STEPS_PER_COLUMN * count, -1, -1):
        free, shrink, rest, pull = _segment(q, r, signs, target, size)
        joins, column, sign = _next_to_join(columns, barred, rest, pull)
        leaves, place = _next_to_leave(free, shrink, signs)
        level = min(level, max(joins, leaves))
        while done < len(levels) and (levels[done] >= level or not steps_left):
            for i in range(size):
                out[done, active[i]] = free[i] - max(levels[done], level) * shrink[i]
            done += 1
        if done == len(levels):
            return
        if joins > leaves:
            active[size], signs[size], barred[column] = column, sign, True
            size += _orthogonalise(q, r, size, columns[column])
        else:
            size -= 1
            for i in range(place, size):
                active[i], signs[i] = active[i + 1], signs[i + 1]
                _orthogonalise(q, r, i, columns[active[i]])
            barred[:] = False
            for i in range(size):
                barred[active[i]] = True

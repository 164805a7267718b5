"""What a column or expression measures: its detections, and their errors."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.expressions import names_in, numbers

_STEP = 1e-3  # of each error bar, for derivatives

Shifts = dict[str, np.ndarray]


def detections(data: Dataset, text: str) -> np.ndarray:
    """A float64 copy of the values, with NaN where one is missing or rests on a limit."""
    values = numbers(data, text, lambda name: _detected(data, name)).astype(float)
    values[np.isinf(values)] = np.nan
    return values


def count_limits(data: Dataset, name: str) -> int:
    limits = data.is_limit(name)
    return 0 if limits is None else int(limits.sum())


def shifts(data: Dataset, text: str) -> Shifts:
    """How far the expression moves when each of its columns that has errors moves by 1σ."""
    errors = {name: _usable(data.error_of(name)) for name in sorted(names_in(data, text))}
    return {
        name: error if name == text else _shift(data, text, name, error)
        for name, error in errors.items()
        if error is not None
    }


def errors_of(data: Dataset, text: str) -> np.ndarray | None:
    """The 1σ error, to first order, or None if none of the columns has one."""
    moved = shifts(data, text)
    if not moved:
        return None
    return np.sqrt(np.maximum(_covariance(data, moved, moved), 0))


def error_covariances(data: Dataset, moves: Sequence[Shifts]) -> np.ndarray:
    """(n, d, d) covariances of d expressions, from their `shifts`; NaN where an error is unknown.

    Expressions are correlated through the columns that they share, and through correlation columns.
    """
    covariances = np.empty((len(data), len(moves), len(moves)))
    for i, j in combinations_with_replacement(range(len(moves)), 2):
        covariances[:, i, j] = covariances[:, j, i] = _covariance(data, moves[i], moves[j])
    return covariances


def _covariance(data: Dataset, one: Shifts, other: Shifts) -> np.ndarray:
    total = np.zeros(len(data))
    for name in sorted(one.keys() & other.keys()):
        total += np.multiply(one[name], other[name], dtype=float)
    for pair, name in data.roles.correlations.items():
        for first, second in (pair, pair[::-1]):
            if first in one and second in other:
                product = np.multiply(one[first], other[second], dtype=float)
                total += np.nan_to_num(data.column(name)) * product
    return total


def _usable(error: np.ndarray | None) -> np.ndarray | None:
    """A negative error is a catalogue's way of saying that there is none."""
    return None if error is None else np.where(error < 0, np.nan, error)


def _detected(data: Dataset, name: str) -> np.ndarray:
    values, limits = data.column(name), data.is_limit(name)
    if limits is None or not data.columns[name].numeric:
        return values
    return np.where(limits, np.nan, values)


def _shift(data: Dataset, text: str, name: str, error: np.ndarray) -> np.ndarray:
    def at(step: float) -> np.ndarray:
        moved = data.column(name) + step * error.astype(float)
        return numbers(data, text, lambda other: moved if other == name else data.column(other))

    return (at(_STEP) - at(-_STEP)) / (2 * _STEP)

"""What a column or expression measures: its detections, and their errors."""

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.expressions import names_in, numbers

_STEP = 1e-3  # of each error bar, for derivatives


def detections(data: Dataset, text: str) -> np.ndarray:
    """A float64 copy of the values, with NaN where one is missing or rests on a limit."""
    values = numbers(data, text, lambda name: _detected(data, name)).astype(float)
    values[np.isinf(values)] = np.nan
    return values


def count_limits(data: Dataset, name: str) -> int:
    limits = data.is_limit(name)
    return 0 if limits is None else int(limits.sum())


def shifts(data: Dataset, text: str) -> dict[str, np.ndarray]:
    """How far the expression moves when each of its columns that has errors moves by 1σ."""
    errors = {name: data.error_of(name) for name in sorted(names_in(data, text))}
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
    variance = np.zeros(len(data))
    for shift in moved.values():
        variance += np.square(shift, dtype=float)
    for (first, second), name in data.roles.correlations.items():
        if first in moved and second in moved:
            variance += 2 * np.nan_to_num(data.column(name)) * moved[first] * moved[second]
    return np.sqrt(np.maximum(variance, 0))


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

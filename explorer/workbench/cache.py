"""The results that every tab shares."""

import dataclasses
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from explorer.data.memo import Memo

ABSENT = object()
_ENTRY_BYTES = 4096  # so that the number of tiny results is bounded too
results = Memo(768 * 2**20)


def recall(key: str | None) -> Any:
    """The result kept under `key`, or ABSENT."""
    return results.get(key, ABSENT)


def keep(key: str, result: Any) -> None:
    results.put(key, result, _ENTRY_BYTES + size_of(result))


def clear() -> None:
    global results
    results = Memo(results.limit)


def size_of(value: Any, depth: int = 6) -> int:
    """Roughly the bytes that `value` keeps alive."""
    if isinstance(value, np.ndarray) and value.dtype.kind != "O":
        return value.nbytes
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage(deep=True)))
    if isinstance(value, Mapping):
        parts = list(value.values())
    elif isinstance(value, np.ndarray):
        parts = value.ravel().tolist()
    elif isinstance(value, list | tuple | set | frozenset):
        parts = list(value)
    elif dataclasses.is_dataclass(value):
        parts = [getattr(value, field.name, None) for field in dataclasses.fields(value)]
    else:
        return getattr(value, "nbytes", 0) + sys.getsizeof(value)
    return sys.getsizeof(value) + sum(size_of(part, depth - 1) for part in parts if depth)

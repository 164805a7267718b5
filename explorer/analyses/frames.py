"""Showing unfinished work as often as is worth it."""

import time
from collections.abc import Callable
from typing import Any

from explorer.analyses.base import Result
from explorer.progress import Progress

_FRAME_SECONDS = 0.1
_FRAME_SECONDS_PER_OBJECT = 1e-6  # a frame has a row for every object, fitted or not


def paced(progress: Progress, size: int, as_result: Callable[[Any], Result]) -> Progress:
    """Progress that turns some of a method's frames into a `Result`, and drops the others."""
    due = 0.0

    def report(fraction: float, message: str = "", frame: Any = None) -> None:
        nonlocal due
        if frame is None or time.monotonic() < due:
            return progress(fraction, message)
        result = as_result(frame)
        due = time.monotonic() + _FRAME_SECONDS + _FRAME_SECONDS_PER_OBJECT * size
        return progress(fraction, message, result)

    return report

"""How long work reports on itself, and how it is told to stop."""

from typing import Any, Protocol


class Progress(Protocol):
    """Called now and then by long work. It may raise `Cancelled`, which the work lets through.

    `frame` is an early answer worth showing, such as a map that has not settled yet.
    """

    def __call__(self, fraction: float, message: str = "", frame: Any = None) -> None: ...


def silent(fraction: float, message: str = "", frame: Any = None) -> None:
    """Report to nobody."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Progress for one part of the work, whose 0 to 1 is `start` to `end` of the whole."""

    def report(fraction: float, message: str = "", frame: Any = None) -> None:
        progress(start + (end - start) * fraction, message, frame)

    return report

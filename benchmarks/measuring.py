"""What every benchmark is made of. A benchmark is a module here with `measure()`."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """Our measurement beside a peer's, and the bound that ours / peer should keep."""

    name: str
    ours: float
    peer: float
    peer_name: str
    at_most: float | None = None
    at_least: float | None = None
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.ours / self.peer

    @property
    def met(self) -> bool:
        return (self.at_most is None or self.ratio <= self.at_most) and (
            self.at_least is None or self.ratio >= self.at_least
        )


def seconds(work: Callable[[], object], repeats: int = 3, warm: bool = True) -> float:
    """The median wall time of `work`, after one untimed call if `warm`."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)

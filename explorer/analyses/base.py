"""What every analysis is: parameters declared once, and `run(data) -> Result`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd
import param

from explorer.data.columns import Column
from explorer.data.dataset import Dataset
from explorer.progress import Progress, silent


@dataclass(frozen=True)
class Result:
    """What an analysis found. Results are cached and shared: never change one."""

    columns: pd.DataFrame  # a row for each object, in the order of `data.ids`
    summary: dict[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    units: Mapping[str, str] = field(default_factory=dict)  # by column

    def as_columns(
        self, run: str, title: str = "", categorical: Sequence[str] = ("cluster",)
    ) -> dict[str, Column]:
        """Its columns as a dataset holds them, each called `run.column`."""
        return {
            f"{run}.{name}": Column(
                values.to_numpy(),
                unit=self.units.get(name, ""),
                description=f"{name}, from {title or run}",
                categorical=name in categorical,
                derived=True,
            )
            for name, values in self.columns.items()
        }


class Analysis(param.Parameterized):
    """Subclass it in `analyses/NAME.py`, and NAME is known to the app, the command and scripts.

    Each parameter has bounds, a `label` and a `doc` of one sentence; its control, its `--set`
    option and its place in saved work follow from those. Values must be JSON values. Controls
    appear in the order of `precedence`, and one of 1 or more goes under "More".
    """

    title: ClassVar[str]
    categorical: ClassVar[tuple[str, ...]] = ("cluster",)  # result columns that hold names

    def run(self, data: Dataset, progress: Progress = silent) -> Result:
        """Analyse `data`. A frame passed to `progress` is an unfinished `Result`."""
        raise NotImplementedError

    def is_quick(self, data: Dataset) -> bool:
        """Whether `run` is brief, or calls `progress` often enough to stop in a thread.

        Anything else runs in a worker process, which can be killed.
        """
        return True

    def limits(self, data: Dataset) -> dict[str, tuple[float, float]]:
        """The ranges that suit this data, for parameters whose controls should follow it."""
        return {}

    def reads(self) -> list[str]:
        """The columns and expressions that the parameters name, so reruns can follow them."""
        return []

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.param.values().items() if name != "name"}

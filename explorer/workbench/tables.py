"""Objects as a table to take away, with what made each derived column."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.data.columns import Column
from explorer.data.dataset import Dataset
from explorer.workbench.bench import Workbench


class Export(NamedTuple):
    frame: pd.DataFrame
    units: dict[str, str]
    descriptions: dict[str, str]
    meta: dict[str, Any]

    @property
    def annotations(self) -> dict[str, Any]:
        return {"units": self.units, "descriptions": self.descriptions, "meta": self.meta}


def table_of(data: Dataset, made: dict[str, Any], names: Iterable[str] | None = None) -> Export:
    """The ids and these columns, or all. `made` gives the settings of each run."""
    columns = {name: data.columns[name] for name in (data.columns if names is None else names)}
    own = data.roles.id if names is None else None
    id_name = own or ("explorer_id" if "id" in columns else "id")
    columns.pop(id_name, None)
    return Export(
        pd.DataFrame({id_name: data.ids, **{n: each.values for n, each in columns.items()}}),
        {name: each.unit for name, each in columns.items() if each.unit},
        {name: each.description for name, each in columns.items() if each.description},
        {"analyses": made} if made else {},
    )


def object_table(bench: Workbench, rows: np.ndarray | None = None) -> Callable[[], Export]:
    """A function that makes the table as it stands now, and can be called off the page's thread."""
    data, chosen = bench.data, bench.marks.periods
    if chosen:
        periods = np.full(len(data), np.nan)
        periods[list(chosen)] = list(chosen.values())
        kept = Column(periods, unit="d", description="A period chosen by hand", derived=True)
        data = data.with_columns({"chosen.period": kept}, sorted(chosen.items()))
    made = {
        run.name: {
            "analysis": run.kind,
            **run.settings,
            "objects_analysed": len(run.input),
            "out_of_date": bench.is_stale(next(iter(run.columns))),
        }
        for run in bench.runs.values()
        if run.publish and run.columns
    }
    return lambda: table_of(data if rows is None else data.take(rows), made)

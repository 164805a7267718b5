"""The workbench's objects as a table to take away, with what made each derived column."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.workbench.bench import Workbench


class Export(NamedTuple):
    frame: pd.DataFrame
    units: dict[str, str]
    descriptions: dict[str, str]
    meta: dict[str, Any]


def object_table(bench: Workbench, rows: np.ndarray | None = None) -> Callable[[], Export]:
    """A function that makes the table as it stands now, and can be called off the page's thread."""
    whole = bench.data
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

    def make() -> Export:
        data = whole if rows is None else whole.take(rows)
        columns = {name: each for name, each in data.columns.items() if name != data.roles.id}
        id_name = data.roles.id or ("explorer_id" if "id" in columns else "id")
        return Export(
            pd.DataFrame({id_name: data.ids, **{n: each.values for n, each in columns.items()}}),
            {name: each.unit for name, each in columns.items() if each.unit},
            {name: each.description for name, each in columns.items() if each.description},
            {"analyses": made} if made else {},
        )

    return make

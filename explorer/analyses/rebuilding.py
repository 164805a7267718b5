"""Objects as a decomposition, an autoencoder or a self-organising map rebuilds them."""

from collections.abc import Sequence

import numpy as np

from explorer.analyses.base import Result


def rebuilt(result: Result, rows: Sequence[int] | np.ndarray) -> np.ndarray:
    """(len(rows), d) reconstructions or prototypes of the objects at these rows of `result`.

    They are in the space of the analysis's `Features.values`, and NaN for objects set aside.
    """
    rows, summary = np.asarray(rows, np.intp), result.summary
    columns = result.columns.iloc[rows]
    if "components" in summary:
        return summary["origin"] + columns.iloc[:, :-1].to_numpy() @ summary["components"]
    places = columns[["x", "y"]].to_numpy()
    if "decoder" in summary:
        return summary["decoder"](places)
    cells = places[:, 0] * len(summary["prototypes"]) + places[:, 1]
    return np.where(cells[:, None] < 0, np.nan, summary["model"](np.maximum(cells, 0), rows))

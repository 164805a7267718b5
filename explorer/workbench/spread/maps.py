"""t-SNE and UMAP: a sample is laid out, and each partition is placed among it."""

from functools import partial
from typing import Any, cast

import numpy as np

from explorer.analyses.maps import NeighbourMap, check_distinct, sampling_notes
from explorer.data.dataset import Dataset
from explorer.data.features import Features
from explorer.methods import mapping
from explorer.methods.metrics import Space
from explorer.workbench.spread.folder import remembered
from explorer.workbench.spread.plans import Plan, Setting, applied, gap_note


def neighbour_map(analysis: NeighbourMap, where: Setting) -> Plan:
    matrix = where.matrix(analysis, analysis.scaling).filled()
    space = Space.of(cast(np.ndarray, matrix), analysis.metric, analysis.seed)
    sample = mapping.draw(cast(np.ndarray, matrix), space, analysis.seed)
    check_distinct(sample, "the source")
    notes = gap_note(matrix, "filled with each feature's median")
    notes += sampling_notes(sample, len(matrix))
    count = analysis.neighbour_count(len(sample.points), notes)

    def lay_out() -> dict[str, np.ndarray]:
        def report(fraction: float, message: str = "", frame: Any = None) -> None:
            where.cluster.say(f"Mapping the sample: {fraction:.0%}")

        near = space.metric.neighbours(sample.points, count, report)
        start = mapping.start(sample.points, space, analysis.seed)
        return {"layout": analysis.embed(*near, start, report)}

    # Maps are chaotic: fitted again on another machine, one might not match its finished parts.
    layout = remembered(where.model, lay_out)["layout"]
    place = partial(_place, space, sample, layout, len(matrix))
    return applied(matrix, place, {"x": float, "y": float}, notes)


def _place(
    space: Space,
    sample: mapping.Sample,
    layout: np.ndarray,
    size: int,
    _: Dataset,
    part: Features,
    first: int,
    __: Any,
) -> dict[str, np.ndarray]:
    x, y = mapping.place(part.values, space, sample, layout, within=(first, size)).T
    return {"x": x, "y": y}

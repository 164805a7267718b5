"""The Isolation Forest anomaly score."""

import pandas as pd
import param

from explorer.analyses.base import Result
from explorer.analyses.features import FeatureAnalysis
from explorer.data.dataset import Dataset
from explorer.progress import Progress, silent, stage


class IsolationForest(FeatureAnalysis):
    """An object is strange if a few random cuts set it apart from the rest."""

    title = "Isolation Forest"

    n_trees = param.Integer(
        200,
        bounds=(1, 2000),
        softbounds=(50, 1000),
        label="Trees",
        doc="More trees give steadier ranks, and take longer.",
        precedence=1,
    )
    sample_size = param.Integer(
        256,
        bounds=(2, 8192),
        softbounds=(32, 2048),
        label="Objects per tree",
        doc="Larger samples notice subtler outliers, but let a clump of them hide each other.",
        precedence=1.1,
    )

    def limits(self, data: Dataset) -> dict[str, tuple[float, float]]:
        return {"sample_size": (2 if len(data) <= 32 else 32, max(2, min(len(data), 2048)))}

    def run(self, data: Dataset, progress: Progress = silent) -> Result:
        from explorer.methods.isolation_forest import grow, score

        features = self.prepare(data, stage(progress, 0, 0.2))
        values, notes = features.values, list(features.notes)
        forest = grow(values, self.n_trees, self.sample_size, self.seed, stage(progress, 0.2, 0.3))
        scores = score(values, forest, stage(progress, 0.3, 1))
        if gappy := int(features.incomplete.sum()):
            notes.append(
                f"{gappy:,} of {len(values):,} objects had missing values. They were scored on"
                " what they have; nothing was filled in."
            )
        return Result(pd.DataFrame({"score": features.spread(scores)}, copy=False), {}, notes)

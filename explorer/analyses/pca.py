"""Principal component analysis."""

import numpy as np
import pandas as pd
import param

from explorer.analyses.base import Result
from explorer.analyses.features import FeatureAnalysis
from explorer.data.dataset import Dataset
from explorer.data.phrases import counted
from explorer.methods import pca
from explorer.progress import Progress, silent, stage

_DEFAULT_COUNT = 5


class PCA(FeatureAnalysis):
    """The straight axes along which the objects differ most."""

    title = "PCA"

    n_components = param.Integer(
        _DEFAULT_COUNT,
        bounds=(1, 200),
        softbounds=(2, 20),
        label="Components",
        doc="How many axes to keep.",
        precedence=0.1,
    )
    robust = param.Boolean(
        None,
        allow_None=True,
        label="Resist wild objects",
        doc="Weight down objects far from all the rest; by default on for pixels only.",
        precedence=1,
    )

    def limits(self, data: Dataset) -> dict[str, tuple[float, float]]:
        return {"n_components": (1, max(1, min(self.feature_count(data) or 20, len(data), 20)))}

    def run(self, data: Dataset, progress: Progress = silent) -> Result:
        features = self.prepare(data, stage(progress, 0, 0.5))
        values, filling = features.filled()
        notes = list(filling)
        count = min(self.n_components, *values.shape)
        if count < self.n_components != _DEFAULT_COUNT:
            notes.append(
                f"n_components was lowered from {self.n_components} to {count}: there are"
                f" {len(values):,} objects and {values.shape[1]:,} features."
            )
        robust = features.pixels is not None if self.robust is None else self.robust
        weights = pca.wildness_weights(values) if robust else None
        if weights is not None and (wild := np.count_nonzero(weights < 1)):
            notes.append(
                f"Weighted down for lying far from the rest: {counted(int(wild), 'object')}."
            )
        model = pca.fit(values, count, weights, stage(progress, 0.5, 0.8))
        coefficients, error = pca.project(values, model, stage(progress, 0.8, 1))
        columns = {f"c{k + 1}": features.spread(coefficients[:, k]) for k in range(count)}
        columns["reconstruction_error"] = features.spread(error)
        summary = {
            "components": model.components,
            "explained_variance_ratio": model.variance_ratio,
            "mean": model.mean,
            "features": list(features.names),
        }
        return Result(pd.DataFrame(columns, copy=False), summary, notes)

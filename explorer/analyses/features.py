"""What the analyses that work on features have in common."""

from typing import ClassVar

import param

from explorer.analyses.base import Analysis
from explorer.data.dataset import Dataset
from explorer.data.features import PIXELS, Features, chosen, prepare
from explorer.methods.scaling import SCALINGS
from explorer.progress import Progress, silent


class FeatureAnalysis(Analysis):
    prefers_pixels: ClassVar[bool] = False  # over the shape features of cutouts

    features = param.List(
        None,
        item_type=str,
        allow_None=True,
        label="Features",
        doc="Columns or expressions such as g - r; by default the measured columns, or the pixels.",
        precedence=0.8,
    )
    scaling = param.Selector(
        default=None,
        objects=[None, *SCALINGS],
        label="Scaling",
        doc="How features are made comparable; by default standard, or none for pixels.",
        precedence=0.9,
    )
    seed = param.Integer(
        0,
        bounds=(0, 2**31 - 1),
        softbounds=(0, 100),
        label="Seed",
        doc="The same seed gives the same result.",
        precedence=9,
    )

    def prepare(self, data: Dataset, progress: Progress = silent) -> Features:
        return prepare(
            data, self.features, self.scaling, prefer_pixels=self.prefers_pixels, progress=progress
        )

    def reads(self) -> list[str]:
        return [feature for feature in self.features or () if feature != PIXELS]

    def feature_count(self, data: Dataset) -> int | None:
        """How many features are chosen, without loading any; None if they are pixels."""
        names = chosen(data, self.features, self.prefers_pixels)
        return None if names == (PIXELS,) else len(names)

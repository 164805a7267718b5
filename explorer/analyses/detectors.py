"""What the anomaly detectors have in common: each gives a `score`, higher for stranger."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import param

from explorer.analyses.base import Analysis, Result
from explorer.analyses.decomposing import without_frames
from explorer.analyses.features import FeatureAnalysis
from explorer.analyses.registry import create
from explorer.data.dataset import Dataset
from explorer.data.features import Features, chosen
from explorer.errors import InputError
from explorer.methods.donors import DONORS, fill_from_neighbours
from explorer.methods.scorers import Scorer
from explorer.progress import Progress, silent, stage

DETECTORS = {
    "Isolation Forest": "isolation_forest",
    "Random-forest weirdness": "random_forest",
    "One-class SVM": "one_class_svm",
    "Neighbour distance": "neighbour_distance",
    "Mean distance": "mean_distance",
    "Isolation in a map": "map_isolation",
    "Reconstruction error": "reconstruction",
    "SOM distance": "som_distance",
    "Mixture density": "mixture_density",
    "Class uncertainty": "class_uncertainty",
    "Consensus": "consensus",
}
TITLES = {name: title for title, name in DETECTORS.items()}
DETECTORS["The cluster run"] = "run_order"  # it ranks, but detects nothing itself


@dataclass(frozen=True)
class Detection(Result):
    scorer: Scorer | None = None  # of scaled features, if it can score rows that it has not seen


class Detector(FeatureAnalysis):
    automatic: ClassVar[tuple[str, ...]] = ()  # settings whose choice for None is in the summary

    def detect(self, data: Dataset, features: Features, progress: Progress) -> Detection:
        raise NotImplementedError

    def run(self, data: Dataset, progress: Progress = silent) -> Detection:
        features = self.prepare(data, stage(progress, 0, 0.15))
        if len(features.rows) < 2:
            raise InputError(f"{self.title} needs at least two objects of {data.name} to compare.")
        return self.detect(data, features, stage(progress, 0.15, 1))


class BuiltOnOthers(Detector):
    """A detector that runs other analyses, on its own features and with its own seed."""

    options = param.Dict(
        default={},
        label="Options",
        doc='Settings of the analyses that it runs, by their names: {"tsne": {"perplexity": 10}}.',
        precedence=-1,
    )

    def part_names(self) -> list[str]:
        raise NotImplementedError

    def fixed(self, data: Dataset) -> dict[str, Any]:
        """The settings of its parts that its own parameters decide."""
        return {}

    def part(self, name: str, data: Dataset) -> Analysis:
        given = self.options.get(name, {})
        if not isinstance(given, dict):
            raise InputError(f"The options for {name} must be settings by name, not {given!r}.")
        features = list(chosen(data, self.features))
        common = {"features": features, "scaling": self.scaling, "seed": self.seed}
        return create(name, **{**given, **self.fixed(data), **common})

    def run_part(self, name: str, data: Dataset, progress: Progress) -> Result:
        """Its frames are not passed on, since they hold no score."""
        return self.part(name, data).run(data, without_frames(progress))

    def is_quick(self, data: Dataset) -> bool:
        return all(self.part(name, data).is_quick(data) for name in self.part_names())


def detection(
    features: Features, scores: np.ndarray, scorer: Scorer, notes: Sequence[str], **summary: Any
) -> Detection:
    """The result, from a score for each of `features.rows`."""
    columns = pd.DataFrame({"score": features.spread(scores)}, copy=False)
    return Detection(columns, summary, notes, scorer=scorer)


def without_gaps(features: Features, progress: Progress = silent) -> tuple[np.ndarray, list[str]]:
    """The values with each gap made unremarkable, and the notes with a sentence on that."""
    gappy = int(features.incomplete.sum())
    if not gappy or (features.pixels is not None and features.pixels.wavelength is not None):
        values, notes = features.filled()
        return values, list(notes)
    note = (
        f"{gappy:,} of {len(features.rows):,} objects had missing values, filled with the median"
        f" of the {DONORS} objects most like each in what it has."
    )
    return fill_from_neighbours(features.values, progress), [*features.notes, note]


def sample_note(what: str, count: int, size: int) -> list[str]:
    """`what` runs on into "a random sample of…"."""
    if count >= size:
        return []
    return [f"{what} a random sample of {count:,} of the {size:,} objects. All were scored."]

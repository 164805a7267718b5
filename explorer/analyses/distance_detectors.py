"""What the detectors that measure distances have in common."""

import param

from explorer.analyses.detectors import Detection, Detector, detection, sample_note, without_gaps
from explorer.data.dataset import Dataset
from explorer.data.features import Features
from explorer.methods.distances import TITLES, Metric
from explorer.methods.remoteness import Remoteness
from explorer.methods.scorers import apply
from explorer.progress import Progress, stage


class DistanceDetector(Detector):
    metric = param.Selector(
        objects={title: name for name, title in TITLES.items()},
        label="Distance",
        doc="How the difference between two objects is measured.",
        precedence=0.2,
    )

    def neighbours(self) -> int | None:
        """How many of the nearest objects count; None for all."""
        return None

    def detect(self, data: Dataset, features: Features, progress: Progress) -> Detection:
        values, notes = without_gaps(features, stage(progress, 0, 0.1))
        wanted = self.neighbours()
        metric = Metric.fit(values, self.metric, self.seed, stage(progress, 0.1, 0.2))
        scorer = Remoteness.fit(values, metric, wanted, self.seed)
        if scorer.count != wanted:
            notes.append(f"n_neighbors was lowered from {wanted} to {scorer.count}: all there are.")
        notes += sample_note("Distances were measured to", len(scorer.points), len(values))
        return detection(features, apply(scorer, values, stage(progress, 0.2, 1)), scorer, notes)

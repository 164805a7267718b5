"""What t-SNE and UMAP have in common: they lay out neighbours in two dimensions."""

import time
from typing import Any

import numpy as np
import pandas as pd
import param

from explorer.analyses.base import Result
from explorer.analyses.features import FeatureAnalysis
from explorer.data.dataset import Dataset
from explorer.data.features import Features
from explorer.data.phrases import counted
from explorer.errors import InputError
from explorer.methods import mapping
from explorer.methods.metrics import METRICS, Space
from explorer.progress import Progress, silent, stage

_FEWEST = 4
_FRAME_SECONDS = 0.1
_FRAME_SECONDS_PER_OBJECT = 1e-6  # a frame has a row for every object, fitted or not


class NeighbourMap(FeatureAnalysis):
    metric = param.Selector(
        objects=list(METRICS),
        label="Distance",
        doc="How the difference between two objects is measured.",
        precedence=1,
    )

    def embed(
        self, points: np.ndarray, start: np.ndarray, plain: str, notes: list, progress: Progress
    ) -> np.ndarray:
        """(m, 2) positions of distinct points. Frames passed to `progress` are positions too."""
        raise NotImplementedError

    def is_quick(self, data: Dataset) -> bool:
        return False

    def lowered(self, setting: str, highest: float, size: int, notes: list[str]) -> Any:
        """A setting's value, or with a note, the highest that `size` points allow."""
        value = getattr(self, setting)
        if value > highest:
            notes.append(
                f"{setting} was lowered from {value:g} to {highest:g}, the most that"
                f" {size:,} distinct objects allow."
            )
        return min(value, highest)

    def run(self, data: Dataset, progress: Progress = silent) -> Result:
        features = self.prepare(data, stage(progress, 0, 0.04))
        values, filling = features.filled()
        space = Space.of(values, self.metric)
        sample = mapping.draw(values, space, self.seed)
        if len(sample.points) < _FEWEST:
            raise InputError(
                f"A map needs at least {_FEWEST} distinct objects, and {data.name} has"
                f" {len(sample.points)} with these features."
            )
        notes = [*filling, *_sampling_notes(sample, len(values))]
        fitted = 0.05 + 0.9 * max(0.2, len(sample.rows) / len(values)) ** 0.5
        report = _framing(stage(progress, 0.05, fitted), features, sample)
        start = mapping.start(sample.points, self.seed)
        report(0, "Starting", start)
        layout = self.embed(sample.points, start, space.plain, notes, report)
        positions = mapping.place(values, space, sample, layout, stage(progress, fitted, 0.96))
        progress(0.96, "Measuring trustworthiness")
        if len(sample.rows) < len(values):  # a fresh sample, so that placed objects are judged too
            sample = mapping.draw(values, space, self.seed + 1)
            layout = np.empty((len(sample.points), 2))
            layout[sample.point_of] = positions[sample.rows]
        trust = mapping.trustworthiness(sample.points, layout, space.plain, self.seed)
        if len(layout) > mapping.TRUST_OBJECTS:
            notes.append(f"Trustworthiness is estimated from {mapping.TRUST_OBJECTS:,} objects.")
        return Result(_columns(features.spread(positions)), {"trustworthiness": trust}, notes)


def _sampling_notes(sample: mapping.Sample, size: int) -> list[str]:
    notes = []
    if rest := size - len(sample.rows):
        notes.append(
            f"The map was fitted to a random sample of {len(sample.rows):,} objects; the other"
            f" {rest:,} were placed among their nearest neighbours in it."
        )
    if repeats := len(sample.rows) - len(sample.points):
        notes.append(f"Drawn on top of another with equal features: {counted(repeats, 'object')}.")
    return notes


def _framing(progress: Progress, features: Features, sample: mapping.Sample) -> Progress:
    """Progress that turns the sample's positions into a `Result`, as often as is worth it."""
    due = 0.0

    def report(fraction: float, message: str = "", frame: Any = None) -> None:
        nonlocal due
        if frame is None or time.monotonic() < due:
            return progress(fraction, message)
        due = time.monotonic() + _FRAME_SECONDS + _FRAME_SECONDS_PER_OBJECT * features.size
        positions = np.full((features.size, 2), np.nan, dtype=np.float32)
        positions[features.rows[sample.rows]] = frame[sample.point_of]
        return progress(fraction, message, Result(_columns(positions)))

    return report


def _columns(positions: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"x": positions[:, 0], "y": positions[:, 1]})

"""The learning queue: what to look at next, given the scores so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.analyses.registry import run
from explorer.data.dataset import Dataset
from explorer.data.features import prepare
from explorer.progress import Progress, silent


@dataclass(frozen=True)
class Ranking:
    rows: np.ndarray  # of the dataset, unlabelled, best first
    reasons: tuple[str, ...]  # a short phrase for each


class Learner:
    """Ranks the objects of `data` by what the scores so far say is worth a look.

    `prior` is a detector's score for every object, higher for stranger and NaN to leave one out.
    """

    def __init__(
        self,
        data: Dataset,
        features: Sequence[str] | None = None,
        scaling: str | None = None,
        seed: int = 0,
        prior: np.ndarray | None = None,
        progress: Progress = silent,
    ) -> None:
        prepared = prepare(data, features, scaling, progress=progress)
        if prior is None:
            found = run("isolation_forest", data, features=features, scaling=scaling, seed=seed)
            prior = found.columns["score"].to_numpy()
        values, self.notes = prepared.filled()
        prior = np.asarray(prior, dtype=float)[prepared.rows]
        kept = ~np.isnan(prior)
        self._rows, self._values = prepared.rows[kept], values[kept]
        self._prior = prior[kept].argsort().argsort() / kept.sum()

    def rank(
        self,
        scores: Mapping[int, int],
        examples: Sequence[int] = (),
        count: int = 200,
        progress: Progress = silent,
    ) -> Ranking:
        """The next `count` rows that have no score and are not `examples`."""
        known = {**dict.fromkeys(examples, 5), **scores}
        seen = np.isin(self._rows, list(known))
        likeness = np.zeros(len(seen))
        for i in np.flatnonzero(seen)[:200]:
            distance = np.mean((self._values - self._values[i]) ** 2, axis=1)
            likeness += (known[self._rows[i]] - 2.5) * np.exp(-distance)
        order = np.argsort(-(self._prior + likeness), kind="stable")
        best = order[~seen[order]][:count]
        reasons = ("like those you scored high" if likeness[i] > 1 else "strange" for i in best)
        return Ranking(self._rows[best], tuple(reasons))

"""Vetting from a script: the same queue and the same labels as in the app."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from explorer.data.dataset import Dataset
from explorer.workbench.labels import Doubt, LabelSet


class Vetting:
    """A queue of objects to look at, strangest first, and the labels given so far.

    Where `data` matches stored labels only in part, a warning asks whether the objects that
    changed are the same ones. `adopt`, or `settle` later, answers it; until then they are
    unlabelled.
    """

    def __init__(
        self,
        data: Dataset,
        name: str = "default",
        home: str | Path | None = None,
        features: Sequence[str] | None = None,
        seed: int = 0,
        *,
        reviewer: str | None = None,
        adopt: bool | None = None,
    ) -> None:
        self.data = data
        self.features = features
        self.seed = seed
        self.label_set = LabelSet(data, name, home, reviewer)
        if adopt is not None:
            self.settle(adopt)
        if doubt := self.doubt:
            warnings.warn(f"{doubt.sentence} Answer with adopt=True or adopt=False.", stacklevel=2)

    def next(self) -> str | None:
        """The id of the best object not yet labelled, or None when every one is."""
        labelled = self.label_set.by_row()
        row = next((row for row in self._ranking if row not in labelled), None)
        return None if row is None else self.data.id_at(row)

    def label(self, id: str, score: int, tags: Iterable[str] = (), note: str = "") -> None:
        """Score an object from 0, dull, to 5. The label is on the disk when this returns."""
        self.label_set.put(self.data.row_of(id), score, tags, note)

    def undo(self) -> list[str]:
        """Withdraw your last step, and return the ids that it had labelled."""
        return self.data.ids_at(self.label_set.undo()).tolist()

    @property
    def labels(self) -> pd.DataFrame:
        """id, score, tags, note, reviewer and time of every label, oldest first."""
        return self.label_set.frame()

    @property
    def doubt(self) -> Doubt | None:
        return self.label_set.doubt

    def settle(self, adopt: bool) -> None:
        """Say whether the objects that changed are the ones labelled. It is remembered."""
        self.label_set.settle(adopt)

    @cached_property
    def _ranking(self) -> np.ndarray:
        from explorer.analyses.registry import run

        chosen: dict[str, Any] = {} if self.features is None else {"features": self.features}
        result = run("isolation_forest", self.data, seed=self.seed, **chosen)
        return np.argsort(-result.columns["score"].to_numpy(), kind="stable")

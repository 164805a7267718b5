"""What an analysis becomes on a cluster: something fitted once, then applied to each partition."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from explorer.data.dataset import Dataset
from explorer.errors import InputError
from explorer.workbench.spread.cluster import Cluster
from explorer.workbench.spread.features import prepare
from explorer.workbench.spread.matrix import Block, Matrix


class Output(NamedTuple):
    """One partition's results."""

    data: Dataset
    columns: Mapping[str, np.ndarray]
    units: Mapping[str, str] = {}
    counts: Mapping[str, int] = {}  # by the note that takes their sum over all partitions
    refusal: str = ""  # what to say if no partition has any result


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[Callable[[], Output]]  # one for each partition
    notes: Sequence[str] = field(default_factory=list)


@dataclass(frozen=True)
class Setting:
    """Where an analysis is to run, and on what."""

    cluster: Cluster
    partitions: Sequence[Any]  # each a `Partition`
    scratch: Path  # a folder that is deleted when the run ends
    model: Path  # a file for what was fitted, which stays

    def matrix(self, analysis: Any, scaling: str | None, fewest: int = 2) -> Matrix:
        matrix = prepare(self.cluster, self.partitions, analysis.features, scaling, self.scratch)
        if len(matrix) < fewest:
            raise InputError(f"{analysis.title} needs at least {fewest} objects with features.")
        return matrix


def applied(
    matrix: Matrix,
    apply: Callable[..., Mapping[str, np.ndarray]],
    blank: Mapping[str, type],
    notes: Sequence[str],
    units: Mapping[str, str] | None = None,
) -> Plan:
    """The plan of `apply(data, features, first, counts)`, which gives the columns in `blank`.

    `first` is the row of the matrix at which the features begin, and `counts` is `Output`'s.
    """
    tasks = [partial(_apply, apply, blank, units or {}, block) for block in matrix.blocks]
    return Plan(tasks, [*matrix.notes, *notes])


def _apply(
    apply: Callable[..., Mapping[str, np.ndarray]],
    blank: Mapping[str, type],
    units: Mapping[str, str],
    block: Block,
) -> Output:
    (data, features), counts = block(), Counter[str]()
    found: Mapping[str, np.ndarray] = {name: np.empty(0, dtype) for name, dtype in blank.items()}
    if len(features.rows):
        found = apply(data, features, block.first, counts)
    columns = {name: features.spread(np.ascontiguousarray(found[name])) for name in blank}
    return Output(data, columns, units, counts)


def gap_note(matrix: Matrix, what: str) -> list[str]:
    note = f"{matrix.gappy:,} of {len(matrix):,} objects had missing values, {what}."
    return [note] if matrix.gappy else []

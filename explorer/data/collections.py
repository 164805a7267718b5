"""Opening spectra, light curves and cutouts."""

from pathlib import Path
from typing import Any

from explorer.data.dataset import Dataset
from explorer.progress import Progress, silent


def open_collection(
    files: list[Path],
    *,
    name: str,
    kind: str | None = None,
    id: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Dataset | None:
    return None


def from_table(
    table: Any, *, kind: str | None = None, id: str | None = None, **options: Any
) -> Dataset | None:
    return None


def attach(data: Dataset, kind: str, files: list[Path], progress: Progress = silent) -> Dataset:
    raise NotImplementedError

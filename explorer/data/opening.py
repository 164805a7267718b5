"""`explorer.open`: from whatever a user points at to a dataset."""

import glob
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from explorer.data.catalogue import build_dataset
from explorer.data.dataset import Dataset, digest
from explorer.data.options import ATTACHMENTS, absolute, checked
from explorer.data.tables import Table, from_memory, is_table_file, read_table, read_tables
from explorer.data.tables.parquet import SUFFIXES
from explorer.data.tables.table import among, choose
from explorer.errors import InputError
from explorer.progress import Progress, silent, stage

_ADDITIONS = ("join", *ATTACHMENTS)


def open_source(source: Any, *, progress: Progress = silent, **options: Any) -> Dataset:
    """Open a file, a folder, a glob, `demo:NAME`, a DataFrame or an astropy Table.

    The options correct what is guessed; `explorer.data.options.OPTIONS` lists them. Afterwards
    `open_source(data.source, **data.options)` gives the same dataset.
    """
    options = checked(options)
    reading = {name: value for name, value in options.items() if name not in _ADDITIONS}
    share = 1.0 if reading == options else 0.4
    if isinstance(source, Dataset):
        raise InputError(f"{source.name} is open already.")
    if not isinstance(source, str | os.PathLike):
        data, text = _from_table(from_memory(source), reading, stage(progress, 0, share)), ""
    elif not os.fspath(source).strip():
        raise InputError("Name a file, a folder or a demo to open.")
    elif (text := absolute(os.fspath(source))).startswith("demo:"):
        from explorer.data.demos import open_demo

        data = open_demo(text.removeprefix("demo:"), reading)
        if not options:
            return data
    elif re.match(r"\w+://", os.fspath(source)):
        raise InputError(f"{source} is a web address. Download it, and open the file.")
    else:
        data = _from_files(text, reading, stage(progress, 0, share))
    data = _with_additions(data, options, stage(progress, share, 1))
    progress(1.0, f"Opened {data.name}")
    key = digest(data.key, sorted(options.items()))
    return replace(data, source=text, options=options, key=key)


def expand(source: str) -> list[Path]:
    """The files that a path, folder or glob stands for, in order of name."""
    path = Path(source)
    try:
        if path.is_file():
            return [path]
        if path.is_dir():
            roots = [path]
        else:
            roots = [Path(match) for match in glob.glob(source, recursive=True)]  # noqa: PTH207
        files = sorted({file for root in roots for file in _files_under(root)})
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} could not be read: {error}") from error
    if files:
        return files
    if path.is_dir():
        raise InputError(f"The folder {source} has no files.")
    raise InputError(f"No file matches {source}." if "*" in source else f"{source} does not exist.")


def _files_under(root: Path) -> list[Path]:
    if not root.is_dir():
        return [root] if root.is_file() else []
    found = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return [path for path in found if path.is_file()]


def _from_files(source: str, options: dict[str, Any], progress: Progress) -> Dataset:
    from explorer.data import collections, results

    path = Path(source)
    if (path / results.RECORD).is_file():
        return results.open_result(path, options)
    name = path.name if path.exists() else f"{path.parent.name}/{path.name}"
    files = expand(source)
    progress(0.0, f"Reading {name}")
    if options.get("kind") != "table":
        data = collections.open_collection(files, name=name, progress=progress, **options)
        if data is not None:
            return data
    return _from_table(_read_catalogue(files, name, options.get("table")), options, progress)


def _read_catalogue(files: list[Path], name: str, wanted: str | int | None) -> Table:
    """The table in one file, in a set of Parquet parts, or in one of a folder's files."""
    if len(files) == 1:
        return read_table(files[0], wanted)
    tables = [file for file in files if is_table_file(file) and not file.name.startswith("_")]
    if not tables:
        raise InputError(f"{name} holds no tables, spectra, light curves or images.")
    if wanted is None and all(file.suffix.lower() in SUFFIXES for file in tables):
        return read_tables(tables, name)
    root = Path(os.path.commonpath(files))
    names = [file.relative_to(root).as_posix() for file in tables]
    index = choose(name, names, wanted)
    table = read_table(tables[index])
    return among(table, names, index, holder="folder")


def _from_table(table: Table, options: dict[str, Any], progress: Progress) -> Dataset:
    from explorer.data import collections

    options = {name: value for name, value in options.items() if name != "table"}
    kind = options.get("kind")
    data = None
    if kind != "table":
        data = collections.from_table(table, progress=progress, **options)
    if data is None and kind not in (None, "table"):
        raise InputError(f"{table.name} holds no {kind.replace('_', ' ')} that Explorer can find.")
    if data is None:
        data = build_dataset(table, **options)
    return replace(data, tables=data.tables or table.tables)


def _with_additions(data: Dataset, options: dict[str, Any], progress: Progress) -> Dataset:
    if "join" in options:
        from explorer.data.joining import join

        spec = dict(options["join"])
        if not isinstance(spec.get("source"), str):
            raise InputError('The option join needs a "source": the table to join.')
        own = {name: spec.pop(name) for name in ("table", "ra", "dec") if name in spec}
        data = join(data, open_source(spec.pop("source"), **own), spec)
    kinds = [kind for kind in ATTACHMENTS if kind in options]
    for number, kind in enumerate(kinds):
        from explorer.data import collections

        part = stage(progress, number / len(kinds), (number + 1) / len(kinds))
        data = collections.attach(
            data, kind, expand(options[kind]), part, "redshift" not in options
        )
    return data

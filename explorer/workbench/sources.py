"""Open sources, shared by every tab of the process for as long as their files stay the same."""

import glob
import os
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from explorer.data.dataset import Dataset, digest
from explorer.data.options import ATTACHMENTS, checked
from explorer.progress import Progress, silent

_in_use: WeakValueDictionary[str, Dataset] = WeakValueDictionary()
_openers: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_latest: list[Dataset] = []  # outlives its tabs, so that a reload does not read the file again
_guard = threading.Lock()


def open_shared(source: str | Path, progress: Progress = silent, **options: Any) -> Dataset:
    """`explorer.open`, but the same Dataset for the same unchanged files and options."""
    from explorer.data.opening import open_source

    key = digest(str(source), sorted(options.items()), sorted(_stamps(str(source), options)))
    with _guard:
        opener = _openers.setdefault(key, threading.Lock())
    while not opener.acquire(timeout=0.1):
        progress(0, "Opening")  # lets a tab that waits for another's reading be cancelled
    try:
        data = _in_use.get(key)
        if data is None:
            data = _in_use[key] = open_source(source, progress=progress, **options)
        _latest[:] = [data]
        return data
    finally:
        opener.release()


def let_go() -> None:
    """Keep no dataset that nobody has open."""
    _latest.clear()


def source_files(source: str, options: Mapping[str, Any]) -> Iterator[Path]:
    """Every file that a path, a folder or a glob takes in, with those that options attach."""
    options = checked(options)
    others = [*map(options.get, ATTACHMENTS), options.get("join", {}).get("source")]
    for each in [source, *others]:
        if isinstance(each, str):
            yield from _files(each)


def _files(source: str) -> Iterator[Path]:
    if source.startswith("demo:"):
        return
    pattern = os.path.expanduser(source)  # noqa: PTH111 - Path's raises for an unknown ~name
    # Path.glob takes no absolute pattern.
    matches = [pattern] if os.path.lexists(pattern) else glob.glob(pattern, recursive=True)  # noqa: PTH207
    for match in matches:
        yield Path(match)
        for folder, _, names in os.walk(match):
            yield from (Path(folder, name) for name in names)


def _stamps(source: str, options: Mapping[str, Any]) -> Iterator[tuple[str, int, int, int, int]]:
    for path in source_files(source, options):
        try:
            status = path.stat()
        except OSError:  # the reader says what is wrong with it
            continue
        yield str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

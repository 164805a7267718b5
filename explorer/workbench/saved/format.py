"""Reading and writing the file. It holds names and numbers only, so opening one runs nothing."""

import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from explorer.data.options import ATTACHMENTS
from explorer.errors import InputError

Work = dict[str, Any]
KIND = "explorer saved work"
VERSION = 1
MOST_BYTES = 50_000_000

_NONE = type(None)
_SELECTION = {"description": str, "ids": ([str], _NONE), "bits": (str, _NONE)}
# A dict names the keys that must be there, a list gives its items' shape, a tuple any of several.
_SHAPE = {
    "saved": str,
    "source": {"path": str, "name": str, "objects": int, "fingerprint": str, "options": dict},
    "features": {"features": ([str], _NONE), "scaling": (str, _NONE)},
    "runs": [{"name": str, "analysis": str, "settings": dict}],
    "scope": (_SELECTION, _NONE),
    "selection": (_SELECTION, _NONE),
    "named": [{"name": str, **_SELECTION}],
    "current": (str, _NONE),
    "colour": (str, _NONE),
    "label_set": str,
    "views": dict,
}


def is_saved_work(source: str | Path) -> bool:
    """No reader of data takes JSON, so the extension tells."""
    return str(source).lower().endswith(".json")


def read_work(path: Path) -> Work:
    """The work, with its paths made absolute."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is over {MOST_BYTES // 10**6} MB, so is no saved work.")
        work = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from error
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path.name} is damaged: it is not valid JSON ({error}).") from None
    if not isinstance(work, dict) or work.get("kind") != KIND:
        raise InputError(f"{path.name} is not work saved by Explorer.")
    version = work.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{path.name} was saved by a newer Explorer, in format {version}; this one reads up "
            f"to format {VERSION}. Upgrade Explorer to open it."
        )
    if fault := "version" if version != VERSION else _fault(work, _SHAPE, ""):
        raise InputError(f"{path.name} is damaged: its {fault} is missing or of the wrong type.")
    return with_paths(work, lambda text: os.path.normpath(path.absolute().parent / text))


def encoded(work: Work, folder: Path | None = None) -> bytes:
    """The file as it should be in `folder`; by default, beside its source."""
    base = folder or Path(work["source"]["path"]).parent

    def relative(text: str) -> str:
        same_drive = Path(text).anchor == base.absolute().anchor
        return Path(os.path.relpath(text, base) if same_drive else text).as_posix()

    whole = {"kind": KIND, "version": VERSION, **with_paths(work, relative)}
    return json.dumps(whole, indent=1).encode() + b"\n"


def write_work(work: Work, path: Path) -> None:
    """Replace the file whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            with (draft := Path(folder, path.name)).open("wb") as file:
                file.write(encoded(work, path.parent))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Your work could not be saved: {error.strerror}.") from error


def paths_in(work: Work) -> list[str]:
    """The source, and whatever is joined or attached to it."""
    options = work["source"]["options"]
    join = options.get("join")
    named = [work["source"]["path"], *map(options.get, ATTACHMENTS)]
    named += [join.get("source")] if isinstance(join, dict) else []
    return [text for text in named if isinstance(text, str)]


def with_paths(work: Work, change: Callable[[str], str]) -> Work:
    """A copy in which `change` has been applied to every path."""

    def changed(text: Any) -> Any:
        is_path = isinstance(text, str) and text and not text.startswith("demo:")
        return change(text) if is_path else text

    source = work["source"]
    options = {k: changed(v) if k in ATTACHMENTS else v for k, v in source["options"].items()}
    if isinstance(join := options.get("join"), dict):
        options["join"] = {**join, "source": changed(join.get("source"))}
    return {**work, "source": {**source, "path": changed(source["path"]), "options": options}}


def moved_to(work: Work, source: str) -> Work:
    """The work with its source somewhere else. Files joined to it are sought there too."""
    old, new = Path(work["source"]["path"]).parent, Path(source).parent

    def follow(text: str) -> str:
        beside = os.path.normpath(new / os.path.relpath(text, old))
        return beside if os.path.lexists(beside) or not os.path.lexists(text) else text

    work = with_paths(work, follow)
    return {**work, "source": {**work["source"], "path": source}}


def _fault(value: Any, shape: Any, where: str) -> str | None:
    """The first place where `value` is not of this shape."""
    if isinstance(shape, tuple):
        faults = [_fault(value, each, where) for each in shape]
        return faults[0] if all(faults) else None
    kind: Any = shape if isinstance(shape, type) else type(shape)
    if not isinstance(value, kind):
        return where
    if isinstance(shape, dict):
        parts = [
            (value.get(key, ...), inner, f"{where}.{key}".lstrip("."))
            for key, inner in shape.items()
        ]
    else:
        parts = [(item, shape[0], where) for item in value] if isinstance(shape, list) else []
    return next(filter(None, (_fault(*part) for part in parts)), None)

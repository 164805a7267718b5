"""From a workbench to saved work, and back."""

import base64
import zlib
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from explorer.analyses.registry import create
from explorer.data.dataset import Dataset, digest
from explorer.errors import InputError
from explorer.workbench.bench import Workbench
from explorer.workbench.runs import Run
from explorer.workbench.saved.format import Work
from explorer.workbench.selection import Selection

MOST_IDS = 20_000  # a larger selection is kept as a mask, which fits the unchanged source only

_described: WeakKeyDictionary[Selection, dict[str, Any]] = WeakKeyDictionary()


def fingerprint(data: Dataset) -> str:
    """It changes if any row does, or their order."""
    return data.once("fingerprint", lambda: digest(data.fingerprints.values.astype("<u8")))


def capture(bench: Workbench) -> Work:
    """The state as it stands. This is quick; `completed` does the rest, on any thread."""
    runs = [run for run in bench.runs.values() if run.publish and run.columns]
    runs.sort(key=lambda run: len(bench.upstream(run.analysis.reads())))
    return {
        "features": {"features": bench.choice.features, "scaling": bench.choice.scaling},
        "runs": [
            {"name": run.name, "analysis": run.kind, "settings": _settings(run)} for run in runs
        ],
        "scope": bench.scope,
        "selection": bench.selection.now,
        "named": dict(bench.selection.named),
        "current": bench.current,
        "colour": bench.colour,
        "label_set": bench.marks.label_set,
    }


def _settings(run: Run) -> dict[str, Any]:
    # Settings that have failed made nothing; the columns are still those of the last that worked.
    return run.settings if run.state in ("failed", "cancelled") else run.analysis.settings()


def completed(state: Work, data: Dataset, views: dict[str, Any], saved: str) -> Work:
    def describe(selection: Selection | None) -> dict[str, Any] | None:
        if selection is not None and selection not in _described:
            _described[selection] = _describe(selection, data)
        return None if selection is None else _described[selection]

    source = {"path": data.source, "name": data.name, "objects": len(data)}
    return {
        "saved": saved,
        "source": {**source, "fingerprint": fingerprint(data), "options": dict(data.options)},
        **state,
        "scope": describe(state["scope"]),
        "selection": describe(state["selection"]),
        "named": [
            {"name": name, **(describe(each) or {})} for name, each in state["named"].items()
        ],
        "current": None if state["current"] is None else data.id_at(state["current"]),
        "views": views,
    }


def _describe(selection: Selection, data: Dataset) -> dict[str, Any]:
    few = selection.count <= MOST_IDS
    rows = np.flatnonzero(np.unpackbits(selection.bits)) if few else None
    return {
        "description": selection.description,
        "ids": None if rows is None else data.ids_at(rows).tolist(),
        "bits": None if few else base64.b64encode(zlib.compress(selection.bits.data)).decode(),
    }


def change_in(work: Work, data: Dataset) -> str:
    """A sentence on how the data differs from what the work was saved on, or "" if it doesn't."""
    source = work["source"]
    if source["fingerprint"] == fingerprint(data):
        return ""
    sizes = f"it had {source['objects']:,} objects and has {len(data):,}"
    how = "its values or their order differ" if source["objects"] == len(data) else sizes
    return f"{data.name} has changed since this work was saved: {how}. Results may differ."


def selection_of(entry: dict[str, Any], work: Work, data: Dataset) -> tuple[Selection | None, str]:
    """The selection, and a sentence on any of it that could not be found."""
    name = f"The selection “{entry['description'][:60]}”"
    if entry["ids"] is not None:
        rows, mask = data.rows_of(entry["ids"]), np.zeros(len(data), bool)
        mask[rows[rows >= 0]] = True
        lost = np.count_nonzero(rows < 0)
        note = f"{name} has lost {lost:,} of its {len(rows):,} objects." if lost else ""
        return Selection.of(mask, entry["description"]), note
    if change_in(work, data):
        return None, f"{name} was too large to keep by id, so cannot be found in changed data."
    size = -(-len(data) // 8)
    try:
        packed = zlib.decompressobj().decompress(base64.b64decode(entry["bits"] or ""), size)
    except (ValueError, zlib.error):
        packed = b""
    if len(packed) != size:
        raise InputError(f"The saved work is damaged. {name} cannot be read.")
    mask = np.unpackbits(np.frombuffer(packed, np.uint8), count=len(data)).view(bool)
    return Selection.of(mask, entry["description"]), ""


def restore(bench: Workbench, work: Work) -> list[str]:
    """Put the work on a new bench, all but running it. Returns what the user should know."""
    data, notes = bench.base, [change_in(work, bench.base)]

    def found(entry: dict[str, Any] | None) -> Selection | None:
        selection, note = selection_of(entry, work, data) if entry else (None, "")
        notes.append(note)
        return selection

    try:
        bench.choice.param.update(**{k: work["features"][k] for k in ("features", "scaling")})
    except ValueError as error:
        raise InputError(f"The saved work is damaged: {error}") from None
    for run in work["runs"]:
        bench.run(run["name"], run["analysis"])
    restore_settings(bench, work)
    scope, bench.selection.now = found(work["scope"]), found(work["selection"])
    bench.scope = scope if scope and scope.count else None
    named = {entry["name"]: found(entry) for entry in work["named"]}
    bench.selection.named = {name: each for name, each in named.items() if each}
    bench.current = max(int(data.rows_of([work["current"]])[0]), 0)
    bench.marks.label_set = work["label_set"]
    return list(dict.fromkeys(filter(None, notes)))


def restore_settings(bench: Workbench, work: Work) -> None:
    for run in work["runs"]:
        checked = create(run["analysis"], **run["settings"])
        bench.runs[run["name"]].analysis.param.update(**checked.settings())


def rerun(bench: Workbench, work: Work, then: Callable[[list[str]], None]) -> None:
    """Run the work's analyses in order; `then` hears of those that failed or were cancelled."""
    waiting = [bench.runs[run["name"]] for run in work["runs"]]
    notes: list[str] = []

    def start_next() -> None:
        if not waiting:
            colour = work["colour"]
            gone = colour and any(
                colour.startswith(f"{name}.") and not run.columns
                for name, run in bench.runs.items()
            )
            bench.colour = None if gone else colour
            then(notes)
            return
        run = waiting.pop(0)

        def ended() -> None:
            if run.state == "cancelled":
                waiting.clear()
            if run.state != "done":
                notes.append(f"{run.analysis.title}: {run.problem or 'cancelled.'}")
            start_next()

        run.start_then(ended)

    start_next()

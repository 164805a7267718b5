"""The settings of a desk's views, as saved work keeps them."""

from collections.abc import Iterator
from typing import Any

import param
from panel.viewable import Viewable

from explorer.analyses.base import Analysis
from explorer.plots.current import CurrentObject
from explorer.shell.desk import Desk
from explorer.workbench.bench import Workbench
from explorer.workbench.runs import Run
from explorer.workspaces.base import WORKSPACES

_PASSING = {"name", "active", "notes", "page", "filter", "saved", "problem", "redshift"}
_NOT_VIEWS = (Workbench, Run, Analysis, Viewable)


def capture_views(desk: Desk) -> dict[str, Any]:
    """By the path to each part, such as `explore` or `explore.choice`: its parameters' values."""
    views = {}
    for path, part in _parts({**desk.spaces, "drawer": desk.drawer}):
        if values := {k: v for k, v in part.param.values().items() if _is_setting(part, k, v)}:
            views[path] = values
    return views


def restore_views(desk: Desk, views: dict[str, Any]) -> list[str]:
    """Returns a sentence for each setting that no longer suits."""
    for name in WORKSPACES:
        if name in views or any(path.startswith(f"{name}.") for path in views):
            desk.make(name)
    notes = []
    for path, part in _parts({**desk.spaces, "drawer": desk.drawer}):
        saved = views[path] if isinstance(views.get(path), dict) else {}
        # Features must be unshared before they are set, or they would spread.
        for name in sorted(saved, key=lambda name: name != "shared"):
            if name in part.param and _is_setting(part, name, saved[name]):
                is_pair = isinstance(part.param[name], param.Tuple) and saved[name] is not None
                try:
                    setattr(part, name, tuple(saved[name]) if is_pair else saved[name])
                except (ValueError, TypeError):
                    notes.append(f"The setting {name} of {path} could not be restored.")
    return notes


def _parts(
    holders: dict[str, Any], prefix: str = "", seen: set[int] | None = None
) -> Iterator[tuple[str, Any]]:
    """A part comes before those inside it, which its settings may bring into being."""
    seen = set() if seen is None else seen
    for name, part in list(holders.items()):
        path = prefix + str(name).lstrip("_")
        if id(part) in seen or isinstance(part, _NOT_VIEWS) or str(name).startswith("_param"):
            continue
        if isinstance(part, dict) and all(isinstance(key, str) for key in part):
            yield from _parts(part, f"{path}.", seen)
        elif isinstance(part, param.Parameterized | CurrentObject) and name != "_common":
            seen.add(id(part))
            if isinstance(part, param.Parameterized):
                yield path, part
            yield from _parts(vars(part), f"{path}.", seen)


def _is_setting(part: param.Parameterized, name: str, value: Any) -> bool:
    parameter = part.param[name]
    fixed = parameter.constant or (
        isinstance(parameter, param.Event | param.ClassSelector)
        and not isinstance(parameter, param.Dict)
    )
    return name not in _PASSING and not fixed and _is_json(value)


def _is_json(value: Any) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_json(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return value is None or isinstance(value, str | int | float)

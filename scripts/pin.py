"""Rewrite constraints.txt from what is installed: `.venv/bin/python scripts/pin.py`."""

import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent
HEADER = """\
# The versions that ./start and ./check install. scripts/pin.py writes this file.
# Compiled packages are pinned for the Python they were tested on: a later one may have no wheel.
"""


def pins() -> dict[str, str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pending = list(
        map(Requirement, project["dependencies"] + project["optional-dependencies"]["test"])
    )
    pending += map(Requirement, ["hatchling", "editables"])
    found, seen = {}, set()
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        package = distribution(name)
        found[name] = f"{name}=={package.version}"
        if "Root-Is-Purelib: true" not in (package.read_text("WHEEL") or ""):
            found[name] += f'; python_version == "3.{sys.version_info.minor}"'
        for extra in {"", *requirement.extras}:
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, package.requires or [])
                pending += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
    return found


(ROOT / "constraints.txt").write_text(
    HEADER + "".join(f"{pin}\n" for _, pin in sorted(pins().items()))
)

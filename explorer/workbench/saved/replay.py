"""Saved work without a browser: recomputed here, or written out as a script or a notebook."""

import json
import keyword
import re
import textwrap
from typing import Any

from explorer.analyses import registry
from explorer.data.dataset import Dataset
from explorer.errors import InputError
from explorer.progress import Progress, silent, stage
from explorer.workbench.saved.format import Work, encoded
from explorer.workbench.saved.state import change_in, selection_of
from explorer.workbench.sources import source_files
from explorer.workbench.tables import Export, table_of


def is_missing(work: Work) -> bool:
    source = work["source"]["path"]
    return not source.startswith("demo:") and next(source_files(source, {}), None) is None


def replay(work: Work, data: Dataset, progress: Progress = silent) -> tuple[Export, list[str]]:
    """The objects that were analysed, with the columns of every run; and notes."""
    notes = [change_in(work, data)]
    if work["scope"]:
        scope, note = selection_of(work["scope"], work, data)
        if scope is None or not scope.count:
            raise InputError(f"The work analysed a selection only. {note}")
        data, notes = data.take(scope.rows), [*notes, note]
    runs = work["runs"]
    for step, run in enumerate(runs):
        analysis = registry.create(run["analysis"], **run["settings"])
        result = analysis.run(data, stage(progress, step / len(runs), (step + 1) / len(runs)))
        data, notes = data.with_result(run["name"], result), [*notes, *result.notes]
    made = {run["name"]: {"analysis": run["analysis"], **run["settings"]} for run in runs}
    derived = [name for name, column in data.columns.items() if column.derived]
    return table_of(data, made, derived), list(dict.fromkeys(filter(None, notes)))


def script(work: Work) -> str:
    heading = '"""The analyses of a saved Explorer workbench. Run it in the folder of the data."""'
    return "\n\n".join([heading, *_steps(work), 'table.to_csv("results.csv", index=False)']) + "\n"


def notebook(work: Work) -> str:
    code: Work = {"cell_type": "code", "execution_count": None, "outputs": [], "metadata": {}}
    steps = [*_steps(work), "table"]
    cells = [{**code, "id": f"step-{number}", "source": step} for number, step in enumerate(steps)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    whole = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells}
    return json.dumps(whole, indent=1) + "\n"


def _steps(work: Work) -> list[str]:
    """Whatever came from the user enters the code through `repr`, so it stays a value."""
    source = json.loads(encoded(work))["source"]
    steps = [
        "import explorer",
        _call("data = explorer.open", [repr(source["path"])], source["options"]),
    ]
    if scope := work["scope"]:
        steps += _scope_steps(scope)
    for run in work["runs"]:
        variable, settings = _variable(run["name"]), run["settings"]
        given = {name: value for name, value in settings.items() if value is not None}
        defaults = registry.create(run["analysis"]).settings()
        given |= {name: None for name in settings.keys() - given if defaults.get(name) is not None}
        call = _call(f"{variable} = explorer.run", [repr(run["analysis"]), "data"], given)
        steps.append(f"{call}\ndata = data.with_result({run['name']!r}, {variable})")
    return [
        *steps,
        'table = data.table.drop(columns="id", errors="ignore")\ntable.insert(0, "id", data.ids)',
    ]


def _scope_steps(scope: dict[str, Any]) -> list[str]:
    lead = "# Only these objects were analysed.\n"
    if scope["ids"] is not None:
        ids = "".join(f"    {id!r},\n" for id in scope["ids"])
        return [f"{lead}ids = [\n{ids}]\ndata = data.take([data.row_of(id) for id in ids])"]
    packed = "".join(f"    {line!r}\n" for line in textwrap.wrap(scope["bits"], 88))
    return [
        f"import base64\nimport zlib\n\nimport numpy as np\n\n{lead}packed = (\n{packed})\n"
        "bits = np.frombuffer(zlib.decompress(base64.b64decode(packed)), np.uint8)\n"
        "data = data.take(np.flatnonzero(np.unpackbits(bits)))"
    ]


def _call(start: str, arguments: list[str], named: dict[str, Any]) -> str:
    arguments = [*arguments, *(f"{_variable(name)}={value!r}" for name, value in named.items())]
    line = f"{start}({', '.join(arguments)})"
    return (
        line if len(line) <= 88 else f"{start}(\n" + "".join(f"    {a},\n" for a in arguments) + ")"
    )


def _variable(name: str) -> str:
    word = re.sub(r"\W|^(?=\d|$)", "_", name, flags=re.ASCII)
    return f"{word}_" if keyword.iskeyword(word) or word in ("data", "explorer") else word

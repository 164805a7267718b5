"""The manual's reference page. `python -m explorer.analyses.reference` prints it."""

import inspect

import param

from explorer.analyses import registry
from explorer.analyses.features import FeatureAnalysis

_INTRODUCTION = """\
# Analysis reference

Each analysis runs as `explorer.run(NAME, data, parameter=value)`, or as
`explorer run NAME SOURCE --set parameter=value --out FILE`. A default of `None` is worked out from
the data. This page is made from the declarations, by
`python -m explorer.analyses.reference > docs/reference.md`.

## Shared by all that work on features
"""
_HEADER = ["| Parameter | Default | Values | Meaning |", "|---|---|---|---|"]


def page() -> str:
    shared = {name: FeatureAnalysis.param[name] for name in FeatureAnalysis().settings()}
    lines = [_INTRODUCTION, *_HEADER, *map(_row, shared.values())]
    for name in registry.names():
        kind = registry.find(name)
        declared = [kind.param[each] for each in kind().settings()]
        own = [each for each in declared if each.owner is not FeatureAnalysis]
        summary = (inspect.getdoc(kind) or "").partition("\n\n")[0]
        lines += ["", f"## `{name}`: {kind.title}", "", summary]
        lines += ["", *_HEADER, *map(_row, own)] if own else []
    return "\n".join(lines) + "\n"


def _row(parameter: param.Parameter) -> str:
    meaning = " ".join((parameter.doc or "").split()).replace("|", r"\|")
    return f"| `{parameter.name}` | `{parameter.default!r}` | {_values(parameter)} | {meaning} |"


def _values(parameter: param.Parameter) -> str:
    if isinstance(parameter, param.Selector):
        return ", ".join(f"`{each}`" for each in parameter.objects if each is not None)
    if isinstance(parameter, param.Number):
        low, high = parameter.bounds or (None, None)
        words = ["whole number" if isinstance(parameter, param.Integer) else "number"]
        if low is not None:
            words.append(f"{'from' if parameter.inclusive_bounds[0] else 'above'} {low:,}")
        return " ".join(words if high is None else [*words, f"up to {high:,}"])
    kinds = {param.Boolean: "true or false", param.String: "text", param.List: "list"}
    return next((words for kind, words in kinds.items() if isinstance(parameter, kind)), "")


if __name__ == "__main__":
    print(page(), end="")

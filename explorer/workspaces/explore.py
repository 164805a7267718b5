"""Explore: a map of the objects beside their own columns, the sky and their spectra."""

from typing import Any

import param

from explorer.data.dataset import Dataset
from explorer.plots.controls import Control, Heading, Item, Note
from explorer.plots.curves import StackedSpectra
from explorer.plots.histogram import Histogram
from explorer.plots.layout import column, row
from explorer.plots.scatter import ColumnScatter, RunScatter
from explorer.plots.settings import column_control, feature_controls, run_controls
from explorer.workbench.bench import Workbench
from explorer.workbench.runs import Run
from explorer.workspaces.base import Workspace

MAPS = {"PCA": "pca", "t-SNE": "tsne", "UMAP": "umap"}
AXES = {"pca": ("c1", "c2")}


def first_columns(data: Dataset) -> list[str | None]:
    """Three columns worth plotting before anyone has chosen."""
    roles = data.roles
    aside = {roles.id, roles.ra, roles.dec, *roles.errors.values()}
    numeric = [name for name, each in data.columns.items() if each.numeric and name not in aside]
    names = list(dict.fromkeys([*roles.features, *numeric]))
    if len(names) < 2:
        names += ["pca.c1", "pca.c2"]
    return [names[0], names[1], names[2 % len(names)]]


class Space(Workspace):
    method = param.Selector(
        objects=MAPS,
        label="Method",
        doc="PCA keeps large distances and is instant; t-SNE and UMAP keep neighbours together.",
    )
    x = param.String(default=None, label="Scatter x", doc="The scatter plot's horizontal axis.")
    y = param.String(default=None, label="Scatter y", doc="The scatter plot's vertical axis.")
    counted = param.String(default=None, label="Histogram", doc="What the histogram counts.")

    def __init__(self, bench: Workbench) -> None:
        x, y, counted = first_columns(bench.base)
        super().__init__(bench, x=x, y=y, counted=counted)
        self.choice = bench.linked_choice()
        self._map = RunScatter(self, "Map")
        self._method = Control(self, "method")
        self._others: list[Item] = [
            *feature_controls(bench, self.choice),
            Heading("Plots"),
            *(column_control(bench, self, name) for name in ("x", "y", "counted")),
        ]
        scatter = ColumnScatter(self, "Scatter", lambda: (self.x, self.y), (self, "x", "y"))
        self.plots = column((row(self._map, scatter), 3), (row(*self._lower_plots()), 2))
        self.follow(self._choose_map, (self, "method"))

    def _lower_plots(self) -> list[Any]:
        data = self.bench.base
        plots: list[Any] = [(StackedSpectra(self), 1.5)] if data.spectra else []
        plots.append(Histogram(self, lambda: self.counted, (self, "counted")))
        if data.roles.ra and data.roles.dec:
            plots.append(ColumnScatter(self, "Sky", lambda: (data.roles.ra, data.roles.dec)))
        return plots

    def _choose_map(self) -> None:
        run = self.bench.run(self.method, choice=self.choice)
        self.keep_live(run)
        self._map.track(run, *AXES.get(self.method, ("x", "y")))
        self.form.set_items(
            [
                Heading("Map"),
                self._method,
                *run_controls(self.bench, run),
                Note(lambda: _quality(run)),
                *self._others,
            ]
        )


def _quality(run: Run) -> str:
    summary = run.result.summary if run.result and run.state == "done" else {}
    if "trustworthiness" in summary:
        return f"Trustworthiness {summary['trustworthiness']:.3f}"
    if "explained_variance_ratio" in summary:
        share = sum(summary["explained_variance_ratio"][:2])
        return f"These two axes hold {share:.0%} of the variance."
    return ""

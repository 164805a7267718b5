"""Vet: the strangest objects, one at a time, scored from the keyboard."""

import itertools
from collections.abc import Iterator

import numpy as np

from explorer.plots.controls import Button, Control, Heading, Note
from explorer.plots.current import CurrentObject
from explorer.plots.grid import Grid
from explorer.plots.layout import card, column, row
from explorer.plots.scatter import RunScatter, run_message
from explorer.plots.settings import feature_controls, run_controls
from explorer.workbench.bench import Workbench
from explorer.workspaces.base import Workspace

COMING = 8


class Space(Workspace):
    shows_object = True
    keys = {
        **dict.fromkeys("012345", "Score the object, from dull to most interesting, and move on"),
        **dict.fromkeys(("n", "ArrowRight"), "Next, without scoring"),
        **dict.fromkeys(("p", "ArrowLeft"), "Previous"),
        "u": "Undo your last label",
    }

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.choice = bench.linked_choice()
        self._ranker = bench.run("isolation_forest", choice=self.choice)
        self._order = np.empty(0, np.intp)  # rows, strangest first
        self._passed: dict[int, None] = {}  # rows moved on from, in order
        self._object = CurrentObject(self, choice=self.choice)
        self._queue = Grid("Queue", on_pick=lambda row: setattr(bench, "current", row))
        where, pca = RunScatter(self, "Map", whole=True), bench.run("pca", choice=self.choice)
        where.track(pca, "c1", "c2")
        self.plots = column((row(*self._object.charts), 3), (row(card(self._queue), where), 2))
        self._fill_form()
        self.keep_live(self._ranker, pca)
        self.follow(self._rank, (self._ranker, "result"))
        self.follow(
            self._list, (bench, "current"), (bench.marks, "changed"), (self._ranker, "state")
        )
        self.follow(self.form.refresh, (bench.marks, "changed", "problem"))
        self.follow(self._restart, (bench.marks, "label_set"))
        bench.scoring.param.watch(lambda _: self.active and self.next(), "scored")

    def press(self, key: str) -> None:
        if key.isdigit():
            if len(self._order):
                self.bench.scoring.score(int(key))
        elif key == "u":
            self.bench.scoring.undo()
        elif key in ("n", "ArrowRight"):
            self.next()
        else:
            self.previous()

    def next(self) -> None:
        self._passed.pop(self.bench.current, None)
        self._passed[self.bench.current] = None
        self.bench.current = next(self._waiting(), self.bench.current)

    def previous(self) -> None:
        self._passed.pop(self.bench.current, None)
        if self._passed:
            self.bench.current, _ = self._passed.popitem()

    def _waiting(self) -> Iterator[int]:
        """The unlabelled rows, strangest first, and those that were skipped last of all."""
        labelled, current = self.bench.marks.labels, self.bench.current
        fresh = (row for row in map(int, self._order) if row not in self._passed)
        rows = itertools.chain(fresh, list(self._passed))
        return (row for row in rows if row not in labelled and row != current)

    def _rank(self) -> None:
        scores = self._ranker.latest("score")
        if scores is None:
            return

        def ranked(order: np.ndarray) -> None:
            self._order = order
            self._restart()

        self.paint(
            self, lambda: np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()], ranked
        )

    def _restart(self) -> None:
        self._passed.clear()
        labelled = self.bench.marks.labels
        unlabelled = (row for row in map(int, self._order) if row not in labelled)
        self.bench.current = next(unlabelled, self.bench.current)
        self._list()

    def _list(self) -> None:
        scores, bench = self._ranker.latest("score"), self.bench
        if scores is None or self._ranker.state == "failed":
            self._queue.show([], [], empty=run_message(self._ranker))
            return
        rows = [bench.current, *itertools.islice(self._waiting(), COMING)]
        places = ["now", *(f"+{step}" for step in range(1, len(rows)))]
        cells = zip(
            places, bench.data.ids_at(rows), (f"{scores[row]:.3f}" for row in rows), strict=True
        )
        self._queue.show(["queue", "id", "strangeness"], cells, keys=rows, current=bench.current)

    def _progress(self) -> str:
        labels = self.bench.marks.labels
        finds = sum(label.score >= 4 for label in labels.values())
        return f"{len(labels):,} of {len(self.bench.base):,} labelled, {finds:,} scored 4 or 5"

    def _doubt(self) -> str:
        marks = self.bench.marks
        return "" if marks.problem or marks.store.doubt is None else marks.store.doubt.sentence

    def _fill_form(self) -> None:
        bench, marks, doubt = self.bench, self.bench.marks, lambda: bool(self._doubt())
        self.form.set_items(
            [
                Heading("Labels"),
                Control(marks, "label_set", kind="free", options=marks.names, prompt="New set…"),
                Note(self._progress, "plain"),
                Note(lambda: marks.problem, "error"),
                Note(self._doubt, "warning"),
                Button(
                    "Use those labels",
                    lambda: marks.settle(True),
                    "They are these objects' labels.",
                    visible=doubt,
                ),
                Button(
                    "Keep apart",
                    lambda: marks.settle(False),
                    "They belong to other objects.",
                    visible=doubt,
                ),
                Note("Press 0 to 5 to score, or ? for all the keys."),
                Button("Previous", self.previous, "Go back to the object before (p)."),
                Button("Next", self.next, "Move on without scoring (n)."),
                Button("Undo", bench.scoring.undo, "Take back your last label (u)."),
                Heading("Isolation Forest"),
                *run_controls(bench, self._ranker),
                *feature_controls(bench, self.choice),
                *([Heading("Display")] if self._object.controls() else []),
                *self._object.controls(),
            ]
        )

"""A gallery: score a page of objects, or a whole selection, at once."""

import itertools
from typing import Any

import numpy as np

from explorer.errors import InputError
from explorer.plots.controls import Button, Control, Heading, Item, Note
from explorer.plots.gallery import Gallery, pictures
from explorer.plots.layout import column
from explorer.plots.scatter import run_message
from explorer.plots.scene import Scene
from explorer.plots.text import Line, Text
from explorer.workspaces.vet.mode import Mode

ACROSS, PAGE = 6, 24
MOST_AT_ONCE = 20_000


class Pages(Mode):
    def __init__(self, space: Any, scene: Scene) -> None:
        super().__init__(space, scene)
        bench = self.bench
        self._gallery = Gallery("Page", self.pick, sizing_mode="stretch_both")
        self._words = Text()
        self.view = column((self._words, 0), self._gallery)
        scene.follow(
            self._fill,
            (space, "gallery_of", "page", "mode"),
            (space.lineup, "restarted"),
        )
        scene.follow(self._reselect, (bench.selection, "now"))
        scene.follow(self._mark, (bench, "current"), (bench.marks, "changed"))
        scene.follow(self._say, (space, "progressed"))

    @property
    def _queued(self) -> bool:
        return self.space.gallery_of == "queue"

    def items(self) -> list[Item]:
        space = self.space

        def score_button(score: int) -> Button:
            return Button(
                str(score),
                lambda: self._score_all(score),
                f"Give them all the score {score}, as one step to undo.",
            )

        return [
            Heading("Gallery"),
            Control(space, "gallery_of"),
            *self.pager(lambda: 0 if self._queued else len(self._selected()), PAGE),
            Button(
                "Next page",
                self._turn,
                "Move on, and leave the rest unscored.",
                visible=lambda: self._queued,
            ),
            Button("Undo", self.bench.scoring.undo, "Take back your last step (u)."),
            Control(space, "at_once"),
            Note(self._offer, "plain"),
            *map(score_button, range(6)),
            Control(space, "bulk_tags", options=self.bench.scoring.known_tags, prompt="New tag…"),
            Control(space, "overwrite"),
            Heading("Queue"),
        ]

    def scored(self) -> None:
        labels, here = self.bench.marks.labels, self.bench.current
        start = self.rows.index(here) if here in self.rows else 0
        left = [row for row in self.rows[start:] + self.rows[:start] if row not in labels]
        if left:
            self.bench.current = left[0]
        elif here in self.rows:
            self._turn()

    def _selected(self) -> np.ndarray:
        now = self.bench.selection.now
        return now.rows if now else np.empty(0, np.intp)

    def _targets(self) -> np.ndarray:
        rows = np.array(self.rows, np.intp) if self.space.at_once == "page" else self._selected()
        if self.space.overwrite or len(rows) > 10 * MOST_AT_ONCE:
            return rows
        return np.setdiff1d(rows, list(self.bench.marks.labels), assume_unique=True)

    def _offer(self) -> str:
        which = "" if self.space.overwrite else " unlabelled"
        where = "on this page" if self.space.at_once == "page" else "selected"
        return f"Score the {len(self._targets()):,}{which} {where}:"

    def _score_all(self, score: int) -> None:
        rows = self._targets()
        if not len(rows):
            raise InputError("There is nothing here left to score.")
        if len(rows) > MOST_AT_ONCE:
            raise InputError(
                f"{len(rows):,} objects are past the limit of {MOST_AT_ONCE:,} for one step."
            )
        self.bench.marks.put(rows.tolist(), score, self.space.bulk_tags)
        if self.space.at_once == "page":
            self._turn()

    def _turn(self) -> None:
        if self._queued:
            self.space.lineup.pass_over(*self.rows)
            self.space.lineup.restart()
        elif (self.space.page + 1) * PAGE < len(self._selected()):
            self.space.page += 1

    def _reselect(self) -> None:
        self.space.form.refresh()
        if not self._queued:
            self.space.page = 0
            self._fill()

    def _fill(self) -> None:
        bench = self.bench
        if self._queued:
            rows = list(itertools.islice(self.space.lineup.waiting(with_current=True), PAGE))
        else:
            rows = self.page_of(self._selected(), PAGE)
        data, periods = bench.data, bench.periods(rows)

        def show(drawn: list[Any]) -> None:
            self.rows = rows  # only now, so that nothing unseen is scored with the page
            self._gallery.show(rows, data.ids_at(rows), drawn, ACROSS)
            if rows and (self._queued or bench.current not in rows):
                bench.current = rows[0]
            self._mark()
            self._say()
            self.space.form.refresh()

        self.scene.paint(self, lambda: pictures(data, rows, periods), show, self._words.show)

    def _say(self) -> None:
        words = "Keys 0 to 5 score the outlined object. Then give the rest one score, on the left."
        if self._queued:
            words = (
                run_message(self.space.ranker) or words
                if self.rows or not self.space.lineup.ready
                else "Every object has a label."
            )
        elif not self.rows:
            words = "Select some objects, in any plot or with the filter below, to see them here."
        self._words.show(Line(words, "quiet"))

    def _mark(self) -> None:
        labels = self.bench.marks.labels
        badges = {
            row: " ".join([str(labels[row].score), *labels[row].tags[:1]])
            for row in self.rows
            if row in labels
        }
        self._gallery.mark(self.bench.current, badges)

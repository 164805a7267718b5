"""Saving a tab's work as it goes, and the Work dialog that resumes or exports it."""

import copy
import re
import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import panel as pn
import param

from explorer.data.dataset import Dataset
from explorer.errors import InputError
from explorer.plots.controls import Button, Heading, Note
from explorer.plots.form import Form
from explorer.plots.grid import Grid
from explorer.plots.layout import stack
from explorer.progress import Progress
from explorer.shell import confinement
from explorer.shell.views import capture_views
from explorer.workbench.saved import replay
from explorer.workbench.saved.format import Work, encoded, moved_to, read_work, write_work
from explorer.workbench.saved.state import capture, completed, fingerprint
from explorer.workbench.sources import open_shared

if TYPE_CHECKING:
    from explorer.shell.page import Page

SAVE_MILLISECONDS = 2000
LISTED = 30


class Archive(param.Parameterized):
    """Each dataset that a tab works on gets a file of its own, so no save replaces other work."""

    problem = param.String(doc="Why the work is not being saved.")
    offer = param.Parameter(default=None, doc="The last visit's file, until other work is saved.")

    def __init__(self, page: "Page") -> None:
        super().__init__()
        self._page, self._folder = page, page.visitor.home / "work"
        self._file: Path | None = None
        self._seen: object = None
        self._at_first: object = None
        self._first: dict[str, dict[str, Any]] = {}  # each run's settings when first seen
        self._used = False  # whether anybody has yet clicked or typed in this tab
        self.offer = next(iter(self._files()), None)
        pn.state.curdoc.on_message("bokeh_event", self._hear)

    def begin(self, file: Path | None = None) -> None:
        """The desk in front is new: save its changes to this file, or to a fresh one."""
        self._first.clear()
        self._file, self._seen, self._at_first = file, None, self._choices()

    def save(self, at_once: bool = False) -> None:
        """Write the work if it has changed, off the page's thread unless `at_once`."""
        if self._file is None and not self._used:
            self.begin()  # what a workspace chooses as it opens must not displace real work
            return
        page, now = self._page, self._now()
        untouched = self._file is None and self._choices() == self._at_first
        if untouched or now == self._seen or not page.desk.bench.base.source:
            return
        if self._file is None:
            self._file = (
                self._folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.json"
            )
        self._seen, self.offer = now, None
        make, file = self.work(), self._file

        def failed(message: str) -> None:
            self._seen, self.problem = None, message

        if at_once:
            write_work(make(), file)
            return
        page.jobs.submit(
            f"save {file}",
            lambda _: write_work(make(), file),
            done=lambda _: setattr(self, "problem", ""),
            failed=failed,
        )

    def work(self) -> Callable[[], Work]:
        """A function that gives the work as it stands now, and can be called on any thread."""
        (state, views), data = self._now(), self._page.desk.bench.base
        when = datetime.now(UTC).isoformat(timespec="seconds")
        return lambda: completed(state, data, views, when)

    def open_dialog(self) -> None:
        files = self._files()[:LISTED]
        earlier = Grid("Saved work", lambda index: self.resume(files[index]), css_classes=["prose"])
        earlier.show(
            ["saved", "data", "analyses"],
            map(_summary, files),
            keys=range(len(files)),
            empty="None yet.",
        )

        def download(label: str, suffix: str, write: Callable[[Work], bytes], help: str) -> Button:
            return Button(
                label,
                lambda: self._download(suffix, write),
                help,
                enabled=bool(self._page.desk.bench.base.source),
            )

        form = Form(
            Heading("Take this work with you"),
            download("Saved work", "json", encoded, "A small file for Open… or `explorer replay`."),
            download(
                "Python script",
                "py",
                lambda work: replay.script(work).encode(),
                "A script that gives the same numbers.",
            ),
            download(
                "Notebook",
                "ipynb",
                lambda work: replay.notebook(work).encode(),
                "The same, as a Jupyter notebook.",
            ),
            Note("Keep the file in the same folder as the data."),
            Heading("Resume earlier work"),
        )
        self._page.bridge.open_dialog("Work", stack(form, earlier))

    def resume(self, file: Path) -> None:
        page = self._page
        try:
            work = read_work(file)
        except InputError as error:
            page.complain(str(error))
            return

        def here(found: bool) -> None:
            if found:
                self.reopen(work, file if file.parent == self._folder else None)
            else:
                page.opener.ask_for(
                    work["source"]["name"], lambda source: self.reopen(moved_to(work, source))
                )

        page.jobs.submit(
            "switch",
            lambda _: self._allows(work) and not replay.is_missing(work),
            title="Opening",
            done=here,
            failed=page.complain,
        )

    def reopen(self, work: Work, file: Path | None = None) -> None:
        page, source = self._page, work["source"]

        def read(progress: Progress) -> Dataset:
            if not self._allows(work):
                raise InputError("This work needs files that are missing, or not yours to open.")
            data = open_shared(source["path"], progress, **source["options"])
            fingerprint(data)
            return data

        def resume(data: Dataset) -> None:
            # Work on changed data goes to a new file, and leaves the record of the old whole.
            page.resume(data, work, file if fingerprint(data) == source["fingerprint"] else None)

        page.bridge.close_dialog()
        page.jobs.submit("switch", read, title="Opening", done=resume, failed=page.complain)

    def _hear(self, event: Any) -> None:
        self._used |= event.event_name == "data_event"  # a message from one of the page's parts

    def _allows(self, work: Work) -> bool:
        """The same answer for a file that is missing as for one that is not theirs."""
        source = work["source"]
        try:
            confinement.check(self._page.visitor, source["path"], source["options"])
        except InputError:
            return False
        return True

    def _now(self) -> tuple[Work, dict[str, Any]]:
        desk = self._page.desk
        views = {"workspace": self._page.workspace, **capture_views(desk)}
        return capture(desk.bench), copy.deepcopy(views)

    def _choices(self) -> object:
        """What only a person changes. Opening data and looking at it is not yet work to resume."""
        state, views = self._now()
        runs = self._page.desk.bench.runs.values()
        now = {run.name: run.analysis.settings() for run in runs if run.publish}
        # A view may add runs of its own accord; only a change to one counts.
        changed = [name for name, each in now.items() if self._first.setdefault(name, each) != each]
        return {**state, "runs": changed, "current": None}, views

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)

    def _download(self, suffix: str, write: Callable[[Work], bytes]) -> None:
        make, bench = self.work(), self._page.desk.bench
        name = re.sub(r"\W+", "_", f"{bench.base.name} work")
        bench.jobs.submit(
            "export",
            lambda _: write(make()),
            title="Exporting",
            done=lambda content: bench.offer(f"{name}.{suffix}", content),
            failed=self._page.complain,
        )


def _summary(file: Path) -> tuple[str, str, str]:
    when = datetime.fromtimestamp(file.stat().st_mtime).strftime("%d %b %Y, %H:%M")
    try:
        work = read_work(file)
    except InputError as error:
        return when, str(error), ""
    return when, work["source"]["name"], ", ".join(run["name"] for run in work["runs"])

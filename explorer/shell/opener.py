"""The Open dialog: find a source, see what was understood of it, correct that, and explore."""

import re
import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import param

from explorer.data.dataset import Dataset
from explorer.data.options import absolute
from explorer.errors import InputError
from explorer.plots.controls import Button, Control, Heading, Item, Note
from explorer.plots.form import Form
from explorer.plots.grid import Grid
from explorer.plots.layout import column, row, stack
from explorer.plots.text import Line, Text
from explorer.plots.upload import Upload
from explorer.progress import Progress
from explorer.shell import browsing
from explorer.shell.access import Visitor
from explorer.shell.bridge import Bridge
from explorer.shell.corrections import Corrections
from explorer.shell.status import progress_items
from explorer.workbench.jobs import Jobs
from explorer.workbench.saved.format import is_saved_work
from explorer.workbench.sources import open_shared

MOST_COLUMNS = 400
_PURPOSES = {
    "new data": "open",
    "a table to join": "join",
    "spectra to attach": "spectra",
    "light curves to attach": "light_curves",
    "cutouts to attach": "images",
}


class Opener(param.Parameterized):
    """Nothing changes on the bench until Explore is pressed."""

    purpose = param.Selector(
        objects=_PURPOSES,
        label="Choose",
        doc="Whether the next file is opened, or is joined or attached to the data shown here.",
    )
    path = param.String(label="Path", doc="A file, a folder, or a pattern such as spectra/*.fits.")
    problem = param.String()

    def __init__(
        self,
        visitor: Visitor,
        jobs: Jobs,
        bridge: Bridge,
        explore: Callable[[Dataset], None],
        resume: Callable[[Path], None],
    ) -> None:
        super().__init__()
        self._visitor, self._jobs, self._bridge, self._explore = visitor, jobs, bridge, explore
        self._uploads = visitor.home / "uploads"
        self._folder = Path.cwd() if visitor.owner else None  # None shows the uploads
        self._entries: list[browsing.Entry] = []
        self._data: Dataset | None = None
        self._resume = resume
        self._wanted: Callable[[str], None] | None = None

    def open(self, present: Dataset) -> None:
        self._bridge.open_dialog("Open data", self._view, True, lambda: self._jobs.cancel("open"))
        self.param.update(problem="", purpose="open")
        self._wanted = None
        self._list(self._folder)
        if present.source.startswith("demo:") or not present.source:
            self._preview(None)
        else:
            self._read(present.source, dict(present.options))

    def ask_for(self, name: str, found: Callable[[str], None]) -> None:
        """Have the person point out a source that has moved."""
        self._bridge.open_dialog("Where is the data?", self._view, True)
        self._wanted, self.problem = found, ""
        self._list(self._folder)
        self._preview(None)
        self._summary.show(
            Line(f"{name} is not where this work last saw it.", "title"),
            "Choose it, and the work will open on it.",
        )

    @cached_property
    def _view(self) -> Any:
        self._finder = Form(*self._finding_items())
        self._files = Grid("Files", self._pick, sizing_mode="stretch_both", css_classes=["files"])
        self._summary, self._notes, self._corrections = Text(), Text(), Form()
        self._columns = Grid("Columns", css_classes=["prose"])
        self._verdict = Form(*self._verdict_items())
        self._jobs.param.watch(self._verdict.refresh, "running")
        self.param.watch(self._verdict.refresh, "problem")
        upload = Upload(self._uploads, self._arrived, lambda text: setattr(self, "problem", text))
        understood = _scrolling(self._summary, self._notes, self._columns)
        view = row(
            (column((self._finder, 0), self._files, (upload, 0)), 3),
            (column((self._verdict, 0), row((understood, 2), _scrolling(self._corrections))), 7),
        )
        view.param.update(
            sizing_mode="stretch_width", styles={**view.styles, "height": "72vh", "gap": "20px"}
        )
        return view

    def _finding_items(self) -> list[Item]:
        owner = self._visitor.owner

        def browsing_folder() -> bool:
            return self._folder is not None

        return [
            Control(self, "purpose", kind="select", enabled=lambda: self._data is not None),
            Control(
                self, "path", check=self._typed, blank="file, folder or pattern", visible=owner
            ),
            Heading(
                lambda: (
                    f"In {self._folder.name or self._folder}" if self._folder else "Your uploads"
                )
            ),
            Button(
                "Open this folder",
                lambda: self._choose(str(self._folder)),
                "Read all its files as one set of objects.",
                visible=browsing_folder,
            ),
            Button(
                "Uploads",
                lambda: self._list(None),
                "The files that you have sent.",
                visible=browsing_folder,
            ),
            Button(
                "Folders",
                lambda: self._list(Path.cwd()),
                "Browse the server's folders.",
                visible=lambda: owner and not browsing_folder(),
            ),
            Button(
                "Delete my uploads",
                self._delete_uploads,
                "Remove the server's copies. Your labels are kept.",
                visible=lambda: not browsing_folder() and bool(self._entries),
            ),
        ]

    def _verdict_items(self) -> list[Item]:
        return [
            Note(lambda: self.problem, "error"),
            *progress_items(self._jobs, "open"),
            Button(
                lambda: f"Explore {self._data.name}" if self._data else "",
                self._accept,
                "Put this data on the workbench.",
                primary=True,
                visible=lambda: (
                    self._data is not None and all(s.slot != "open" for s in self._jobs.running)
                ),
            ),
        ]

    def _list(self, folder: Path | None) -> None:
        try:
            self._entries = browsing.listing(folder) if folder else browsing.uploads(self._uploads)
        except InputError as error:
            self.problem = str(error)
            return
        self._folder = folder
        cells = [(entry.name, entry.size) for entry in self._entries]
        self._files.show(["name", "size"], cells, keys=range(len(cells)), empty="Nothing yet.")
        self._finder.refresh()

    def _pick(self, index: int) -> None:
        path = self._entries[index].path
        if path.is_dir():
            self._list(path)
        else:
            self._files.mark(index)
            self._choose(str(path))

    def _typed(self, text: str) -> None:
        text = text.strip("\"'")  # as a file manager's "copy as path" leaves it
        if text:
            self._choose(text)

    def _arrived(self, path: Path) -> None:
        self._list(self._folder)
        self._choose(str(path))

    def _delete_uploads(self) -> None:
        shutil.rmtree(self._uploads)
        self._preview(None)
        self._list(None)

    def _choose(self, source: str) -> None:
        data, purpose = self._data, self.purpose
        if is_saved_work(source):
            self._resume(Path(absolute(source)))
        elif self._wanted:
            self._wanted(absolute(source))
        elif data is None or purpose == "open":
            self._read(source, {})
        elif purpose == "join":
            by = "sky" if data.roles.ra and data.roles.dec else "id"
            self._read(
                data.source,
                {**data.options, "join": {"source": source, "by": by}},
                retry=by == "sky",
            )
        else:
            self._read(data.source, {**data.options, purpose: source})

    def _read(self, source: str, options: dict[str, Any], retry: bool = False) -> None:
        from explorer.data.describe import describe

        def work(progress: Progress) -> tuple[Dataset, dict[str, Any]]:
            data = open_shared(source, progress, **options)
            return data, describe(data)

        def failed(message: str) -> None:
            if retry:  # the other table has no positions
                self._read(source, {**options, "join": {**options["join"], "by": "id"}})
                return
            self.problem = self._without_paths(message)
            self._offer_corrections()

        self.problem = ""
        self._jobs.submit(
            "open", work, title="Reading", done=lambda read: self._preview(*read), failed=failed
        )

    def _preview(self, data: Dataset | None, description: dict[str, Any] | None = None) -> None:
        self._data, self.purpose = data, "open"
        self._columns.visible = description is not None
        if data is None or description is None:
            self._summary.show(
                Line(
                    "Choose a catalogue, or a folder of spectra, light curves or cutouts.", "title"
                ),
                Line(
                    "You will see what was understood, and can correct it, before it opens.",
                    "quiet",
                ),
            )
            self._notes.show()
        else:
            self._describe(data, description)
        self._offer_corrections()
        self._verdict.refresh()
        self._finder.refresh()

    def _describe(self, data: Dataset, description: dict[str, Any]) -> None:
        columns = description["columns"][:MOST_COLUMNS]
        attached = [name.replace("_", " ") for name in description["attachments"]]
        extras = f", with {' and '.join(attached)}" if attached else ""
        self._summary.show(
            Line(f"{len(data):,} objects, {len(data.columns):,} columns{extras}", "title")
        )
        self._notes.show(*(Line(self._without_paths(note), "warning") for note in data.notes))
        self._columns.show(
            ["column", "unit", "role", "missing", "values"],
            [
                (
                    c["name"],
                    c["unit"],
                    c["role"],
                    f"{c['missing']:,}" if c["missing"] else "",
                    _values(c),
                )
                for c in columns
            ],
            hints=[each["description"] for each in columns],
        )

    def _offer_corrections(self) -> None:
        data = self._data
        if data is None:
            self._corrections.set_items([])
            return
        corrections = Corrections(
            data, dict(data.options), lambda options: self._read(data.source, options)
        )
        self._corrections.set_items(corrections.items())

    def _without_paths(self, message: str) -> str:
        return re.sub(re.escape(str(self._uploads)) + r"[\\/]\w+[\\/]", "", message)

    def _accept(self) -> None:
        if self._data is not None:
            self._bridge.close_dialog()
            self._explore(self._data)


def _values(column: dict[str, Any]) -> str:
    ranged = column["min"] is not None
    return f"{column['min']} to {column['max']}" if ranged else ", ".join(column["examples"])[:40]


def _scrolling(*children: Any) -> Any:
    view = stack(*children)
    view.param.update(
        sizing_mode="stretch_both",
        styles={**view.styles, "overflow": "hidden auto", "padding-right": "10px"},
    )
    return view

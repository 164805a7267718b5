"""One tab: the header, and whichever dataset and workspace are in front."""

import base64
import contextlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import panel as pn
import param

from explorer.data.dataset import Dataset
from explorer.data.demos import DEMOS
from explorer.errors import InputError
from explorer.plots.batch import batched
from explorer.plots.controls import Button, Control
from explorer.plots.form import Form
from explorer.plots.grid import Grid
from explorer.plots.layout import column, stack
from explorer.plots.part import library
from explorer.plots.text import Line, Text
from explorer.resources import ASSETS
from explorer.shell.access import Visitor
from explorer.shell.archive import SAVE_MILLISECONDS, Archive
from explorer.shell.bridge import Bridge
from explorer.shell.courier import Courier
from explorer.shell.desk import Desk
from explorer.shell.exporter import Exporter
from explorer.shell.opener import Opener
from explorer.shell.status import StatusBar
from explorer.shell.views import restore_views
from explorer.workbench.bench import Workbench
from explorer.workbench.jobs import Jobs
from explorer.workbench.saved.format import Work, is_saved_work
from explorer.workbench.saved.state import rerun, restore, restore_settings
from explorer.workbench.sources import open_shared
from explorer.workspaces.base import WORKSPACES

FIRST_DEMO = "demo:spex"
_WHO = {
    True: "You have this server's token: you can open its files, and the labels are your own.",
    False: "You can use the demos and your own uploads. Your labels are kept for this browser.",
}


class Page(param.Parameterized):
    workspace = param.Selector(
        objects={name.title(): name for name in WORKSPACES},
        label="Workspace",
        doc="Every workspace shows the same objects, with the same selection.",
    )
    source = param.String(label="Data", doc="The data in the workbench: a demo, or one you opened.")

    desk: Desk

    def __init__(
        self, visitor: Visitor, source: str | Dataset | None, query: dict[str, str]
    ) -> None:
        asked = query.get("workspace")
        super().__init__(workspace=asked if asked in WORKSPACES else "explore")
        self.visitor = visitor
        self.deliver = Courier(pn.state.curdoc)
        self.jobs = Jobs(self.deliver)
        self.bridge = Bridge(self._press)
        self.archive = Archive(self)
        self.opener = Opener(visitor, self.jobs, self.bridge, self.show, self.archive.resume)
        self._opened: dict[str, tuple[str, dict[str, Any]]] = {}  # by source: name and options
        self._regions = {name: stack() for name in ("controls", "colours", "inspector")}
        self._regions |= {name: column() for name in ("plots", "drawer")}
        self._chooser = Form(
            Control(self, "source", options=self._sources),
            Button("Open…", lambda: self.opener.open(self.desk.bench.base), "Open your own data."),
            inline=True,
            css_classes=["unnamed"],
        )
        self._tabs = Form(
            Control(self, "workspace", kind="segments"), inline=True, css_classes=["tabs"]
        )
        self._status = StatusBar(self.jobs, self.archive, self._show_notes)
        self.param.watch(lambda _: self._arrange(), "workspace")
        self.param.watch(lambda _: self._switch(), "source")
        self._start(f"demo:{query['demo']}" if query.get("demo") in DEMOS else source)

    def show(self, data: Dataset) -> None:
        """Put a dataset on the bench, in place of the one that was there."""
        self._set_down()
        self._take_up(self._desk_for(self._bench_for(data)))

    def resume(
        self,
        data: Dataset,
        work: Work,
        file: Path | None = None,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """Recompute saved work, and then put it in front as it was left."""
        bench = self._bench_for(data)
        notes = restore(bench, work)

        def ready(failures: list[str]) -> None:
            desk = self._desk_for(bench)
            notes.extend(failures + restore_views(desk, work["views"]))
            restore_settings(bench, work)
            self._set_down()
            with param.parameterized.discard_events(self):
                self.workspace = next(
                    (n for n in WORKSPACES if n == work["views"].get("workspace")), "explore"
                )
            self._take_up(desk, file)
            then()
            if notes:
                self.bridge.open_dialog(
                    "About this work", Text(*(Line(n, "warning") for n in notes))
                )

        self.jobs.cancel()
        rerun(bench, work, ready)

    def complain(self, message: str) -> None:
        self.bridge.open_dialog("That did not work", Text(Line(message, "error")))

    def close(self) -> None:
        self.jobs.close()
        with contextlib.suppress(InputError):  # nobody is left to tell
            self.archive.save(at_once=True)

    def _bench_for(self, data: Dataset) -> Workbench:
        bench = Workbench(data, self.jobs, self.visitor.home, self.visitor.name)
        bench.param.watch(self._download, "offered")
        return bench

    def _desk_for(self, bench: Workbench) -> Desk:
        return Desk(bench, lambda source: setattr(self, "source", source))

    def _set_down(self) -> None:
        if hasattr(self, "desk"):
            self.archive.save()
            self.desk.leave()
            self.jobs.cancel()

    def _take_up(self, desk: Desk, file: Path | None = None) -> None:
        self.desk, data = desk, desk.bench.base
        desk.drawer.param.watch(lambda *_: self._tell(), ["shows", "tall"])
        self._opened[data.source] = (data.name, dict(data.options))
        self.source = data.source
        self._regions["colours"].objects = [self.desk.colours]
        self._regions["inspector"].objects = [self.desk.inspector.view]
        self._regions["drawer"].objects = [self.desk.drawer.view]
        self._arrange()
        self._status.show(data)
        self._tabs.refresh()
        self.archive.begin(file)

    def template(self) -> pn.Template:
        archive = self.archive
        actions = Form(
            Button(
                "Resume",
                lambda: archive.resume(archive.offer),
                "Go back to the work of your last visit.",
                primary=True,
                visible=lambda: archive.offer is not None,
            ),
            Button(
                "Work", archive.open_dialog, "Resume earlier work, or take this away as a script."
            ),
            Button("Export", self._export, "Save the table, the selection or your labels."),
            Button("?", self._show_help, "The keys, and how to select."),
            inline=True,
            sizing_mode=None,
        )
        archive.param.watch(actions.refresh, "offer")
        roots = {"source": self._chooser, "navigation": self._tabs, "actions": actions}
        roots |= {
            "status": self._status.form,
            "bridge": self.bridge,
            "dialog": self.bridge.dialog_body,
        }
        template = pn.Template(_asset("page.html"), items=roots | self._regions)
        variables = {
            "icon": "data:image/svg+xml;base64,"
            + base64.b64encode(_asset("icon.svg").encode()).decode(),
            "page_css": _asset("page.css"),
            "parts_css": _asset("parts.css"),
            "page_js": "\n".join(
                [self.visitor.script, _asset("bokeh-tuning.js"), _asset("page.js"), library()]
            ),
            "who": "Owner" if self.visitor.owner else "Visitor",
            "who_help": _WHO[self.visitor.owner],
        }
        for name, value in variables.items():
            template.add_variable(name, value)
        return template

    def _start(self, source: str | Dataset | None) -> None:
        if isinstance(source, Dataset):
            self.show(source)
        elif source and is_saved_work(source):
            self.show(open_shared(FIRST_DEMO))
            self.archive.resume(Path(source))
        else:
            try:
                self.show(open_shared(source or FIRST_DEMO))
            except InputError as error:
                self.show(open_shared(FIRST_DEMO))
                self.complain(str(error))

    def _sources(self) -> dict[str, str]:
        options = {demo.title: f"demo:{name}" for name, demo in DEMOS.items()}
        for source, (name, _) in self._opened.items():
            if source not in options.values():
                options[f"{name} ({len(options)})" if name in options else name] = source
        return options

    def _switch(self) -> None:
        source = self.source
        if source == self.desk.bench.base.source:
            self.jobs.cancel("switch")
            return
        options = self._opened.get(source, ("", {}))[1]

        def stay(message: str = "") -> None:
            self.source = self.desk.bench.base.source
            if message:
                self.complain(message)

        self.jobs.submit(
            "switch",
            lambda progress: open_shared(source, progress=progress, **options),
            title="Opening",
            done=self.show,
            failed=stay,
            cancelled=stay,
        )

    def _arrange(self) -> None:
        controls, plots = self.desk.bring(self.workspace)
        self._regions["controls"].objects, self._regions["plots"].objects = [controls], [plots]
        self._tell()

    def _tell(self) -> None:
        desk, source = self.desk, self.desk.bench.base.source
        tall = desk.drawer.tall and desk.drawer.shows != "nothing"
        demo = {"demo": source.removeprefix("demo:")} if source.startswith("demo:") else {}
        self.bridge.tell(
            keys=["?", *(desk.front.keys if desk.front else ())],
            layout={"drawer": "tall" if tall else desk.drawer.shows},
            query={"workspace": self.workspace, **demo},
        )

    def _press(self, key: str) -> None:
        if key == "?":
            self._show_help()
        elif self.desk.front:
            self.desk.front.press(key)

    def _download(self, offered: param.parameterized.Event) -> None:
        if offered.new:
            self.bridge.download(*offered.new)

    def _export(self) -> None:
        self.bridge.open_dialog("Export", Exporter(self.desk.bench, self.desk.figures()).form)

    def _show_notes(self) -> None:
        data = self.desk.bench.base
        credit = [Line("Credit", "heading"), Line(data.credit, "quiet")] if data.credit else []
        notes = data.notes or ["Nothing was assumed, masked or skipped."]
        self.bridge.open_dialog(f"Notes on {data.name}", Text(*notes, *credit))

    def _show_help(self) -> None:
        meanings: dict[str, list[str]] = {}
        for key, meaning in (self.desk.front.keys if self.desk.front else {}).items():
            meanings.setdefault(meaning, []).append(
                {"ArrowRight": "→", "ArrowLeft": "←"}.get(key, key)
            )
        grid = Grid("Help", css_classes=["prose"])
        grid.show(
            ["Do this", "To"],
            [
                *((" ".join(keys), meaning) for meaning, keys in meanings.items()),
                ("Drag on a plot", "Select. Hold Shift to add, or Alt to subtract"),
                ("Click a point", "See that object in the inspector"),
                ("Scroll on a plot", "Zoom. Its toolbar has a box, pan and reset"),
                ("Rest on a control", "Read what it does"),
                ("?", "See this"),
            ],
        )
        self.bridge.open_dialog(
            "Keys and gestures", stack(grid, Text(Line(WORKSPACES[self.workspace], "quiet")))
        )


@cache
def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def build_page(visitor: Visitor, source: str | Dataset | None) -> Page:
    arguments = pn.state.session_args.items()
    page = Page(
        visitor, source, {name: values[0].decode(errors="replace") for name, values in arguments}
    )
    pn.state.curdoc.add_periodic_callback(lambda: batched(page.archive.save), SAVE_MILLISECONDS)
    pn.state.on_session_destroyed(lambda _: page.close())
    return page

"""One tab: the header, and whichever dataset and workspace are in front."""

import base64
from functools import cache
from typing import Any

import panel as pn
import param

from explorer.data.dataset import Dataset
from explorer.data.demos import DEMOS
from explorer.errors import InputError
from explorer.plots.controls import Button, Control
from explorer.plots.form import Form
from explorer.plots.grid import Grid
from explorer.plots.layout import column, stack
from explorer.plots.part import library
from explorer.plots.text import Line, Text
from explorer.resources import ASSETS
from explorer.shell.access import Visitor
from explorer.shell.bridge import Bridge
from explorer.shell.courier import Courier
from explorer.shell.desk import Desk
from explorer.shell.exporter import Exporter
from explorer.shell.opener import Opener
from explorer.shell.status import status_bar
from explorer.workbench.bench import Workbench
from explorer.workbench.jobs import Jobs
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

    def __init__(self, visitor: Visitor, source: str | None, query: dict[str, str]) -> None:
        asked = query.get("workspace")
        super().__init__(workspace=asked if asked in WORKSPACES else "explore")
        self.visitor = visitor
        self.jobs = Jobs(Courier(pn.state.curdoc))
        self.bridge = Bridge(self._press)
        self.opener = Opener(visitor, self.jobs, self.bridge, self.show)
        self._opened: dict[str, tuple[str, dict[str, Any]]] = {}  # by source: name and options
        self._regions = {name: stack() for name in ("controls", "colours", "inspector")}
        self._regions |= {name: column() for name in ("plots", "drawer")}
        self._chooser = Form(
            Control(self, "source", options=self._sources),
            Button("Open…", lambda: self.opener.open(self.desk.bench.base), "Open your own data."),
            inline=True,
            css_classes=["unnamed"],
        )
        self._start(f"demo:{query['demo']}" if query.get("demo") in DEMOS else source)
        self._status = status_bar(self.jobs, lambda: self.desk.bench.base, self._show_notes)
        self.param.watch(lambda _: self._arrange(), "workspace")
        self.param.watch(lambda _: self._switch(), "source")

    def show(self, data: Dataset) -> None:
        """Put a dataset on the bench, in place of the one that was there."""
        if hasattr(self, "desk"):
            self.desk.leave()
            self.jobs.cancel()
        bench = Workbench(data, self.jobs, self.visitor.home, self.visitor.name)
        bench.param.watch(self._download, "offered")
        self.desk = Desk(bench, lambda source: setattr(self, "source", source))
        self.desk.drawer.param.watch(lambda *_: self._tell(), ["shows", "tall"])
        self._opened[data.source] = (data.name, dict(data.options))
        self.source = data.source
        self._regions["colours"].objects = [self.desk.colours]
        self._regions["inspector"].objects = [self.desk.inspector.view]
        self._regions["drawer"].objects = [self.desk.drawer.view]
        self._arrange()
        if hasattr(self, "_status"):
            self._status.refresh()

    def template(self) -> pn.Template:
        tabs = Form(Control(self, "workspace", kind="segments"), inline=True, css_classes=["tabs"])
        actions = Form(
            Button("Export", self._export, "Save the table, the selection or your labels."),
            Button("?", self._show_help, "The keys, and how to select."),
            inline=True,
            sizing_mode=None,
        )
        roots = {"source": self._chooser, "navigation": tabs, "actions": actions}
        roots |= {"status": self._status, "bridge": self.bridge, "dialog": self.bridge.dialog_body}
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

    def _start(self, source: str | None) -> None:
        try:
            self.show(open_shared(source or FIRST_DEMO))
        except InputError as error:
            self.show(open_shared(FIRST_DEMO))
            self._complain(str(error))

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
                self._complain(message)

        self.jobs.submit(
            "switch",
            lambda progress: open_shared(source, progress=progress, **options),
            title="Opening",
            done=self.show,
            failed=stay,
            cancelled=stay,
        )

    def _complain(self, message: str) -> None:
        self.bridge.open_dialog("That could not be opened", Text(Line(message, "error")))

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
        self.bridge.open_dialog("Export", Exporter(self.desk.bench).form)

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


def build_page(visitor: Visitor, source: str | None) -> pn.Template:
    query = {
        name: values[0].decode(errors="replace") for name, values in pn.state.session_args.items()
    }
    page = Page(visitor, source, query)
    pn.state.on_session_destroyed(lambda _: page.jobs.close())
    return page.template()

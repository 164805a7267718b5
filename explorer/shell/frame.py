"""The HTML around the page's regions, with the styles and scripts that they share."""

import base64
from functools import cache
from typing import Any

import panel as pn

from explorer.plots.part import library
from explorer.resources import ASSETS
from explorer.shell.access import Visitor

_WHO = {
    True: "You have this server's token: you can open its files, and the labels are your own.",
    False: "You can use the demos and your own uploads. Your labels are kept for this browser.",
}


def frame(visitor: Visitor, regions: dict[str, Any]) -> pn.Template:
    template = pn.Template(_asset("page.html"), items=regions)
    scripts = [visitor.script, _asset("bokeh-tuning.js"), _asset("page.js"), library()]
    icon = base64.b64encode(_asset("icon.svg").encode()).decode()
    variables = {
        "icon": f"data:image/svg+xml;base64,{icon}",
        "page_css": _asset("page.css"),
        "parts_css": _asset("parts.css"),
        "page_js": "\n".join(scripts),
        "who": "Owner" if visitor.owner else "Visitor",
        "who_help": _WHO[visitor.owner],
    }
    for name, value in variables.items():
        template.add_variable(name, value)
    return template


@cache
def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")

"""The base of the page's HTML parts.

Each draws plain elements from `state`, and puts users' text only into text nodes. An update
changes those elements alone, where a pane's would make Bokeh lay out every plot near it again.
"""

from functools import cache
from typing import Any

import param
from panel.custom import JSComponent

from explorer.plots.batch import batched
from explorer.resources import ASSETS


def script(name: str) -> str:
    """The module of a part that `assets/parts/NAME.js` draws, with its function `render`."""
    return f"export const render = (context) => explorer.parts['{name}'](context)"


@cache
def library() -> str:
    """Every part's code. The page holds it once; a component's own module is sent with each."""
    return "\n".join(
        f"explorer.parts['{path.stem}'] = (() => {{{path.read_text('utf-8')}; return render}})();"
        for path in sorted((ASSETS / "parts").glob("*.js"))
    )


class Part(JSComponent):
    state = param.Dict(default={})

    def __init__(self, **layout: Any) -> None:
        super().__init__(**{"margin": 0, "sizing_mode": "stretch_width", **layout})

    def _process_event(self, event: Any) -> None:
        batched(super()._process_event, event)

"""Layers that repaint without the points beneath them, and stay inside the frame."""

from typing import Any

from bokeh.models import CustomJS

from explorer.plots.chart import Chart

# Bokeh lets the overlay spill over the axes, unless a layer's view asks otherwise.
_CLIP = """
const view = [...cb_context.index.all_views()].find((each) => each.model.type === "GlyphRenderer");
if (view) Object.defineProperty(Object.getPrototypeOf(view), "needs_clip", {
  configurable: true,
  get() { return this.model.tags.includes("clipped"); },
});
"""


class Overlay:
    """Make it with its chart, before that is shown."""

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        chart.figure.js_on_change("inner_width", CustomJS(code=_CLIP))

    def draw(self, layer: str, glyph: str, **properties: Any) -> None:
        self.chart.draw(layer, glyph, level="overlay", **properties).tags = ["clipped"]

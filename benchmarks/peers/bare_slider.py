"""The floor for any interaction: a Bokeh server, one slider, and one line that it redraws."""

import numpy as np
from bokeh.document import Document
from bokeh.layouts import column
from bokeh.models import Slider
from bokeh.plotting import figure
from bokeh.server.server import Server


def build(document: Document) -> None:
    x = np.linspace(0, 10, 1000)
    plot = figure(name="Wave", width=800, height=500)
    source = plot.line(x, np.sin(x), name="wave").data_source
    slider = Slider(start=1, end=10, value=1, step=0.1, title="Frequency")
    slider.on_change("value", lambda attr, old, new: source.data.update(y=np.sin(new * x)))
    document.add_root(column(slider, plot))


if __name__ == "__main__":
    server = Server({"/": build}, address="localhost", port=0)
    server.start()
    print(f"http://localhost:{server.port}/", flush=True)
    server.run_until_shutdown()

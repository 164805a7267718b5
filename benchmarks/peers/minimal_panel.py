"""The floor for starting up: Panel serving one datashaded scatter plot."""

import holoviews as hv
import numpy as np
import panel as pn
from holoviews.operation.datashader import datashade

hv.extension("bokeh")


def build() -> pn.viewable.Viewable:
    points = hv.Points(np.random.default_rng(0).normal(size=(3000, 2)))
    shaded = datashade(points).opts(hooks=[lambda plot, _: plot.state.update(name="Map")])
    return pn.pane.HoloViews(shaded)


if __name__ == "__main__":
    server = pn.serve(build, address="localhost", port=0, show=False, start=False, verbose=False)
    server.start()
    print(f"http://localhost:{server.port}/", flush=True)
    server.run_until_shutdown()

"""The Fit workspace's sliders, on the 1,701 Pantheon+ supernovae."""

from benchmarks.browser import latency, session
from benchmarks.measuring import Figure

# A basis slider moves all three curves in one message; the Lasso's plot is the last to paint.
SLIDERS = {"Ridge λ": "Ridge", "Lasso λ": "Lasso", "Basis count": "Lasso", "Basis width": "Lasso"}


def measure() -> list[Figure]:
    figures = []
    with session() as run, run.app(demo="pantheon", workspace="fit") as tab:
        tab.drawn("Error against λ", "lasso held out")
        for slider, plot in SLIDERS.items():
            tab.button("Best λ").click()  # at the end of its slider, the Lasso is flat
            if slider == "Basis width":
                tab.type("Basis width value", 0.1)
            tab.settle()
            tab.field(slider).focus()
            taken = latency(tab, plot, "curve", lambda _: tab.page.keyboard.press("ArrowRight"))
            figures.append(run.figure(f"{slider} slider", taken, 2))
    return figures

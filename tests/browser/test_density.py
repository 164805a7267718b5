"""The Density workspace."""

import numpy as np
import pandas as pd

import explorer
from tests.browser.harness import expect


def download(tab, button):
    with tab.page.expect_download() as offered:
        tab.button(button).click()
    return pd.read_csv(offered.value.path())


def test_the_model_on_show_is_the_one_that_a_script_gets_and_that_is_exported(app):
    tab = app(demo="pantheon", workspace="density")
    tab.drawn("Deconvolved", "components")
    tab.type("Components value", 3)
    tab.choose("x", "x1")
    tab.choose("y", "c")
    summary = explorer.run("xd", "demo:pantheon", n_components=3).summary
    tops = summary["means"][:, 3] + 2 * np.sqrt(summary["covariances"][:, 3, 3])

    def agrees(data):
        return len(data["ys"]) == 3 and np.allclose(np.max(data["ys"], axis=1), tops, atol=1e-3)

    tab.drawn("Deconvolved", "components", agrees)
    tab.drawn("Plain mixture", "components", lambda data: len(data["ys"]) == 3)
    tab.drawn("BIC", "counts")

    points = tab.drawn("Measured", "all", lambda data: max(data["y"]) < 1 and min(data["x"]) < -1)
    reddest = np.argmax(points["y"])
    tab.tap("Measured", points["x"][reddest], points["y"][reddest])
    measured = tab.drawn("Deconvolved", "measured", lambda data: data["y"][0] > 0.2)["y"][0]
    assert 0 < tab.drawn("Deconvolved", "denoised")["y"][0] < measured
    expect(tab.text("This object, denoised: x1")).to_be_visible()

    np.testing.assert_allclose(download(tab, "Model")["mean(c)"], summary["means"][:, 3])
    samples = download(tab, "Samples")
    assert len(samples) == 10_000
    assert abs(samples["c"].mean() - summary["weights"] @ summary["means"][:, 3]) < 0.005

    tab.choose("y", "x1")
    profile = tab.drawn("Deconvolved", "total")
    assert abs(np.trapezoid(profile["y"], profile["x"]) - 1) < 0.01

"""The Fit workspace, on the Pantheon+ supernovae."""

import numpy as np

import explorer
from tests.browser.harness import expect


def test_sliders_refit_and_the_button_restores_the_best_strength(app):
    tab = app(demo="pantheon", workspace="fit")
    best = tab.drawn("Ridge", "curve")["y"]
    assert len(tab.drawn("Lasso", "errors")["x0"]) == 1701
    tab.drawn("Least squares", "band")
    tab.drawn("Error against λ", "lasso held out")

    tab.type("Ridge λ value", 1000)
    expected = explorer.run("regression", "demo:pantheon", x="redshift", y="mu", strength=1000)
    residuals = np.sort(expected.columns["residual"])
    tab.drawn("Residuals", "all", lambda data: np.allclose(np.sort(data["y"]), residuals))
    tab.button("Best λ").click()
    tab.drawn("Ridge", "curve", lambda data: np.allclose(data["y"], best))

    tab.type("Basis count value", 12)
    tab.drawn("Weights", "ridge", lambda data: len(data["x"]) == 12)


def test_a_residual_opens_its_object_and_a_bad_column_is_explained(app):
    tab = app(demo="pantheon", workspace="fit")
    drawn = tab.drawn("Residuals", "all")
    farthest = np.argmax(drawn["x"])
    tab.tap("Residuals", drawn["x"][farthest], drawn["y"][farthest])
    expect(tab.field("Object")).to_have_value(drawn["id"][farthest])

    tab.express("x", "0 * redshift")
    tab.until(lambda: "constant" in (tab.plot("Ridge").get_attribute("data-message") or ""))
    assert tab.layer("Ridge", "curve") is None
    tab.express("x", "log10(redshift)")
    tab.drawn("Ridge", "curve", lambda data: data["x"][0] < -2)

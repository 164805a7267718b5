"""Decompose, and the maps that say how far to trust them."""

import numpy as np

import explorer
from explorer.analyses.rebuilding import rebuilt
from tests.browser.harness import expect


def is_curve(values):
    return lambda drawn: np.allclose(np.array(drawn["y"], float), values, atol=1e-3)


def test_a_spectrum_is_rebuilt_as_components_are_added_and_a_point_is_decoded(app):
    tab, data = app(demo="miuscat", workspace="decompose"), explorer.open("demo:miuscat")
    for count in (5, 2):
        tab.type("Components value", count)
        for name, rows in (("PCA", count + 1), ("ICA", count + 1), ("NMF", count)):
            tab.drawn(f"{name} components", "components", lambda c, n=rows: len(c["ys"]) == n)
        expected = rebuilt(explorer.run("pca", data, n_components=count), [0])[0]
        tab.drawn("Reconstruction", "trace 1", is_curve(expected))

    tab.button("Rebuild").click()
    tab.drawn("Selection", "density")
    typical = tab.drawn("Along a component", "trace 0")["y"]
    assert not is_curve(typical)(tab.drawn("Along a component", "trace 1"))
    tab.type("By [σ] value", 0)
    tab.drawn("Along a component", "trace 1", is_curve(typical))

    tab.button("Encode").click()
    tab.drawn("Loss", "loss", lambda c: len(c["y"]) == 100)
    tab.until(lambda: "trustworthiness" in tab.title("Latent map"))
    left, right, bottom, top = tab.span("Latent map")
    tab.tap("Latent map", 0.3 * left + 0.7 * right, 0.3 * bottom + 0.7 * top)
    point = tab.drawn("Latent map", "point", lambda c: c["x"] != [0])
    decode = explorer.run("autoencoder", data).summary["decoder"]
    tab.drawn("Decoded point", "trace 1", is_curve(decode(np.array([point["x"] + point["y"]]))[0]))


def test_clicking_a_prototype_shape_selects_its_members(app):
    tab = app(demo="radio", workspace="decompose")
    tab.button("SOM").click()
    tab.type("Grid size value", 4)
    expect(tab.field("Ignore orientation")).to_be_checked()
    tab.drawn("Prototypes", "cells", lambda c: len(c["x"]) == 16)
    assert tab.layer("Prototypes", "images")
    counts = explorer.run("som", "demo:radio", size=4, invariant=True).summary["counts"]
    x, y = divmod(int(counts.argmax()), 4)
    tab.tap("Prototypes", x, y)
    expect(tab.text(f"{counts[x, y]} of 1,000")).to_be_visible()
    tab.drawn("Prototypes", "current", lambda c: (c["x"], c["y"]) == ([x], [y]))


def test_maps_side_by_side_share_a_selection_and_show_their_kept_neighbours(app):
    tab = app(demo="miuscat")
    tab.until(lambda: "trustworthiness 0.9" in tab.title("Map"))
    tab.field("Colour by neighbours kept").check()
    tab.drawn("Map", "all", lambda c: len(set(c["code"])) > 3)
    tab.choose("Side by side", "methods")
    for name in ("PCA", "t-SNE", "UMAP"):
        tab.until(lambda name=name: "trust 0.9" in tab.title(name))
        tab.drawn(name, "all", lambda c: len(set(c["code"])) > 3)
    tab.drag("PCA", [(0.02, 0.02), (0.02, 0.98), (0.5, 0.98), (0.5, 0.02)])
    chosen = set(tab.drawn("PCA", "selected")["id"])
    assert 0 < len(chosen) < 200
    tab.drawn("UMAP", "selected", lambda c: set(c["id"]) == chosen)

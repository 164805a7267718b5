"""A cluster gives what one process gives."""

import numpy as np
import pandas as pd
import pytest

from explorer.analyses import mixtures
from explorer.data.tables import parquet
from explorer.errors import InputError
from explorer.methods import mapping, weighting
from explorer.workbench.spread import pieces, source
from tests.spread.sources import epochs, stars, write_parts


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("isolation_forest", {"n_trees": 20, "sample_size": 16}),
        ("random_forest", {"n_trees": 10}),
        ("pca", {"scaling": "robust", "features": ["g - r", "r - i", "depth"]}),
        ("pca", {"scaling": "rank"}),
        ("pca", {"features": ["r_err", "g_err", "depth_err"]}),
        ("pca", {"features": ["r_err", "g_err"], "robust": True, "scaling": "none"}),
    ],
)
def test_catalogue_analyses_agree(spread, agrees, catalogue, monkeypatch, name, settings):
    monkeypatch.setattr(parquet, "EAGER_CELLS", 0)  # as if long: read from a preview and footers
    monkeypatch.setattr(weighting, "_FIT_ROWS", 500)
    spread(name, catalogue, **settings)
    agrees(name, catalogue, tolerance=1e-7, **settings)


@pytest.mark.parametrize("name", ["tsne", "umap"])
def test_a_map_of_a_sample_places_the_rest_alike(spread, agrees, catalogue, monkeypatch, name):
    monkeypatch.setattr(mapping, "MOST_FITTED", 150)
    assert any("sample of 150" in note for note in spread(name, catalogue).notes)
    assert agrees(name, catalogue)["x"].isna().sum() == 1


def test_xd_sums_every_partition_and_fits_only_once(spread, agrees, catalogue, out, monkeypatch):
    monkeypatch.setattr(mixtures, "_SEARCH_CELLS", 500)
    settings, said = {"features": list("gri"), "n_components": 3, "max_iter": 8}, []
    spread("xd", catalogue, progress=lambda _, text="": said.append(text), **settings)
    assert "Step 8: 4 of 4 partitions" in said
    said.clear()
    (out / "part-000001.parquet").unlink()
    spread("xd", catalogue, progress=lambda _, text="": said.append(text), **settings)
    assert "Step 1" not in said
    agrees("xd", catalogue, tolerance=1e-7, **settings)


@pytest.mark.parametrize("fault", ["repeated", "blank", "absent"])
def test_ids_are_decided_for_the_whole(spread, agrees, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(parquet, "EAGER_CELLS", 0)
    monkeypatch.setattr(parquet, "SAMPLE_ROWS", 400)  # the last row is not previewed
    frame = stars().astype({"source_id": "Int64"})
    frame["name"] = [f"star {row}" for row in frame.index]
    if fault == "repeated":
        frame.loc[1199, "source_id"] = frame.loc[0, "source_id"]
    elif fault == "blank":
        frame.loc[1199, "source_id"] = None
    else:
        frame = pd.concat([frame, frame[:2], frame[:1]]).drop(columns=["source_id", "name"])
    parts, settings = write_parts(frame, tmp_path / "parts", 4), {"n_trees": 5}
    notes = " ".join(spread("isolation_forest", parts, **settings).notes)
    assert agrees("isolation_forest", parts, **settings).index.is_unique
    told = {"repeated": "1,199 different values in 1,200", "blank": "1 object", "absent": "No col"}
    assert told[fault] in notes


def test_a_long_file_is_split_between_its_row_groups(spread, agrees, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "MOST_ROWS", 400)
    stars().to_parquet(path := tmp_path / "stars.parquet", row_group_size=200)
    options = {"keep": ["g"], "id": ""}
    assert spread("isolation_forest", path, options, n_trees=5).parts == 3
    agrees("isolation_forest", path, options, n_trees=5)


def test_epochs_in_several_partitions_are_searched_together(spread, agrees, survey):
    outcome = spread("period", survey, period_min=0.3)
    found, planted = agrees("period", survey, period_min=0.3), epochs()[1]
    np.testing.assert_allclose(found["period"], planted[found.index], rtol=0.01)
    assert "15 bad points were left out." in outcome.notes


def test_bands_may_be_folders_and_the_first_rows_may_hardly_repeat_an_id(
    spread, agrees, tmp_path, monkeypatch
):
    monkeypatch.setattr(source, "HEAD_ROWS", 20)
    epochs()[0].to_parquet(parts := tmp_path / "bands", partition_cols=["band"])
    with pytest.raises(InputError, match="an object or an epoch"):
        spread("pca", parts)
    spread("variability", parts)
    assert (agrees("variability", parts).eval("n_points + n_dropped") == 60).all()


def test_light_curves_in_cells_are_measured(spread, agrees, tmp_path):
    cells = epochs(points=70)[0].groupby("id")[["mjd", "mag", "mag_err"]].agg(list).reset_index()
    parts = write_parts(cells, tmp_path / "cells", 3)
    spread("variability", parts)
    agrees("variability", parts)


def test_a_detector_uses_the_features_of_whole_light_curves(spread, agrees, survey):
    spread("isolation_forest", survey, n_trees=10)
    agrees("isolation_forest", survey, n_trees=10)

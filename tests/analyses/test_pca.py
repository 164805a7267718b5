import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

import explorer
from explorer.methods import pca
from tests.tables import table

RANDOM = np.random.default_rng(0)
X = (
    RANDOM.normal(size=(300, 8))
    * np.geomspace(8, 0.5, 8)
    @ np.linalg.qr(RANDOM.normal(size=(8, 8))).Q
)


def test_it_equals_scikit_learn_signs_included():
    result, peer = explorer.run("pca", table(X), scaling="none", n_components=3), PCA(3).fit(X)
    assert_allclose(result.summary["components"], peer.components_, atol=1e-9)
    assert_allclose(result.summary["explained_variance_ratio"], peer.explained_variance_ratio_)
    assert_allclose(result.columns[["c1", "c2", "c3"]], peer.transform(X), atol=1e-9)
    residual = X - peer.inverse_transform(peer.transform(X))
    assert_allclose(result.columns["reconstruction_error"], (residual**2).mean(axis=1))


def test_wide_data_gives_the_same_components_by_iteration():
    wide = X[:60] @ RANDOM.normal(size=(8, 2500)) + RANDOM.normal(size=(60, 2500))
    model, peer = pca.fit(wide, 4), PCA(4, svd_solver="full").fit(wide)
    assert_allclose(model.components, peer.components_, atol=1e-6)
    assert_allclose(model.variance_ratio, peer.explained_variance_ratio_)


@pytest.mark.parametrize("change", [lambda x: x * 1e-17, lambda x: x + 59000])
def test_units_and_offsets_make_no_difference_even_unscaled(change):
    coarse = np.round(X * 16) / 16
    plain, awkward = (
        explorer.run("pca", table(values), scaling="none").summary["explained_variance_ratio"]
        for values in (coarse, change(coarse).astype(np.float32))
    )
    assert_allclose(awkward, plain, rtol=1e-5)


def test_a_few_wild_objects_do_not_take_over_a_robust_fit():
    spoilt = np.vstack([X, RANDOM.normal(size=(3, 8)) * 1e6])
    result = explorer.run("pca", table(spoilt), scaling="none", robust=True)
    assert abs(result.summary["components"][0] @ PCA(1).fit(X).components_[0]) > 0.99
    assert "3 objects" in result.notes[0]


def test_equal_rows_stay_equal_and_an_empty_one_gets_nothing():
    result = explorer.run("pca", table(np.vstack([X, X[:1], X[:1] * np.nan])))
    assert_array_equal(result.columns.iloc[-2], result.columns.iloc[0])
    assert result.columns.iloc[-1].isna().all()


def test_too_many_components_are_lowered_with_a_note():
    result = explorer.run("pca", table(X[:, :2]), n_components=9)
    assert list(result.columns) == ["c1", "c2", "reconstruction_error"]
    assert "lowered from 9 to 2" in result.notes[0]


def test_the_first_map_of_real_spectra_is_not_that_of_a_few_wild_ones():
    columns = explorer.run("pca", "demo:spex").columns
    for name in ("c1", "c2"):
        squares = np.sort(columns[name].dropna() ** 2)
        assert squares[-10:].sum() < 0.25 * squares.sum()

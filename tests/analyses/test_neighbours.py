import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import nan_euclidean_distances

from explorer.analyses.neighbours import nearest
from tests.tables import table

NAN = np.nan


def test_distances_with_gaps_are_scikit_learns():
    values = np.random.default_rng(0).normal(size=(30_000, 5))
    values[::3, 1] = values[::7, 4] = NAN
    rows, distances = nearest(table(values), None, "none", 3, 8)
    true = nan_euclidean_distances(values[[3]], values)[0]
    assert_array_equal(rows, true.argsort()[1:9])
    assert_allclose(distances, true[rows])


def test_a_twin_comes_first_and_objects_with_little_in_common_never():
    values = np.array([[NAN] * 3, [1, 2, 3], [1, NAN, NAN], [5, 5, 5], [1, 2, 3]])
    rows, distances = nearest(table(values), None, None, 4, 10)
    assert list(rows) == [1, 3] and distances[0] == 0
    assert len(nearest(table(values), None, None, 0, 10)[0]) == 0

import numpy as np
import pytest
from matplotlib.path import Path

from explorer.methods.polygon import inside


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-17, 0), (1, 59000)])
def test_a_tangled_lasso_holds_what_matplotlib_says(seed, unit, offset):
    rng = np.random.default_rng(seed)
    corners, points = rng.normal(size=(3 + 9 * seed, 2)), rng.normal(size=(20_000, 2))
    expected = Path(np.vstack([corners, corners[:1]])).contains_points(points)
    found = inside(*np.ascontiguousarray(points.T * unit + offset), *(corners.T * unit + offset))
    assert expected.any()
    assert np.array_equal(found, expected)


def test_missing_points_and_flat_lassos_select_nothing():
    x, y = np.array([np.nan, 0.5, 0.5, np.inf]), np.array([0.5, np.nan, 0.5, 0.5])
    assert inside(x, y, [0, 1, 1, 0], [0, 0, 1, 1]).tolist() == [False, False, True, False]
    assert not inside(x, y, [0, 1, 2], [0.5, 0.5, 0.5]).any()

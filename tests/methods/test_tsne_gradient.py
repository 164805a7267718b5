import numpy as np
from numpy.testing import assert_allclose
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.tsne import kl_divergence_bh

from explorer.methods.tsne_gradient import exact_gradient


def test_the_gradient_is_opentsnes_with_no_approximation():
    points = np.random.default_rng(0).normal(size=(200, 5))
    affinities, layout = PerplexityBasedNN(points, 10).P, 5 * points[:, :2]
    expected = kl_divergence_bh(layout, affinities, dof=1, bh_params={"theta": 1e-6})[1]
    assert_allclose(exact_gradient(layout, affinities)[1], expected, atol=1e-8)

"""The only test that imports umap-learn, which takes minutes on a fresh install."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness

from explorer.methods import mapping, umap
from explorer.methods.metrics import Space


@pytest.mark.filterwarnings("ignore")
def test_the_graph_is_umap_learns_and_the_map_is_as_good():
    from umap import UMAP

    points = load_digits().data[:800]
    space = Space.of(points, "euclidean")
    start = mapping.start(points, space, 0)
    indices, distances = space.metric.neighbours(points, 14)
    with_self = np.c_[np.arange(800), indices], np.c_[np.zeros(800), distances].astype(np.float32)
    peer = UMAP(
        random_state=0, init=start, precomputed_knn=with_self, force_approximation_algorithm=True
    ).fit(points)
    assert_allclose(
        umap.fuzzy_graph(indices, distances).toarray(), peer.graph_.toarray(), atol=3e-3
    )
    assert_allclose(umap.similarity_curve(0.1), (peer._a, peer._b), rtol=1e-4)
    ours = trustworthiness(points, umap.embed(indices, distances, start, 0.1))
    assert ours > trustworthiness(points, peer.embedding_) - 0.005

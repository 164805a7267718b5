"""The maps' own kernels beside the libraries', on 1,797 handwritten digits. Takes minutes."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import numpy as np
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness

import explorer
from benchmarks.measuring import Figure, seconds

_DIGITS = "from sklearn.datasets import load_digits; x = load_digits(as_frame=True).data; "
_OURS = _DIGITS + "import explorer; explorer.run('umap', x, features=list(x), scaling='none')"
_PEER = _DIGITS + "import umap; umap.UMAP(random_state=0).fit(x)"


def _first_and_second_use(script: str) -> tuple[float, float]:
    """Seconds for a new process with nothing compiled, and for the next one."""
    with tempfile.TemporaryDirectory() as cache:

        def run() -> None:
            command = [sys.executable, "-W", "ignore", "-c", script]
            subprocess.run(command, env={**os.environ, "NUMBA_CACHE_DIR": cache}, check=True)

        return seconds(run, repeats=1, warm=False), seconds(run, repeats=1, warm=False)


def _tsne() -> Iterator[Figure]:
    from openTSNE import TSNE

    digits = load_digits(as_frame=True).data
    maps: dict[str, np.ndarray] = {}

    def ours() -> None:
        maps["ours"] = explorer.run("tsne", digits, features=list(digits), scaling="none").columns

    def peer() -> None:
        maps["peer"] = np.asarray(TSNE(random_state=0).fit(digits.to_numpy()))

    times = seconds(ours, repeats=1), seconds(peer, repeats=1, warm=False)
    yield Figure("t-SNE", *times, "openTSNE", at_most=1.1)
    trust = [trustworthiness(digits, maps[who], n_neighbors=10) for who in ("ours", "peer")]
    yield Figure("t-SNE trustworthiness", *trust, "openTSNE", at_least=0.995, unit="")


def measure() -> Iterator[Figure]:
    yield from _tsne()
    ours, peer = _first_and_second_use(_OURS), _first_and_second_use(_PEER)
    yield Figure("UMAP, first use after installing", ours[0], peer[0], "umap-learn", at_most=0.2)
    yield Figure("UMAP, in a new process", ours[1], peer[1], "umap-learn", at_most=1)

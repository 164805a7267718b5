"""The two rivals of the learning queue. Each returns the rows it showed to a simulated scorer."""

import warnings

import numpy as np
from coniferest.isoforest import IsolationForest
from coniferest.label import Label
from coniferest.pineforest import PineForest
from scipy.stats import norm
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

_OPENING = 10  # objects that Protege shows before it first fits
_REFIT = 5  # labels between fits of its kernel's parameters


def pine_step(forest: PineForest, values: np.ndarray, wanted: np.ndarray, shown: list[int]) -> int:
    labels = np.where(wanted[shown], Label.ANOMALY, Label.REGULAR)
    forest.fit_known(values, values[shown], labels)
    return _best(-forest.score_samples(values), shown)


def pine_forest(values: np.ndarray, wanted: np.ndarray, seed: int, looks: int) -> list[int]:
    forest = PineForest(random_seed=seed, n_jobs=1)
    shown: list[int] = []
    while len(shown) < looks:
        shown.append(pine_step(forest, values, wanted, shown))
    return shown


def protege(values: np.ndarray, wanted: np.ndarray, seed: int, looks: int) -> list[int]:
    """A Gaussian process over principal components, queried by expected improvement."""
    points = PCA(0.95, svd_solver="covariance_eigh").fit_transform(values)
    ordinary = IsolationForest(random_seed=seed, n_jobs=1).fit(values).score_samples(values)
    shown = np.argsort(ordinary)[:_OPENING].tolist()
    kernel = Matern() + WhiteKernel()
    while len(shown) < looks:
        scores = 5.0 * wanted[shown]
        # Fitted to equal scores, the kernel would flatten and the search would stall.
        if len(shown) % _REFIT or not scores.std():
            process = GaussianProcessRegressor(kernel, optimizer=None)
        else:
            process = GaussianProcessRegressor(Matern() + WhiteKernel())
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            kernel = process.fit(points[shown], scores).kernel_
        mean, spread = process.predict(points, return_std=True)
        z = (mean - scores.max()) / spread
        shown.append(_best(spread * (z * norm.cdf(z) + norm.pdf(z)), shown))
    return shown


def _best(merit: np.ndarray, shown: list[int]) -> int:
    merit[shown] = -np.inf
    return int(merit.argmax())

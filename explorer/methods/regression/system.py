"""A weighted least-squares problem of any length, reduced to a small triangle and solved.

The triangle R of [1, basis(x), y] / σ = QR gives the same χ² as the points for any weights.
The constant comes first, so the rest of R is the problem with the free intercept taken out.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.methods.regression.basis import Basis
from explorer.progress import Progress, silent

PENALTIES = ("none", "ridge", "lasso")
FOLDS = 5
_CELLS = 500_000
_PANEL = 16  # columns that the QR takes at a time


@dataclass(frozen=True, eq=False)
class Curve:
    """y = intercept + basis(x)·weights."""

    basis: Basis
    intercept: float
    weights: np.ndarray
    chi2: float
    terms: float  # the effective number of weights, the intercept aside
    exact: bool = True  # false if rounding kept the Lasso from its minimum
    root: np.ndarray | None = None  # B, where BBᵀ is the covariance of intercept and weights

    def __call__(self, x: np.ndarray, progress: Progress = silent) -> np.ndarray:
        y, step = np.empty(len(x)), _CELLS // self.basis.count
        for start in range(0, len(x), step):
            progress(start / len(x), "Applying the fit")
            # BLAS rounds a row differently by its position, and equal rows must stay equal.
            design = self.basis(x[start : start + step])
            y[start : start + step] = np.einsum("ij,j->i", design, self.weights)
        return y + self.intercept

    def error(self, x: np.ndarray) -> np.ndarray | None:
        """The curve's 1σ uncertainty: for ridge that of the posterior; the Lasso has none."""
        if self.root is None:
            return None
        return np.linalg.norm(self.root[0] + self.basis(x) @ self.root[1:], axis=1)


@dataclass(frozen=True, eq=False)
class System:
    basis: Basis
    triangle: np.ndarray  # (count + 2, count + 2)
    size: int  # points
    level: float  # taken from y beforehand, so that a large offset costs no digits

    @classmethod
    def joined(cls, parts: "list[System]") -> "System":
        triangle = _triangle(np.vstack([part.triangle for part in parts]))
        return cls(parts[0].basis, triangle, sum(part.size for part in parts), parts[0].level)

    @property
    def design(self) -> np.ndarray:
        return self.triangle[1:-1, 1:-1]

    @property
    def target(self) -> np.ndarray:
        return self.triangle[1:-1, -1]

    @cached_property
    def svd(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Uᵀy, the singular values with those lost in rounding set to zero, and Vᵀ."""
        u, singular, vt = np.linalg.svd(self.design)
        rounding = np.finfo(float).eps * len(self.triangle) * np.linalg.norm(self.triangle[:, 1:-1])
        return self.target @ u, np.where(singular > rounding, singular, 0), vt

    def path(self, penalty: str, strengths: np.ndarray) -> tuple[np.ndarray, bool]:
        """For each λ, a row of the intercept less `level` and the weights; and if all are exact."""
        if penalty == "lasso":
            from explorer.methods.regression.lars import lasso_path

            weights, exact = lasso_path(self.design, self.target, strengths)
        else:
            projected, singular, vt = self.svd
            gain = singular * _inverse(singular**2 + strengths[:, None])
            weights, exact = (gain * projected) @ vt, True
        top = self.triangle[0]
        return np.column_stack([(top[-1] - weights @ top[1:-1]) / top[0], weights]), exact

    def chi2(self, path: np.ndarray) -> np.ndarray:
        return np.square(path @ self.triangle[:, :-1].T - self.triangle[:, -1]).sum(axis=1)

    def solve(self, penalty: str, strength: float = 0.0) -> Curve:
        """Minimise χ², χ² + λ‖θ‖² or χ² + λ‖θ‖₁."""
        if penalty == "none" or not strength:
            penalty, strength = "none", 0.0
        path, exact = self.path(penalty, np.array([float(strength)]))
        fit = self.basis, float(path[0, 0] + self.level), path[0, 1:], float(self.chi2(path)[0])
        if penalty == "lasso":
            return Curve(*fit, int(np.count_nonzero(path[0, 1:])), exact)
        _, singular, vt = self.svd
        variance, top = _inverse(singular**2 + strength), self.triangle[0]
        root = np.zeros((len(top) - 1,) * 2)
        root[1:, 1:] = vt.T * np.sqrt(variance)
        root[0] = np.append(1, -top[1:-1] @ root[1:, 1:]) / top[0]
        return Curve(*fit, float(singular**2 @ variance), root=root)


def folded(
    basis: Basis,
    x: np.ndarray,
    y: np.ndarray,
    error: np.ndarray,
    fold: np.ndarray,
    progress: Progress = silent,
) -> list[System]:
    """A system for the points of each fold that has any. `System.joined` makes the whole."""
    level, width = float(y[error.argmin()]), basis.count + 2
    systems, step = [], _CELLS // width
    for number in range(FOLDS):
        rows, triangle = np.flatnonzero(fold == number), np.empty((0, width))
        for start in range(0, len(rows), step):
            progress((number + start / len(rows)) / FOLDS, "Fitting")
            part = rows[start : start + step]
            block = np.column_stack([np.ones(len(part)), basis(x[part]), y[part] - level])
            triangle = _triangle(np.vstack([triangle, block / error[part, None]]))
        if len(rows):
            systems.append(System(basis, triangle, len(rows), level))
    return systems


def _triangle(matrix: np.ndarray) -> np.ndarray:
    from scipy.linalg.lapack import dgeqrt  # three times as fast as NumPy's QR on these shapes

    triangle = np.triu(dgeqrt(min(_PANEL, *matrix.shape), matrix)[0][: matrix.shape[1]])
    return np.pad(triangle, ((0, matrix.shape[1] - len(triangle)), (0, 0)))


def _inverse(values: np.ndarray) -> np.ndarray:
    return 1 / np.where(values > 0, values, np.inf)

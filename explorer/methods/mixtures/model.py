"""A mixture of Gaussians, and the noisy observations that it is fitted to."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: np.ndarray  # (k,) summing to 1
    means: np.ndarray  # (k, d)
    covariances: np.ndarray  # (k, d, d)

    @property
    def parameter_count(self) -> int:
        count, d = self.means.shape
        return count * (1 + d + d * (d + 1) // 2) - 1

    def mapped(self, offset: np.ndarray, factor: np.ndarray) -> "Mixture":
        """The distribution of offset + factor * v."""
        covariances = self.covariances * np.outer(factor, factor)
        return Mixture(self.weights, offset + factor * self.means, covariances)

    def take(self, components: np.ndarray) -> "Mixture":
        weights = self.weights[components]
        return Mixture(
            weights / weights.sum(), self.means[components], self.covariances[components]
        )

    def sample(self, count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """(count, d) points, and the component that each came from."""
        rng = np.random.default_rng(seed)
        points = rng.normal(size=(count, self.means.shape[1]))
        component = rng.choice(len(self.weights), count, p=self.weights)
        for k, root in enumerate(np.linalg.cholesky(self.covariances)):
            points[component == k] = self.means[k] + points[component == k] @ root.T
        return points, component

    def entropy(self, seen: np.ndarray) -> np.ndarray:
        """(p,) the mean of -ln density over the dimensions in each row of the (p, d) mask.

        It is exact for components that do not overlap, and otherwise an upper bound.
        """
        both, unit = seen[:, :, None] & seen[:, None, :], np.eye(seen.shape[1])
        total = np.zeros(len(seen))
        for weight, covariance in zip(self.weights, self.covariances, strict=True):
            volume = np.linalg.slogdet(np.where(both, 2 * np.pi * np.e * covariance, unit))[1]
            total += weight * (volume / 2 - np.log(weight))
        return total


@dataclass(frozen=True, eq=False)
class Observations:
    """x = Rv + ε, where v comes from the mixture and ε has covariance S."""

    values: np.ndarray  # (n, m) x; NaN takes that row out of R
    noise: np.ndarray | None = None  # (n, m, m) S; None for exact values
    projections: np.ndarray | None = None  # (n, m, d) R, of any rank; None for the identity

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray | slice) -> "Observations":
        noise, projections = (a if a is None else a[rows] for a in (self.noise, self.projections))
        return Observations(self.values[rows], noise, projections)


def ellipses(means: np.ndarray, covariances: np.ndarray, sigmas: float = 2) -> np.ndarray:
    """(k, 2, 49) outlines of two-dimensional Gaussians, this many σ from their means."""
    spread = np.sqrt(np.maximum(np.einsum("kii->ki", covariances), 0))
    area = spread.prod(axis=1)
    lag = np.arccos(np.clip(covariances[:, 0, 1] / np.where(area > 0, area, 1), -1, 1))
    phase = np.linspace(0, 2 * np.pi, 49) + np.multiply.outer(lag, [-0.5, 0.5])[..., None]
    return means[..., None] + sigmas * spread[..., None] * np.cos(phase)

"""The two halves of an EM step, and what a fitted mixture says of each point."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.methods.mixtures.blocks import Blocks, Units, pack
from explorer.methods.mixtures.kernel import LANES, expect
from explorer.methods.mixtures.model import Mixture, Observations

FLOOR = 1e-8  # the least variance in any direction, as a share of the data's own
_CONDITION = 1e-12  # and as a share of the component's greatest, which rounding can still resolve
_EMPTY = 1e-12  # a component with fewer members than this stays where it is


@dataclass(frozen=True, eq=False)
class Statistics:
    """All that the M-step needs. Those of separate parts of the data add."""

    sums: np.ndarray  # (k, d + 1, d + 1) Σq [[uuᵀ - RᵀT⁻¹R, u], [uᵀ, 1]]
    total: float  # of the log densities, in the data's units
    count: int

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(
            self.sums + other.sums, self.total + other.total, self.count + other.count
        )

    @property
    def log_likelihood(self) -> float:
        return self.total / self.count


class Scores(NamedTuple):
    log_density: np.ndarray  # (n,) of what was observed, errors included; NaN if nothing was
    responsibilities: np.ndarray  # (n, k)


def statistics(blocks: Blocks, mixture: Mixture) -> Statistics:
    """The E-step, for a mixture from which the blocks' units have been removed."""
    sums, log_density, _ = _expect(blocks, mixture, 1)
    real = blocks.real.ravel()
    total = np.einsum("i,i", log_density.ravel(), real) + blocks.offsets.sum()
    return Statistics(sums + np.tril(sums, -1).transpose(0, 2, 1), float(total), int(real.sum()))


def maximise(mixture: Mixture, found: Statistics) -> Mixture:
    """The M-step: m' = m + V⟨u⟩ and V' = V + V(⟨uuᵀ - RᵀT⁻¹R⟩ - ⟨u⟩⟨u⟩ᵀ)V."""
    members = np.maximum(found.sums[:, -1, -1], _EMPTY)
    mean, v = found.sums / members[:, None, None], mixture.covariances
    shift = v @ mean[:, :-1, -1:]
    covariances = v + v @ mean[:, :-1, :-1] @ v - shift * shift.transpose(0, 2, 1)
    return Mixture(members / members.sum(), mixture.means + shift[..., 0], floored(covariances))


def floored(covariances: np.ndarray) -> np.ndarray:
    """Raising only the eigenvalues below the floor is the best fit that keeps to it.

    So the likelihood still never falls, as it can when a constant is added to the diagonal.
    """
    variances, axes = np.linalg.eigh(covariances)
    variances = np.maximum(variances, np.maximum(FLOOR, _CONDITION * variances[:, -1:]))
    roots = axes * np.sqrt(variances)[:, None, :]
    return roots @ roots.transpose(0, 2, 1)


def score(observations: Observations, mixture: Mixture) -> Scores:
    """Apply a mixture, in the data's units, to any observations."""
    units, count = Units.around(mixture), len(observations)
    blocks = pack(observations, units)
    _, log_density, q = _expect(blocks, units.remove(mixture), len(blocks.values))
    log_density = np.where(blocks.real, log_density, np.nan).ravel()[:count] + blocks.offsets
    return Scores(log_density, q.transpose(0, 2, 1).reshape(-1, q.shape[1])[:count])


def denoise(observation: Observations, mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
    """The (d,) mean and (d, d) covariance of one object's true position, given what was seen."""
    units = Units.around(mixture)
    prior = units.remove(mixture)
    # From one point, the M-step gives each component's posterior and its probability.
    posterior = units.restore(maximise(prior, statistics(pack(observation, units), prior)))
    mean = posterior.weights @ posterior.means
    apart = posterior.means - mean
    spread = posterior.covariances + apart[:, :, None] * apart[:, None, :]
    return mean, np.einsum("k,kij->ij", posterior.weights, spread)


def _expect(blocks: Blocks, mixture: Mixture, kept: int) -> tuple[np.ndarray, ...]:
    count, d = mixture.means.shape
    found = (
        np.zeros((count, d + 1, d + 1)),
        np.empty(blocks.real.shape),
        np.empty((kept, count, LANES)),
    )
    data = blocks.values, blocks.seen, blocks.real, blocks.noise, blocks.projections
    model = map(np.ascontiguousarray, (mixture.weights, mixture.means, mixture.covariances))
    expect(*data, *model, (0,) * blocks.values.shape[1], (0,) * d, *found)
    return found

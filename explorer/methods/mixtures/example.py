"""A mock like that of VanderPlas et al. (2012), figure 2: a thin, curved locus, badly measured."""

from typing import NamedTuple

import numpy as np

from explorer.methods.mixtures.model import Observations


class Example(NamedTuple):
    truth: np.ndarray  # (n, 2)
    values: np.ndarray  # (n, 2)
    errors: np.ndarray  # (n, 2) 1σ

    @property
    def observations(self) -> Observations:
        return Observations(self.values, np.square(self.errors)[:, :, None] * np.eye(2))


def noisy_locus(count: int = 2000, noise: float = 1.0, seed: int = 0) -> Example:
    """`noise` multiplies the errors; for one seed, only their size changes with it."""
    rng = np.random.default_rng(seed)
    along = (1.4 + 2 * rng.random(count)) ** 2
    truth = np.column_stack([along, 0.1 * along**2])
    truth += (0.1 + 4 / truth[:, :1] ** 2) * rng.normal(size=(count, 2)) * [1, 1.5]
    errors = noise * (0.2 + 0.5 * rng.random((count, 2)))
    return Example(truth, truth + errors * rng.normal(size=(count, 2)), errors)

"""Putting one feature on a common scale."""

import numpy as np

SCALINGS = ("standard", "robust", "rank", "none")
_NORMAL_IQR = 1.3489795003921634


def rescale(values: np.ndarray, scaling: str) -> tuple[np.ndarray, float, float]:
    """(scaled, centre, scale) of a float64 column that varies and has NaN in its gaps.

    values = centre + scale * scaled, except for ranks, where centre and scale are NaN.
    """
    if scaling == "none":
        return values, 0.0, 1.0
    if scaling == "rank":
        return _ranks(values), np.nan, np.nan
    known = values[~np.isnan(values)]
    centre, scale = known.mean(), known.std()
    if scaling == "robust":
        low, centre, high = np.percentile(known, [25, 50, 75], overwrite_input=True)
        scale = robust_scale(low, high, scale)
    scaled = values - centre
    scaled /= scale
    return scaled, float(centre), float(scale)


def robust_scale(low: float, high: float, deviation: float) -> float:
    """From the quartiles; where most values are the same, there is no range between those."""
    return (high - low) / _NORMAL_IQR or deviation


def _ranks(values: np.ndarray) -> np.ndarray:
    """Mid-ranks between 0 and 1; equal values share one."""
    known = ~np.isnan(values)
    _, which, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    ranks = np.full(len(values), np.nan)
    ranks[known] = ((np.cumsum(counts) - counts / 2) / len(which))[which]
    return ranks

"""Periodograms on a grid, by nifty-ls, and the plain least squares that they must equal.

Power is 1 - χ²(f) / χ²₀, from 0 to 1. Each band has its own mean and Fourier series, and their
χ² add. The standard form fixes each mean at the weighted mean; the generalised form fits it
(Zechmeister & Kürster 2009).
"""

from collections.abc import Iterator

import numpy as np

from explorer.methods.periods.curve import Curve
from explorer.methods.periods.grid import Grid
from explorer.progress import Progress, silent

_PIECE = 2**20  # frequencies at a time, which bounds the memory and lets a job be cancelled


def periodogram(
    curve: Curve,
    grid: Grid,
    harmonics: int = 1,
    floating_mean: bool = True,
    progress: Progress = silent,
) -> np.ndarray:
    from nifty_ls import finufft, finufft_chi2

    curve = curve.for_harmonics(harmonics)
    transform = finufft.lombscargle if harmonics == 1 else finufft_chi2.lombscargle
    options: dict[str, int] = {"fit_mean": floating_mean}
    if harmonics > 1:  # a survey runs these on every core at once
        options |= {"nterms": harmonics, "nthreads": 1}
    power = np.zeros(grid.size)
    for piece, low in _pieces(grid, _PIECE // min(harmonics**3, 32), progress):
        for part, share in zip(curve.parts, band_shares(curve), strict=True):
            time, value, error = curve.time[part], curve.value[part], curve.variance[part] ** 0.5
            band = transform(time, value, low, grid.step, len(power[piece]), dy=error, **options)
            # Where the phases coincide the equations are singular, and nothing is explained.
            band[~((band >= 0) & (band <= 1 + 1e-6))] = 0
            power[piece] += share * band
    return power


def window(curve: Curve, grid: Grid, progress: Progress = silent) -> np.ndarray:
    """|Σ exp(2πi f t)|² / N²: the peaks that the sampling alone makes."""
    import finufft

    power = np.empty(grid.size)
    angle = 2 * np.pi * grid.step * curve.time
    for piece, low in _pieces(grid, _PIECE, progress):
        size = len(power[piece])
        centred = np.exp(2j * np.pi * (low + size // 2 * grid.step) * curve.time)
        sums = finufft.nufft1d1(angle, centred / len(angle), size, eps=1e-6, nthreads=1)
        power[piece] = sums.real**2 + sums.imag**2
    return power


def band_shares(curve: Curve) -> np.ndarray:
    """Each band's part of χ²₀."""
    totals = np.array([_centred(curve, part) @ _centred(curve, part) for part in curve.parts])
    return totals / totals.sum()


def direct_periodogram(
    curve: Curve, frequencies: np.ndarray, harmonics: int = 1, floating_mean: bool = True
) -> np.ndarray:
    """The slow reference: one weighted least-squares fit for each band and frequency."""
    curve = curve.for_harmonics(harmonics)
    explained, total = np.zeros(len(frequencies)), 0.0
    for part in curve.parts:
        target, weight = _centred(curve, part), curve.variance[part, None] ** -0.5
        total += target @ target
        for index, frequency in enumerate(frequencies):
            angle = 2 * np.pi * frequency * np.outer(curve.time[part], range(1, harmonics + 1))
            offset = np.ones((len(angle), int(floating_mean)))
            design = weight * np.hstack([np.cos(angle), np.sin(angle), offset])
            explained[index] += target @ design @ np.linalg.lstsq(design, target)[0]
    return explained / total


def _centred(curve: Curve, part: slice) -> np.ndarray:
    """Deviations from the weighted mean, in error bars."""
    value, weight = curve.value[part], 1 / curve.variance[part]
    return (value - weight @ value / weight.sum()) * np.sqrt(weight)


def _pieces(grid: Grid, most: int, progress: Progress) -> Iterator[tuple[slice, float]]:
    count = -(-grid.size // most)
    size = -(-grid.size // count)
    for start in range(0, grid.size, size):
        progress(start / grid.size)
        yield slice(start, start + size), grid.low + start * grid.step

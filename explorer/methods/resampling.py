"""Spectra onto one wavelength grid, conserving flux, and onto one scale."""

from collections.abc import Sequence

import numpy as np

LEAST_COVER = 0.5  # of a bin by good pixels; with less, the bin is a gap
BREAK = 4.0  # a step this many times its neighbour is a hole in the axis, not a wide pixel


def pixel_edges(centres: np.ndarray) -> np.ndarray:
    """The p + 1 edges of p ≥ 2 pixels, half way between their centres."""
    edges = np.empty(len(centres) + 1)
    np.add(centres[1:], centres[:-1], out=edges[1:-1])
    edges[0], edges[-1] = 3 * centres[0] - centres[1], 3 * centres[-1] - centres[-2]
    return edges / 2


def rebin(
    centres: Sequence[np.ndarray], flux: np.ndarray, error: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean flux density of n spectra in the bins between `edges` (p + 1,), and its error.

    `centres` holds each spectrum's rising wavelengths; `flux` and `error` hold all their pixels
    end to end, the flux NaN at bad ones. Both results are (n, p), and NaN in gaps. A pixel that
    is split between bins has its weight 1/σ² split too, so that the bins together claim no more
    information than the pixels had, and a χ² may treat them as independent.
    """
    width, position = _geometry(centres, edges)
    width = np.where(np.isfinite(flux), width, 0.0)
    pixel = np.minimum(position.astype(np.intp), len(flux) - 1).ravel()
    fraction = position.ravel() - pixel
    within_one = pixel[1:] == pixel[:-1]

    def integral(amount: np.ndarray) -> np.ndarray:
        # Each bin is summed apart: a running total would let one wild pixel spoil all later ones.
        amount = np.where(width > 0, amount, 0.0)
        total = np.add.reduceat(amount, pixel)
        total[:-1] *= ~within_one
        before = amount[pixel] * fraction
        total -= before
        total[:-1] += before[1:]
        return total.reshape(position.shape)[:, :-1]

    with np.errstate(invalid="ignore", over="ignore"):
        covered = integral(width)
        covered = np.where(covered >= LEAST_COVER * np.diff(edges), covered, np.nan)
        return integral(flux * width) / covered, np.sqrt(integral((error * width) ** 2)) / covered


def _geometry(centres: Sequence[np.ndarray], edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's width, and where each of `edges` falls, counted in pixels from the very first."""
    position = np.empty((len(centres), len(edges)))
    counts = np.arange(max(map(len, centres)) + 1.0)
    widths, start, last = [], 0, None
    for row, axis in enumerate(centres):
        if axis is not last:  # spectra that share an axis share this work
            own, last = pixel_edges(axis), axis
            width, local = own[1:] - own[:-1], np.interp(edges, own, counts[: len(own)])
        widths.append(width)
        np.add(local, start, out=position[row])
        start += len(axis)
    width = np.concatenate(widths)
    step = np.diff(np.concatenate(centres))
    beside_hole = (step[1:] > BREAK * step[:-1]) | (step[:-1] > BREAK * step[1:])
    beside_hole = np.concatenate([[False], beside_hole, [False]])
    ends = np.cumsum([len(axis) for axis in centres])[:-1]
    beside_hole[ends] = beside_hole[ends - 1] = False
    width[beside_hole] = 0
    return width, position


def typical_level(flux: np.ndarray) -> np.ndarray:
    """The mean |flux| of each row (n, p), leaving out gaps and its brightest 5% of pixels.

    Unlike a median, this stays well above zero where most of a spectrum is absorbed or noise.
    """
    ordered = np.sort(np.abs(flux), axis=1)
    kept = np.ceil(0.95 * np.isfinite(ordered).sum(axis=1))
    level = ordered.sum(axis=1, where=np.arange(flux.shape[1]) < kept[:, None])
    highest = np.fmax.reduce(ordered, axis=1)  # for bare emission lines on a continuum of zero
    return np.where(level > 0, level / np.maximum(kept, 1), highest)


def shared_range(starts: np.ndarray, ends: np.ndarray) -> tuple[float, float]:
    """The stretch about the best-covered wavelength that keeps 60% of the cover found there."""
    points = np.concatenate([starts, ends])
    order = np.argsort(points, kind="stable")
    points, cover = points[order], np.cumsum(np.where(order < len(starts), 1, -1))
    peak = int(np.argmax(cover * (np.diff(points, append=points[-1]) > 0)))
    thin = np.flatnonzero(cover < 0.6 * cover[peak])
    first = thin[thin < peak].max(initial=-1) + 1
    return float(points[first]), float(points[thin[thin > peak].min()])

"""Baluev's (2008) bound on the chance that white noise reaches a power anywhere in a range.

It holds for one harmonic in one band, so it is worked out for the best-sampled band alone.
"""

import math

import numpy as np

from explorer.methods.periods.curve import Curve


def false_alarm(curve: Curve, power: float, low: float, high: float) -> float:
    band = curve.first(1)
    count, weight = len(band.time), 1 / band.variance
    weight /= weight.sum()
    spread = weight @ (band.time - weight @ band.time) ** 2
    peaks = (high - low) * math.sqrt(4 * math.pi * spread)
    power = min(max(power, 0.0), 1.0)
    gamma = math.exp(math.lgamma((count - 1) / 2) - math.lgamma((count - 2) / 2))
    crossings = gamma * peaks * (1 - power) ** ((count - 4) / 2) * math.sqrt(power)
    single = (1 - power) ** ((count - 3) / 2)
    return -math.expm1(-crossings) + single * math.exp(-crossings)


def false_alarm_level(curve: Curve, probability: float, low: float, high: float) -> float:
    """The power that noise passes with this probability."""
    from scipy.optimize import brentq

    def excess(power: float) -> float:
        return false_alarm(curve, power, low, high) - probability

    return float(brentq(excess, 0, 1, xtol=1e-9)) if excess(1) < 0 else np.nan

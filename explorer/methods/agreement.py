"""How far a rerun agrees with a result, object by object."""

import numpy as np


def among_strangest(scores: np.ndarray, share: float) -> np.ndarray:
    """(n,) 1 within the highest `share` of scores, else 0. Ties at the edge split what is left."""
    known = ~np.isnan(scores)
    count = max(1, round(share * known.sum()))
    edge = np.partition(scores[known], -count)[-count]
    above, level = scores > edge, scores == edge
    return np.where(known, above + level * (count - above.sum()) / level.sum(), np.nan)


def kept_company(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(n,) the Jaccard index of each object's cluster `before` and its cluster `after`.

    It needs no matching of the clusters' numbers. An object in no cluster (-1) gets 1 if it is in
    none both times, and otherwise 0.
    """
    first, second = before.astype(np.int64) + 1, after.astype(np.int64) + 1
    _, pair, counts = np.unique(
        first * (second.max() + 1) + second, return_inverse=True, return_counts=True
    )
    both = counts[pair]
    jaccard = both / (np.bincount(first)[first] + np.bincount(second)[second] - both)
    return np.where((before < 0) | (after < 0), (before < 0) & (after < 0), jaccard)

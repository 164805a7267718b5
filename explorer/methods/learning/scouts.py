"""The search for kinds not yet seen: strange objects, far from all that have been looked at.

Four scouts take turns. Two go for whatever is farthest, and two for tight groups, since a kind
has several members and a glitch is usually alone.
"""

from dataclasses import dataclass

import numpy as np

from explorer.methods.learning.views import Views, distances

_STRANGEST = 2000
_OTHERS = 2000  # drawn from the rest of the stranger part
_STRANGER_PART = 0.4
_REFERENCE = 4000
_GROUP = 1 / 400  # of all objects: the size of group that is looked for
_SURROUNDINGS = 12  # times as many, to compare its density with
_BLOCK = 500


@dataclass(frozen=True)
class Territory:
    """The m objects that scouts choose from."""

    rows: np.ndarray  # (m,)
    points: tuple[np.ndarray, np.ndarray]  # their even and broad views
    appeal: np.ndarray  # (4, m) to each scout, before distance counts


def survey(
    views: Views, rarity: np.ndarray, crowd: np.ndarray, random: np.random.Generator
) -> Territory:
    """`rarity` is the (n,) rising share of objects that are stranger than each of `views`."""
    end = max(int(np.searchsorted(rarity, _STRANGER_PART)), _STRANGEST + _OTHERS)
    rows = np.arange(min(end, len(rarity)))
    rows = np.concatenate([rows[:_STRANGEST], random.permutation(rows[_STRANGEST:])[:_OTHERS]])
    even = views.even[:, rows]
    inner, outer = _radii(even, views.even[:, random.permutation(crowd)[:_REFERENCE]])
    strange = 1 / (rarity[rows] + 0.002)
    lone, tight = strange**0.15, outer / inner
    appeal = [lone * tight, lone, strange**0.4 * tight / inner**0.8, lone]
    return Territory(rows, (even, views.broad[:, rows]), np.array(appeal))


class Search:
    """Hands out one object after another, each far from those `seen` and those before it."""

    def __init__(
        self, territory: Territory, views: Views, seen: np.ndarray, welcome: np.ndarray
    ) -> None:
        """`welcome` weighs each object of the territory, and 0 rules one out."""
        self._territory, self._welcome = territory, welcome.copy()
        pairs = zip((views.even, views.broad), territory.points, strict=True)
        self._gaps = [distances(view[:, seen], points).min(axis=0) for view, points in pairs]

    def rule_out(self, row: int) -> None:
        self._welcome[self._territory.rows == row] = 0

    def pick(self, turn: int) -> int | None:
        scout = turn % len(self._territory.appeal)
        merit = self._gaps[scout == 1] * self._territory.appeal[scout] * self._welcome
        best = int(merit.argmax())
        if merit[best] <= 0:
            return None
        self._welcome[best] = 0
        for gap, points in zip(self._gaps, self._territory.points, strict=True):
            np.minimum(gap, distances(points[:, [best]], points)[0], out=gap)
        return int(self._territory.rows[best])


def _radii(points: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """(2, m) the distances within which each point has a group, and its surroundings."""
    size = reference.shape[1]
    near = max(4, int(size * _GROUP))
    ranks = np.minimum([near, near * _SURROUNDINGS], size - 1)
    blocks = (points[:, start : start + _BLOCK] for start in range(0, points.shape[1], _BLOCK))
    radii = np.vstack([np.sort(distances(block, reference))[:, ranks] for block in blocks])
    # Repeated rows have no radius at all, and would otherwise outbid everything.
    return np.maximum(radii, 0.1 * np.median(radii[:, 0]) + 1e-3).T

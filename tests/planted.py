"""Data made from known components."""

import numpy as np

from tests.tables import table


def mixtures(size=400, width=120, count=5, seed=0):
    """Sums of smooth positive shapes in random positive amounts: (values, amounts, shapes)."""
    random = np.random.default_rng(seed)
    place = np.linspace(0, 1, width)
    centres = random.uniform(0, 1, (count, 6, 1))
    shapes = np.exp(-0.5 * ((place - centres) / 0.015) ** 2).sum(axis=1)
    amounts = random.uniform(0, 1, (size, count)) * np.linspace(2, 1, count)
    return amounts @ shapes, amounts, shapes


def block_gaps(shape, share=0.3, seed=0):
    """True in one run of each row, which covers this share of it."""
    starts = np.random.default_rng(seed).integers(shape[1], size=(shape[0], 1))
    return (np.arange(shape[1]) - starts) % shape[1] < share * shape[1]


def with_errors(values, errors):
    names = [f"f{j}" for j in range(values.shape[1])]
    paired = {name: f"{name}_err" for name in names}
    columns = [*values.T, *np.broadcast_to(errors, values.shape).T]
    named = dict(zip([*names, *paired.values()], columns, strict=True))
    return table(named, features=tuple(names), errors=paired)


def worst_match(found, planted):
    """The lowest, over the planted rows, of the best correlation with a found one."""
    correlations = np.corrcoef(found, planted)[: len(found), len(found) :]
    return np.abs(correlations).max(axis=0).min()

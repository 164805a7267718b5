"""Extreme Deconvolution: an EM step beside pygmmis and astroML, SQUAREM, and the slider."""

import itertools
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.browser import latency, session
from benchmarks.measuring import Figure, seconds
from explorer.methods.mixtures.example import noisy_locus
from explorer.methods.mixtures.fitting import iterate, refine
from explorer.methods.mixtures.model import Mixture, Observations

_SAME = 1e-6  # to which pygmmis's first step must agree with ours, to be doing the same work


def clumps(size: int, d: int, count: int) -> Observations:
    """Overlapping clumps, with a full covariance for each point."""
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 2, (count, d))[rng.integers(count, size=size)]
    roots = rng.normal(0, 0.3, (size, d, d))
    scatter = rng.normal(size=(size, d)) + (roots @ rng.normal(size=(size, d, 1)))[..., 0]
    return Observations(truth + scatter, roots @ roots.transpose(0, 2, 1))


def pygmmis_step(data: Observations, start: Mixture, steps: int) -> float:
    """Seconds for a step with no cutoff, on all cores, its pool's start-up left out."""
    import pygmmis

    model, step, times, means = pygmmis.GMM(*start.means.shape), pygmmis._EMstep, [], []
    model.amp[:], model.mean[:], model.covar[:] = start.weights, start.means, start.covariances

    def timed(*arguments: object, **options: object) -> object:
        began = time.perf_counter()
        answer = step(*arguments, **options)
        times.append(time.perf_counter() - began)
        means.append(model.mean.copy())
        return answer

    pygmmis._EMstep = timed
    try:
        pygmmis.fit(model, data.values, data.noise, init_method="none", maxiter=steps, tol=0)
    finally:
        pygmmis._EMstep = step
    ours = next(itertools.islice(iterate(data, start), 1, None)).mixture
    np.testing.assert_allclose(means[0], ours.means, atol=_SAME)
    return float(np.median(times))


def astroml_step(data: Observations, start: Mixture) -> float:
    from astroML.density_estimation import XDGMM

    model = XDGMM(len(start.weights))
    model.alpha, model.mu, model.V = start.weights, start.means, start.covariances
    return seconds(lambda: model._EMstep(data.values, data.noise))


def step_figures() -> list[Figure]:
    figures = []
    cases = (noisy_locus().observations, 10, 40, 15), (clumps(100_000, 5, 16), 16, 100, 2)
    for data, count, gain, peer_steps in cases:
        size, d = data.values.shape
        name, steps = f"XD step, N = {size:,}, D = {d}, K = {count}", iterate(data, count)
        start = next(steps).mixture
        ours = seconds(steps.__next__, repeats=25)
        peer = pygmmis_step(data, start, peer_steps)
        figures.append(Figure(name, ours, peer, "pygmmis", at_most=1 / gain))
        if size <= 2000:  # beyond that astroML's arrays of N·K·D² fill the memory
            figures.append(Figure(name, ours, astroml_step(data, start), "astroML"))
    tracemalloc.start()
    next(steps)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    whole = size * count * d * d * 8
    memory = Figure(f"Memory of {name}", peak / 1e6, whole / 1e6, "N·K·D² array", 0.05, unit="MB")
    return [*figures, memory]


def acceleration() -> Figure:
    """E-steps to the same likelihood from the same start: the median of five examples."""
    pairs = []
    for seed in range(5):
        data = noisy_locus(seed=seed).observations
        plain = iterate(data, 10, seed)
        fit = refine(data, next(plain).mixture, max_iter=5000, tol=1e-5)
        capped = itertools.islice(plain, 20_000)
        behind = itertools.takewhile(lambda s, f=fit: s.log_likelihood < f.log_likelihood, capped)
        pairs.append((fit.iterations, 2 + sum(1 for _ in behind)))
    ours, peer = sorted(pairs, key=lambda pair: pair[0] / pair[1])[2]
    return Figure("Steps with SQUAREM", ours, peer, "plain EM", unit="steps")


def slider() -> list[Figure]:
    """Once the BIC curve is drawn, whose fits the slider reuses; each step is a first visit."""
    example = noisy_locus()
    names = ["x", "y", "x_err", "y_err"]
    table = pd.DataFrame(np.hstack([example.values, example.errors]), columns=names)
    figures = []
    with session() as run, tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "locus.csv", index=False)
        for plot in ("Deconvolved", "Plain mixture"):
            with run.app(path, workspace="density") as tab:
                tab.drawn("BIC", "counts", lambda data: len(data["x"]) == 16)
                tab.settle()
                tab.field("Components").focus()
                press = tab.page.keyboard.press
                taken = latency(tab, plot, "components", lambda _, p=press: p("ArrowRight"), 9)
                figures.append(run.figure(f"Component slider to {plot}", taken, 3))
    return figures


def measure() -> list[Figure]:
    return [*step_figures(), acceleration(), *slider()]

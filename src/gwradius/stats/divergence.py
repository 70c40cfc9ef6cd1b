"""How far apart two sets of samples are, and how much of that is sampling noise."""

from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from gwradius._support.types import Array
from gwradius.stats.smoothing import finite_rows, grid_between, grid_for, sample_size, smooth

_REPLICAS = 200


@dataclass(frozen=True)
class Divergence:
    """A Jensen-Shannon divergence in bits: 0 for equal distributions, 1 for disjoint ones."""

    bits: float
    noise: float
    """Its standard deviation under resampling of both sets."""
    floor: float
    """Two sets of these sizes from one distribution stay below this 95% of the time."""


def jensen_shannon(
    first: Array,
    second: Array,
    first_weights: Array | None = None,
    second_weights: Array | None = None,
    *,
    independent: float = np.inf,
) -> Divergence:
    """Give the divergence between two sets' Gaussian kernel estimates (Scott's bandwidths).

    NaN is left out, and a set that does not vary gives NaN. Samples count as independent,
    but those of the first set as no more than `independent` draws.
    """
    sets = [finite_rows(first, weights=first_weights), finite_rows(second, weights=second_weights)]
    if any(values.size < 2 for (values,), _ in sets):
        return Divergence(np.nan, np.nan, np.nan)
    sizes = [sample_size(values, weights) for (values,), weights in sets]
    sizes[0] = min(sizes[0], independent)
    own = [grid_for(v, w, factor=n**-0.2) for ((v,), w), n in zip(sets, sizes, strict=True)]
    if not all(grid.size for grid in own):
        return Divergence(np.nan, np.nan, np.nan)
    grid = grid_between(
        min(g.start for g in own), max(g.points[-1] for g in own), min(g.bandwidth for g in own)
    )
    histograms = [grid.histogram(values, weights) for (values,), weights in sets]
    histograms = [counts / counts.sum() for counts in histograms]
    rng = np.random.default_rng(0)

    def divergence(*counts: Array) -> Array:
        smoothed = [
            smooth(np.atleast_2d(c), (0, g.bandwidth / grid.step))
            for c, g in zip(counts, own, strict=True)
        ]
        p, q = (s / s.sum(axis=1, keepdims=True) for s in smoothed)
        middle = (p + q) / 2
        return np.asarray((rel_entr(p, middle) + rel_entr(q, middle)).sum(axis=1) / np.log(4))

    def replicas(*parents: Array) -> Array:
        draws = zip(sizes, parents, strict=True)
        return divergence(
            *(rng.multinomial(round(n), p, _REPLICAS).astype(float) for n, p in draws)
        )

    pooled = np.average(histograms, axis=0, weights=sizes)
    return Divergence(
        float(divergence(*histograms)[0]),
        float(replicas(*histograms).std()),
        float(np.quantile(replicas(pooled, pooled), 0.95)),
    )

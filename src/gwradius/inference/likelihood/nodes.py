"""The trend that the samples follow, and the points at which their masses are integrated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array
from gwradius.errors import GwradiusError
from gwradius.stats.intervals import effective_size, quantiles

FEWEST_SAMPLES = 100
_NARROW = 3.0
"""Samples this many standard deviations from zero do not feel that edge."""


@dataclass(frozen=True)
class Trend:
    """How the measured value moves with the masses and the fraction."""

    narrow: bool
    """Whether the samples lie well clear of zero."""
    shift: Array
    """The part that each sample owes to its masses; zero unless the samples are narrow."""
    tilt: float
    width: float
    """Standard deviation of the value about the trend."""
    covariates: Sequence[Array]
    """Standardised functions of the masses that the likelihood may depend on."""


@dataclass(frozen=True)
class Nodes:
    """Groups of samples with nearly the same masses."""

    of_row: NDArray[np.intp]
    row_weight: Array
    weight: Array
    """Both kinds of weight sum to 1."""
    size: float
    """The effective number of distinct samples."""

    def mean(self, values: Array) -> Array:
        """Give the mean of the samples' `values` in each node."""
        return np.bincount(self.of_row, self.row_weight * values) / self.weight

    def scatter(self, values: Array) -> Array:
        """Give the standard deviation of the samples' `values` in each node."""
        return np.sqrt(self.mean((values - self.mean(values)[self.of_row]) ** 2))

    def draw_rows(self, nodes: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.intp]:
        """Draw one sample from each of `nodes`."""
        order = np.argsort(self.of_row, kind="stable")
        target = np.cumsum(self.weight)[nodes] - self.weight[nodes] * rng.random(len(nodes))
        return order[np.searchsorted(np.cumsum(self.row_weight[order])[:-1], target)]


def spread(values: Array, weights: Array) -> float:
    """Give the standard deviation, for weights that sum to 1."""
    return float(np.sqrt(weights @ (values - weights @ values) ** 2))


def distinct_samples(value: Array, weights: Array) -> float:
    """Count the effective samples, repeats only once, and refuse too few."""
    size = 0.0
    if len(value):
        size = effective_size(np.bincount(np.unique(value, return_inverse=True)[1], weights))
    if size < FEWEST_SAMPLES:
        raise GwradiusError(
            f"its {len(value)} usable rows are worth {size:.0f} distinct samples, and estimating "
            f"a likelihood needs at least {FEWEST_SAMPLES}. Give a file with more samples."
        )
    return size


def fit_trend(
    value: Array, fraction: Array | None, masses: Sequence[Array], weights: Array
) -> Trend:
    """Regress the value on the fraction and on `masses`: quadratic in the first, else linear."""
    varied = [x for x in masses if spread(x, weights) > 1e-7]
    covariates = [(x - weights @ x) / spread(x, weights) for x in varied]
    if covariates:
        covariates.append((covariates[0] ** 2 - 1) / np.sqrt(2))
    lean = np.zeros(len(value)) if fraction is None else fraction - 0.5
    design = np.column_stack([lean, np.ones(len(value)), *covariates])
    weighted = design.T * weights
    slopes = np.linalg.lstsq(weighted @ design, weighted @ value, rcond=1e-10)[0]
    width = spread(value - design @ slopes, weights)
    if width < 1e-4 * abs(weights @ value):
        raise GwradiusError(
            "the samples lie on one curve, as when the equation of state was fixed, so they say "
            "nothing about other curves. Give samples in which it was left free."
        )
    if weights @ value < _NARROW * width:
        return Trend(False, np.zeros(len(value)), 0.0, spread(value, weights), covariates)
    return Trend(True, design[:, 1:] @ slopes[1:], float(slopes[0]), width, covariates)


def group_rows(axes: Sequence[tuple[Array, float, int]], weights: Array, size: float) -> Nodes:
    """Group samples in the cells of a grid.

    Each axis is (coordinate, cell width, most cells). Even cells, rather than equally full ones,
    resolve the tails, where a star curve may well cross the likelihood.
    """
    index = np.zeros(len(weights), dtype=np.intp)
    for coordinate, width, most in axes:
        low, high = quantiles(coordinate, [2 / size, 1 - 2 / size], weights)
        cells = int(np.clip(np.ceil((high - low) / width), 1, most))
        if cells > 1:
            place = np.clip((coordinate - low) / (high - low) * cells, 0, cells - 1)
            index = index * cells + place.astype(np.intp)
    of_row = (np.cumsum(np.bincount(index) > 0) - 1)[index]
    return Nodes(of_row, weights, np.bincount(of_row, weights).astype(float), size)

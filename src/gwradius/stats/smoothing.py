"""Gaussian kernel estimates on a grid, in one and two dimensions, that respect hard edges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from gwradius._support.types import Array
from gwradius.stats.intervals import effective_size, quantiles

_CELLS_PER_BANDWIDTH = 4
_MARGIN = 4
"""Bandwidths between the samples and the end of the grid."""
_MOST_CELLS = 640

_EDGE_SAMPLES = 12
"""This many samples within half a bandwidth of the outermost one make an edge; a tail has few."""


@dataclass(frozen=True)
class Grid:
    """Equally spaced points along one axis, with the kernel's width in the same unit."""

    start: float
    step: float
    size: int
    bandwidth: float

    @property
    def points(self) -> Array:
        return np.asarray(self.start + self.step * np.arange(self.size))

    @property
    def sigma(self) -> float:
        """The kernel's width in cells."""
        return self.bandwidth / self.step

    def position(self, values: Array) -> Array:
        """Give fractional indices; values off the grid, or NaN, go to just off its ends."""
        return np.asarray(np.fmin(np.fmax((values - self.start) / self.step, -1), self.size))

    def cells(self, values: Array) -> NDArray[np.intp]:
        """Give one more than the nearest index; 0 and ``size + 1`` collect what is off the grid."""
        return (self.position(values) + 1.5).astype(np.intp)

    def histogram(self, values: Array, weights: Array | None) -> Array:
        """Give the fraction of all the weight that is nearest to each point."""
        counts = np.bincount(self.cells(values), weights, self.size + 2)
        return np.asarray(counts[1:-1] / counts.sum())


def grid_between(low: float, high: float, bandwidth: float) -> Grid:
    """Give a grid with room for the kernel; the kernel widens if the grid could not resolve it."""
    bandwidth = max(bandwidth, (high - low) / _MOST_CELLS)
    span = high - low + 2 * _MARGIN * bandwidth
    size = min(int(span / bandwidth * _CELLS_PER_BANDWIDTH) + 2, _MOST_CELLS)
    return Grid(low - _MARGIN * bandwidth, span / (size - 1), size, bandwidth)


def grid_for(values: Array, weights: Array | None, *, factor: float, tail: float = 1e-3) -> Grid:
    """Lay a grid over all but a `tail` at each end. The bandwidth is `factor` sigmas.

    Where outliers inflate the standard deviation, the quartiles limit it. The bandwidth is zero,
    and the grid empty, if the values do not vary.
    """
    low, first, third, high = quantiles(values, [tail, 0.25, 0.75, 1 - tail], weights)
    if high - low <= 1e-13 * max(abs(low), abs(high)):
        return Grid(low, 0.0, 0, 0.0)
    centred = values - np.average(values, weights=weights)
    spread = float(np.sqrt(np.average(centred * centred, weights=weights)))
    return grid_between(low, high, factor * min(spread, 1.2 * (third - first) or spread))


def sample_size(values: Array, weights: Array | None) -> float:
    """Give the number of samples, or the effective number if they are weighted."""
    return float(values.size if weights is None else effective_size(weights))


def finite_rows(*columns: Array, weights: Array | None) -> tuple[list[Array], Array | None]:
    """Give the columns and weights, without the rows that have no weight or a value not finite."""
    keep = np.logical_and.reduce([np.isfinite(column) for column in columns])
    if weights is not None:
        keep &= weights > 0
    if keep.all():
        return list(columns), weights
    return [column[keep] for column in columns], None if weights is None else weights[keep]


def smooth(values: Array, sigma: ArrayLike) -> Array:
    """Convolve with a Gaussian whose width is given in cells; a width of 0 spares that axis."""
    return np.asarray(ndimage.gaussian_filter(values, sigma, mode="constant"))


def marginal(values: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """Give points and the density there, with Scott's bandwidth. NaN is left out.

    The estimate stops at a hard edge, where it keeps its height. Both arrays are empty if the
    values do not vary.
    """
    (values,), weights = finite_rows(np.asarray(values, dtype=float), weights=weights)
    if values.size < 2:
        return np.empty(0), np.empty(0)
    size = sample_size(values, weights)
    grid = grid_for(values, weights, factor=size**-0.2)
    if not grid.size:
        return np.empty(0), np.empty(0)
    low, high, near = values.min(), values.max(), grid.bandwidth / 2
    points = grid.points
    # Repeated rows can crowd the end of a tail, so an edge must also be a quarter as high as the
    # peak of a Gaussian.
    enough = max(_EDGE_SAMPLES / size, 0.05 * size**-0.2)
    if np.average(values < low + near, weights=weights) < enough:
        low = -np.inf
    if np.average(values > high - near, weights=weights) < enough:
        high = np.inf
    room = np.clip(np.minimum(points - low, high - points) / grid.step + 0.5, 0, 1)
    density = smooth(grid.histogram(values, weights), grid.sigma) / grid.step
    density /= np.maximum(1 - smooth(1 - room, grid.sigma), 0.1)
    shown = np.unique(np.clip(points, low, high))
    return shown, np.interp(shown, points, density)

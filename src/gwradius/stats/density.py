"""A kernel density estimate in two dimensions that follows curved clouds and stops at edges."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.polynomial.chebyshev import chebvander
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.spatial import QhullError

from gwradius._support.types import Array, Mask
from gwradius.errors import GwradiusError
from gwradius.stats.edges import Hull, convex_hull, edge_gain
from gwradius.stats.intervals import quantiles
from gwradius.stats.smoothing import Grid, grid_for, sample_size, smooth

_PILOT_IN_TAIL = 30
"""All samples are binned, but a draw from them fixes the grid, the edges and the levels. It has
this many in the omitted tail: 30,000 in all for a 90% region, which fixes levels to 0.3 points."""
_ENOUGH_FOR_A_SHEAR = 4000
_CHUNK = 2**16
_HIGHEST_DEGREE = 8
_SAMPLES_FOR_A_CURVE = 50


@dataclass(frozen=True, eq=False)
class Shear:
    """The shear (x, y) -> (x, y - f(x)), or the same with x and y swapped.

    A shear keeps areas, so densities and highest-density regions carry over unchanged.
    """

    curve: Chebyshev
    swapped: bool

    def flatten(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Give the position along the curve f, and the offset from it."""
        along, across = (y, x) if self.swapped else (x, y)
        with np.errstate(over="ignore", invalid="ignore"):
            return along, across - np.asarray(self.curve(along), dtype=float)

    def restore(self, ring: Array) -> Array:
        """Undo `flatten` on the rows of a ring, keeping its sense of rotation."""
        ring = np.column_stack([ring[:, 0], ring[:, 1] + self.curve(ring[:, 0])])
        return ring[::-1, ::-1] if self.swapped else ring


def fit_shear(x: Array, y: Array, weights: Array, size: float) -> Shear:
    """Fit a line to `size` effective samples, or a curve if that halves their scatter.

    With a line, a round kernel in the new coordinates is that of ``scipy.stats.gaussian_kde``.
    """
    degree = _HIGHEST_DEGREE if size >= _SAMPLES_FOR_A_CURVE else 1
    (gain, curve), (swapped_gain, swapped) = (
        _fit(x, y, weights, degree),
        _fit(y, x, weights, degree),
    )
    return Shear(swapped, True) if swapped_gain > 2 * gain else Shear(curve, False)


def _fit(along: Array, across: Array, weights: Array, highest: int) -> tuple[float, Chebyshev]:
    """Give the simplest good polynomial, and the factor by which it beats a line."""
    domain = (along.min(), along.max())
    basis = chebvander((2 * along - sum(domain)) / (domain[1] - domain[0]), highest)
    # One QR factorisation holds the least-squares fits of every degree, and their residuals.
    system = np.column_stack([basis, across]) * np.sqrt(weights)[:, None]
    factor = np.asarray(np.linalg.qr(system, mode="r"))
    scatter = np.sqrt(np.cumsum(factor[::-1, -1] ** 2))[::-1][1:] + np.finfo(float).tiny
    terms = 2
    if scatter[-1] < scatter[1] / 2:
        terms = 1 + int(np.argmax(scatter <= 1.05 * scatter[-1]))
    coefficients = np.linalg.lstsq(factor[:terms, :terms], factor[:terms, -1], rcond=None)[0]
    return scatter[1] / scatter[terms - 1], Chebyshev(coefficients, domain)


@dataclass(frozen=True, eq=False)
class Density:
    """Values on a grid along and across the samples' regression curve; zero outside their hull."""

    shear: Shear
    grids: tuple[Grid, Grid]
    values: Array
    hull: Hull

    def __call__(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Give the probability density at these points, and 0 at NaN."""
        x, y = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
        shape, x, y = x.shape, x.ravel(), y.ravel()
        heights = np.empty(x.size)
        for start in range(0, x.size, _CHUNK):
            part = slice(start, start + _CHUNK)
            found = _interpolate(self.values, self.grids, self.shear.flatten(x[part], y[part]))
            with np.errstate(invalid="ignore", over="ignore"):
                heights[part] = found * self.hull.contains(x[part], y[part])
        return heights.reshape(shape)

    def rings(self, height: float) -> list[Array]:
        """Give closed rings of (x, y) rows around the places where it exceeds `height`."""
        from contourpy import contour_generator

        along, across = self.grids
        generator = contour_generator(
            along.points, across.points, self.values.T, fill_type="OuterOffset"
        )
        rings = [
            self.hull.cut(self.shear.restore(ring))
            for points, offsets in zip(*generator.filled(height, np.inf), strict=True)
            for ring in np.split(points, offsets[1:-1])
        ]
        return [ring for ring in rings if len(ring) > 3]


def estimate_density(
    x: Array, y: Array, weights: Array | None, *, smoothing: float, tail: float
) -> tuple[Density, Array, Array | None]:
    """Estimate the density of finite samples, on a grid that may omit a `tail` on each side.

    Also returns the density at the samples, each left out in turn, with their weights. Those
    heights are distributed as they would be at fresh draws.
    """
    size = sample_size(x, weights)
    fractions = np.full(x.size, 1 / x.size) if weights is None else weights / weights.sum()
    pilot = round(_PILOT_IN_TAIL / min(tail, 1e-3))
    if x.size > pilot:
        rng = np.random.default_rng(0)
        steps = (np.arange(pilot) + rng.random(pilot)) / pilot
        rows = np.minimum(np.searchsorted(np.cumsum(fractions), steps), x.size - 1)
        px, py, own, weights = x[rows], y[rows], fractions[rows], None
    else:
        px, py, own = x, y, fractions
    near = np.flatnonzero(_bulk(px, weights) & _bulk(py, weights))
    if weights is None:
        near = near[:: max(near.size // _ENOUGH_FOR_A_SHEAR, 1)]
    if not (np.ptp(px[near]) > 0 and np.ptp(py[near]) > 0):
        raise _flat()
    shear = fit_shear(
        px[near], py[near], (np.ones(px.size) if weights is None else own)[near], size
    )
    flat = shear.flatten(px, py)
    factor = smoothing * size ** (-1 / 6)
    along, across = (grid_for(v, weights, factor=factor, tail=tail) for v in flat)
    if not along.size or across.bandwidth <= 1e-15 * np.abs(shear.curve.coef).max():
        raise _flat()
    grids = (along, across)
    counts = _histogram(x, y, fractions, shear, grids)
    cells = (along.position(flat[0]), across.position(flat[1]))
    try:
        hull = convex_hull(px, py, cells)
        gain = edge_gain(cells, weights, grids)
    except QhullError:
        raise _flat() from None
    values = gain * smooth(counts, (along.sigma, across.sigma)) / (along.step * across.step)
    kernel = own / (2 * np.pi * along.bandwidth * across.bandwidth)
    heights = _interpolate(values, grids, flat) - kernel * _interpolate(gain, grids, flat)
    heights[hull.corners] = 0  # Without itself, a corner is outside the hull.
    return Density(shear, grids, values, hull), heights / (1 - own), weights


def _flat() -> GwradiusError:
    return GwradiusError(
        "The samples lie on one line, so they have no two-dimensional region. "
        "One of the quantities is fixed, or set by the other: quote an interval instead."
    )


def _bulk(values: Array, weights: Array | None) -> Mask:
    """Select all but wild outliers, which would decide a least-squares fit alone."""
    low, high = quantiles(values, [0.02, 0.98], weights)
    return np.asarray((values >= low - 3 * (high - low)) & (values <= high + 3 * (high - low)))


def _histogram(
    x: Array, y: Array, fractions: Array, shear: Shear, grids: tuple[Grid, Grid]
) -> Array:
    along, across = grids
    counts = np.zeros((along.size + 2, across.size + 2))
    for start in range(0, x.size, _CHUNK):
        part = slice(start, start + _CHUNK)
        u, v = shear.flatten(x[part], y[part])
        cells = along.cells(u) * (across.size + 2) + across.cells(v)
        counts += np.bincount(cells, fractions[part], counts.size).reshape(counts.shape)
    return counts[1:-1, 1:-1]


def _interpolate(values: Array, grids: tuple[Grid, Grid], flat: tuple[Array, Array]) -> Array:
    positions = [grid.position(v) for grid, v in zip(grids, flat, strict=True)]
    return np.asarray(ndimage.map_coordinates(values, positions, order=1))

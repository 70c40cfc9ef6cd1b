"""How a kernel estimate ends where its samples do: convex hulls, and polygons cut by them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from gwradius._support.types import Array, Mask
from gwradius.stats.intervals import effective_size
from gwradius.stats.smoothing import Grid, smooth

_CROWD = 25
"""Effective samples within half a bandwidth of a hard edge. Chance lines up a dozen."""
_ABRUPT = 0.3
"""Of the samples within a bandwidth of a hard edge, half are within half of one; fewer than this
fraction are where the density falls steeply but smoothly."""
_FADE = 0.6
"""The width of a soft side, in bandwidths."""


def edge_gain(cells: tuple[Array, Array], weights: Array | None, grids: tuple[Grid, Grid]) -> Array:
    """Give the factor on a plain estimate at each grid point, for samples at these `cells`.

    At a hard edge, which samples crowd against, it restores the height lost with the kernels'
    other halves. At the other sides of their hull it fades to zero, so that contours turn away
    smoothly and are not cut into polygons.
    """
    (along, across), (u, v) = grids, cells
    sigma = np.array([along.sigma, across.sigma])
    rows, columns = np.ogrid[: along.size, : across.size]
    hard, soft = np.zeros((2, along.size, across.size))
    for a, b, c in convex_hull(u, v, cells).sides:
        depth = -(a * u + b * v + c) / np.hypot(*(sigma * (a, b)))
        beyond = hard if _is_hard(depth, u, weights) else soft
        np.maximum(beyond, (a * rows + b * columns + c) / np.hypot(a, b) + 0.5, out=beyond)
    hard, soft = np.minimum(hard, 1), np.minimum(soft, 1)
    inside, allowed = (smooth(part, _FADE * sigma) for part in ((1 - hard) * (1 - soft), 1 - hard))
    fade: Array = np.maximum(2 * inside / np.maximum(allowed, 1e-9) - 1, 0)
    return fade / np.maximum(1 - smooth(hard, sigma), 0.15) if hard.any() else fade


def _is_hard(depth: Array, u: Array, weights: Array | None) -> bool:
    """Tell whether samples crowd against a side, from which they lie `depth` bandwidths."""
    near = np.flatnonzero(depth < 1)
    near_weights, close = (
        np.ones(near.size) if weights is None else weights[near],
        depth[near] < 0.5,
    )
    if close.sum() < _CROWD or near_weights[close].sum() < _ABRUPT * near_weights.sum():
        return False
    rows = np.unique(u[near][close] + 1j * depth[near][close], return_inverse=True)[1]
    return effective_size(np.bincount(rows, near_weights[close])) >= _CROWD  # Repeats count once.


_ROUNDING = 1e-14
_MOST_SIDES = 40


@dataclass(frozen=True, eq=False)
class Hull:
    """A tight convex polygon around some points."""

    sides: Array
    """Rows (a, b, c), with a x + b y + c <= 0 inside."""
    corners: NDArray[np.intp]
    """Indices of the points at its corners."""

    def contains(self, x: Array, y: Array) -> Mask:
        """Tell which points lie inside or on it."""
        inside = np.ones(x.shape, dtype=bool)
        for a, b, c in self.sides:
            inside &= a * x + b * y <= _ROUNDING * (1 + abs(c)) - c
        return inside

    def cut(self, ring: Array) -> Array:
        """Give the part of a closed ring of (x, y) rows that lies inside; it may be empty."""
        for side in self.sides:
            height = ring @ side[:2] + side[2]
            outside = height > 0
            if not outside.any():
                continue
            crosses = outside[:-1] != outside[1:]
            part = height[:-1] / np.where(crosses, -np.diff(height), 1)
            crossings = ring[:-1] + part[:, None] * np.diff(ring, axis=0)
            ring = np.stack([ring[:-1], crossings], 1)[np.stack([~outside[:-1], crosses], 1)]
            ring = np.concatenate([ring, ring[:1]])
        return ring


def convex_hull(x: Array, y: Array, ruler: tuple[Array, Array]) -> Hull:
    """Give the hull of points that do not all lie on one line, whatever the units of the axes.

    Points along a curve are all corners, and the next one would fall outside. So only the bounding
    box and the longest sides are kept, with `ruler` as the points' coordinates for measuring.
    """
    low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
    found = ConvexHull((np.column_stack([x, y]) - low) / (high - low))
    lengths = np.hypot(*(np.diff(values[found.simplices]).ravel() for values in ruler))
    kept = np.argsort(lengths)[-_MOST_SIDES:]
    normals = found.equations[kept, :2] / (high - low)
    sides = np.column_stack([normals, found.equations[kept, 2] - normals @ low])
    box = np.column_stack([np.vstack([-np.eye(2), np.eye(2)]), np.concatenate([low, -high])])
    box /= np.tile(high - low, 2)[:, None]
    return Hull(np.vstack([sides, box]), np.unique(found.simplices[kept]))


def signed_area(ring: Array) -> float:
    """Give the area of a closed ring: positive if it runs anticlockwise."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2

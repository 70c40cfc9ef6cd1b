"""A change of coordinates that flattens a thin, curved posterior.

Loud mergers fix one number of a curve, its level in the plane of mass and Lambda, far better than
anything else. Among the prior's many coordinates the posterior is then a thin, curved sheet, which
ordinary steps leave at once.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gwradius._support.types import Array

Level = Callable[[Array], Array]
"""Gives the number that the data measure best at each point, or NaN. It must be cheap."""

_THIN = 4.0
"""A sheet is sheared if it is this many times thinner than its bends are deep."""
_NARROW = 0.3
"""A spread, in standard deviations of the prior."""
_MOST_ITERATIONS = 6
_TOLERANCE = 4.0
"""The miss, in widths of the sheet, from which one last secant step is trusted."""
_STEP_ERROR = 0.2
"""The fraction of that step by which the sheet is taken to be wider."""
_REACH = 4.0
"""How far the sheet is sought, in standard deviations of the prior."""
_TAILS = 2.0
"""Beyond this many widths the new coordinate grows as a logarithm, which gives heavy tails."""


@dataclass(frozen=True)
class Shear:
    """Replaces the coordinate along one direction by the distance from the sheet.

    On each line in that direction, secant steps find where the level takes its posterior median,
    and how fast it changes there. Place and width depend only on the line. So the change can be
    undone and its Jacobian is known, whether or not the steps converge, and sampling stays exact.
    """

    level: Level
    centre: Array
    direction: Array
    slope: float
    """How fast the level typically changes along the direction."""
    median: float
    width: float
    """The level's posterior median and standard deviation."""

    def flatten(self, points: Array) -> tuple[Array, Array]:
        """Give the points in the new coordinates, and ln of the Jacobian of `restore`."""
        along = (points - self.centre) @ self.direction
        place, scale = self._find_sheet(points)
        across = _TAILS * np.arcsinh((along - place) / (_TAILS * scale))
        return self._moved(points, across - along), np.log(scale * np.cosh(across / _TAILS))

    def restore(self, points: Array) -> tuple[Array, Array]:
        """Undo `flatten`, and give the same Jacobian."""
        across = (points - self.centre) @ self.direction
        place, scale = self._find_sheet(points)
        along = place + scale * _TAILS * np.sinh(across / _TAILS)
        return self._moved(points, along - across), np.log(scale * np.cosh(across / _TAILS))

    def _moved(self, points: Array, distance: Array) -> Array:
        return points + distance[:, None] * self.direction

    def _find_sheet(self, points: Array) -> tuple[Array, Array]:
        """Give the place of the sheet on the line through each point, and its width there."""
        start = self._moved(points, (self.centre - points) @ self.direction)
        place, move, miss = np.zeros((3, len(points)))
        slope = np.full(len(points), self.slope)
        low, high = np.full(len(points), -_REACH), np.full(len(points), _REACH)
        rows = np.arange(len(points))
        for iteration in range(_MOST_ITERATIONS):
            here = place[rows]
            found = np.nan_to_num(self.level(self._moved(start[rows], here)) - self.median)
            if iteration:
                secant = (found - miss[rows]) / move[rows]
                slope[rows] = np.clip(secant, self.slope / 20, self.slope * 20)
            low[rows] = np.where(found < 0, here, low[rows])
            high[rows] = np.where(found > 0, here, high[rows])
            goal = here - found / slope[rows]
            bracketed = (goal >= low[rows]) & (goal <= high[rows])
            goal = np.where(bracketed, goal, (low[rows] + high[rows]) / 2)
            place[rows], move[rows], miss[rows] = goal, goal - here, found
            is_far = np.abs(found) > _TOLERANCE * self.width
            rows = rows[is_far & (goal != here) & (np.abs(here) < 0.7 * _REACH)]
            if not len(rows):
                break
        return place, np.hypot(self.width / slope, _STEP_ERROR * move)


def fit_shear(points: Array, probes: Array, level: Level, discrete: int) -> Shear | None:
    """Fit a shear to equally weighted points, or give None if they need none.

    The `probes` fill the points' outline without keeping to the sheet. The first `discrete`
    coordinates pick among alternatives, so the direction leaves them alone.
    """
    centre, dimensions = points.mean(axis=0), points.shape[1]
    known = level(points[: len(probes)])
    if dimensions < discrete + 2 or np.isnan(known).all():
        return None
    low, median, high = np.nanquantile(known, [0.16, 0.5, 0.84])
    width = max((high - low) / 2, 1e-5)
    probed = level(probes)
    solved = ~np.isnan(probed)
    if solved.sum() < 3 * dimensions + 20:
        return None
    gradient, bends = _fit_plane(probes[solved, discrete:], probed[solved])
    slope = float(np.linalg.norm(gradient))
    if bends < _THIN * width or slope == 0:
        return None
    direction = np.append(np.zeros(discrete), gradient / slope)
    return Shear(level, centre, direction, slope, median, width)


def _fit_plane(points: Array, values: Array) -> tuple[Array, float]:
    """Give the gradient of the best plane through some values, and their scatter about it."""
    scores, lengths, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    effects = (values - values.mean()) @ scores
    scatter = float(np.std(values - scores @ effects))
    # Along an axis on which the points hardly spread, noise alone would give a steep slope.
    is_noise = (lengths < _NARROW * np.sqrt(len(points))) & (np.abs(effects) < 4 * scatter)
    return np.where(is_noise, 0, effects / lengths) @ axes, scatter

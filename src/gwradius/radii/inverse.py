"""The tidal deformability that a relation needs for a given mass and radius.

A fitted formula may turn over or pass through a pole far from its data. Its physical branch, at
each mass, is the stretch around Lambda = 300 on which the radius is finite and rises with Lambda,
down to the Buchdahl compactness. Only that branch is inverted.
"""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gwradius._support.checks import broadcast_numbers
from gwradius._support.types import Array
from gwradius.constants import BUCHDAHL_COMPACTNESS, DEFAULT_RELATION, SOLAR_MASS_KM
from gwradius.fit import Fit
from gwradius.radii.catalog import RelationLike, get_relation

Formula = Callable[[Any, Any], Any]

_LOG_TIDAL = np.linspace(math.log(1e-3), math.log(1e9), 1201)
_ANCHOR = int(np.searchsorted(_LOG_TIDAL, math.log(300)))
_SMALLEST = SOLAR_MASS_KM / BUCHDAHL_COMPACTNESS

# The table is uniform in ln(mass) and in ln(radius / mass).
_ROWS, _FIRST_ROW, _ROW_STEP = 128, math.log(0.4), 0.02
_CELLS, _FIRST_CELL, _CELL_STEP = 512, math.log(_SMALLEST), 0.006

_TOLERANCE = 1e-11
_BLOCK = 8192


def tidal_deformability(
    mass: ArrayLike, radius: ArrayLike, *, relation: RelationLike = DEFAULT_RELATION
) -> Any:
    """Give the Lambda of a star of known mass and radius: the inverse of `gwradius.radius`.

    Parameters
    ----------
    mass
        Source-frame mass in solar masses, or an astropy Quantity.
    radius
        Radius in km, or an astropy Quantity. It broadcasts against `mass`.
    relation
        A name from ``gwradius models``, or a file from ``gwradius train``.

    Returns
    -------
    float or ndarray
        The dimensionless Lambda. It is NaN where the relation has no such star: above the Buchdahl
        compactness of 4/9, or beyond the stretch on which its radius rises with Lambda.

    Examples
    --------
    >>> import gwradius as gr
    >>> round(gr.tidal_deformability(1.4, 12.188))
    400
    >>> from astropy import units
    >>> round(gr.tidal_deformability(1.4 * units.Msun, 12188 * units.m))
    400
    """
    inverse = inverse_of(get_relation(relation, edited=True))
    if isinstance(mass, float | int) and isinstance(radius, float | int):
        return inverse.solve_one(mass, radius)
    given = broadcast_numbers(mass=(mass, "Msun"), radius=(radius, "km"))
    masses, radii = np.broadcast_arrays(*given)
    result = inverse.solve(masses.ravel(), radii.ravel()).reshape(masses.shape)
    return result if result.ndim else float(result)


@lru_cache(maxsize=16)
def inverse_of(fit: Fit[Any]) -> "Inverse":
    """Give the inverse of a relation, tabulated once."""
    return Inverse(fit.function)


class Inverse:
    """Lambda(mass, radius) for any formula radius(mass, Lambda)."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        masses = np.exp(_FIRST_ROW + _ROW_STEP * np.arange(_ROWS))
        cells = _FIRST_CELL + _CELL_STEP * np.arange(_CELLS)
        self._table = np.full((_ROWS, _CELLS), np.nan)
        for row, curve in zip(self._table, self._branches(masses, _LOG_TIDAL), strict=True):
            on = np.isfinite(curve)
            if on.any():
                row[:] = np.interp(cells, curve[on], _LOG_TIDAL[on], np.nan, np.nan)

    @cached_property
    def _flat(self) -> list[float]:
        return list(self._table.ravel().tolist())

    def estimate(self, log_mass: float, log_ratio: float) -> float:
        """Look up ln(Lambda) at ln(mass) and ln(radius / mass), in plain floats.

        The radius that it gives back is good to 0.2 m for real stars. NaN off the table.
        """
        u, v = (log_mass - _FIRST_ROW) / _ROW_STEP, (log_ratio - _FIRST_CELL) / _CELL_STEP
        if not (0 <= u < _ROWS - 1 and 0 <= v < _CELLS - 1):
            return math.nan
        i, j = int(u), int(v)
        return float(_blend(self._flat, i * _CELLS + j, u - i, v - j))

    def estimates(self, log_mass: Array, log_ratio: Array) -> Array:
        """Do what `estimate` does, for arrays."""
        u, v = (log_mass - _FIRST_ROW) / _ROW_STEP, (log_ratio - _FIRST_CELL) / _CELL_STEP
        inside = (u >= 0) & (u < _ROWS - 1) & (v >= 0) & (v < _CELLS - 1)
        i, j = np.where(inside, u, 0).astype(int), np.where(inside, v, 0).astype(int)
        return np.where(inside, _blend(self._table.ravel(), i * _CELLS + j, u - i, v - j), np.nan)

    def solve(self, mass: Array, radius: Array) -> Array:
        """Solve for Lambda to machine precision, for one-dimensional arrays."""
        result = np.empty(len(mass))
        with np.errstate(all="ignore"):
            for start in range(0, len(mass), _BLOCK):
                block = slice(start, start + _BLOCK)
                result[block] = np.exp(self._solve_block(mass[block], radius[block]))
        return result

    def solve_one(self, mass: float, radius: float) -> float:
        """Solve for one star, without the cost of arrays where the table holds it."""
        if mass > 0 and radius > 0:
            target = math.log(radius / mass)
            guess = self.estimate(math.log(mass), target)
            with np.errstate(all="ignore"):
                root = float(self._polish(np.float64(mass), target, guess))
            if not math.isnan(root):
                return math.exp(root)
        return float(self.solve(np.array([mass], float), np.array([radius], float))[0])

    def _solve_block(self, mass: Array, radius: Array) -> Array:
        possible = (mass > 0) & (radius >= _SMALLEST * mass) & np.isfinite(radius)
        target = np.where(possible, np.log(radius / mass), np.nan)
        root = self._polish(mass, target, self.estimates(np.log(mass), target))
        missed = possible & np.isnan(root)
        if missed.any():
            root[missed] = self._bisect(mass[missed], target[missed])
        return root

    def _log_ratio(self, mass: Any, log_tidal: Any) -> Any:
        return np.log(self._formula(mass, np.exp(log_tidal)) / mass)

    def _polish(self, mass: Any, target: Any, guess: Any) -> Array:
        """Take Newton steps with the slope at the guess; NaN where they do not settle nearby."""
        value = self._log_ratio(mass, guess)
        slope = (self._log_ratio(mass, guess + 1e-6) - value) / 1e-6
        root = guess
        for _ in range(4):
            root = root - (value - target) / slope
            value = self._log_ratio(mass, root)
            if not (abs(value - target) > _TOLERANCE).any():
                break
        settled = (abs(value - target) <= _TOLERANCE) & (abs(root - guess) < 0.1) & (slope > 0)
        return np.where(settled, root, np.nan)

    def _bisect(self, mass: Array, target: Array) -> Array:
        """Search the branch itself: for its ends, and for masses beyond the table."""
        grid = _LOG_TIDAL[_ANCHOR % 8 :: 8]
        curves = self._branches(mass, grid)
        crossing = (curves[:, :-1] <= target[:, None]) & (target[:, None] <= curves[:, 1:])
        cell = crossing.argmax(axis=1)
        low, high = grid[cell], grid[cell + 1]
        for _ in range(40):
            middle = (low + high) / 2
            below = self._log_ratio(mass, middle) < target
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return np.where(crossing.any(axis=1), low, np.nan)

    def _branches(self, mass: Array, grid: Array) -> Array:
        """Give ln(radius / mass) on `grid`, a row for each mass; NaN off the physical branch."""
        anchor = int(np.searchsorted(grid, _LOG_TIDAL[_ANCHOR]))
        with np.errstate(all="ignore"):
            curves = self._log_ratio(*np.broadcast_arrays(mass[:, None], grid))
            rising = np.diff(curves) > 0
        on = np.empty(curves.shape, dtype=bool)
        on[:, anchor] = rising[:, anchor]
        on[:, anchor + 1 :] = np.logical_and.accumulate(rising[:, anchor:], axis=1)
        on[:, :anchor] = np.logical_and.accumulate(rising[:, anchor::-1], axis=1)[:, :0:-1]
        return np.where(on, curves, np.nan)


def _blend(table: Any, corner: Any, u: Any, v: Any) -> Any:
    near, far = table[corner], table[corner + _CELLS]
    near = near + v * (table[corner + 1] - near)
    far = far + v * (table[corner + _CELLS + 1] - far)
    return near + u * (far - near)

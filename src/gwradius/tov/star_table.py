"""Radius and Lambda of many curves on one grid of masses, to be read at many masses quickly."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array, Mask
from gwradius.tov.curve import Twin

if TYPE_CHECKING:
    from gwradius.tov.bank import Bank

Single = NDArray[np.float32]

_STEP = 0.01
"""The spacing in ln m. Reading between rows errs by about 1e-4 in Lambda on a smooth curve."""
_STEEPNESS = 6
"""Lambda times the mass to this power changes slowly, so that is what is interpolated."""


@dataclass(frozen=True, eq=False)
class StarTable:
    """Stars of many curves, in arrays of shape (branch, mass, curve). Reading needs only numpy.

    The first stable branch has one table, and any later ones share a second. Each repeats its end
    stars beyond its ends, so that no interpolation crosses from one to the other. Below a curve's
    lightest star there is NaN.
    """

    first_mass: float
    radius: Single
    scaled_lambda: Single
    first_end: Array
    """The mass at which each curve's first branch ends."""
    second_start: Array
    """The mass at which its second branch starts, or infinity."""
    max_mass: Array

    def __len__(self) -> int:
        return len(self.max_mass)

    @property
    def masses(self) -> Array:
        """The grid."""
        return np.asarray(self.first_mass * np.exp(_STEP * np.arange(self.radius.shape[1])))

    def radii(self, mass: Array, twin: Twin) -> Single:
        """Give radii in km, of shape (masses, curves). They are NaN where there is no star."""
        return self._read(self.radius, mass, twin, np.ones(len(mass)), np.nan)

    def lambdas(self, mass: Array, twin: Twin, factor: Array | float = 1.0) -> Single:
        """Give Lambda times a `factor` for each mass. It is 0 above the maximum mass."""
        return self._read(self.scaled_lambda, mass, twin, factor / mass**_STEEPNESS, 0.0)

    def on_curves(self, mass: Array, curve: Any, *, is_last: Any) -> tuple[Array, Array]:
        """Give the radius and Lambda of each mass on a curve of its own: NaN and 0 if too heavy.

        Where a curve has two stars of a mass, `is_last` picks the more compact.
        """
        row, upper = self._rows(mass)
        start = self.second_start[curve]
        switch = np.where(is_last, start, np.maximum(self.first_end[curve], start))
        branch = (mass > switch).astype(np.intp)
        radius, scaled = (
            values[branch, row, curve] * (1 - upper) + values[branch, row + 1, curve] * upper
            for values in (self.radius, self.scaled_lambda)
        )
        is_hole = mass > self.max_mass[curve]
        return np.where(is_hole, np.nan, radius), np.where(is_hole, 0, scaled / mass**_STEEPNESS)

    @property
    def heaviest_radius(self) -> Array:
        """The radius of each curve's heaviest star."""
        is_second = self.max_mass > self.first_end
        return np.where(is_second, self.radius[-1, -1], self.radius[0, -1]).astype(float)

    def has_twins(self, mass: Array) -> Mask:
        """Tell which curves have two stars at some mass within the range of these."""
        return np.asarray((self.second_start <= mass.max()) & (self.first_end >= mass.min()))

    def select(self, curves: Any) -> "StarTable":
        """Pick curves by indices, a mask or a slice."""
        tables = (values[:, :, curves] for values in (self.radius, self.scaled_lambda))
        ends = (values[curves] for values in (self.first_end, self.second_start, self.max_mass))
        return StarTable(self.first_mass, *(*tables, *ends))  # type: ignore[arg-type]

    def _rows(self, mass: Array) -> tuple[NDArray[np.intp], Array]:
        """Give the row below each mass, and how far the mass lies towards the next."""
        last = self.radius.shape[1] - 1
        place = np.clip(np.log(mass / self.first_mass) / _STEP, 0, last)
        row = np.minimum(place.astype(np.intp), last - 1)
        return row, place - row

    def _read(self, values: Single, mass: Array, twin: Twin, factor: Array, above: float) -> Single:
        row, part = self._rows(mass)
        upper = (part * factor).astype(np.float32)[:, None]
        lower = factor.astype(np.float32)[:, None] - upper

        def between(table: Single) -> Single:
            low, high = table[row], table[row + 1]
            low *= lower
            high *= upper
            low += high
            return np.asarray(low)

        found = between(values[0])
        switch = self.second_start
        if twin == "first":
            switch = np.maximum(self.first_end, switch)
        if len(curves := np.flatnonzero(switch < mass.max())):
            second = between(values[1][:, curves])
            found[:, curves] = np.where(mass[:, None] > switch[curves], second, found[:, curves])
        if mass.max() > self.max_mass.min():
            found[mass[:, None] > self.max_mass] = above
        return found

    @staticmethod
    def from_bank(bank: "Bank") -> "StarTable":
        """Tabulate a bank, from a row below its lightest star to one above its heaviest."""
        low, high = np.log([bank.mass.min(), bank.mass.max()]) / _STEP
        grid = np.exp(_STEP * np.arange(np.ceil(low) - 1, np.floor(high) + 2))
        starts, is_first = bank.offsets[:-1], bank.branch == 0
        first_end = np.maximum.reduceat(np.where(is_first, bank.mass, 0), starts)
        second_start = np.minimum.reduceat(np.where(is_first, np.inf, bank.mass), starts)

        twinned = np.flatnonzero(second_start < np.inf)
        stars = np.zeros((2, 2 if len(twinned) else 1, len(grid), len(bank)), np.float32)
        radius, tidal = bank.at_mass(np.minimum(grid, first_end[:, None]))
        stars[0, 0], stars[1, 0] = radius.T, tidal.T
        if len(twinned):
            masses = np.clip(grid, second_start[twinned, None], bank.max_mass[twinned, None])
            radius, tidal = bank.select(twinned).at_mass(masses, "last")
            stars[0, 1][:, twinned], stars[1, 1][:, twinned] = radius.T, tidal.T
        stars[1] *= (grid**_STEEPNESS).astype(np.float32)[:, None]
        return StarTable(float(grid[0]), stars[0], stars[1], first_end, second_start, bank.max_mass)

"""The matter behind star curves: pressure and energy density against baryon density."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gwradius._support.checks import in_unit
from gwradius._support.types import Array
from gwradius.errors import GwradiusError
from gwradius.tov.eos import Eos, baryon_density
from gwradius.tov.units import MEV_PER_FM3

SATURATION = 0.16
"""Nuclear saturation density in fm^-3."""

DENSITIES: Array = np.concatenate(
    [
        np.geomspace(1e-13, 1e-4, 22, endpoint=False),
        np.geomspace(1e-4, 0.06, 32, endpoint=False),
        np.geomspace(0.06, 2.0, 176, endpoint=False),
        np.geomspace(2.0, 4.0, 10),
    ]
)
"""The baryon densities, in fm^-3, at which matter is tabulated: every 2% in the core."""

_STIFF = 0.4
"""Where a power law between two points would take dp/de above this, a straight line is used."""
_LOG_DENSITIES = np.log(DENSITIES)
_LOG_MIDPOINTS = (_LOG_DENSITIES[1:] + _LOG_DENSITIES[:-1]) / 2


@dataclass(frozen=True, eq=False, repr=False)
class Matter:
    """Pressure and energy density in MeV/fm^3 at `DENSITIES`, with one row for each EOS.

    The energy density includes rest mass. Both are NaN beyond the ends of an EOS.
    """

    pressures: NDArray[np.float32]
    energy_densities: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.pressures)

    def __repr__(self) -> str:
        return f"<Matter of {len(self)} equations of state>"

    def pressure(self, density: ArrayLike) -> Array:
        """Interpolate the pressure, in MeV/fm^3, at baryon densities in fm^-3.

        The result has the shape ``(len(self), *density.shape)``, as do those of the next two.
        """
        return _power_law(self.pressures, density)

    def energy_density(self, density: ArrayLike) -> Array:
        """Interpolate the energy density, in MeV/fm^3, at baryon densities in fm^-3."""
        return _power_law(self.energy_densities, density)

    def sound_speed_squared(self, density: ArrayLike) -> Array:
        """Give dp/de, in units of c^2, at baryon densities in fm^-3. It is 0 within a jump."""
        left, fraction = _locate(density, _LOG_MIDPOINTS)
        low, high = (
            (self.pressures[:, i + 1] - self.pressures[:, i])
            / (self.energy_densities[:, i + 1] - self.energy_densities[:, i])
            for i in (left, left + 1)
        )
        return np.asarray(low + (high - low) * fraction)

    def at_pressure(self, pressure: Array, rows: Any) -> tuple[Array, Array]:
        """Find the baryon density and the energy density at pressures, each in the EOS of its row.

        At the pressure of a density jump, they are those of its lower side.
        """
        known = ~np.isnan(self.pressures)
        low, high = known.argmax(axis=1)[rows], len(DENSITIES) - 1 - known[:, ::-1].argmax(axis=1)
        high = high[rows]
        for _ in range(len(DENSITIES).bit_length()):
            middle = (low + high) // 2
            is_below = self.pressures[rows, middle] < pressure * (1 - 1e-5)
            is_open = high - low > 1
            low = np.where(is_open & is_below, middle, low)
            high = np.where(is_open & ~is_below, middle, high)
        p0, p1 = self.pressures[rows, low], self.pressures[rows, high]
        e0, e1 = self.energy_densities[rows, low], self.energy_densities[rows, high]
        with np.errstate(all="ignore"):
            fraction = np.log(pressure / p0) / np.log(p1 / p0)
            density = DENSITIES[low] * (DENSITIES[high] / DENSITIES[low]) ** fraction
            return density, e0 * (e1 / e0) ** fraction

    def select(self, rows: Any) -> "Matter":
        """Pick equations of state by indices, a mask or a slice."""
        return Matter(self.pressures[rows], self.energy_densities[rows])

    @staticmethod
    def concatenate(parts: Sequence["Matter"]) -> "Matter":
        """Put the rows of several tables one after another."""
        return Matter(
            np.concatenate([part.pressures for part in parts]),
            np.concatenate([part.energy_densities for part in parts]),
        )

    @staticmethod
    def from_eos(eos: Eos, density: Array | None = None) -> "Matter":
        """Tabulate a batch, given the baryon density at its points or else deriving that."""
        log_density = np.log(baryon_density(eos) if density is None else density)
        lower, fraction = _cells(log_density)
        low_p, high_p = eos.log_pressure.take(lower), eos.log_pressure.take(lower + 1)
        low_e, high_e = eos.energy.take(lower), eos.energy.take(lower + 1)
        rise = np.log(high_e / low_e)
        pressures = np.exp(low_p + (high_p - low_p) * fraction)
        energies = low_e * np.exp(rise * fraction)
        # In stiff matter the pressure is taken as linear in the energy density, so that the speed
        # of sound between two points never exceeds what the points themselves imply.
        first, last = np.exp(low_p), np.exp(high_p)
        is_stiff = (high_p - low_p) * last > _STIFF * rise * high_e
        with np.errstate(invalid="ignore", divide="ignore"):
            linear = first + (last - first) * (energies - low_e) / (high_e - low_e)
        pressures = np.where(is_stiff & (rise > 0), linear, pressures)
        return Matter(*np.array([pressures / MEV_PER_FM3, energies / MEV_PER_FM3], np.float32))


def _cells(log_density: Array) -> tuple[NDArray[np.intp], Array]:
    """Place `DENSITIES` among the rising points of each row.

    Gives the flat index of the point below each, and how far on it lies towards the next point.
    That is NaN beyond the ends of the row.
    """
    (rows, points), width = log_density.shape, len(DENSITIES) + 1
    row = np.arange(rows)[:, None]
    places = np.searchsorted(_LOG_DENSITIES, log_density) + width * row
    counts = np.bincount(places.ravel(), minlength=rows * width).reshape(rows, width)
    lower = np.clip(counts[:, :-1].cumsum(axis=1) - 1, 0, points - 2) + points * row
    low, high = log_density.take(lower), log_density.take(lower + 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        fraction = (_LOG_DENSITIES - low) / (high - low)
    return lower, np.where((fraction >= 0) & (fraction <= 1), fraction, np.nan)


def _locate(density: ArrayLike, nodes: Array) -> tuple[Any, Array]:
    """The node below each density, and how far on it lies towards the next; NaN off the grid."""
    density = np.asarray(in_unit(density, "fm-3", "The baryon density"), dtype=float)
    if np.any((density <= 0) | (density > 1e3)):
        raise GwradiusError(
            f"Baryon densities run from {density.min():g} to {density.max():g}. Give positive "
            f"numbers in fm^-3, in which saturation is {SATURATION}."
        )
    place = np.interp(np.log(density), nodes, np.arange(len(nodes)), np.nan, np.nan)
    left = np.minimum(np.nan_to_num(place).astype(int), len(nodes) - 2)
    return left, place - left


def _power_law(table: NDArray[np.float32], density: ArrayLike) -> Array:
    left, fraction = _locate(density, _LOG_DENSITIES)
    low, high = np.log(table[:, left], dtype=float), np.log(table[:, left + 1], dtype=float)
    return np.asarray(np.exp(low + (high - low) * fraction))

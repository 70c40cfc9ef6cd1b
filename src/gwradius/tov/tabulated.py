"""An equation of state given as rows of pressure and energy density."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gwradius._support.types import Array
from gwradius.tov.eos import LOG_STEP, Eos, baryon_density, column, join
from gwradius.tov.matter import Matter
from gwradius.tov.units import BARYON_AT_SURFACE, GRAM_PER_CM3

_SURFACE = 1e-9
"""p / e at which a self-bound star is taken to end; the layer left out is under 1 mm thick."""

_CRUST_SEGMENTS = 16
_CRUST_DEPTH = 32.0
"""The range of ln p below which a crust has less than a metre left."""


@dataclass(frozen=True, eq=False)
class Table:
    """Rows in km^-2, neither column falling. Two rows of one pressure are a density jump.

    Between rows the energy density is a power of the pressure. In a self-bound table, whose
    pressure falls to zero at finite density, it is linear in the pressure.
    """

    pressure: Array
    energy: Array
    density: Array | None = None
    """The baryon density in fm^-3, if the table states it. Otherwise it is derived."""

    @cached_property
    def surface_energy(self) -> float:
        """The energy density at zero pressure if the matter is self-bound, and 0 if not."""
        (p0, p1), (e0, e1) = self.pressure[:2], self.energy[:2]
        at_zero = e0 - p0 * (e1 - e0) / (p1 - p0) if p1 > p0 else 0.0
        return float(at_zero) if at_zero > max(0.9 * e0, 1.5e14 * GRAM_PER_CM3) else 0.0

    @cached_property
    def eos(self) -> Eos:
        """The table as the solver takes it, wide gaps between rows being subdivided."""
        pressure, energy = self.pressure, self.energy
        if self.surface_energy:
            inside = pressure > _SURFACE * self.surface_energy
            pressure = np.append(_SURFACE * self.surface_energy, pressure[inside])
            energy = np.append(self.surface_energy, energy[inside])
        x, y = np.log(pressure), np.log(energy)
        # The outermost layers add little to the radius, so their segments may be wider.
        slack = np.clip((0.003 * energy[1:] / pressure[1:]) ** 0.25, 1, 5)
        span = np.maximum(np.diff(x), 2 * np.diff(y) * (np.diff(x) > 0))
        points = 2 * np.maximum(np.ceil(span / (LOG_STEP * slack)), 1)
        marks = np.append(0, np.cumsum(points))
        every = np.arange(marks[-1] + 1)
        log_pressure = np.interp(every, marks, x)
        if not self.surface_energy:
            return Eos(log_pressure[None], np.exp(np.interp(every, marks, y))[None])
        linear = np.interp(np.exp(log_pressure), pressure, energy)
        linear[marks.astype(int)] = energy  # Both sides of a jump have one pressure.
        return Eos(log_pressure[None], linear[None])

    @cached_property
    def point_density(self) -> Array:
        """The baryon density in fm^-3 at the points of `eos`, true to any that the rows state."""
        derived = baryon_density(self.eos)[0]
        if self.density is None:
            return np.asarray(derived)
        stated = self.density > 0
        points, rows = np.log(self.eos.energy[0]), np.log(self.energy[stated])
        correction = np.log(self.density[stated]) - np.interp(rows, points, np.log(derived))
        return np.asarray(derived * np.exp(np.interp(points, rows, correction)))

    @cached_property
    def matter(self) -> Matter:
        """The table against baryon density."""
        return Matter.from_eos(self.eos, self.point_density[None])

    @cached_property
    def _log_density(self) -> Array:
        """ln of the baryon density in fm^-3 at the points of `eos`, from dn / n = de / (e + p)."""
        pressure, energy = np.exp(self.eos.log_pressure[0]), self.eos.energy[0]
        rate = energy / (energy + pressure)
        steps = np.diff(np.log(energy)) * (rate[1:] + rate[:-1]) / 2
        return np.asarray(np.log(energy[0] / BARYON_AT_SURFACE) + np.append(0, np.cumsum(steps)))

    def log_pressure_at(self, density: ArrayLike) -> Array:
        """ln p at baryon densities in fm^-3; NaN beyond the table."""
        known = self.eos.log_pressure[0]
        return np.asarray(np.interp(np.log(density), self._log_density, known, np.nan, np.nan))

    def below(self, log_pressure: ArrayLike) -> Eos:
        """The table cut off at each of these pressures: the crust under a batch of cores."""
        cut = column(log_pressure)
        x, energy = self.eos.log_pressure[0], self.eos.energy[0]
        edges = x[::2]
        # Segments below every cut are shared as they are, and only the rest are worked on.
        shared = max(int(np.searchsorted(edges, np.fmin.reduce(cut, None, initial=x[-1]))) - 1, 0)
        needed = int(np.searchsorted(edges, np.fmax.reduce(cut, None, initial=x[0]))) + 1
        part = slice(2 * shared, 2 * max(needed, shared + 2) - 1)
        ends = np.minimum(x[part][::2], cut)
        points = np.repeat(ends, 2, axis=1)[:, :-1]
        points[:, 1::2] = (ends[:, :-1] + ends[:, 1:]) / 2
        energies = np.exp(np.interp(points, x, np.log(energy)))
        whole = np.repeat(x[part][::2] < cut, 2, axis=1)[:, 1:]
        shape = (len(cut), 2 * shared + 1)
        return join(
            Eos(*(np.broadcast_to(values[: shape[1]], shape) for values in (x, energy))),
            Eos(np.where(whole, x[part], points), np.where(whole, energy[part], energies)),
        )

    def coarse_crust(self, density: float, rows: int) -> Eos:
        """The table up to a baryon density in fm^-3, in a few segments and repeated in `rows`.

        It is quicker to solve than `below`, and changes a radius by a few metres.
        """
        log_pressure, log_energy = self.eos.log_pressure[0], np.log(self.eos.energy[0])
        top = np.interp(np.log(density), np.log(self.point_density), log_pressure)
        # Segments are narrowest at the top, where the crust has most of its thickness.
        depth = min(top - log_pressure[0], _CRUST_DEPTH)
        ends = top - np.geomspace(depth + 3, 3, _CRUST_SEGMENTS + 1) + 3
        points = np.interp(np.arange(2 * len(ends) - 1) / 2, np.arange(len(ends)), ends)
        energy = np.exp(np.interp(points, log_pressure, log_energy))
        return Eos(*(np.broadcast_to(x, (rows, len(points))) for x in (points, energy)))

    def on_crust(self, crust: "Table") -> "Table":
        """This table under the rows of `crust` that lie below it in both columns."""
        lower = (crust.pressure < self.pressure[0]) & (crust.energy < self.energy[0])
        unstated = np.full(lower.sum(), np.nan)
        return Table(
            np.append(crust.pressure[lower], self.pressure),
            np.append(crust.energy[lower], self.energy),
            None if self.density is None else np.append(unstated, self.density),
        )

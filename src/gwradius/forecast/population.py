"""The true masses and spins of simulated mergers. Masses are in the source frame, in Msun."""

from dataclasses import dataclass

import numpy as np

from gwradius._support.types import Array, Mask
from gwradius.errors import GwradiusError, option
from gwradius.stats.masses import Masses

_CELLS = 4096


@dataclass(frozen=True)
class Population:
    """The distribution of all mergers, whether or not they are detected."""

    masses: Masses
    """Its `high` is already cut at the maximum mass of the EOS."""
    pairing: float
    """Two neutron stars follow p(m1) p(m2) (m2 / m1)^pairing, with m2 <= m1."""
    black_holes: float
    """The fraction of mergers in which the heavier body is a black hole."""
    bh_mass: tuple[float, float]
    bh_spin: tuple[float, float]
    """The hole's mass and aligned spin are flat in these ranges."""
    spin_spread: float
    """Two neutron stars share one aligned spin, which is Gaussian about 0 with this width."""

    def __post_init__(self) -> None:
        if self.black_holes and self.bh_mass[0] <= self.masses.low:
            raise GwradiusError(f"{option('bh_mass')} must start above the lightest star.")

    @property
    def heaviest(self) -> tuple[float, float]:
        """The greatest masses of the heavier and of the lighter body."""
        star = self.masses.high
        return (max(self.bh_mass[1], star) if self.black_holes else star), star

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Array, Array, Array, Mask]:
        """Draw the heavier mass, the lighter mass, the spin, and which have a black hole."""
        has_hole = rng.random(size) < self.black_holes
        heavy, light = np.empty(size), np.empty(size)
        edges, cumulative = self._cumulative()
        waiting = np.arange(size)
        while len(waiting):
            hole = has_hole[waiting]
            one, two = np.interp(rng.random((2, len(waiting))), cumulative, edges)
            hole_mass = rng.uniform(*self.bh_mass, len(waiting))
            heavy[waiting] = np.where(hole, hole_mass, np.maximum(one, two))
            light[waiting] = np.where(hole, two, np.minimum(one, two))
            ratio = light[waiting] / heavy[waiting]
            paired = rng.random(len(waiting)) < ratio**self.pairing
            waiting = waiting[~np.where(hole, ratio <= 1, paired)]
        hole_spin, star_spin = rng.uniform(*self.bh_spin, size), rng.standard_normal(size)
        spin = np.where(has_hole, hole_spin, self.spin_spread * star_spin)
        return heavy, light, spin, has_hole

    def _cumulative(self) -> tuple[Array, Array]:
        edges = np.linspace(self.masses.low, self.masses.high, _CELLS + 1)
        total = np.cumsum(self.masses.density((edges[1:] + edges[:-1]) / 2))
        if not total[-1] > 1e-12:
            raise GwradiusError(
                f"The population has almost no stars between {edges[0]:g} and {edges[-1]:.3g} "
                "Msun, where it or the EOS ends. Move its mean into that range."
            )
        return edges, np.append(0, total / total[-1])

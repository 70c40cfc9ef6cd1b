"""The stars of one equation of state."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gwradius._support.checks import in_unit
from gwradius._support.types import Array
from gwradius.errors import GwradiusError

Twin = Literal["first", "last"]
"""Which of two stable stars of one mass is meant: the less or the more compact."""

TWINS: tuple[Twin, ...] = ("first", "last")

UNSTABLE = -1


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """Stars in order of central density: mass in solar masses, radius in km."""

    mass: Array
    radius: Array
    k2: Array
    lambda_: Array
    branch: NDArray[np.int8]
    """0 on the first stable branch, 1 on a twin branch and so on; -1 for an unstable star."""
    name: str = ""
    notes: tuple[str, ...] = ()
    """What a user should know about how the curve was made."""

    def __repr__(self) -> str:
        return (
            f"<Curve {self.name or 'without a name'}: {len(self.mass)} stars, "
            f"maximum mass {self.max_mass:.3f} Msun, R(1.4) {self.radius_1p4:.2f} km>"
        )

    @property
    def max_mass(self) -> float:
        """The heaviest star on any branch."""
        return float(self.mass.max())

    @property
    def radius_1p4(self) -> float:
        """The radius at 1.4 solar masses, on the first branch that has such a star."""
        return float(self.at_mass(1.4)[0])

    @property
    def lambda_1p4(self) -> float:
        """The tidal deformability of that star."""
        return float(self.at_mass(1.4)[1])

    def stable(self) -> "Curve":
        """Leave out the unstable stars."""
        keep = self.branch != UNSTABLE
        names = ("mass", "radius", "k2", "lambda_", "branch")
        return replace(self, **{name: getattr(self, name)[keep] for name in names})

    def at_mass(self, mass: ArrayLike, twin: Twin = "first") -> tuple[Array, Array]:
        """Interpolate the radius and Lambda of stable stars; NaN where there is none."""
        masses = in_unit(mass, "Msun", "The mass")
        stable = self.stable()
        offsets = np.array([0, len(stable.mass)])
        radius, tidal = stars_at_mass(
            *(stable.mass, stable.radius, stable.lambda_, stable.branch, offsets),
            np.ravel(masses),
            twin,
        )
        return radius.reshape(np.shape(masses)), tidal.reshape(np.shape(masses))


def stars_at_mass(
    mass: Array,
    radius: Array,
    tidal: Array,
    branch: NDArray[np.int8],
    offsets: NDArray[np.int64],
    wanted: ArrayLike,
    twin: Twin,
) -> tuple[Array, Array]:
    """Interpolate curves held in flat arrays. Both results have the shape (curves, masses)."""
    from gwradius.tov.interpolation import interpolate

    if twin not in ("first", "last"):
        raise GwradiusError(f"twin is 'first' or 'last', not {twin!r}.")
    masses = np.array(in_unit(wanted, "Msun", "The mass"), dtype=float, ndmin=2, order="C")
    curves = len(offsets) - 1
    if masses.ndim != 2 or len(masses) not in (1, curves):
        raise GwradiusError(
            f"Masses of shape {masses.shape} do not suit {curves} curves: "
            "give one row for all curves, or one for each."
        )
    found = np.full((2, curves, masses.shape[1]), np.nan)
    mass, radius = np.ascontiguousarray(mass, float), np.ascontiguousarray(radius, float)
    interpolate(mass, radius, np.log(tidal), branch, offsets, masses, twin == "last", found)
    return found[0], np.exp(found[1], out=found[1])

"""Reading the equation of state of each row of an inference."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from gwradius._support.checks import in_unit
from gwradius._support.types import Array, Column
from gwradius.errors import GwradiusError
from gwradius.record import InferenceRecord

if TYPE_CHECKING:
    from gwradius.tov.bank import Bank
    from gwradius.tov.matter import Matter

EOS_INDEX = "eos_index"
"""The column that gives each row's place among the result's curves."""


class EosRows:
    """The methods that a result of `gwradius.infer` shares with each of its events.

    Each gives one row for each sample: of shape (samples,) for a number, and (samples, n) for n.
    """

    def inference_record(self) -> InferenceRecord:
        """Give what the result stores besides its samples."""
        raise NotImplementedError

    def _curves_and_rows(self) -> tuple["Bank", Column]:
        raise NotImplementedError

    @property
    def effective_size(self) -> float:
        """How many independent curves the inference is worth."""
        return self.inference_record().effective_size

    @property
    def log_evidence(self) -> float:
        """ln of the likelihood's mean over the EOS prior.

        It has an arbitrary constant, so compare it only between priors on the same data.
        """
        return self._evidence()[0]

    @property
    def log_evidence_error(self) -> float:
        """The sampling error of `log_evidence`."""
        return self._evidence()[1]

    def _evidence(self) -> tuple[float, float]:
        record = self.inference_record()
        if record.log_evidence is None or record.log_evidence_error is None:
            raise lacking("the evidence")
        return record.log_evidence, record.log_evidence_error

    def pressure(self, density: ArrayLike) -> Array:
        """Give the pressure in MeV/fm^3 at baryon densities in fm^-3; NaN beyond a table's end."""
        matter, rows = self._matter()
        return np.asarray(matter.pressure(density)[rows])

    def energy_density(self, density: ArrayLike) -> Array:
        """Give the energy density, with rest mass, in MeV/fm^3 at baryon densities in fm^-3."""
        matter, rows = self._matter()
        return np.asarray(matter.energy_density(density)[rows])

    def sound_speed_squared(self, density: ArrayLike) -> Array:
        """Give the squared speed of sound, in units of c^2, at baryon densities in fm^-3."""
        matter, rows = self._matter()
        return np.asarray(matter.sound_speed_squared(density)[rows])

    def radius(self, mass: ArrayLike, twin: Literal["first", "last"] = "first") -> Array:
        """Give the radius in km at masses in solar masses; NaN where a curve has no such star.

        Where a curve has two stars of one mass, "first" is the less compact.
        """
        return self._stars(mass, twin)[0]

    def tidal_deformability(
        self, mass: ArrayLike, twin: Literal["first", "last"] = "first"
    ) -> Array:
        """Give Lambda at masses in solar masses; NaN where a curve has no such star."""
        return self._stars(mass, twin)[1]

    def central_density(self, mass: ArrayLike, twin: Literal["first", "last"] = "first") -> Array:
        """Give the baryon density in fm^-3 at the centre of stars of these masses."""
        masses, (matter, rows) = _masses(mass), self._matter()
        pressure = self._curves_and_rows()[0].central_pressure_at(masses.ravel(), twin)
        density, _ = matter.at_pressure(pressure, np.arange(len(matter))[:, None])
        return np.asarray(density[rows].reshape(-1, *masses.shape))

    def _stars(self, mass: ArrayLike, twin: Literal["first", "last"]) -> list[Array]:
        masses, (curves, rows) = _masses(mass), self._curves_and_rows()
        found = curves.at_mass(masses.ravel(), twin)
        return [values[rows].reshape(len(rows), *masses.shape) for values in found]

    def _matter(self) -> tuple["Matter", Column]:
        curves, rows = self._curves_and_rows()
        if curves.matter is None:
            raise GwradiusError(
                f"The EOS prior {self.inference_record().eos_prior} is a set of star curves "
                "without their matter, so the result has none. Give tables of pressure, or a "
                "family."
            )
        return curves.matter, rows


def _masses(mass: ArrayLike) -> Array:
    masses = np.asarray(in_unit(mass, "Msun", "The mass"), dtype=float)
    if np.any((masses <= 0) | (masses > 1e3)):
        raise GwradiusError(f"Masses must be positive and in solar masses, not {mass!r}.")
    return masses


def lacking(what: str) -> GwradiusError:
    """Make the error for something that results of version 0.1 do not hold."""
    return GwradiusError(
        f"This result was saved by gwradius 0.1, which did not keep {what}. It has its columns, "
        "its Bayes factors and its mass-radius band. Run 'gwradius infer' again for the rest."
    )

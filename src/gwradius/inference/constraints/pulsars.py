"""Pulsars as constraints: measured masses, and X-ray samples of mass and radius."""

import numpy as np
from scipy.special import log_ndtr

from gwradius._support.checks import in_unit
from gwradius._support.types import Array
from gwradius.constants import HEAVIEST_NEUTRON_STAR
from gwradius.errors import GwradiusError, option
from gwradius.fit import Citation
from gwradius.inference.constraints.constraint import Constraint
from gwradius.tov.bank import Bank


def mass_and_error(keyword: str, pair: object, example: tuple[float, float]) -> tuple[float, float]:
    """Check that an option is a neutron star's mass and its 1-sigma error, in solar masses."""
    try:
        mass, error = (float(in_unit(x, "Msun", option(keyword))) for x in pair)  # type: ignore[attr-defined]
    except (TypeError, ValueError):
        mass = error = np.nan
    if not (0 < mass <= HEAVIEST_NEUTRON_STAR and 0 < error < mass):
        raise GwradiusError(
            f"{option(keyword)} takes pairs of mass and error in solar masses, the error being "
            f"positive and 1-sigma, such as {example[0]} and {example[1]}. It was given {pair!r}."
        )
    return mass, error


def pulsar_mass(
    mass: float, error: float, name: str = "", citations: tuple[Citation, ...] = ()
) -> Constraint:
    """Require curves to reach a Gaussian mass: L = Phi((M_max - mass) / error)."""

    def log_likelihood(bank: Bank) -> Array:
        return np.asarray(log_ndtr((bank.max_mass - mass) / error))

    name = f"{name or 'a pulsar'} of {mass:g} +- {error:g} Msun"
    return Constraint(name, log_likelihood, citations, lightest=mass, uses_matter=False)


def max_mass_limit(mass: float, error: float) -> Constraint:
    """Require curves to end below a Gaussian mass: L = Phi((mass - M_max) / error)."""

    def log_likelihood(bank: Bank) -> Array:
        return np.asarray(log_ndtr((mass - bank.max_mass) / error))

    name = f"a maximum mass below {mass:g} +- {error:g} Msun"
    return Constraint(name, log_likelihood, lightest=mass, uses_matter=False)

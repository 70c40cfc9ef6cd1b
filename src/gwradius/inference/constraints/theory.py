"""What theory says of the pressure: chiral effective field theory, and perturbative QCD."""

import numpy as np

from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option
from gwradius.inference.constraints import papers
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.constraints.stored import ChiralBand
from gwradius.tov.bank import Bank
from gwradius.tov.matter import SATURATION, Matter

_PENALTY = 6.0
"""The fall in ln L for a pressure that lies one width outside the band throughout."""
_BREAKDOWNS = SATURATION * (1 + (np.arange(16) + 0.5) / 16)
"""Densities at which chiral EFT may end: even from one to two times saturation."""

_MU_HIGH = 2.6
"""The chemical potential, in GeV, at which perturbative QCD is trusted."""
_SCALES = 2 ** (2 * (np.arange(256) + 0.5) / 256 - 1)
"""The renormalisation scale X, log-uniform from 1/2 to 2."""
_PER_FM3 = 1000 / 1.9732705**3


def _matter(bank: Bank, name: str) -> Matter:
    if bank.matter is None:
        raise GwradiusError(
            f"{name} constrains the pressure, but {option('eos_prior')} is a set of star curves "
            f"without their matter. Give tables of pressure or a family, or leave {name} out."
        )
    return bank.matter


def chiral_eft(band: ChiralBand, end: float | None = None) -> Constraint:
    """Hold the pressure to a band, from 0.75 times saturation to the density `end` in fm^-3.

    ln L is the mean over that range of -6 (distance of p outside the band) / (its width), as in
    Koehn et al. (2025). Without `end`, the range ends at the curve's own ``n_break``. If it has
    none, L is averaged over ends from one to two times saturation, the prior of ``n_break``.
    """
    density = np.linspace(band.density[0], band.density[-1], 41)
    low, high = (np.interp(density, band.density, edge) for edge in (band.low, band.high))

    def log_likelihood(bank: Bank) -> Array:
        pressure = np.nan_to_num(_matter(bank, "chiral-eft").pressure(density))
        outside = np.maximum(np.maximum(low - pressure, pressure - high), 0) / (high - low)
        integral = np.cumsum(outside[:, 1:] + outside[:, :-1], axis=1) / 2
        means = -_PENALTY * integral / np.arange(1, len(density))

        def up_to(ends: Array) -> Array:
            place = np.interp(ends, density[1:], np.arange(len(density) - 1))
            left = np.minimum(place.astype(int), len(density) - 3)
            below, above = (np.take_along_axis(means, i, axis=1) for i in (left, left + 1))
            return np.asarray(below + (above - below) * (place - left))

        if end is not None:
            return up_to(np.array([[end]]))[:, 0]
        averaged = np.logaddexp.reduce(up_to(_BREAKDOWNS[None]), axis=1) - np.log(len(_BREAKDOWNS))
        own = _own_breakdown(bank)
        return np.where(np.isnan(own), averaged, up_to(np.nan_to_num(own)[:, None])[:, 0])

    reach = "n_break or, in a family without it, to between 1 and 2 times saturation"
    if end is not None:
        reach = f"{end / SATURATION:g} times saturation"
    note = f"chiral-eft holds the pressure from 0.75 times saturation to {reach}."
    return Constraint("chiral-eft", log_likelihood, (papers.KOEHN,), lightest=np.inf, note=note)


def _own_breakdown(bank: Bank) -> Array:
    names = [name for name in ("n_break", "metamodel_n_break") if name in bank.parameters]
    return bank.parameters[names[0]] if names else np.full(len(bank), np.nan)


def qcd_pressure(mu: Array | complex, scale: Array | float) -> Array:
    """Give the pressure of cold quark matter in GeV/fm^3, at a chemical potential in GeV.

    It is the series of Gorda et al. (2021) as Komoltsev & Kurkela (2022) use it.
    """
    log = np.log(0.777632 * mu**2 * (2 * scale) ** 2)
    coupling = 4 * np.pi / (9 * log) * (1 - 64 * np.log(log) / (81 * log))
    second = 0.875 + 0.304 * np.log(coupling) + 0.912 * np.log(2 * scale)
    series = 1 - 0.637 * coupling - second * coupling**2 + 0.484816 * coupling**3
    return np.asarray(_PER_FM3 * mu**4 / (108 * np.pi**2) * series)


def qcd_point(scale: Array | float) -> tuple[Array, Array]:
    """Give the pressure in GeV/fm^3 and the baryon density in fm^-3 where QCD is perturbative."""
    # A small imaginary step gives the derivative n = dp/dmu to full precision.
    pressure = qcd_pressure(_MU_HIGH + 1e-20j, scale)
    return pressure.real, pressure.imag / 1e-20


def qcd_weight(density: Array, energy_density: Array, pressure: Array) -> Array:
    """Give the fraction of scales at which causal, stable matter can join a point to QCD.

    The point is in fm^-3 and GeV/fm^3.
    """
    high_pressure, high_density = qcd_point(_SCALES)
    n, mu = density[:, None], ((energy_density + pressure) / density)[:, None]
    rise = high_pressure - pressure[:, None]
    passes = n / mu < high_density / _MU_HIGH
    passes &= rise > n * (_MU_HIGH**2 / mu - mu) / 2
    passes &= rise < high_density * (_MU_HIGH - mu**2 / _MU_HIGH) / 2
    return np.asarray(passes.mean(axis=1))


def perturbative_qcd() -> Constraint:
    """Require that the centre of each curve's heaviest star can be joined to perturbative QCD."""

    def log_likelihood(bank: Bank) -> Array:
        matter = _matter(bank, "pqcd")
        pressure = bank.central_pressure_at(bank.max_mass[:, None])[:, 0]
        density, energy_density = matter.at_pressure(pressure, np.arange(len(bank)))
        with np.errstate(divide="ignore"):
            return np.log(qcd_weight(density, energy_density / 1000, pressure / 1000))

    note = "pqcd is applied at the centre of the heaviest star."
    citations = (papers.KOMOLTSEV, papers.GORDA)
    return Constraint("pqcd", log_likelihood, citations, lightest=np.inf, note=note)

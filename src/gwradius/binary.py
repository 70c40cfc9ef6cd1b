"""Algebra of a binary's masses and tides. Either star may be the heavier unless stated."""

import numpy as np

from gwradius._support.types import Array
from gwradius.constants import SOLAR_MASS_KM

COMMON_MASS_FACTOR: float = 2**0.2
"""Times the chirp mass, the mass at which ``radius_common`` is taken."""


def chirp_mass(mass_1: Array, mass_2: Array) -> Array:
    """Give the chirp mass, (m1 m2)^(3/5) / (m1 + m2)^(1/5)."""
    product = mass_1 * mass_2
    return (product * product * product / (mass_1 + mass_2)) ** 0.2


def common_mass(mass_1: Array, mass_2: Array) -> Array:
    """Give each star's mass in the equal-mass binary of the same chirp mass."""
    return COMMON_MASS_FACTOR * chirp_mass(mass_1, mass_2)


def component_masses(chirp: Array, ratio: Array) -> tuple[Array, Array]:
    """Give the masses of stars 1 and 2 from the chirp mass and m2 / m1."""
    mass_1 = chirp * ((1 + ratio) / (ratio * ratio * ratio)) ** 0.2
    return mass_1, mass_1 * ratio


def mass_ratio(symmetric: Array) -> Array:
    """Give m_light / m_heavy from eta = m1 m2 / (m1 + m2)^2; eta may pass 1/4 by rounding."""
    gap = 1 - 4 * symmetric
    delta = np.sqrt(np.where((gap < 0) & (gap > -1e-6), 0.0, gap))
    return np.asarray((1 - delta) / (1 + delta))


def tilde_weights(mass_1: Array, mass_2: Array) -> tuple[Array, Array]:
    """Give each Lambda's coefficient in Lambda-tilde: (16/13) x^4 (12 - 11 x), with x = m/M."""
    x = mass_1 / (mass_1 + mass_2)
    y = 1 - x
    return 16 / 13 * (x * x) ** 2 * (12 - 11 * x), 16 / 13 * (y * y) ** 2 * (12 - 11 * y)


def delta_tilde_weights(mass_1: Array, mass_2: Array) -> tuple[Array, Array]:
    """Give each Lambda's coefficient in delta-Lambda-tilde (Wade et al. 2014, Eq. 6)."""
    total = mass_1 + mass_2
    eta = mass_1 * mass_2 / (total * total)
    even = (mass_1 - mass_2) / total * (1 + eta * (-13272 + 8944 * eta) / 1319)
    odd = 1 + eta * (-15910 + eta * (32850 + 3380 * eta)) / 1319
    return (even + odd) / 2, (even - odd) / 2


def lambda_tilde(mass_1: Array, mass_2: Array, lambda_1: Array, lambda_2: Array) -> Array:
    """Give the combination of tides that the waveform measures best."""
    weight_1, weight_2 = tilde_weights(mass_1, mass_2)
    return weight_1 * lambda_1 + weight_2 * lambda_2


def component_lambdas(
    mass_1: Array, mass_2: Array, tilde: Array, delta: Array
) -> tuple[Array, Array]:
    """Give both Lambdas from Lambda-tilde and delta-Lambda-tilde. Either may be negative."""
    a, b = tilde_weights(mass_1, mass_2)
    c, d = delta_tilde_weights(mass_1, mass_2)
    determinant = a * d - b * c
    return (d * tilde - b * delta) / determinant, (a * delta - c * tilde) / determinant


def lambda_from_k2(mass: Array, radius: Array, k2: Array | float) -> Array:
    """Give Lambda = (2/3) k2 / C^5, with C = G M / (R c^2), in solar masses and km."""
    inverse = radius / (mass * SOLAR_MASS_KM)
    return np.asarray(2 / 3 * k2 * inverse * np.square(np.square(inverse)))


def k2_from_lambda(mass: Array, radius: Array, tidal: Array) -> Array:
    """Give the Love number k2 = (3/2) Lambda C^5."""
    return 1.5 * tidal * (SOLAR_MASS_KM * mass / radius) ** 5


def radius_from_k2(mass: Array, tidal: Array, k2: Array) -> Array:
    """R = (3 Lambda / (2 k2))^(1/5) G M / c^2, in km."""
    return (1.5 * tidal / k2) ** 0.2 * (SOLAR_MASS_KM * mass)

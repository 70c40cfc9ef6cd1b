"""Where simulated mergers lie, and what the amplitude of a signal says about it.

The network measures the two circular polarisations, each with Gaussian noise of unit variance:

    rho_left = rho_0 (1 + cos i)^2 / 4,    rho_right = rho_0 (1 - cos i)^2 / 4,

where i is the inclination and rho_0 the signal-to-noise ratio of the same binary seen face-on.
This gives the usual degeneracy of distance and inclination. The observed SNR is the length of
the pair. Distances are luminosity distances in Mpc, in the Planck15 cosmology.
"""

import numpy as np

from gwradius._support.types import Array
from gwradius.forecast import grids
from gwradius.pipeline.volume import distance_at, log_volume, log_volume_between, universe

FARTHEST_REDSHIFT = 30.0

_CELLS = 48
_SIGMAS = 6.0


def polarisations(cos_inclination: Array) -> Array:
    """Give rho_left and rho_right, in two rows, for rho_0 = 1."""
    return np.array([(1 + cos_inclination) ** 2, (1 - cos_inclination) ** 2]) / 4


def from_amplitudes(
    observed: Array, unit_distance: float, farthest: float, size: int, rng: np.random.Generator
) -> Array:
    """Draw distances from the posterior of the two `observed` amplitudes.

    The inclination is isotropic and is integrated out. rho_0 is `unit_distance` / D. The grid is
    in the roots a and b of the two amplitudes, for which the likelihood factorises and
    rho_0 = (a + b)^2. There dD dcos(i) is proportional to D^2 da db.
    """
    weak, strong = np.sort(observed)
    least_sum = np.sqrt(unit_distance / farthest)

    def root(observation: float, sigmas: float) -> float:
        return float(np.sqrt(max(max(observation, 0) + sigmas, 0)))

    def point(across: Array, along: Array) -> tuple[Array, Array, Array]:
        b = root(weak, -_SIGMAS) + (root(weak, _SIGMAS) - root(weak, -_SIGMAS)) * along
        start = np.maximum(root(strong, -_SIGMAS - 1), least_sum - b)
        length = np.sqrt(np.maximum(strong, start**2) + _SIGMAS) - start
        return start + length * across, b, length

    a, b, length = point(grids.centres(_CELLS)[:, None], grids.centres(_CELLS))
    distance = unit_distance / (a + b) ** 2
    chi2 = (a * a - strong) ** 2 + (b * b - weak) ** 2
    log_mass = log_volume(distance) + np.log(distance**2 * length) - chi2 / 2
    a, b, _ = point(*grids.draw_cells(log_mass, size, rng))
    return unit_distance / (a + b) ** 2


def from_redshift(
    observed: float, error: float, highest: float, size: int, rng: np.random.Generator
) -> Array:
    """Draw distances from the posterior of an `observed` ln(1 + z), with its Gaussian error."""
    nearest, farthest = np.log1p([universe().redshift[0], highest])
    centre = np.clip(observed, nearest, farthest)
    low, high = np.clip(centre + error * np.array([-_SIGMAS, _SIGMAS + 1]), nearest, farthest)
    edges = np.linspace(low, high, 8 * _CELLS + 1)
    misses = ((edges[1:] + edges[:-1]) / 2 - observed) / error
    log_mass = log_volume_between(np.expm1(edges)) - misses**2 / 2
    (along,) = grids.draw_cells(log_mass, size, rng)
    return distance_at(np.expm1(low + (high - low) * along))

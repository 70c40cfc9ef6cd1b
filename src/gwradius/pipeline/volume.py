"""How many mergers lie at each distance, if their rate is constant in the source frame.

Distances are luminosity distances in Mpc, in the Planck15 cosmology.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from gwradius._support.types import Array
from gwradius.pipeline.cosmology import redshift_at

NEAREST = 0.1


@dataclass(frozen=True, eq=False)
class Universe:
    """A grid of distances, with their redshifts."""

    distance: Array
    redshift: Array
    log_prior: Array
    """ln of dV_c / dD / (1 + z): a constant merger rate for each volume and source-frame time."""


@cache
def universe() -> Universe:
    """Tabulate Planck15."""
    distance = np.geomspace(NEAREST, 4e5, 4000)
    redshift = redshift_at(distance)
    comoving = distance / (1 + redshift)
    volume = comoving**2 * np.gradient(comoving, distance, edge_order=2)
    return Universe(distance, redshift, np.log(volume / (1 + redshift)))


def distance_at(redshift: Array | float) -> Array:
    """Give the luminosity distance at a redshift."""
    return np.asarray(np.interp(redshift, universe().redshift, universe().distance))


def log_volume(distance: Array) -> Array:
    """Give ln of the mergers for each unit of luminosity distance, up to a constant."""
    return np.asarray(np.interp(distance, universe().distance, universe().log_prior))


def log_volume_between(edges: Array) -> Array:
    """Give ln of the mergers in the cells between some redshifts."""
    distance = distance_at(edges)
    return np.asarray(log_volume((distance[1:] + distance[:-1]) / 2) + np.log(np.diff(distance)))


class Redshifts:
    """p(z) = (dV_c / dz) (1 + z)^(evolution - 1) up to `highest`, normalised."""

    def __init__(self, highest: float, evolution: float) -> None:
        self._edges = np.geomspace(universe().redshift[0], highest, 2001)
        middle = (self._edges[1:] + self._edges[:-1]) / 2
        mass = np.exp(log_volume_between(self._edges)) * (1 + middle) ** evolution
        self._cumulative = np.append(0, np.cumsum(mass)) / mass.sum()

    def draw(self, size: int, rng: np.random.Generator) -> Array:
        """Draw redshifts."""
        return np.interp(rng.random(size), self._cumulative, self._edges)

    def density(self, redshift: Array) -> Array:
        """Give p(z)."""
        heights = np.diff(self._cumulative) / np.diff(self._edges)
        return np.asarray(heights[self._edges[1:-1].searchsorted(redshift)])

"""The likelihood of a merger's tides, integrated over its masses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.inference.likelihood.fitting import fit_surface
from gwradius.inference.likelihood.measurement import Measurement, Twins
from gwradius.inference.likelihood.nodes import Nodes, fit_trend, group_rows, spread
from gwradius.tov.star_table import Single, StarTable

TidalDensity = Callable[[Array, Array, Array, Array], Array]
"""A sampling prior at (mass_1, mass_2, value, fraction)."""

_RATIO_CELLS = 16
_MOST_STEPS = 32
_STEP = 0.5
"""How far a curve's prediction may move within one node, in widths of the likelihood."""
STEEPNESS = 6
"""Lambda falls roughly as mass to this power. It only sets the spacing of the nodes."""


@dataclass(frozen=True)
class TidalCoordinates:
    """What an analysis measured: value = a Lambda_1 + b Lambda_2, and maybe a Lambda_1 / value.

    For two neutron stars the value is Lambda-tilde, and for one it is that star's Lambda.
    """

    has_fraction: bool
    black_hole: int | None
    """The body, 1 or 2, that the analysis took for a black hole."""

    @property
    def stars(self) -> list[int]:
        """The bodies that may be neutron stars."""
        return [star for star in (1, 2) if star != self.black_hole]

    def coefficients(self, mass_1: Array, mass_2: Array) -> tuple[Array, Array]:
        """Give a and b."""
        if self.black_hole is None:
            return binary.tilde_weights(mass_1, mass_2)
        zero, one = np.zeros_like(mass_1), np.ones_like(mass_1)
        return (zero, one) if self.black_hole == 1 else (one, zero)

    def __call__(
        self, mass_1: Array, mass_2: Array, lambda_1: Array, lambda_2: Array
    ) -> tuple[Array, Array]:
        """Give the value and the fraction of these binaries; one half if no fraction is used."""
        a, b = self.coefficients(mass_1, mass_2)
        value = a * lambda_1 + b * lambda_2
        if not self.has_fraction:
            return value, np.full(value.shape, 0.5)
        return value, _fraction(a * lambda_1, value)


def _fraction(first: Any, value: Any) -> Any:
    # Two black holes have no fraction; the small terms make it one half.
    return (first + 1e-20) / (value + 2e-20)


@dataclass(frozen=True, eq=False)
class TidalLikelihood(Measurement):
    """An event's likelihood, with the masses integrated under the analysis's own prior."""

    coordinates: TidalCoordinates
    mass_1: Array
    mass_2: Array
    """The source-frame masses at the nodes."""
    scatter: Array
    """The standard deviations of ln(chirp mass) and ln(mass ratio) (rows) within each node."""

    @property
    def masses(self) -> Array:
        both = {1: self.mass_1, 2: self.mass_2}
        return np.array([both[star] for star in self.coordinates.stars])

    def points(self, stars: StarTable, twins: Twins, nodes: slice) -> tuple[Single, Single | None]:
        masses = self.masses[:, nodes]
        if self.coordinates.black_hole:
            return stars.lambdas(masses[0], twins[0]), None
        a, b = binary.tilde_weights(*masses)
        first, value = stars.lambdas(masses[0], twins[0], a), stars.lambdas(masses[1], twins[1], b)
        value += first
        return value, _fraction(first, value) if self.coordinates.has_fraction else None


def fit_tides(
    mass_1: Array,
    mass_2: Array,
    value: Array,
    fraction: Array,
    *,
    weights: Array,
    size: float,
    coordinates: TidalCoordinates,
    density: TidalDensity,
) -> tuple[TidalLikelihood, Nodes]:
    """Estimate the likelihood behind samples, and say which node each sample belongs to.

    The `weights` sum to 1, `size` is the number of distinct samples, and `density` is the prior
    that they were drawn under.
    """
    fractions = fraction if coordinates.has_fraction else None
    log_ratio = np.log(mass_2 / mass_1)
    log_chirp = np.log(binary.chirp_mass(mass_1, mass_2))
    typical = float(weights @ value)
    trend = fit_trend(value, fractions, [log_ratio], weights)
    if STEEPNESS * spread(log_chirp, weights) * typical > 0.1 * trend.width:
        trend = fit_trend(value, fractions, [log_ratio, log_chirp], weights)

    # How a typical curve's prediction moves against the samples' trend.
    a, b = coordinates.coefficients(mass_1, mass_2)
    miss = np.log(a / mass_1**STEEPNESS + b / mass_2**STEEPNESS) - trend.shift / typical
    axes = [(log_ratio, 1e-4, _RATIO_CELLS), (miss, _STEP * trend.width / typical, _MOST_STEPS)]
    nodes = group_rows(axes, weights, size)
    node_1, node_2 = binary.component_masses(
        np.exp(nodes.mean(log_chirp)), np.exp(nodes.mean(log_ratio))
    )

    def at_nodes(values: Array, fractions: Array) -> Array:
        return density(node_1[:, None, None], node_2[:, None, None], values, fractions)

    surface = fit_surface(value, fractions, trend, nodes, at_nodes)
    scatter = np.array([nodes.scatter(log_chirp), nodes.scatter(log_ratio)])
    return TidalLikelihood(surface, coordinates, node_1, node_2, scatter), nodes

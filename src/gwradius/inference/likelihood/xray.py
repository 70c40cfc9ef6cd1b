"""The likelihood of a pulsar's mass and radius, from X-ray samples."""

from dataclasses import dataclass

import numpy as np

from gwradius._support.types import Array
from gwradius.inference.likelihood.fitting import fit_surface
from gwradius.inference.likelihood.measurement import Measurement, Twins
from gwradius.inference.likelihood.nodes import distinct_samples, fit_trend, group_rows
from gwradius.tov.star_table import Single, StarTable

_MASS_CELLS = 64
"""Fine enough to resolve where a curve ends among the samples."""


@dataclass(frozen=True, eq=False)
class XrayLikelihood(Measurement):
    """The likelihood of a radius, integrated over the masses that a curve reaches."""

    mass: Array
    """At the nodes."""

    @property
    def masses(self) -> Array:
        return self.mass[None]

    def points(self, stars: StarTable, twins: Twins, nodes: slice) -> tuple[Single, None]:
        return stars.radii(self.mass[nodes], twins[0]), None


def fit_xray(mass: Array, radius: Array, weights: Array | None = None) -> XrayLikelihood:
    """Estimate the likelihood behind samples that were drawn under a prior flat in radius."""
    weights = np.ones(len(mass)) if weights is None else weights
    used = weights > 0
    mass, radius, weights = mass[used], radius[used], weights[used] / weights.sum()
    nodes = group_rows([(mass, 1e-3, _MASS_CELLS)], weights, distinct_samples(radius, weights))

    def density(values: Array, fractions: Array) -> Array:
        return np.where((values >= radius.min()) & (values <= radius.max()), 1.0, 0.0)

    surface = fit_surface(radius, None, fit_trend(radius, None, [mass], weights), nodes, density)
    return XrayLikelihood(surface, nodes.mean(mass))

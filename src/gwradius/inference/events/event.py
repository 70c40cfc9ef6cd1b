"""One gravitational-wave event: its likelihood, and the samples that its masses are drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gwradius import binary
from gwradius._support.types import Array, Mask
from gwradius.constants import ZERO_LAMBDA
from gwradius.fit import Citation
from gwradius.inference.events.tides import read_tides
from gwradius.inference.likelihood.nodes import Nodes, distinct_samples
from gwradius.inference.likelihood.tidal import (
    TidalCoordinates,
    TidalDensity,
    TidalLikelihood,
    fit_tides,
)
from gwradius.radii.stars import Binary
from gwradius.record import SamplingPrior

_ROWS_PER_NODE = 64


@dataclass(frozen=True, eq=False)
class Event:
    """An event as `gwradius.infer` holds it."""

    label: str
    likelihood: TidalLikelihood
    pair: Binary
    """The samples that were used. Only their masses and spins are read."""
    nodes: Nodes
    """Which node of the likelihood each of them belongs to."""
    density: TidalDensity | None = None
    """The prior that the tides were sampled under, if it is at hand."""
    notes: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    redshift_source: str | None = None
    cosmology: str | None = None
    injection: Mapping[str, float] = field(default_factory=dict)

    @property
    def origin(self) -> "Origin":
        """What its part of a result records."""
        return Origin(self.notes, self.redshift_source, self.cosmology, dict(self.injection))


class Origin(NamedTuple):
    """What a result keeps of where an event's samples came from."""

    notes: tuple[str, ...]
    redshift_source: str | None
    cosmology: str | None
    injection: dict[str, float]


@dataclass(frozen=True, eq=False)
class Usable:
    """The samples of an event that a likelihood can be fitted to."""

    pair: Binary
    used: Mask
    """Which rows of the input they are."""
    weights: Array
    """They sum to 1."""
    size: float
    """The effective number of distinct samples."""
    value: Array
    fraction: Array
    coordinates: TidalCoordinates
    density: TidalDensity
    notes: tuple[str, ...]


def usable_samples(pair: Binary, weights: Array | None, prior: SamplingPrior) -> Usable:
    """Check source-frame samples, which were drawn under `prior`."""
    notes = []
    weights = np.ones(len(pair.mass_1)) if weights is None else weights
    complete = np.isfinite(pair.mass_1 + pair.mass_2 + pair.lambda_tilde)
    complete &= (pair.mass_1 > 0) & (pair.mass_2 > 0)
    if pair.lambda_1 is not None and pair.lambda_2 is not None:
        complete &= np.isfinite(pair.lambda_1 + pair.lambda_2)
    negative = complete & (pair.lambda_tilde < -ZERO_LAMBDA)
    for rows, why in ((~complete, "lack a mass or a Lambda"), (negative, "have Lambda-tilde < 0")):
        if rows.any():
            notes.append(f"{rows.sum()} of {len(rows)} rows {why} and are not used.")
    used = complete & ~negative & (weights > 0)
    pair, weights = pair.select(used), weights[used] / (weights[used].sum() or 1)
    size = distinct_samples(pair.lambda_tilde + pair.mass_1, weights)

    coordinates, density, note = read_tides(pair, prior)
    value, fraction = pair.lambda_tilde, np.full(len(weights), 0.5)
    if coordinates.has_fraction or coordinates.black_hole:
        value, fraction = coordinates(*pair.masses, *np.maximum(pair.lambdas, 0))
    return Usable(pair, used, weights, size, value, fraction, coordinates, density, (note, *notes))


def fit_event(label: str, usable: Usable) -> Event:
    """Estimate the likelihood behind the samples."""
    likelihood, nodes = fit_tides(
        *(*usable.pair.masses, usable.value, usable.fraction),
        weights=usable.weights,
        size=usable.size,
        coordinates=usable.coordinates,
        density=usable.density,
    )
    return Event(label, likelihood, usable.pair, nodes, usable.density, usable.notes)


def event_without_samples(label: str, likelihood: TidalLikelihood) -> Event:
    """Make an event of a stored likelihood, spreading masses evenly over each of its nodes."""
    weight = likelihood.surface.weight
    node = np.repeat(np.arange(len(weight)), _ROWS_PER_NODE)
    even = np.random.default_rng(0).uniform(-np.sqrt(3), np.sqrt(3), (2, len(node)))
    chirp_factor, ratio_factor = np.exp(likelihood.scatter[:, node] * even)
    chirp = binary.chirp_mass(likelihood.mass_1, likelihood.mass_2)[node] * chirp_factor
    ratio = (likelihood.mass_2 / likelihood.mass_1)[node] * ratio_factor
    if np.all(likelihood.mass_2 <= likelihood.mass_1):
        ratio = np.minimum(ratio, 1 / ratio)
    pair = Binary(*binary.component_masses(chirp, ratio), None, None, np.full(len(node), np.nan))
    nodes = Nodes(node, weight[node] / _ROWS_PER_NODE, weight, likelihood.surface.size)
    return Event(label, likelihood, pair, nodes)

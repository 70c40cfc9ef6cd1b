"""Dividing out the prior that one run had on its masses and distance."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gwradius._support.types import Array
from gwradius.errors import GwradiusError
from gwradius.pipeline import volume
from gwradius.pipeline.frames import detector_masses
from gwradius.pipeline.inputs import Inputs
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.redshift import DISTANCE, distance_of
from gwradius.record import Prior
from gwradius.sampling.masses import mass_prior
from gwradius.sampling.shapes import shape_of

_DISTANCES = (DISTANCE, "redshift", "comoving_distance")
_IN_VOLUME = {"UniformSourceFrame": 0, "UniformComovingVolume": 1}
"""bilby's cosmological priors, as powers of 1 + z times the rate that is constant at the source."""


class OwnPrior(NamedTuple):
    """What a population needs to know of a run's prior."""

    factor: Array
    """For each sample, the weight that leaves a prior flat in the two source-frame masses, with
    a merger rate that is constant in the source frame."""
    redshift: Array | None
    has_masses: bool
    """Whether the prior on the masses is on record. If not, it was taken to be flat."""
    farthest: float | None
    """The redshift at which the prior on the distance ends. None if that prior is not on record,
    and so was left in place. Infinite if the redshift is known."""


@np.errstate(all="ignore")
def own_prior(inputs: Inputs, priors: Mapping[str, Prior]) -> OwnPrior:
    """Work out the weights from the run's `priors`.

    A density in detector-frame masses is (1 + z)^2 times as high in source-frame ones.
    """
    source, known = inputs.pair.masses, Parameters(inputs.known.post)
    detector = detector_masses(known, inputs.settings)
    redshift = None if detector is None else detector[0] / source[0] - 1
    stretch = 1.0 if redshift is None else 1 + redshift

    masses, density = mass_prior(priors), np.ones(len(source[0]))
    if masses and masses.is_source_frame:
        stretch = 1.0
    if masses:
        density = masses.density(source[0] * stretch, source[1] * stretch)
    density *= stretch**2

    farthest = None
    name = next((n for n in _DISTANCES if n in priors and priors[n].kind != "Constraint"), None)
    if redshift is not None and np.nanstd(redshift) < 1e-6:
        farthest = np.inf
    elif redshift is not None and name:
        ratio, farthest = _over_constant_rate(name, priors[name], redshift, distance_of(known))
        density *= ratio
    factor = 1 / density
    if np.isinf(factor).any():
        raise GwradiusError("some samples lie where its prior on the masses or distance is zero.")
    return OwnPrior(factor / np.nanmedian(factor), redshift, masses is not None, farthest)


def _over_constant_rate(
    name: str, prior: Prior, redshift: Array, distance: Array | None
) -> tuple[Array, float]:
    """Give a prior on the distance over that of a constant rate, and the redshift of its end."""
    grid = volume.universe()
    along = {
        DISTANCE: grid.distance,
        "redshift": grid.redshift,
        "comoving_distance": grid.distance / (1 + grid.redshift),
    }[name]
    if prior.kind in _IN_VOLUME:
        end = shape_of(name, Prior("Uniform", prior.arguments)).high
        return (1 + redshift) ** _IN_VOLUME[prior.kind], float(np.interp(end, along, grid.redshift))
    shape = shape_of(name, prior)
    if distance is None or name != DISTANCE:
        distance = volume.distance_at(redshift)
    values = np.clip(np.interp(distance, grid.distance, along), shape.low, shape.high)
    slope = np.interp(distance, grid.distance, np.gradient(along, grid.distance))
    ratio = shape.density(values) * slope / np.exp(volume.log_volume(distance))
    return ratio, float(np.interp(shape.high, along, grid.redshift))

"""The prior that a run had on its masses, as a density in the two component masses."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.record import Prior
from gwradius.sampling.shapes import shape_of

_SOURCE = "_source"
_SCALES = ("chirp_mass", "total_mass", "mass_1", "mass_2")
_NEAREST_EQUAL = 0.002
"""A prior flat in the symmetric mass ratio vanishes at equal masses. This bounds its inverse."""


class MassPrior(NamedTuple):
    """The two parameters that a run sampled its masses in, with their priors."""

    priors: dict[str, Prior]
    """By their names without ``_source``."""
    is_source_frame: bool

    def density(self, mass_1: Array, mass_2: Array) -> Array:
        """Give the density at masses in the prior's own frame, up to a constant."""
        ratio = mass_2 / mass_1
        total, chirp = mass_1 + mass_2, binary.chirp_mass(mass_1, mass_2)
        scales = dict(zip(_SCALES, (chirp, total, mass_1, mass_2), strict=True))
        values = scales | {"mass_ratio": ratio, "symmetric_mass_ratio": mass_1 * mass_2 / total**2}
        density = np.ones(len(ratio))
        for name, prior in self.priors.items():
            shape = shape_of(name, prior)
            # Samples can lie just outside a range, as when a file was saved with few digits.
            density *= shape.density(np.clip(values[name], shape.low, shape.high))
        if set(self.priors) == {"mass_1", "mass_2"}:
            return density
        # For any mass s that scales with both, d(s, q) / d(m1, m2) = s / m1^2.
        density *= next(scales[name] for name in self.priors if name in scales) / mass_1**2
        if "symmetric_mass_ratio" in self.priors:
            density *= np.maximum(np.abs(1 - ratio), _NEAREST_EQUAL) / (1 + ratio) ** 3
        return density


def mass_prior(stored: Mapping[str, Prior]) -> MassPrior | None:
    """Find the prior on the masses among a run's priors. None if they do not hold it."""
    sampled = {name: prior for name, prior in stored.items() if prior.kind != "Constraint"}
    ratios = [name for name in ("mass_ratio", "symmetric_mass_ratio") if name in sampled]
    for frame in ("", _SOURCE):
        scales = {name: sampled[name + frame] for name in _SCALES if name + frame in sampled}
        if {"mass_1", "mass_2"} <= set(scales):
            return MassPrior({name: scales[name] for name in ("mass_1", "mass_2")}, bool(frame))
        if scales and ratios:
            name = next(iter(scales))
            return MassPrior({name: scales[name], ratios[0]: sampled[ratios[0]]}, bool(frame))
    return None

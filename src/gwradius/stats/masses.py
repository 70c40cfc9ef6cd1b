"""Simple distributions of neutron-star masses, in solar masses, and how users spell them."""

import math
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option

LIGHTEST_STAR = 0.8
"""No simulated population reaches below this mass, at which the found injections begin."""


class Masses(msgspec.Struct, frozen=True, kw_only=True, tag_field="shape", tag="flat"):
    """A flat distribution of neutron-star masses, and the base of the other shapes.

    Every shape runs from `low` to `high`, or to the maximum mass of the EOS if that is less.
    """

    low: float = 1.1
    high: float = 3.0

    def density(self, mass: Array) -> Array:
        """Give p(m) up to a constant, before the cuts at both ends."""
        return np.ones_like(mass)


class Gaussian(Masses, frozen=True, tag="gaussian"):
    """p(m) = N(m; mean, sigma). The defaults resemble the Galaxy's double neutron stars."""

    mean: float = 1.33
    sigma: float = 0.09

    def density(self, mass: Array) -> Array:
        return _normal(mass, self.mean, self.sigma)


class TwoGaussians(Masses, frozen=True, tag="two-gaussians"):
    """p(m) = weight N(m; mean_1, sigma_1) + (1 - weight) N(m; mean_2, sigma_2).

    The defaults resemble the Galaxy's pulsars.
    """

    mean_1: float = 1.34
    sigma_1: float = 0.07
    mean_2: float = 1.8
    sigma_2: float = 0.21
    weight: float = 0.65

    def density(self, mass: Array) -> Array:
        first = _normal(mass, self.mean_1, self.sigma_1)
        second = _normal(mass, self.mean_2, self.sigma_2)
        return self.weight * first + (1 - self.weight) * second


class PowerLaw(Masses, frozen=True, tag="power-law"):
    """p(m) = m^alpha."""

    alpha: float = -2.0

    def density(self, mass: Array) -> Array:
        return mass**self.alpha


SHAPES: dict[str, type[Masses]] = {
    str(shape.__struct_config__.tag): shape for shape in (Masses, Gaussian, TwoGaussians, PowerLaw)
}

_MASS, _WIDTH = (LIGHTEST_STAR, 5.0), (0.005, 10.0)
_LIMITS = {
    **dict.fromkeys(("low", "high", "mean", "mean_1", "mean_2"), _MASS),
    **dict.fromkeys(("sigma", "sigma_1", "sigma_2"), _WIDTH),
    "weight": (0.0, 1.0),
    "alpha": (-20.0, 20.0),
    "pairing": (0.0, 20.0),
}


def _normal(mass: Array, mean: float, sigma: float) -> Array:
    return np.asarray(np.exp(-0.5 * ((mass - mean) / sigma) ** 2) / sigma)


def parse_shape(text: str, keys: Mapping[str, Sequence[str]]) -> tuple[str, dict[str, float]]:
    """Read a name with any of its parameters, such as ``gaussian:mean=1.4,sigma=0.1``.

    `keys` lists the parameters that each name takes.
    """
    name, _, rest = str(text).lower().partition(":")
    name = name.strip().replace("_", "-")
    if name not in keys:
        raise GwradiusError(
            f"{option('population')} needs one of {', '.join(keys)}, with any parameters as in "
            f"gaussian:mean=1.4,sigma=0.1. It is {text!r}."
        )
    values: dict[str, float] = {}
    for part in filter(str.strip, rest.split(",")):
        key, _, number = (side.strip() for side in part.partition("="))
        if key not in keys[name] or key in values:
            raise GwradiusError(
                f"The population {name} takes {', '.join(keys[name]) or 'no parameters'}, each "
                f"once and as NAME=NUMBER, not {part!r}."
            )
        try:
            values[key] = float(number)
        except ValueError:
            values[key] = math.nan
        low, high = _LIMITS[key]
        if not low <= values[key] <= high:
            raise GwradiusError(
                f"The population's {key} needs a number from {low:g} to {high:g}, not {number!r}."
            )
    return name, values


def parse_masses(text: str) -> Masses:
    """Read one of `SHAPES`. Parameters that are left out keep their defaults."""
    name, values = parse_shape(text, {key: each.__struct_fields__ for key, each in SHAPES.items()})
    return SHAPES[name](**values)

"""The distribution of the masses of merging neutron stars.

    p(m1, m2) ~ p(m1) p(m2) (m2 / m1)^pairing,    low < m2 < m1 < high

By default ln p(m) is a tilt plus a Gaussian process in ln m. In half of the prior `high` is the
maximum mass of the EOS, and in the other half it lies anywhere below that. A fraction of the
mergers have a body above the maximum mass, which is a black hole with a flat distribution.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr, ndtri

from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option
from gwradius.inference.population.kernel import LOG_STEP, MASSES, Tables
from gwradius.inference.population.selection import Selection
from gwradius.stats.masses import SHAPES, parse_shape

AUTO, NONE, FLEXIBLE = "auto", "none", "flexible"
PREFIX = "population_"

_KNOTS = np.log(0.9) + 0.1 * np.arange(12)
_BUMPS = np.exp(-0.5 * ((np.log(MASSES) - _KNOTS[:, None]) / 0.085) ** 2)
_BASIS = np.vstack([1.5 * _BUMPS, 3 * np.log(MASSES / 1.4)])
"""ln p(m) is the sum of these, each times a standard normal number."""
_TERMS = tuple(f"term_{place}" for place in range(len(_BASIS)))

_RANGES = {
    "low": (0.8, 1.5),
    "high": (1.3, 3.2),
    "pairing": (0.0, 8.0),
    "log_holes": (np.log(1e-4), np.log(0.9)),
    "mean": (1.0, 2.2),
    "sigma": (0.02, 0.6),
    "mean_1": (1.0, 1.55),
    "sigma_1": (0.02, 0.3),
    "mean_2": (1.55, 2.4),
    "sigma_2": (0.02, 0.5),
    "weight": (0.0, 1.0),
    "alpha": (-10.0, 10.0),
    **dict.fromkeys(_TERMS, (0.0, 1.0)),
}
"""The flat prior of each parameter. A term's number is its quantile."""

_EDGE = 0.005
"""The scale in ln m over which the distribution ends: half a step of the grid."""
_ABOVE_MAXIMUM, _BELOW_MAXIMUM = 0.02, 0.06
"""Where `high` follows the maximum mass, its scatter on each side in solar masses. Slow spin holds
up a little more mass, and no process is likely to fill the last per cent."""
_HOLE_SPAN, _TWO_HOLES = 5.0, 0.1
"""The range of the holes' masses, and the part of the mergers with one hole that have two."""
_FLOOR = 1e-12
WIDTHS = MASSES * LOG_STEP
"""Of the cells of the grid."""


def parse_population(text: str) -> tuple[str, dict[str, float]]:
    """Read ``population=``: a name, and the parameters that it fixes."""
    keys = {name: (*shape.__struct_fields__, "pairing") for name, shape in SHAPES.items()}
    return parse_shape(text, {AUTO: (), NONE: (), FLEXIBLE: ("low", "high", "pairing"), **keys})


@dataclass(frozen=True, eq=False)
class Model:
    """A family of populations, seen through a selection."""

    shape: str
    fixed: Mapping[str, float]
    lightest: float
    """Where the prior of `low` starts."""
    selection: Selection

    def __post_init__(self) -> None:
        if self.fixed.get("low", 0) >= self.fixed.get("high", np.inf):
            raise GwradiusError(f"In {option('population')}, low must lie below high.")

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The free parameters."""
        own = _TERMS if self.shape == FLEXIBLE else SHAPES[self.shape].__struct_fields__
        names = dict.fromkeys(("low", "high", "pairing", "log_holes", *own))
        ranges = _RANGES | {"low": (self.lightest, max(_RANGES["low"][1], self.lightest + 0.2))}
        return {PREFIX + name: ranges[name] for name in names if name not in self.fixed}

    def normal(self, parameters: Mapping[str, Array]) -> Array:
        """Give the free parameters as columns whose prior is a standard normal."""
        unit = [(parameters[name] - a) / (b - a) for name, (a, b) in self.ranges.items()]
        return np.asarray(ndtri(np.clip(unit, 1e-15, 1 - 1e-15)).T)

    def parameters(self, normal: Array) -> dict[str, Array]:
        """Undo `normal`."""
        columns = zip(self.ranges.items(), ndtr(normal).T, strict=True)
        return {name: a + (b - a) * unit for (name, (a, b)), unit in columns}

    def values(self, parameters: Mapping[str, Array], max_mass: Array) -> dict[str, Array]:
        """Give all parameters under their short names, one value for each curve."""
        found = {name.removeprefix(PREFIX): parameters[name] for name in self.ranges}
        found |= {name: np.full(len(max_mass), value) for name, value in self.fixed.items()}
        if "high" in self.fixed:
            found["high"] = np.minimum(found["high"], max_mass)
        return found

    def log_prior(self, values: Mapping[str, Array], max_mass: Array) -> Array:
        """Give ln of the prior of `high` at each maximum mass, over its flat one."""
        if "high" in self.fixed:
            return np.zeros(len(max_mass))
        least, most = _RANGES["high"]
        beyond = values["high"] - max_mass
        width = np.where(beyond > 0, _ABOVE_MAXIMUM, _BELOW_MAXIMUM)
        area = (_ABOVE_MAXIMUM + _BELOW_MAXIMUM) * np.sqrt(np.pi / 2)
        at = -0.5 * (beyond / width) ** 2 - np.log(area)
        below = np.where(beyond < 0, -np.log(np.maximum(max_mass - least, 0.1)), -np.inf)
        return np.asarray(np.logaddexp(at, below) + np.log((most - least) / 2))

    def density(self, values: Mapping[str, Array]) -> Array:
        """Give p(m) on the grid, a row for each population."""
        if self.shape == FLEXIBLE:
            quantiles = np.clip([values[name] for name in _TERMS], 1e-12, 1 - 1e-12)
            heights = np.exp(ndtri(quantiles).T @ _BASIS)
        else:
            shape = SHAPES[self.shape]
            columns = {name: values[name][:, None] for name in shape.__struct_fields__}
            heights = shape(**columns).density(MASSES) + 1e-100  # type: ignore[arg-type]
        heights = heights * _above(values["low"]) * (1 - _above(values["high"]) + 1e-100)
        return np.asarray(heights / (heights @ WIDTHS)[:, None] + _FLOOR)

    def tables(
        self, lambdas: Array, star: Array, pairing: Array, holes: Array, max_mass: Array
    ) -> Tables:
        """Normalise populations by the part of each that is detected.

        `lambdas` is Lambda m^6 on the grid, and `holes` the fraction of the detected mergers with
        a black hole.
        """
        tilt = np.exp(pairing[:, None] * np.log(MASSES))
        counts = star * WIDTHS
        pairs = np.sum((counts / tilt) @ self.selection.of_pairs * (counts * tilt), axis=1)
        single = 1 / (counts @ self.selection.beside_hole)
        factors = ((1 - holes) / pairs, holes * (1 - _TWO_HOLES) * single, holes * _TWO_HOLES)
        scalars = np.column_stack([pairing, *factors, single])
        return Tables(lambdas, lambdas, star, _above(max_mass) / _HOLE_SPAN, scalars)


def _above(edge: Array) -> Array:
    return np.asarray(expit((np.log(MASSES) - np.log(edge)[:, None]) / _EDGE))


def of_all_stars(star: Array, pairing: Array) -> Array:
    """Give the density of the masses of both stars together, which pairing reshapes."""
    tilt = np.exp(pairing[:, None] * np.log(MASSES))
    light, heavy = star * WIDTHS * tilt, star * WIDTHS / tilt
    lighter = np.cumsum(light, axis=1) - light / 2
    heavier = np.cumsum(heavy[:, ::-1], axis=1)[:, ::-1] - heavy / 2
    both = star * (lighter / tilt + heavier * tilt)
    return np.asarray(both / (both @ WIDTHS)[:, None])

"""Applying a relation to stars: physical limits, flags and the fit's error."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gwradius import binary
from gwradius._support.blocks import blockwise
from gwradius._support.checks import broadcast_numbers
from gwradius._support.types import Array, Mask
from gwradius.constants import (
    BUCHDAHL_COMPACTNESS,
    DEFAULT_RELATION,
    HEAVIEST_NEUTRON_STAR,
    SOLAR_MASS_KM,
    ZERO_LAMBDA,
)
from gwradius.fit import Fit
from gwradius.radii.catalog import RelationLike, get_relation
from gwradius.radii.flags import RadiusFlag
from gwradius.radii.scatter import RadiusError, Scatter

Flags = NDArray[np.int32]

# The margin keeps the bound true for those who use more digits of G M_sun / c^2.
_SMALLEST_KM_PER_SOLAR_MASS = SOLAR_MASS_KM / BUCHDAHL_COMPACTNESS * (1 + 1e-6)


@dataclass(frozen=True, eq=False)
class Binary:
    """Source-frame masses, tides and aligned spins. Either star may be the heavier."""

    mass_1: Array
    mass_2: Array
    lambda_1: Array | None
    """None, like `lambda_2`, if only Lambda-tilde is known."""
    lambda_2: Array | None
    lambda_tilde: Array
    spin_1z: Array | None = None
    spin_2z: Array | None = None
    chi_eff: Array | None = None

    @staticmethod
    def of(mass_1: Array, mass_2: Array, lambda_1: Array, lambda_2: Array) -> "Binary":
        """Make binaries from the masses and Lambdas of both stars."""
        tilde = blockwise(binary.lambda_tilde, mass_1, mass_2, lambda_1, lambda_2)
        return Binary(mass_1, mass_2, lambda_1, lambda_2, tilde)

    @property
    def masses(self) -> tuple[Array, Array]:
        """Of stars 1 and 2."""
        return self.mass_1, self.mass_2

    @property
    def lambdas(self) -> tuple[Array, Array]:
        """Of stars 1 and 2; NaN if only Lambda-tilde is known."""
        if self.lambda_1 is None or self.lambda_2 is None:
            unknown = np.full(len(self.mass_1), np.nan)
            return unknown, unknown
        return self.lambda_1, self.lambda_2

    @property
    def has_both_lambdas(self) -> bool:
        """Whether each star's Lambda is known, and never negative."""
        lowest = [np.fmin.reduce(tidal, initial=np.inf) for tidal in self.lambdas]
        return all(-ZERO_LAMBDA <= value < np.inf for value in lowest)

    @property
    def has_tides(self) -> bool:
        """Whether any sample has a Lambda other than zero."""
        return any((np.abs(x) > ZERO_LAMBDA).any() for x in (self.lambda_tilde, *self.lambdas))

    def select(self, rows: Any) -> "Binary":
        """Give the binaries picked by a slice, a mask or row numbers."""
        columns = (getattr(self, field.name) for field in fields(Binary))
        picked: list[Any] = [values if values is None else values[rows] for values in columns]
        return Binary(*picked)


@dataclass(frozen=True, eq=False)
class Stars:
    """A binary's stars with their radii in km. What is unknown or has no meaning is NaN."""

    mass_1: Array
    mass_2: Array
    lambda_1: Array
    lambda_2: Array
    lambda_tilde: Array
    radius_1: Array
    radius_2: Array
    radius_1_central: Array
    radius_2_central: Array
    radius_common: Array
    flags: Flags
    spin_1z: Array | None = None
    spin_2z: Array | None = None
    chi_eff: Array | None = None

    @staticmethod
    def exact(pair: Binary, radii: tuple[Array, Array], lambdas: tuple[Array, Array]) -> "Stars":
        """Give binaries the radii and Lambdas of a known curve. A black hole has NaN and 0."""
        flags = _bits(
            (lambdas[0] == 0, RadiusFlag.BLACK_HOLE_1),
            (lambdas[1] == 0, RadiusFlag.BLACK_HOLE_2),
            (np.isnan(lambdas[0]), RadiusFlag.MISSING_1),
            (np.isnan(lambdas[1]), RadiusFlag.MISSING_2),
        )
        tilde, no_common = binary.lambda_tilde(*pair.masses, *lambdas), np.full(len(flags), np.nan)
        spins = pair.spin_1z, pair.spin_2z, pair.chi_eff
        return Stars(*pair.masses, *lambdas, tilde, *radii, *radii, no_common, flags, *spins)


def is_black_hole(mass: Array, tidal: Array) -> Mask:
    """Tell which bodies have no tides, or are too heavy to be neutron stars."""
    return (np.abs(tidal) <= ZERO_LAMBDA) | (mass > HEAVIEST_NEUTRON_STAR)


def radius(mass: ArrayLike, tidal: ArrayLike, relation: RelationLike = DEFAULT_RELATION) -> Any:
    """Give the radius of a neutron star from its mass and tidal deformability.

    This is the relation's central value. `gwradius.convert` also draws its error.

    Parameters
    ----------
    mass
        Source-frame mass in solar masses, or an astropy Quantity.
    tidal
        Dimensionless tidal deformability, Lambda. It broadcasts against `mass`.
    relation
        A name from ``gwradius models``, or a file from ``gwradius train``.

    Returns
    -------
    float or ndarray
        The radius in km. It is NaN where there is no neutron star: for a Lambda of zero or less,
        a mass above 3 solar masses, or a compactness above 4/9.

    Examples
    --------
    >>> import gwradius as gr
    >>> round(gr.radius(1.4, 400), 2)
    12.19
    >>> gr.radius([1.4, 1.4], [400, 0], relation="yagi2017").round(2).tolist()
    [11.98, nan]
    """
    fit = get_relation(relation, edited=True)

    def physical(mass: Array, tidal: Array) -> Array:
        value = fit({"mass": mass, "lambda": tidal})
        good = (value >= _SMALLEST_KM_PER_SOLAR_MASS * mass) & (value < np.inf)
        return np.where(good & _possible(mass, tidal), value, np.nan)

    result = blockwise(physical, *broadcast_numbers(mass=(mass, "Msun"), tidal=(tidal, "")))
    return result if result.ndim else float(result)


def _possible(mass: Array, tidal: Array) -> Mask:
    return (mass > 0) & (mass <= HEAVIEST_NEUTRON_STAR) & (tidal > ZERO_LAMBDA) & (tidal < np.inf)


def _radii(
    fit: Fit[RadiusError], scatter: Scatter, mass: Array, tidal: Array, normal: Array | None
) -> tuple[Array, Array, Mask]:
    """Give the relation's radius, the same with its error drawn in, and where it extrapolates."""
    values = {"mass": mass, "lambda": tidal}
    central = fit(values)
    # Far outside its range a polynomial in ln(Lambda) can pass through a pole.
    broken = ~((central > 0) & (central < np.inf))
    central = np.where(broken, np.nan, central)
    drawn = central if normal is None else central * np.exp(scatter.log_offset(mass, tidal, normal))
    return central, drawn, fit.outside(values) | broken


def _bits(*pairs: tuple[Mask, int]) -> Flags:
    flags = np.zeros(len(pairs[0][0]), dtype=np.int32)
    for mask, flag in pairs:
        if mask.any():
            flags += mask * np.int32(flag)
    return flags


def _star(
    fit: Fit[RadiusError], mass: Array, tidal: Array, normal: Array | None, exact: Array | None
) -> tuple[Array, Array, Flags]:
    """Give one star's drawn radius, central radius and flags, with the bits of star 1."""
    possible = _possible(mass, tidal)
    beyond_its_eos = np.zeros_like(possible)
    if exact is None:
        central, drawn, outside = _radii(fit, fit.error.star, mass, tidal, normal)
    else:
        central, drawn, outside = exact, exact, beyond_its_eos
        beyond_its_eos = possible & np.isnan(exact)
        possible = possible & ~beyond_its_eos
    smallest = _smallest(mass, possible)
    flags = _bits(
        (np.abs(tidal) <= ZERO_LAMBDA, RadiusFlag.BLACK_HOLE_1),
        (tidal < -ZERO_LAMBDA, RadiusFlag.NEGATIVE_LAMBDA_1),
        ((mass > HEAVIEST_NEUTRON_STAR) | beyond_its_eos, RadiusFlag.TOO_HEAVY_1),
        (np.minimum(central, drawn) < smallest, RadiusFlag.TOO_COMPACT_1),
        (possible & outside, RadiusFlag.OUT_OF_RANGE_1),
        (~((mass > 0) & np.isfinite(tidal)), RadiusFlag.MISSING_1),
    )
    return np.maximum(drawn, smallest), np.maximum(central, smallest), flags


def _smallest(mass: Array, possible: Mask) -> Array:
    """Give the radius at compactness 4/9, or NaN where there is no star.

    Smaller radii are held there, and flagged. As NaN they would drop out of the low tail, and
    every quantile would come out too high.
    """
    return np.where(possible, _SMALLEST_KM_PER_SOLAR_MASS * mass, np.nan)


def _deviates(
    pair: Binary, correlation: float, rng: "np.random.Generator | None"
) -> tuple[Array, Array, Array] | tuple[None, None, None]:
    """Draw standard normal errors of star 1, star 2 and the common radius.

    The error is mostly an offset of the equation of state, so the three share most of it.
    """
    if rng is None:
        return None, None, None
    shared, apart = rng.standard_normal((2, len(pair.mass_1)))
    # Signing by mass makes the draws the same whichever star a row lists first.
    apart *= np.copysign(np.sqrt((1 - correlation) / 2), pair.mass_1 - pair.mass_2)
    together = shared * np.sqrt((1 + correlation) / 2)
    return together + apart, together - apart, shared


@np.errstate(all="ignore")
def measure(
    pair: Binary,
    fit: Fit[RadiusError],
    rng: "np.random.Generator | None",
    *,
    exact: tuple[Array, Array] | None = None,
    deviate: Array | None = None,
) -> Stars:
    """Give the radii and flags of both stars, and their common radius.

    Without `rng` no error is drawn. A run that sampled the error supplies it as `deviate`, a
    standard normal variable shared by both stars. `exact` radii, solved from a sampled equation
    of state, replace those of the relation. The common radius is the relation at 2^(1/5) times
    the chirp mass and at Lambda-tilde, which is exact for equal masses.
    """
    normal_1, normal_2, normal_common = (
        _deviates(pair, fit.error.correlation, rng) if deviate is None else (deviate,) * 3
    )
    if pair.lambda_1 is None or pair.lambda_2 is None:
        unknown = np.full(len(pair.mass_1), np.nan)
        lambda_1 = lambda_2 = drawn_1 = drawn_2 = central_1 = central_2 = unknown
        flags = _bits(
            (pair.mass_1 > HEAVIEST_NEUTRON_STAR, RadiusFlag.TOO_HEAVY_1),
            (pair.mass_2 > HEAVIEST_NEUTRON_STAR, RadiusFlag.TOO_HEAVY_2),
        )
    else:
        lambda_1, lambda_2 = pair.lambda_1, pair.lambda_2
        exact_1, exact_2 = exact or (None, None)
        drawn_1, central_1, flags_1 = _star(fit, pair.mass_1, lambda_1, normal_1, exact_1)
        drawn_2, central_2, flags_2 = _star(fit, pair.mass_2, lambda_2, normal_2, exact_2)
        flags = flags_1 + 2 * flags_2

    mass = binary.common_mass(pair.mass_1, pair.mass_2)
    mass[np.minimum(pair.mass_1, pair.mass_2) <= 0] = np.nan
    _, common, outside = _radii(fit, fit.error.common, mass, pair.lambda_tilde, normal_common)
    possible = _possible(mass, pair.lambda_tilde) & ~(
        is_black_hole(pair.mass_1, lambda_1) | is_black_hole(pair.mass_2, lambda_2)
    )
    smallest = _smallest(np.maximum(pair.mass_1, pair.mass_2), possible)
    flags += _bits(
        (~possible, RadiusFlag.NO_COMMON_RADIUS),
        (possible & outside, RadiusFlag.COMMON_OUT_OF_RANGE),
        (common < smallest, RadiusFlag.COMMON_TOO_COMPACT),
    )
    return Stars(
        pair.mass_1,
        pair.mass_2,
        lambda_1,
        lambda_2,
        pair.lambda_tilde,
        drawn_1,
        drawn_2,
        central_1,
        central_2,
        np.maximum(common, smallest),
        flags,
        pair.spin_1z,
        pair.spin_2z,
        pair.chi_eff,
    )

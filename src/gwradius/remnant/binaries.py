"""Sorting samples by what merges: the flags of each row, and the variables of its formulae."""

from enum import IntFlag
from typing import Any, NamedTuple

import numpy as np

from gwradius._support.types import Array, Mask
from gwradius.constants import SOLAR_MASS_KM, ZERO_LAMBDA
from gwradius.errors import option
from gwradius.radii.flags import RadiusFlag
from gwradius.radii.stars import Stars
from gwradius.remnant.collapse import threshold_mass
from gwradius.remnant.formula import Variables, bns_variables, nsbh_variables

_HOLE_1 = int(RadiusFlag.BLACK_HOLE_1 | RadiusFlag.TOO_HEAVY_1)
_HOLE_2 = int(RadiusFlag.BLACK_HOLE_2 | RadiusFlag.TOO_HEAVY_2)


class DiskFlag(IntFlag):
    """Why a disk or ejecta value is NaN, or needs care. ``disk_flags`` stores these bits."""

    OUT_OF_RANGE = 1
    NO_RADIUS = 2
    COMMON_RADIUS = 4
    ONE_BLACK_HOLE = 8
    NO_SPIN = 16
    TWO_BLACK_HOLES = 32
    CAPPED = 64
    ABOVE_MAX_MASS = 128
    EJECTA_OUT_OF_RANGE = 256
    MODEL_FAILED = 512
    SPIN_FROM_CHI_EFF = 1024

    @property
    def meaning(self) -> str:
        """What one flag says, in words."""
        return {
            DiskFlag.OUT_OF_RANGE: "a disk model is outside its calibrated range: extrapolated",
            DiskFlag.NO_RADIUS: "a neutron star has no radius: no disk mass",
            DiskFlag.COMMON_RADIUS: "only Lambda-tilde is known: both stars have radius_common",
            DiskFlag.ONE_BLACK_HOLE: "one body is a black hole: the formulae for that case apply",
            DiskFlag.NO_SPIN: "the black hole's aligned spin is unknown: no disk mass. "
            f"Supply it with {option('bh_spin', 'CHI')}",
            DiskFlag.TWO_BLACK_HOLES: "both bodies are black holes: no matter is left",
            DiskFlag.CAPPED: "a draw was limited to what the lighter star can supply",
            DiskFlag.ABOVE_MAX_MASS: "a star with tides is heavier than the prior on M_TOV allows",
            DiskFlag.EJECTA_OUT_OF_RANGE: "an ejecta model is outside its calibrated range: "
            "extrapolated",
            DiskFlag.MODEL_FAILED: "a formula is not finite: no value",
            DiskFlag.SPIN_FROM_CHI_EFF: "the black hole's spin is from chi_eff: the star is taken "
            "to have none, unless the hole's would pass 1",
        }[self]


class Binaries(NamedTuple):
    """The rows of each kind that can be evaluated, with the variables of those rows alone."""

    bns_rows: Any
    """Indices or a slice, like `nsbh_rows`."""
    bns: Variables
    """Also holds ``radius``, the stars' common radius, which is taken for R(1.6)."""
    nsbh_rows: Any
    nsbh: Variables
    flags: dict[DiskFlag, Mask]


def _rows(mask: Mask) -> Any:
    return slice(None) if mask.all() else np.flatnonzero(mask)


def spin_from_chi_eff(chi_eff: Array, mass_bh: Array, mass_ns: Array) -> Array:
    """Give a black hole's aligned spin, chi_eff (M_BH + m) / M_BH, for a star that has none.

    A spin beyond 1 in size is held there, since the star must then carry the rest. An impossible
    `chi_eff` gives NaN.
    """
    spin = np.clip(chi_eff * (1 + mass_ns / mass_bh), -1, 1)
    return np.where(np.abs(chi_eff) <= 1, spin, np.nan)


def sort_binaries(stars: Stars, max_mass: Array, bh_spin: float | None) -> Binaries:
    """Classify each row. `bh_spin` replaces the aligned spin of every black hole."""
    tilde_only = np.isnan(stars.lambda_1) & np.isnan(stars.lambda_2)
    no_tides = tilde_only & (np.abs(stars.lambda_tilde) <= ZERO_LAMBDA)
    hole_1 = (stars.flags & _HOLE_1 != 0) | no_tides
    hole_2 = (stars.flags & _HOLE_2 != 0) | no_tides
    radius_1, radius_2 = stars.radius_1, stars.radius_2
    if tilde_only.any():
        radius_1 = np.where(tilde_only, stars.radius_common, radius_1)
        radius_2 = np.where(tilde_only, stars.radius_common, radius_2)
    c_1, c_2 = SOLAR_MASS_KM * stars.mass_1 / radius_1, SOLAR_MASS_KM * stars.mass_2 / radius_2
    weighed = (stars.mass_1 > 0) & (stars.mass_2 > 0)
    known = weighed & (hole_1 | np.isfinite(c_1)) & (hole_2 | np.isfinite(c_2))

    is_bns = known & ~(hole_1 | hole_2)
    bns_rows = _rows(is_bns)
    bns = _two_stars(stars, c_1, c_2, radius_1 + radius_2, max_mass, bns_rows)

    one_hole = hole_1 ^ hole_2
    rows = np.flatnonzero(one_hole)

    def pick(first: Any, second: Any) -> Array:
        """Take `first` where star 1 is the black hole, and `second` elsewhere."""
        full = [np.broadcast_to(np.nan if v is None else v, known.shape) for v in (first, second)]
        return np.where(hole_1[rows], full[0][rows], full[1][rows])

    spin = pick(stars.spin_1z, stars.spin_2z) if bh_spin is None else pick(bh_spin, bh_spin)
    mass_bh, mass_ns = pick(stars.mass_1, stars.mass_2), pick(stars.mass_2, stars.mass_1)
    no_spin, derived = np.zeros((2, len(one_hole)), dtype=bool)
    if stars.chi_eff is not None:
        estimate = spin_from_chi_eff(stars.chi_eff[rows], mass_bh, mass_ns)
        derived[rows] = np.isnan(spin) & np.isfinite(estimate)
        spin = np.where(derived[rows], estimate, spin)
    no_spin[rows] = ~(np.abs(spin) <= 1)
    usable = (known & ~no_spin)[rows]
    nsbh = nsbh_variables(mass_bh[usable], mass_ns[usable], pick(c_2, c_1)[usable], spin[usable])
    flags = {
        DiskFlag.NO_RADIUS: ~known,
        DiskFlag.COMMON_RADIUS: is_bns & tilde_only,
        DiskFlag.ONE_BLACK_HOLE: one_hole,
        DiskFlag.NO_SPIN: no_spin,
        DiskFlag.SPIN_FROM_CHI_EFF: derived,
        DiskFlag.TWO_BLACK_HOLES: known & hole_1 & hole_2,
    }
    return Binaries(bns_rows, bns, rows[usable], nsbh, flags)


def _two_stars(
    stars: Stars, c_1: Array, c_2: Array, both_radii: Array, max_mass: Array, rows: Any
) -> Variables:
    mass_1, mass_2, c_1, c_2 = stars.mass_1[rows], stars.mass_2[rows], c_1[rows], c_2[rows]
    # Of two equal masses the larger star is disrupted, whichever a row lists first.
    swapped = (mass_1 < mass_2) | ((mass_1 == mass_2) & (c_1 < c_2))
    if swapped.any():
        mass_1, mass_2 = np.maximum(mass_1, mass_2), np.minimum(mass_1, mass_2)
        c_1, c_2 = np.where(swapped, c_2, c_1), np.where(swapped, c_1, c_2)
    radius = stars.radius_common[rows]
    if (missing := np.isnan(radius)).any():
        radius = np.where(missing, both_radii[rows] / 2, radius)
    threshold = threshold_mass(max_mass[rows], radius)
    variables = bns_variables(mass_2, mass_1, c_2, c_1, stars.lambda_tilde[rows], threshold)
    return variables | {"radius": radius}

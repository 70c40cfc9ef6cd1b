"""Error models that hold for a family of equations of state that they have not seen.

Much of a relation's error is an offset between families, so many stars of one family are little
more evidence than one. Each family therefore counts as one observation: the mean and the RMS
weight the families alike, and the 90% interval is the RMS times Student's t for their number.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import stdtrit

from gwradius import binary
from gwradius._support.layout import table
from gwradius._support.types import Array
from gwradius.constants import HEAVIEST_NEUTRON_STAR
from gwradius.errors import GwradiusError
from gwradius.fit import Fit
from gwradius.radii.scatter import NORMAL_95, RadiusError, Scatter
from gwradius.tov.bank import Bank

_LIGHTEST = 0.5
_LOWEST_MASS_RATIO = 0.7
_FEWEST_STARS = 20
_FEWEST_CURVES = 10
_TYPICAL_RADIUS = 12.0
_WORST = 0.7
_FEWEST_DEGREES = 3  # Below this, Student's t is too wide to be of use.


@dataclass(frozen=True, eq=False)
class Residuals:
    """ln(R_true / R_relation) at some masses and Lambdas."""

    mass: Array
    tidal: Array
    offset: Array

    @cached_property
    def terms(self) -> Array:
        """The terms of a `Scatter`'s mean, one row for each point."""
        x, y = np.log(self.tidal), np.log(self.mass)
        return np.column_stack([np.vander(x, 5, increasing=True), y, x * y])

    @cached_property
    def reduced(self) -> Array:
        """Eight rows of terms and offset whose summed squared error is these points' mean one."""
        rows = np.column_stack([self.terms, self.offset])
        return np.asarray(np.linalg.qr(rows, mode="r") / np.sqrt(len(rows)))

    def deviates(self, scatter: Scatter) -> Array:
        """Give the residuals in units of the error model, which says they are standard normal."""
        mean = scatter.log_offset(self.mass, self.tidal, 0.0)
        return np.asarray((self.offset - mean) / scatter.width)


@dataclass(frozen=True, eq=False)
class FamilyResiduals:
    """A family's residuals: of its stars, and of binaries drawn from its curves."""

    name: str
    star: Residuals
    common: Residuals
    pair: tuple[Residuals, Residuals]


@dataclass(frozen=True)
class Count:
    """How many true radii a 90% interval holds."""

    inside: int
    total: int

    @property
    def fraction(self) -> float:
        """NaN if there are none."""
        return self.inside / self.total if self.total else float("nan")

    def __add__(self, other: "Count") -> "Count":
        return Count(self.inside + other.inside, self.total + other.total)


@dataclass(frozen=True)
class Coverage:
    """How well an error model covers a family."""

    name: str
    star: Count
    common: Count


@dataclass(frozen=True)
class LeftOut:
    """The fractions of a family inside the 90% intervals that the other families give."""

    name: str
    star: float
    common: float


@dataclass(frozen=True)
class Calibration:
    """An error model with its check. The fields are the keys of ``gwradius calibrate --json``."""

    error: RadiusError
    half_width_km: float
    """Of the 90% interval of a star of 12 km."""
    left_out: list[LeftOut]


def checked_calibration(fit: Fit[Any], families: Mapping[str, Bank]) -> Calibration:
    """Calibrate a relation and, given several families, check it by leaving out each in turn."""
    error = calibrate(fit, families)
    rows = left_out_coverage(fit, families) if len(families) > 1 else []
    left_out = [LeftOut(row.name, row.star.fraction, row.common.fraction) for row in rows]
    return Calibration(error, error.star.half_width * _TYPICAL_RADIUS, left_out)


def report(calibrations: Mapping[str, Calibration]) -> str:
    """Lay out the calibrations of some relations side by side."""
    found = list(calibrations.values())
    rows = [
        ["", *calibrations],
        [f"90% half-width at {_TYPICAL_RADIUS:g} km", *(f"{c.half_width_km:.3f}" for c in found)],
        ["correlation of two stars", *(f"{c.error.correlation:.2f}" for c in found)],
    ]
    for family in zip(*(c.left_out for c in found), strict=True):
        cells = (f"{100 * row.star:.1f} / {100 * row.common:.1f}" for row in family)
        rows.append([family[0].name, *cells])
    legend = (
        "Families: percent inside the 90% interval (one star / common radius), each when left out."
        if found[0].left_out
        else "One family cannot be checked against another: these errors hold for it alone."
    )
    return f"{table(rows, '<>')}\n\n{legend}"


def residuals(
    fit: Fit[Any], name: str, bank: Bank, rng: np.random.Generator | None = None
) -> FamilyResiduals:
    """Give the residuals of single stars, and of binaries of two stars of one curve.

    Stars of every mass count, since posteriors reach them, but only in the relation's range of
    Lambda: beyond it, some relations diverge. Parts of one family share an `rng`.
    """
    order = np.lexsort((bank.mass, bank.eos))
    curve, mass, radius, tidal = (
        column[order] for column in (bank.eos, bank.mass, bank.radius, bank.lambda_)
    )
    low, high = fit.ranges["lambda"]
    usable = (
        (tidal >= low) & (tidal <= high) & (mass >= _LIGHTEST) & (mass <= HEAVIEST_NEUTRON_STAR)
    )
    stars = np.flatnonzero(usable)
    rng = rng or np.random.default_rng(0)
    shuffled = stars[np.lexsort((rng.random(len(stars)), curve[stars]))]
    ratio = mass[stars] / mass[shuffled]
    wanted = (ratio != 1) & (np.minimum(ratio, 1 / ratio) >= _LOWEST_MASS_RATIO)
    one, two = stars[wanted], shuffled[wanted]

    middle = binary.common_mass(mass[one], mass[two])
    tilde = binary.lambda_tilde(mass[one], mass[two], tidal[one], tidal[two])
    start = curve * (mass.max() + 1)  # Lays the curves end to end, for one interpolation.
    middle_radius = np.interp(start[one] + middle, start + mass, radius)

    def at(mass: Array, tidal: Array, radius: Array) -> Residuals:
        with np.errstate(all="ignore"):
            return Residuals(mass, tidal, np.log(radius / fit({"mass": mass, "lambda": tidal})))

    star, first, second = (at(mass[i], tidal[i], radius[i]) for i in (usable, one, two))
    return FamilyResiduals(name, star, at(middle, tilde, middle_radius), (first, second))


def calibrate(fit: Fit[Any], families: Mapping[str, Bank]) -> RadiusError:
    """Give the error model of a relation, from one or more families of star curves."""
    error = _error_model([residuals(fit, *family) for family in families.items()])
    # The mean can follow one curve exactly, so a few curves leave far too little scatter.
    if (curves := sum(map(len, families.values()))) < _FEWEST_CURVES:
        raise GwradiusError(
            "The radius error is the scatter between equations of state, and needs at least "
            f"{_FEWEST_CURVES} curves; found {curves} to calibrate on. Add curves."
        )
    return error


def coverage(fit: Fit[RadiusError], families: Mapping[str, Bank]) -> list[Coverage]:
    """Give the coverage of each family by the relation's own error model, then of all pooled."""
    return _with_pooled([covered(fit.error, residuals(fit, *item)) for item in families.items()])


def left_out_coverage(fit: Fit[Any], families: Mapping[str, Bank]) -> list[Coverage]:
    """Give the coverage of each family by a calibration on the others, then of all pooled."""
    found = [residuals(fit, *family) for family in families.items()]
    return _with_pooled(
        [covered(_error_model([f for f in found if f is not out]), out) for out in found]
    )


def covered(error: RadiusError, family: FamilyResiduals) -> Coverage:
    """Count the residuals that lie inside an error model's 90% intervals."""

    def count(points: Residuals, scatter: Scatter) -> Count:
        return Count(int(np.sum(abs(points.deviates(scatter)) <= NORMAL_95)), len(points.mass))

    return Coverage(family.name, count(family.star, error.star), count(family.common, error.common))


def _with_pooled(rows: list[Coverage]) -> list[Coverage]:
    stars = sum((row.star for row in rows), Count(0, 0))
    commons = sum((row.common for row in rows), Count(0, 0))
    return [*rows, Coverage("pooled", stars, commons)]


def _error_model(families: Sequence[FamilyResiduals]) -> RadiusError:
    for family in families:
        if len(family.common.mass) < _FEWEST_STARS:
            raise GwradiusError(
                f"{family.name} gives {len(family.common.mass)} binaries, and an error model needs "
                f"{_FEWEST_STARS}. Use more curves, with several stars on each."
            )
        if not np.all(np.abs(np.append(family.star.offset, family.common.offset)) < _WORST):
            raise GwradiusError(
                f"The relation misses some radii of {family.name} by over a factor of two, so no "
                "error model fits it. Train on a wider range of stars, or calibrate on stars like "
                "its training data (gwradius train --own-scatter)."
            )
    star = _scatter([family.star for family in families])
    products = squares = 0.0
    for family in families:
        first, second = (points.deviates(star) for points in family.pair)
        products += np.mean(first * second)
        squares += np.mean(first**2 + second**2) / 2
    common = _scatter([family.common for family in families])
    # For equal masses the two are one quantity, so the common radius is never the more certain.
    common = replace(common, width=max(common.width, star.width))
    return RadiusError(star, common, round(float(products / (squares + 1e-300)), 4))


def _scatter(families: Sequence[Residuals]) -> Scatter:
    rows = np.vstack([family.reduced for family in families]) / np.sqrt(len(families))
    bias = np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=None)[0]
    width = max(float(np.linalg.norm(rows[:, :-1] @ bias - rows[:, -1])), 1e-9)
    if len(families) > 1:
        width *= float(stdtrit(max(len(families) - 1, _FEWEST_DEGREES), 0.95)) / NORMAL_95
    return Scatter(
        _digits(*bias),
        _digits(width)[0],
        _span([family.mass for family in families]),
        _span([family.tidal for family in families]),
        _span([family.terms @ bias for family in families]),
    )


def _span(parts: Sequence[Array]) -> tuple[float, float]:
    low, high = _digits(min(map(np.min, parts)), max(map(np.max, parts)))
    return low, high


def _digits(*values: float) -> tuple[float, ...]:
    """Round a number, so that a rebuilt file differs only where the numbers do."""
    return tuple(float(f"{value:.7g}") for value in values)

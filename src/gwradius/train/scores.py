"""The measures of Bejger (2025), with dR = R - relation, and the least error that is possible."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import BSpline

from gwradius import binary
from gwradius._support.types import Array, Mask
from gwradius.tov.bank import Bank

RadiusFunction = Callable[[Array, Array], Array]

LIGHTEST_SCORED = 1.0
"""Solar masses. Lighter stars count in the k2 error alone, as in the paper."""

_CURVES_AT_A_TIME = 2000
_INTERVALS = 13
_STIFFNESS = 0.1
_BLOCK = 1 << 13


@dataclass(frozen=True, eq=False)
class Errors:
    """A relation's errors on a bank. Those of a curve are over its scored stars, in metres."""

    k2: Array
    """k2 - relation, for every star."""
    radius: Array
    """dR of every scored star."""
    mean: Array
    mean_abs: Array
    max_abs: Array
    worst_mass: Array
    """Where on each curve |dR| is largest."""

    def totals(self, curves: int) -> "Totals":
        """Add up the errors of all stars."""
        size = np.abs(self.radius)
        with np.errstate(all="ignore"):
            sums = np.array([np.sum(self.k2**2), self.radius.sum(), size.sum(), np.sum(size**2)])
        return Totals(curves, len(self.k2), len(size), sums, size.max(initial=0))


@dataclass(frozen=True)
class Scores:
    """Errors pooled over stars. Radii are in metres."""

    curves: int
    stars: int
    k2_mse: float
    mean: float
    mean_abs: float
    rms: float
    max_abs: float


@dataclass(frozen=True, eq=False)
class Totals:
    """Sums over stars, which can be added up over parts of a bank."""

    curves: int
    stars: int
    scored: int
    sums: Array
    """Of the squared error in k2, and of dR, |dR| and dR^2."""
    max_abs: float

    def __add__(self, other: "Totals") -> "Totals":
        counts = self.curves + other.curves, self.stars + other.stars, self.scored + other.scored
        return Totals(*counts, self.sums + other.sums, np.maximum(self.max_abs, other.max_abs))

    def scores(self) -> Scores:
        """Turn the sums into means."""
        scored = self.scored or np.nan
        k2_mse, mean, mean_abs, square = (self.sums / [self.stars, scored, scored, scored]).tolist()
        largest = float(self.max_abs) if self.scored else np.nan
        return Scores(self.curves, self.stars, k2_mse, mean, mean_abs, square**0.5, largest)


def errors(relation: RadiusFunction, bank: Bank) -> Errors:
    """Give errors star by star and curve by curve. Curves with no scored star are not listed."""
    with np.errstate(all="ignore"):
        predicted = relation(bank.mass, bank.lambda_)
        k2 = bank.k2 - binary.k2_from_lambda(bank.mass, predicted, bank.lambda_)
    scored = bank.mass > LIGHTEST_SCORED
    miss, eos = 1e3 * (bank.radius - predicted)[scored], bank.eos[scored]
    _, starts, counts = np.unique(eos, return_index=True, return_counts=True)
    worst = np.lexsort((-np.abs(miss), eos))[starts]
    mean, mean_abs = (np.add.reduceat(values, starts) / counts for values in (miss, np.abs(miss)))
    return Errors(k2, miss, mean, mean_abs, np.abs(miss[worst]), bank.mass[scored][worst])


def in_blocks(bank: Bank, wanted: Mask) -> Iterator[Bank]:
    """Yield the stars of the wanted curves, a few thousand curves at a time."""
    stars_alone = replace(bank, matter=None, central_pressure=None)
    curves = np.flatnonzero(wanted)
    for start in range(0, len(curves), _CURVES_AT_A_TIME):
        yield stars_alone.select(curves[start : start + _CURVES_AT_A_TIME])


def score(relation: RadiusFunction, bank: Bank) -> Scores:
    """Pool a relation's errors on a bank. Those of the radius are NaN if no star is scored."""
    return errors(relation, bank).totals(len(bank)).scores()


def flexible_fit(bank: Bank) -> RadiusFunction:
    """Fit R(M, Lambda) with 256 coefficients. No formula in these variables has much less error.

    It is a penalised bicubic spline for ln(R / s), with s = M (1 + Lambda)^(1/5). Its axes are
    ln M and ln s, in which stars fill a rectangle rather than a thin band.
    """

    def axes(mass: Array, tidal: Array) -> tuple[Array, Array]:
        return np.log(mass), np.log(mass) + 0.2 * np.log1p(tidal)

    spans = [(axis.min(), axis.max() + 1e-9) for axis in axes(bank.mass, bank.lambda_)]
    knots = np.arange(-3, _INTERVALS + 4) / _INTERVALS

    def bases(mass: Array, tidal: Array) -> list[Array]:
        return [
            BSpline.design_matrix(np.clip((axis - low) / (high - low), 0, 1), knots, 3).toarray()
            for axis, (low, high) in zip(axes(mass, tidal), spans, strict=True)
        ]

    side = np.eye(_INTERVALS + 3)
    bending = np.diff(side, 2) @ np.diff(side, 2).T
    matrix = _STIFFNESS * (np.kron(bending, side) + np.kron(side, bending))
    vector = np.zeros(len(matrix))
    target = np.log(bank.radius) - axes(bank.mass, bank.lambda_)[1]
    for start in range(0, len(target), _BLOCK):
        rows = slice(start, start + _BLOCK)
        first, second = bases(bank.mass[rows], bank.lambda_[rows])
        design = (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
        matrix += design.T @ design
        vector += design.T @ target[rows]
    coefficients = np.linalg.lstsq(matrix, vector, rcond=None)[0].reshape(side.shape)

    def radius(mass: Array, tidal: Array) -> Array:
        first, second = bases(mass, tidal)
        return np.asarray(np.exp(((first @ coefficients) * second).sum(1) + axes(mass, tidal)[1]))

    return radius

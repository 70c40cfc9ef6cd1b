"""A fitted likelihood: a small record, and the table from which it is read.

The masses are grouped into nodes. At each node the likelihood is a function of a `value`, which
the data measure (Lambda-tilde, a radius), and optionally of a `fraction` between 0 and 1, which
they hardly do (star 1's part of Lambda-tilde). `fitting.py` estimates it from samples.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array
from gwradius.tov.star_table import Single

VALUE_CELLS = 96
POWERS, FINE_KNOTS, COARSE_KNOTS = 9, 22, 7
"""The numbers of features of each kind in a `Basis`."""

IMPOSSIBLE = -1e30
"""The ln L of a star that a curve does not have."""


@dataclass(frozen=True)
class Basis:
    """A grid of offsets from the samples' trend, and the features that ln L is a sum of."""

    floor: float
    span: float
    """The grid's lower end and its length."""
    first: float
    last: float
    """The range of the samples."""
    centre: float
    width: float
    """Their mean and standard deviation."""
    fractions: int
    """Cells across the fraction: 1 if there is none."""

    @property
    def edges(self) -> Array:
        """The cells' edges. They widen upwards, as tides pile up near 0 and have a long tail."""
        return self.floor + self.span * np.linspace(0, 1, VALUE_CELLS + 1) ** 2

    @property
    def offsets(self) -> Array:
        """The cells' centres."""
        return np.asarray((self.edges[1:] + self.edges[:-1]) / 2)

    def on_grid(self) -> Array:
        """Evaluate the features at the centre of every cell, the fraction running fastest."""
        fractions = (np.arange(self.fractions) + 0.5) / self.fractions
        return self(np.repeat(self.offsets, self.fractions), np.tile(fractions, VALUE_CELLS))

    def __call__(self, offset: Array, fraction: Array) -> Array:
        """Evaluate low powers of both coordinates, then two sets of hat functions of the offset."""
        x, u = (offset - self.centre) / self.width, (fraction - 0.5) * np.sqrt(12)
        low, high = np.sqrt(self.first - self.floor), np.sqrt(self.last - self.floor)
        place = (np.sqrt(np.clip(offset, self.first, self.last) - self.floor) - low) / (high - low)
        powers = np.stack([x, x * x, u, u * u, x * u, u**3, u**4, x * u * u, x * x * u], axis=1)
        hats = [
            np.maximum(1 - np.abs(place[:, None] * (knots - 1) - np.arange(knots)), 0)
            for knots in (FINE_KNOTS, COARSE_KNOTS)
        ]
        return np.hstack([powers, *hats])


@dataclass(frozen=True, eq=False)
class Surface:
    """The likelihood at each node, in units of its typical value at the samples.

    At node k, ln L = features[k] . coefficients . basis(offset, fraction) - log_norm[k], where
    offset = value - shift[k] - tilt (fraction - 1/2).
    """

    weight: Array
    """The posterior probability of each node."""
    size: float
    """The effective number of distinct samples behind the fit."""
    shift: Array
    tilt: float
    basis: Basis
    features: Array
    coefficients: Array
    log_norm: Array
    expected: Array
    """The mean of the basis at each node."""
    free: NDArray[np.intp]
    """The flat indices of the coefficients that were fitted."""
    error_factor: Array
    """The Cholesky factor of their covariance."""

    @cached_property
    def _table(self) -> Single:
        """ln(weight x L) at each node, offset and fraction, flattened."""
        basis = self.basis
        table = self.features @ (self.coefficients @ basis.on_grid().T)
        table += (np.log(self.weight) - self.log_norm)[:, None]
        table = table.reshape(len(table), VALUE_CELLS, basis.fractions)
        # Where there are no samples the likelihood may stay level or fall, but never rise again.
        top = min(int(np.searchsorted(basis.offsets, basis.last)), VALUE_CELLS - 2)
        bottom = int(np.searchsorted(basis.offsets, basis.first))
        for tail in (table[:, top:], table[:, max(bottom, 1) :: -1]):
            np.minimum.accumulate(tail, axis=1, out=tail)
        return table.astype(np.float32).ravel()

    def log_terms(self, value: Single, fraction: Single | None, nodes: slice) -> Single:
        """Give ln(weight x L) at points of shape (nodes, n); `IMPOSSIBLE` where a value is NaN.

        The table is interpolated linearly, and continued in that way past its ends. This is the
        inner loop of an inference, so it works in place and in single precision.
        """
        basis, columns = self.basis, self.basis.fractions
        origin = self.shift[nodes] + basis.floor - (0 if fraction is None else self.tilt / 2)
        offset = value - origin.astype(np.float32)[:, None]
        if fraction is not None and self.tilt:
            offset -= self.tilt * fraction
        # In these units the centre of cell j lies at j (j + 1).
        offset *= VALUE_CELLS**2 / basis.span
        offset -= 0.5
        row = np.fmax(offset, 0)
        row += 0.25
        np.sqrt(row, out=row)
        row += 0.5
        np.floor(np.minimum(row, VALUE_CELLS - 1, out=row), out=row)  # j + 1
        up = offset / row
        up -= row
        up += 1
        up *= 0.5

        row += (VALUE_CELLS * np.arange(len(self.weight))[nodes] - 1).astype(np.float32)[:, None]
        table = self._table
        if fraction is None:
            index = row.astype(np.intp)
            low, high = table.take(index), table[1:].take(index)
        else:
            across = np.fmin(np.maximum(fraction * columns - 0.5, 0), columns - 1.00001)
            left = np.floor(across)
            across -= left
            row *= columns
            index = (row + left).astype(np.intp)
            low = _between(table.take(index), table[1:].take(index), across)
            high = _between(table[columns:].take(index), table[columns + 1 :].take(index), across)
        return np.fmax(_between(low, high, up), IMPOSSIBLE)

    def errors(self, value: Single, fraction: Single | None) -> Array:
        """Give independent parts of the sampling error of ln L, for one point at each node."""
        fractions = None if fraction is None else fraction[:, None]
        terms = self.log_terms(value[:, None], fractions, slice(None))[:, 0].astype(float)
        part = np.exp(terms - np.logaddexp.reduce(terms))
        middle = (
            np.full(len(value), 0.5)
            if fraction is None
            else np.nan_to_num(fraction, nan=0.5).astype(float)
        )
        offset = np.nan_to_num(value - self.shift - self.tilt * (middle - 0.5))
        slope = (self.features.T * part) @ (self.basis(offset, middle) - self.expected)
        of_masses = (part - self.weight) / np.sqrt(self.weight * self.size)
        return np.append(slope.ravel()[self.free] @ self.error_factor, of_masses)


def _between(low: Single, high: Single, fraction: Single) -> Single:
    """Interpolate linearly, overwriting `high`."""
    high -= low
    high *= fraction
    high += low
    return high

"""Estimating a likelihood from posterior samples and the prior that they were drawn under.

Its logarithm is a quadratic in the measured value plus penalised corrections, fitted to the
counts on a grid with the prior mass of each cell as exposure. Unlike a kernel estimate, this

- keeps the mean and variance of the samples, so no smoothing bias adds up over events;
- needs no reflection: beyond an edge the exposure is zero and says nothing;
- never divides by the prior, so no sample gets a huge weight.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array
from gwradius.inference.likelihood.nodes import Nodes, Trend
from gwradius.inference.likelihood.regression import Group, fit_counts
from gwradius.inference.likelihood.surface import (
    COARSE_KNOTS,
    FINE_KNOTS,
    POWERS,
    VALUE_CELLS,
    Basis,
    Surface,
)
from gwradius.stats.intervals import quantiles

Density = Callable[[Array, Array], Array]
"""The prior per unit of value and fraction, at values (nodes, n, m) and fractions (m,)."""

_FEATURES = POWERS + FINE_KNOTS + COARSE_KNOTS
_FRACTION_CELLS = 8
_FRACTION_STEPS = 3
"""Points in a cell at which the prior is averaged: its edges run across the fractions."""
_MARGIN = 1.5
"""Empty grid beyond the samples, in their standard deviations: it pins the tails down."""


def fit_surface(
    value: Array, fraction: Array | None, trend: Trend, nodes: Nodes, density: Density
) -> Surface:
    """Estimate the likelihood from the samples' values and fractions, grouped in `nodes`."""
    weights, count = nodes.row_weight, len(nodes.weight)
    cells = 1 if fraction is None else _FRACTION_CELLS
    fraction = np.full(len(value), 0.5) if fraction is None else fraction
    offset = value - trend.shift - trend.tilt * (fraction - 0.5)
    shift = nodes.mean(trend.shift)

    # Weighted samples may include the whole prior, at no weight.
    first, last = map(float, quantiles(offset, [0.2 / nodes.size, 1 - 0.2 / nodes.size], weights))
    floor = first - _MARGIN * trend.width if trend.narrow else 0.0
    span = last + _MARGIN * trend.width - floor
    basis = Basis(floor, span, first, last, float(weights @ offset), trend.width, cells)

    row = np.sqrt(np.clip((offset - floor) / span, 0, 1 - 1e-9)) * VALUE_CELLS
    column = np.minimum(fraction * cells, cells - 1)
    index = (nodes.of_row * VALUE_CELLS + row.astype(int)) * cells + column.astype(int)
    counts = nodes.size * np.bincount(index, weights, count * VALUE_CELLS * cells).astype(float)
    counts = counts.reshape(count, -1)

    steps = _FRACTION_STEPS if cells > 1 else 1
    fine = (np.arange(cells * steps) + 0.5) / (cells * steps)
    values = shift[:, None, None] + basis.offsets[:, None] + trend.tilt * (fine - 0.5)
    exposure = density(values, fine).reshape(count, VALUE_CELLS, cells, steps).mean(axis=3)
    exposure = (exposure * np.diff(basis.edges)[:, None] / cells).reshape(count, -1)
    # A sample can lie inside the prior at its own masses but not at those of its node.
    exposure = np.maximum(exposure, 1e-3 * exposure.max() * (counts > 0))

    features = np.column_stack([np.ones(count), *map(nodes.mean, trend.covariates)])
    start = np.zeros((features.shape[1], _FEATURES))
    start[0, 1] = -0.5 if trend.narrow else 0
    groups = _groups(len(trend.covariates), fractions=cells > 1)
    grid = basis.on_grid()
    fit = fit_counts(counts, exposure, features, grid, groups, start)

    log_ratio = features @ (fit.coefficients @ grid.T) - fit.log_norm[:, None]
    typical = np.average(log_ratio, weights=counts)
    return Surface(
        weight=nodes.weight,
        size=nodes.size,
        shift=shift,
        tilt=trend.tilt,
        basis=basis,
        features=features,
        coefficients=fit.coefficients,
        log_norm=fit.log_norm + typical,
        expected=fit.expected,
        free=fit.members,
        error_factor=np.asarray(np.linalg.cholesky(fit.covariance), dtype=float),
    )


def _groups(covariates: int, *, fractions: bool) -> list[Group]:
    """List the products of node features (1, x, x^2, ...) and `Basis` features in the model."""

    def terms(row: int, columns: range | list[int]) -> NDArray[np.intp]:
        kept = [c for c in columns if fractions or not 2 <= c < POWERS]
        return row * _FEATURES + np.array(kept, dtype=np.intp)

    def small(*parts: NDArray[np.intp]) -> Group:
        members = np.concatenate(parts)
        return Group(members, np.eye(len(members)))

    def smooth(members: NDArray[np.intp]) -> Group:
        bends = np.diff(np.eye(len(members)), 2, axis=0)
        return Group(members, bends.T @ bends + 0.003 * np.eye(len(members)))

    others = range(1, covariates + 1)
    groups = [
        Group(np.concatenate([terms(0, [0, 1]), *(terms(row, [0]) for row in others)]), None),
        smooth(terms(0, range(POWERS, POWERS + FINE_KNOTS))),
        small(terms(0, [2, 3, 4])),
        small(terms(0, range(5, POWERS)), *(terms(row, [1, 2, 3]) for row in others)),
    ]
    if covariates:
        groups.append(smooth(terms(1, range(POWERS + FINE_KNOTS, _FEATURES))))
    return [group for group in groups if len(group.members)]

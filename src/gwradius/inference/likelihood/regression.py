"""Penalised maximum likelihood for counts on a grid, with the penalties set by the data.

For node k and grid cell c the model is

    P(c | k) = exposure[k, c] exp(eta[k, c]) / Z[k],    eta[k, c] = node[k] . theta . cell[c]

Each group of coefficients has a Gaussian prior whose strength maximises the Laplace evidence
(MacKay 1992, Neural Computation 4, 415).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array
from gwradius.errors import GwradiusError

_MOST_STEPS = 200
_TOLERANCE = 0.02
"""Gain in ln likelihood below which a Newton step changes nothing that the samples can resolve."""
_STRENGTHS = (1e-2, 1e6)
_LOOSE = 1e-4


@dataclass(frozen=True)
class Group:
    """Coefficients, as flat indices into theta, that share one penalty."""

    members: NDArray[np.intp]
    penalty: Array | None
    """A positive-definite matrix, or None for coefficients that are left free."""


@dataclass(frozen=True)
class Regression:
    """A fitted model. Coefficients in no group are zero, with no variance."""

    coefficients: Array
    """theta."""
    log_norm: Array
    """ln Z of each node."""
    expected: Array
    """The mean of the cell features at each node."""
    members: NDArray[np.intp]
    covariance: Array
    """Of the coefficients in `members`."""


def fit_counts(
    counts: Array, exposure: Array, node: Array, cell: Array, groups: Sequence[Group], start: Array
) -> Regression:
    """Fit `counts` (nodes x cells) by damped Newton steps from the coefficients `start`."""
    members = np.concatenate([group.members for group in groups])
    ends = np.cumsum([len(group.members) for group in groups])
    spans = [slice(end - len(g.members), end) for g, end in zip(groups, ends, strict=True)]
    totals = counts.sum(axis=1)
    observed = (node.T @ counts @ cell).ravel()[members]
    log_exposure = np.log(np.maximum(exposure, 1e-300))

    def theta(free: Array) -> Array:
        coefficients = np.zeros(start.size)
        coefficients[members] = free
        return coefficients.reshape(start.shape)

    def evaluate(free: Array) -> tuple[float, Array, Array]:
        scaled = node @ (theta(free) @ cell.T) + log_exposure
        peak = scaled.max(axis=1, keepdims=True)
        chance = np.exp(np.maximum(scaled - peak, -200))
        norm = chance.sum(axis=1, keepdims=True)
        log_norm = (peak + np.log(norm))[:, 0]
        return float(observed @ free - totals @ log_norm), chance / norm, log_norm

    free = start.ravel()[members]
    strengths = np.full(len(groups), 10.0)
    score, chance, log_norm = evaluate(free)
    for _ in range(_MOST_STEPS):
        prior = _LOOSE * np.eye(len(members))
        for group, span, strength in zip(groups, spans, strengths, strict=True):
            if group.penalty is not None:
                prior[span, span] = strength * group.penalty
        expected = chance @ cell
        gradient = observed - ((node.T * totals) @ expected).ravel()[members] - prior @ free
        information = _information(chance, totals, node, cell, expected, members)
        covariance = np.linalg.inv(information + prior).astype(float)
        step = covariance @ gradient
        gain = gradient @ step / 2

        before = score - free @ prior @ free / 2
        for _ in range(40):
            trial, result = free + step, evaluate(free + step)
            if result[0] - trial @ prior @ trial / 2 >= before - 1e-6:
                free, (score, chance, log_norm) = trial, result
                break
            step /= 2

        unsettled = 0.0
        for i, (group, span) in enumerate(zip(groups, spans, strict=True)):
            if group.penalty is not None and gain < 10:
                used = len(group.members) - np.sum(covariance[span, span] * prior[span, span])
                roughness = max(free[span] @ group.penalty @ free[span], 1e-12)
                updated = np.clip(used / roughness, *_STRENGTHS)
                unsettled = max(unsettled, used * abs(np.log(updated / strengths[i])))
                strengths[i] = updated
        if gain < _TOLERANCE and unsettled < 0.3:
            return Regression(theta(free), log_norm, chance @ cell, members, covariance)
    raise GwradiusError(
        "no smooth likelihood fits the samples. Check that they are a converged posterior."
    )


def _information(
    chance: Array,
    totals: Array,
    node: Array,
    cell: Array,
    expected: Array,
    members: NDArray[np.intp],
) -> Array:
    """Fisher's matrix, block by block, so that the full design matrix is never formed."""
    rows, columns = np.divmod(members, cell.shape[1])
    means = node[:, rows] * expected[:, columns]
    matrix: Array = -(means.T * totals) @ means
    first, second = np.triu_indices(node.shape[1])
    loads = (node[:, first] * node[:, second] * totals[:, None]).T @ chance
    for a, b, load in zip(first, second, loads, strict=True):
        left, right = np.flatnonzero(rows == a), np.flatnonzero(rows == b)
        block = (cell[:, columns[left]].T * load) @ cell[:, columns[right]]
        matrix[np.ix_(left, right)] += block
        if a != b:
            matrix[np.ix_(right, left)] += block.T
    return matrix

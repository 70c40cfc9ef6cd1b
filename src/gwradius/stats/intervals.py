"""Weighted quantiles and credible intervals. NaN samples are left out."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gwradius._support.types import Array
from gwradius.errors import GwradiusError

INTERVAL_KINDS = ("equal-tailed", "hdi")

_FEW_ENOUGH_TO_SORT, _BINS, _BLOCK = 20_000, 2048, 2**15


class Interval(NamedTuple):
    """A credible interval and the median."""

    low: float
    median: float
    high: float


def _ranked(
    values: ArrayLike, weights: ArrayLike | None, near: Array | None = None
) -> tuple[Array, Array | None]:
    """Sort samples and, if they are weighted, give their cumulative probabilities from 0 to 1.

    With `near`, weighted samples that do not bear on those probabilities may be left out.
    """
    values = np.asarray(values, dtype=float).ravel()
    if weights is None:
        ordered = np.sort(values)
        return ordered[: np.searchsorted(ordered, np.nan)], None
    weights = np.asarray(weights, dtype=float).ravel()
    if near is not None and len(values) > _FEW_ENOUGH_TO_SORT:
        rows, skipped = _rows_near(values, weights, near)
    else:
        rows, skipped = np.flatnonzero(~np.isnan(values) & (weights > 0)), np.zeros_like
    rows = rows[np.argsort(values[rows])]
    values, weights = values[rows], weights[rows]
    if len(values) < 2:
        return values, None
    # Each sample sits at the middle of its weight. Trimming half a typical weight from both ends
    # makes equal weights give numpy's quantiles, and leaves negligible ones without effect.
    middles = skipped(values) + np.cumsum(weights) - weights / 2
    trim = min(weights[0], weights[-1]) / 2
    return values, (middles - trim) / (middles[-1] + weights[-1] / 2 - 2 * trim)


def _rows_near(
    values: Array, weights: Array, probabilities: Array
) -> tuple[NDArray[np.intp], Callable[[Array], Array]]:
    """Find, by a histogram, the few rows around some quantiles and at the two ends.

    Also gives a function for the weight of all other rows that lie below a value.
    """
    some = values[:: len(values) // _BINS]
    some = np.sort(some[np.isfinite(some)])
    low, high = (some[1], some[-2]) if len(some) > 3 else (0.0, 0.0)
    scale = _BINS / (high - low) if high - low > 1e-300 else 1.0

    def bin_of(x: Array) -> NDArray[np.int16]:
        with np.errstate(over="ignore"):
            position = np.clip((x - low) * scale + 1, 0, _BINS + 1)
        return np.fmin(position, _BINS + 2, out=position).astype(np.int16)  # NaN comes last.

    starts = range(0, len(values), _BLOCK)
    bins = [bin_of(values[start : start + _BLOCK]) for start in starts]
    totals = np.zeros(_BINS + 3)
    for start, part in zip(starts, bins, strict=True):
        totals += np.bincount(part, weights[start : start + _BLOCK], len(totals))
    filled = np.flatnonzero(totals[:-1])
    is_kept = np.zeros(len(totals), bool)
    if len(filled):
        cumulative = np.cumsum(totals[filled])
        found = np.searchsorted(cumulative, np.append(probabilities, [0, 1]) * cumulative[-1])
        around = np.append(found[:, None] + [-1, 0, 1], len(filled))
        is_kept[filled[around.clip(0, len(filled) - 1)]] = True
    rows = np.flatnonzero(np.concatenate([is_kept.take(part) for part in bins]))
    below = np.cumsum(np.where(is_kept, 0, totals))
    return rows[weights[rows] > 0], lambda x: below[bin_of(x)]


def _at(ordered: Array, cumulative: Array | None, probabilities: Array) -> Array:
    if not len(ordered):
        return np.full(probabilities.shape, np.nan)
    if cumulative is not None:
        return np.asarray(np.interp(probabilities, cumulative, ordered))
    position = probabilities * (len(ordered) - 1)
    below, above = ordered[np.floor(position).astype(int)], ordered[np.ceil(position).astype(int)]
    with np.errstate(invalid="ignore"):
        return np.where(below == above, below, below + position % 1 * (above - below))


def quantiles(
    values: ArrayLike, probabilities: Sequence[float] | Array, weights: ArrayLike | None = None
) -> Array:
    """Give quantiles of weighted samples; NaN if there are none."""
    wanted = np.asarray(probabilities, dtype=float)
    return _at(*_ranked(values, weights, wanted), wanted)


def interval(
    values: ArrayLike,
    weights: ArrayLike | None = None,
    level: float = 0.9,
    *,
    kind: str = "equal-tailed",
) -> Interval:
    """Give the equal-tailed or the highest-density (shortest) interval that holds `level`."""
    if kind not in INTERVAL_KINDS:
        raise GwradiusError(f"Unknown interval {kind!r}. Use {' or '.join(INTERVAL_KINDS)}.")
    if kind == "equal-tailed":
        start = (1 - level) / 2
        return Interval(*quantiles(values, [start, 0.5, min(start + level, 1)], weights).tolist())
    ranked, starts = _ranked(values, weights), np.linspace(0, 1 - level, 2001)
    start = starts[np.argmin(_at(*ranked, np.minimum(starts + level, 1)) - _at(*ranked, starts))]
    return Interval(*_at(*ranked, np.array([start, 0.5, min(start + level, 1)])).tolist())


def effective_size(weights: ArrayLike) -> float:
    """Give Kish's effective sample size, (sum w)^2 / sum w^2."""
    weights = np.asarray(weights, dtype=float)
    if not weights.any():
        return 0.0
    scaled = weights / weights.max()
    return float(scaled.sum() ** 2 / (scaled * scaled).sum())


def distinct_size(values: Array, weights: Array) -> float:
    """Give the effective sample size, with rows that repeat a value counted as one."""
    return effective_size(np.bincount(np.unique(values, return_inverse=True)[1], weights))


def resample(weights: ArrayLike, size: int, rng: "np.random.Generator") -> NDArray[Any]:
    """Pick `size` equally weighted rows by systematic resampling, in random order."""
    cumulative = np.cumsum(weights, dtype=float)
    points = (rng.random() + np.arange(size)) * (cumulative[-1] / size)
    last = np.searchsorted(cumulative, cumulative[-1])
    return rng.permutation(np.minimum(np.searchsorted(cumulative, points, side="right"), last))

"""Two-dimensional credible regions that hold the probability they claim."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gwradius._support.checks import in_unit
from gwradius._support.types import Array, Mask
from gwradius.errors import GwradiusError
from gwradius.stats.density import Density, estimate_density
from gwradius.stats.edges import signed_area
from gwradius.stats.intervals import quantiles
from gwradius.stats.smoothing import finite_rows, sample_size

FEWEST_SAMPLES = 10

FIGURE_SMOOTHING = 1.4
"""Scott's rule suits a peak, and leaves a 90% line wavy with noise. Figures use this instead."""


@dataclass(frozen=True, eq=False)
class Region:
    """The region of highest density that holds the probability `level`."""

    level: float
    threshold: float
    """The density on its border."""
    used: int
    """Rows that went into it."""
    dropped: int
    """Rows left out because x or y is NaN or infinite."""
    density: Density = field(repr=False)
    """The estimate itself. Call it with x and y."""

    def contains(self, x: ArrayLike, y: ArrayLike) -> Mask:
        """Tell which points lie inside. NaN lies outside."""
        return self.density(_coordinates(x), _coordinates(y)) >= self.threshold

    @cached_property
    def lines(self) -> list[Array]:
        """Its border, as closed rings of (x, y) rows, which run clockwise only round holes."""
        return self.density.rings(self.threshold)

    @property
    def area(self) -> float:
        """In units of x times y."""
        return sum(map(signed_area, self.lines), 0.0)


def credible_regions(
    x: ArrayLike,
    y: ArrayLike,
    levels: Sequence[float] | float = (0.5, 0.9),
    weights: ArrayLike | None = None,
    *,
    smoothing: float = 1.0,
) -> tuple[Region, ...]:
    """Find the highest-density regions of samples, from a Gaussian kernel estimate.

    Each border is set by the samples, not by the smoothed density: it encloses `level` of their
    weight, each sample being judged without its own kernel. Smoothing therefore changes a
    region's shape, but not what it holds. No region crosses a straight edge that the samples
    respect, such as equal mass or Lambda = 0.

    Parameters
    ----------
    x, y
        The samples. A row is left out, and counted, if either value is not finite. Regions are in
        the samples' units, but an astropy mass is taken in solar masses and a length in km.
    levels
        Probabilities between 0 and 1.
    weights
        Linear weights, in any normalisation.
    smoothing
        The kernel's width, relative to Scott's rule.

    Returns
    -------
    tuple of Region
        One for each level, in the order given. A region has its border in ``lines``, its
        ``area``, and a method ``contains(x, y)``.

    Examples
    --------
    >>> import gwradius as gr
    >>> import numpy as np
    >>> radius, mass = np.random.default_rng(1).normal([12, 1.4], [0.5, 0.1], (5000, 2)).T
    >>> inner, outer = gr.credible_regions(radius, mass, levels=(0.5, 0.9))
    >>> outer.contains([12, 14], [1.4, 1.4]).tolist()
    [True, False]
    >>> round(outer.area, 1)  # km Msun
    0.7
    """
    wanted = np.atleast_1d(np.asarray(levels, dtype=float))
    if not wanted.size or not np.all((wanted > 0) & (wanted < 1)):
        raise GwradiusError(f"Levels lie between 0 and 1, such as (0.5, 0.9); got {levels}.")
    if not 0.01 <= smoothing <= 100:
        raise GwradiusError(
            f"smoothing lies between 0.01 and 100, usually near 1; got {smoothing}."
        )
    x, y = _coordinates(x), _coordinates(y)
    if x.ndim != 1 or x.shape != y.shape:
        raise GwradiusError(f"x and y must be columns of one length; got {x.shape} and {y.shape}.")
    dropped = x.size - int(np.count_nonzero(np.isfinite(x) & np.isfinite(y)))
    (x, y), weights_used = finite_rows(x, y, weights=_checked(weights, x.size))
    size = sample_size(x, weights_used) if x.size else 0.0
    if round(size) < FEWEST_SAMPLES:
        raise GwradiusError(
            f"A credible region needs at least {FEWEST_SAMPLES} effective samples; found "
            f"{size:.0f}, after leaving out {dropped} rows that are not finite."
        )
    density, heights, their_weights = estimate_density(
        x, y, weights_used, smoothing=smoothing, tail=(1 - wanted.max()) / 100
    )
    lowest = 1e-6 * density.values.max()
    thresholds = np.maximum(quantiles(heights, 1 - wanted, their_weights), lowest)
    return tuple(
        Region(float(level), float(threshold), x.size, dropped, density)
        for level, threshold in zip(wanted, thresholds, strict=True)
    )


def _coordinates(values: Any) -> Array:
    """Strip units. A Quantity takes the package's unit, so that any two of a kind agree."""
    first = values[0] if isinstance(values, list | tuple) and values else values
    if (unit := getattr(first, "unit", None)) is not None:
        ours = next(filter(unit.is_equivalent, ("", "Msun", "km")), unit)
        values = in_unit(values, ours, "A coordinate")
    return np.asarray(values, dtype=float)


def _checked(weights: ArrayLike | None, rows: int) -> Array | None:
    if weights is None:
        return None
    values = np.asarray(weights, dtype=float)
    if values.shape != (rows,):
        raise GwradiusError(f"Found weights of shape {values.shape} for {rows} samples.")
    if not (values.min(initial=0) >= 0 and 0 < values.max(initial=0) < np.inf):
        raise GwradiusError(
            "Weights must be finite, not negative and not all zero. For logarithms, pass "
            "np.exp(log_weights - log_weights.max())."
        )
    return np.asarray(values / values.max())

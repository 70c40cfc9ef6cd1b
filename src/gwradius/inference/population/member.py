"""One merger of a catalogue, reduced to about 10 kB that depend on no EOS and no population.

The source-frame chirp mass is uncertain through the distance alone, so the posterior is close to
a product: a smooth density of ln(chirp mass), times a few cells of the mass ratio, each with its
likelihood of the tides. The first is a kernel estimate that keeps the samples' mean and variance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from gwradius import binary
from gwradius._support.types import Array
from gwradius.inference.events.event import Usable
from gwradius.inference.likelihood.fitting import fit_surface
from gwradius.inference.likelihood.nodes import Nodes, fit_trend, group_rows, spread
from gwradius.inference.likelihood.surface import Surface
from gwradius.inference.likelihood.tidal import STEEPNESS, TidalCoordinates
from gwradius.inference.population.kernel import FRACTION_STEP, FRACTIONS, VALUES
from gwradius.inference.population.own_prior import OwnPrior
from gwradius.tov.star_table import Single

CELLS, ROWS = 12, 8
"""The most cells of the mass ratio, and the samples that are kept of each."""

_WIDEST_STEP, _MOST_STEPS = 0.02, 1024
_STEP_IN_WIDTHS = 1.2
"""A sum at this spacing integrates a Gaussian to one part in a million."""
_BANDWIDTH = 0.2
"""Of the kernel, in standard deviations of the samples."""


@dataclass(frozen=True, eq=False)
class Member:
    """The likelihood of one merger's masses and tides."""

    coordinates: TidalCoordinates
    size: float
    """The effective number of distinct samples."""
    log_ratio: Array
    log_chirp: Array
    """The mean ln(m2 / m1) and ln(source-frame chirp mass) of each cell."""
    cell_weight: Array
    """The probability of each cell under the run's prior, and under one flat in both masses."""
    first_step: float
    step: float
    """A grid of ln(chirp mass) about each cell's mean."""
    step_weight: Array
    """The same two rows for that grid."""
    origin: Array
    tilt: float
    spacing: float
    table: Single
    """ln L of each cell, where the value is origin + tilt (fraction - 1/2) + spacing x row."""
    rows: Single
    """For each cell, samples of ln(m2 / m1), spin_1z, spin_2z and chi_eff; NaN if unknown."""
    width: float
    """The standard deviation of the measured value, which is Lambda-tilde or one Lambda."""
    redshift: float | None
    has_mass_prior: bool
    farthest: float | None
    """As in `OwnPrior`."""

    @property
    def steps(self) -> Array:
        """The grid."""
        return self.first_step + self.step * np.arange(self.step_weight.shape[1])

    @property
    def chirp_error(self) -> float:
        """The standard deviation of ln(chirp mass)."""
        return spread(self.steps, self.step_weight[0])

    @property
    def masses(self) -> tuple[float, float]:
        """Typical source-frame masses under the run's prior."""
        chirp, ratio = np.exp(np.array([self.log_chirp, self.log_ratio]) @ self.cell_weight[0])
        mass_1, mass_2 = binary.component_masses(chirp, ratio)
        return float(mass_1), float(mass_2)

    @property
    def heaviest_companion(self) -> float:
        """The greatest mass that the samples allow the lighter body."""
        chirp = np.exp(self.log_chirp + self.steps[-1])
        return float(np.min(binary.component_masses(chirp, np.exp(self.log_ratio)), axis=0).max())


def fit_member(usable: Usable, prior: OwnPrior) -> Member:
    """Reduce the usable samples of a merger."""
    pair, weights, value = usable.pair, usable.weights, usable.value
    fraction = usable.fraction if usable.coordinates.has_fraction else None
    log_ratio, log_chirp = (
        np.log(pair.mass_2 / pair.mass_1),
        np.log(binary.chirp_mass(*pair.masses)),
    )
    trend = fit_trend(value, fraction, [log_ratio], weights)
    nodes = group_rows([(log_ratio, 1e-4, CELLS)], weights, usable.size)
    ratios = nodes.mean(log_ratio)

    lean = log_ratio - weights @ log_ratio
    slope = weights @ (lean * log_chirp) / (weights @ lean**2) if len(ratios) > 1 else 0.0
    centres = weights @ log_chirp + slope * lean
    mass_1, mass_2 = binary.component_masses(np.exp(nodes.mean(centres)), np.exp(ratios))

    def density(values: Array, fractions: Array) -> Array:
        return usable.density(mass_1[:, None, None], mass_2[:, None, None], values, fractions)

    surface = fit_surface(value, fraction, trend, nodes, density)
    flat = weights * prior.factor[usable.used]
    both, typical = np.array([weights, flat / flat.sum()]), float(weights @ value)
    resolved = trend.width / (STEEPNESS * typical)
    first, step, step_weight = _smoothed(log_chirp - centres, both, resolved)
    spacing = surface.basis.span / (VALUES - 1)
    return Member(
        usable.coordinates,
        usable.size,
        ratios,
        nodes.mean(centres),
        np.array([np.bincount(nodes.of_row, each) for each in both]),
        *(first, step, step_weight),
        origin=surface.shift + surface.basis.floor,
        tilt=surface.tilt,
        spacing=spacing,
        table=_table(surface, spacing),
        rows=_rows(nodes, log_ratio, pair.spin_1z, pair.spin_2z, pair.chi_eff),
        width=trend.width,
        redshift=None if prior.redshift is None else float(weights @ prior.redshift[usable.used]),
        has_mass_prior=prior.has_masses,
        farthest=prior.farthest,
    )


def _smoothed(values: Array, weights: Array, resolved: float) -> tuple[float, float, Array]:
    """Put samples on a grid that resolves a given width: its start, its step, and the weights.

    Each row of `weights` gives a row of the result. The samples are first drawn towards their
    mean by as much as the smoothing will spread them (Liu & West 2001).
    """
    width = min(spread(values, each) for each in weights)
    if width < 0.1 * min(resolved, _WIDEST_STEP):
        return 0.0, 0.0, np.ones((len(weights), 1))
    step = min(_STEP_IN_WIDTHS * min(resolved, width), _WIDEST_STEP)
    step = max(step, np.ptp(values) / _MOST_STEPS)
    of_binning = step**2 / 6
    of_kernel = (_BANDWIDTH * width) ** 2 - of_binning
    # A Gaussian much narrower than a step cannot be sampled.
    of_kernel = of_kernel if of_kernel > (0.6 * step) ** 2 else 0.0
    margin = np.ceil(3 * np.sqrt(of_kernel) / step)
    first, count = values.min() - margin * step, int(np.ptp(values) / step + 2 * margin) + 2

    grid = np.zeros((len(weights), count))
    for row, each in zip(grid, weights, strict=True):
        shrink = np.sqrt(max(1 - (of_binning + of_kernel) / spread(values, each) ** 2, 0))
        place = (each @ values + shrink * (values - each @ values) - first) / step
        below = place.astype(np.intp)
        row += np.bincount(below, each * (below + 1 - place), count)
        row += np.bincount(below + 1, each * (place - below), count)
    if of_kernel:
        grid = gaussian_filter1d(grid, np.sqrt(of_kernel) / step, mode="constant")
    return float(first), float(step), grid


def _table(surface: Surface, spacing: float) -> Single:
    offsets = np.repeat(surface.basis.floor + spacing * np.arange(VALUES), FRACTIONS)
    fractions = np.tile(FRACTION_STEP * np.arange(FRACTIONS), (len(surface.weight), VALUES))
    values = surface.shift[:, None] + offsets + surface.tilt * (fractions - 0.5)
    own = fractions.astype(np.float32) if surface.basis.fractions > 1 else None
    terms = surface.log_terms(values.astype(np.float32), own, slice(None))
    terms -= np.log(surface.weight)[:, None]
    table = terms.reshape(-1, VALUES, FRACTIONS)
    # It is continued in a straight line at both ends, which must not rise.
    np.minimum(table[:, 0], table[:, 1], out=table[:, 0])
    np.minimum(table[:, -1], table[:, -2], out=table[:, -1])
    return table


def _rows(nodes: Nodes, *columns: Array | None) -> Single:
    cells = np.repeat(np.arange(len(nodes.weight)), ROWS)
    rows = nodes.draw_rows(cells, np.random.default_rng(0))
    kept = [np.full(len(rows), np.nan) if each is None else each[rows] for each in columns]
    return np.transpose(kept).reshape(-1, ROWS, len(columns)).astype(np.float32)

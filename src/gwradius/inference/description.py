"""What a result says of the equation of state: its columns, and the quantiles that it stores."""

from typing import TYPE_CHECKING

import numpy as np

from gwradius._support.types import Array, Column
from gwradius.eos_rows import EOS_INDEX
from gwradius.record import Band, DensityBand
from gwradius.stats.intervals import quantiles
from gwradius.tov.bank import Bank
from gwradius.tov.curve import TWINS
from gwradius.tov.matter import SATURATION

if TYPE_CHECKING:
    from gwradius.inference.weighting import EosPosterior

_INTERVAL = (0.05, 0.5, 0.95)
BAND_POINTS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_MASSES = np.round(np.arange(0.8, 3.01, 0.04), 2)
_DENSITIES = np.round(np.geomspace(0.5, 8, 49) * SATURATION, 4)
_LEAST_REACH = 0.25
"""A band ends where fewer of the curves than this are left."""

Stored = list[float | None]


def eos_quantities(curves: Bank) -> dict[str, Array]:
    """Give the numbers of each curve that a result has as columns."""
    found = {
        "radius_1p4": curves.radius_1p4,
        "lambda_1p4": curves.lambda_1p4,
        "radius_2p0": curves.at_mass(2.0)[0][:, 0],
        "max_mass": curves.max_mass,
    }
    if curves.matter is not None:
        pressures = curves.matter.pressure(SATURATION * np.array([2, 6]))
        found["pressure_2nsat"], found["pressure_6nsat"] = pressures.T
    return found | dict(curves.parameters)


def eos_columns(posterior: "EosPosterior") -> dict[str, Column]:
    """Give the columns that belong to the equation of state."""
    rows, quantities = posterior.rows, eos_quantities(posterior.curves)
    return {EOS_INDEX: rows, **{name: values[rows] for name, values in quantities.items()}}


def _stored(values: Array) -> Stored:
    return [float(f"{value:.5g}") if np.isfinite(value) else None for value in values.tolist()]


def stored_interval(values: Array) -> Stored:
    """Give the 5, 50 and 95% points, as a record keeps them."""
    return _stored(quantiles(values, _INTERVAL))


def band_points(values: Array, probabilities: Array) -> Array:
    """Give quantiles (rows) of each column of equally weighted values, where enough are known."""
    ordered, known = np.sort(values.T), np.isfinite(values).sum(axis=0)
    places = np.rint(probabilities[:, None] * np.maximum(known - 1, 0)).astype(int)
    points = ordered[np.arange(len(known)), places]
    return np.where(known >= _LEAST_REACH * len(values), points, np.nan)


def band_levels(values: Array) -> list[Stored]:
    """Give the `BAND_POINTS` of each column, as a record keeps them."""
    return list(map(_stored, band_points(values, BAND_POINTS)))


def radius_band(prior: Bank, posterior: "EosPosterior") -> Band:
    """Give quantiles of the radius at each mass, among the curves that reach it."""

    def radii(curves: Bank) -> Array:
        first = curves.at_mass(_MASSES)[0]
        last = first.copy()
        last[curves.has_twins] = curves.select(curves.has_twins).at_mass(_MASSES, TWINS[1])[0]
        return np.array([first, last], np.float32)

    after = radii(posterior.curves)[:, posterior.rows].reshape(-1, len(_MASSES))
    before = radii(prior).reshape(-1, len(_MASSES))
    reach = _stored(np.isfinite(after).mean(axis=0))
    return Band(_MASSES.tolist(), band_levels(before), band_levels(after), reach)


def density_bands(prior: Bank, posterior: "EosPosterior") -> dict[str, DensityBand]:
    """Give quantiles of the pressure and of the squared speed of sound at each density."""
    before, after = prior.matter, posterior.curves.matter
    if before is None or after is None:
        return {}
    return {
        name: DensityBand(
            _DENSITIES.tolist(),
            band_levels(getattr(before, name)(_DENSITIES)),
            band_levels(getattr(after, name)(_DENSITIES)[posterior.rows]),
        )
        for name in ("pressure", "sound_speed_squared")
    }


def event_cells(columns: dict[str, Array]) -> dict[str, Array]:
    """Turn equally weighted rows, one for each event, into columns of 5, 50 and 95% points."""
    cells: dict[str, Array] = {}
    for name, values in columns.items():
        low, median, high = band_points(values.T, np.array(_INTERVAL))
        cells |= {name: median, f"{name}_low": low, f"{name}_high": high}
    return cells

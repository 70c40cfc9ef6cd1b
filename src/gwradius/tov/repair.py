"""From rows of pressure and energy density to a table that can be solved: checks and repairs."""

import numpy as np
from numpy.typing import NDArray

from gwradius._support.checks import refuse_rows
from gwradius._support.layout import listing
from gwradius._support.types import Array, Mask
from gwradius.errors import GwradiusError
from gwradius.tov.tabulated import Table
from gwradius.tov.units import GRAM_PER_CM3, MEV_PER_FM3

_FEWEST_ROWS = 4
_DIP = 0.005
"""Published tables have dips in pressure this small where two phases were matched."""

_CRUST_TOP = 1.5e14 * GRAM_PER_CM3
_MOST_STRAYS = 0.05
"""The fraction of a table's rows that may stray in the crust, if that is more than three."""

_THIN_ENVELOPE = 1e-6
"""p / e of a first row beyond which lies no more than about 2e-5 of the radius."""

_TOP_DENSITY = (3e14, 1e19)
"""Where a table may end, in g/cm^3."""

_STIFFNESS = {1e14: (2e-4, 0.05), 1e15: (5e-3, 1.5)}
"""Generous bounds on p / e at two densities in g/cm^3."""

_ENERGY_PER_BARYON = (700 * MEV_PER_FM3, 1300 * MEV_PER_FM3)
"""Generous bounds on the lowest e / n of any matter."""


def checked_table(
    pressure: Array, energy: Array, density: Array | None, advice: str
) -> tuple[Table, list[str]]:
    """Check rows of matter, and return them from the surface inwards with a note on each repair.

    Pressure and energy density are in km^-2, and the baryon density is in fm^-3. `advice` ends
    the error for values that no neutron-star matter has.
    """
    for name, values in (("pressure", pressure), ("energy density", energy)):
        refuse_rows(~np.isfinite(values), f"of the data has no {name}. Fill it in or remove it.")
        refuse_rows(values < 0, f"of the data has a negative {name}. Remove such rows.")
    size = len(energy)
    if size < _FEWEST_ROWS:
        raise GwradiusError(f"It has {size} rows; an EOS needs at least {_FEWEST_ROWS}.")
    refuse_rows((energy == 0) & (pressure > 0), "of the data has a pressure but no density.")
    rows: NDArray[np.intp] = np.arange(size)
    if np.count_nonzero(energy[1:] < energy[:-1]) > (size - 1) / 2:
        rows = rows[::-1]

    def refuse(bad: NDArray[np.intp], complaint: str) -> None:
        if len(bad):
            refuse_rows(np.arange(size) == bad[0], f"of the data {complaint}")

    notes = []
    for name, values, slack in (("energy density", energy, 0.0), ("pressure", pressure, _DIP)):
        if (strays := _crust_strays(values[rows], energy[rows], slack)).any():
            notes.append(
                f"The {name} is out of order in the crust, at "
                f"{energy[rows[strays][0]] / GRAM_PER_CM3:.2g} g/cm^3. The rows left out are "
                f"numbered {listing(map(str, rows[strays] + 1))}."
            )
            rows = rows[~strays]
    refuse(
        rows[1:][energy[rows[1:]] < energy[rows[:-1]]],
        "is out of order in energy density. Sort the table by density, or remove the row.",
    )
    level = np.maximum.accumulate(pressure[rows])
    refuse(
        rows[pressure[rows] < (1 - _DIP) * level],
        "has a lower pressure than the less dense row beside it, which no stable matter has. "
        "Remove the row, or give a phase transition as two rows of equal pressure.",
    )
    if (dips := pressure[rows] < level).any():
        notes.append(
            f"The pressure dips by up to {np.max(1 - pressure[rows[dips]] / level[dips]):.1g} of "
            f"itself, first in row {rows[dips][0] + 1}. It was held level there, as in a phase "
            "transition."
        )
    vacuum = np.count_nonzero(level == 0)
    if len(rows) - vacuum < _FEWEST_ROWS - 1:
        raise GwradiusError("Its pressures are zero. Save the table with more digits.")
    # A row at zero pressure only says something if it is the surface of self-bound matter.
    if vacuum and Table(level[vacuum - 1 :], energy[rows[vacuum - 1 :]]).surface_energy:
        vacuum -= 1
    rows = rows[vacuum:]
    stated = None if density is None else _baryon_density(density[rows], energy[rows])
    table = Table(level[vacuum:], energy[rows], stated)
    _check_units(table, advice)
    return table, notes


def _crust_strays(values: Array, energy: Array, slack: float) -> Mask:
    """The few rows whose removal leaves `values` rising through the crust, to within `slack`.

    They are either the dips below earlier rows or the peaks above later ones, whichever are fewer.
    """
    dips: Mask = values < (1 - slack) * np.maximum.accumulate(values)
    if not dips.any():
        return dips
    peaks: Mask = (1 - slack) * values > np.minimum.accumulate(values[::-1])[::-1]
    # A row's own density may be what strays, so the crust ends where the rows last lie in it.
    beyond = np.minimum.accumulate(energy[::-1])[::-1]
    crust = np.append(beyond[1:], np.inf) < _CRUST_TOP
    strays = min(dips, peaks, key=np.count_nonzero) & crust
    few = strays.sum() <= max(3, _MOST_STRAYS * len(values))
    return strays if few else np.zeros_like(strays)


def _baryon_density(density: Array, energy: Array) -> Array | None:
    """The column, if it can be a baryon density. The stars do not depend on it."""
    if not (density[0] > 0 and np.all(density[1:] >= density[:-1])):
        return None
    low, high = _ENERGY_PER_BARYON
    return density if low < np.min(energy / density) < high else None


def _check_units(table: Table, advice: str) -> None:
    density, ratio = table.energy / GRAM_PER_CM3, table.pressure / table.energy
    if not _TOP_DENSITY[0] <= density[-1] <= _TOP_DENSITY[1]:
        raise GwradiusError(
            f"Its highest density is {density[-1]:.3g} g/cm^3, but neutron stars need about "
            f"1e15. {advice}"
        )
    # Close to a self-bound surface the pressure is as low as one likes.
    probes = {min(max(at, density[0]), density[-1]): span for at, span in _STIFFNESS.items()}
    if table.surface_energy or density[0] > 1e15:
        probes = {density[-1]: (1e-3, 10)}
    for at, (low, high) in probes.items():
        found = np.interp(at, density, ratio)
        if not low <= found <= high * max(1, at / 1e14 if at < 1e15 else 1):
            raise GwradiusError(
                f"At {at:.3g} g/cm^3 its pressure is {found:.3g} times its energy density, but "
                f"{low:g} to {high:g} is plausible. {advice}"
            )


def with_surface(table: Table, crust: Table, crust_name: str) -> tuple[Table, list[str]]:
    """Attach a crust to a table that stops short of the star's surface, and say so."""
    if table.surface_energy:
        density = table.surface_energy / GRAM_PER_CM3
        return table, [f"The matter is self-bound, with a bare surface at {density:.3g} g/cm^3."]
    if table.pressure[0] <= _THIN_ENVELOPE * table.energy[0]:
        return table, []
    density = table.energy[0] / GRAM_PER_CM3
    note = (
        f"The table starts at {density:.3g} g/cm^3, so the {crust_name} crust was attached below."
    )
    return table.on_crust(crust), [note]

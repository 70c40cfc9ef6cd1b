"""Tables of merger simulations: the one that Nedora et al. (2022) released, or our own layout."""

from collections.abc import Mapping

import numpy as np

from gwradius._support.checks import refuse_rows
from gwradius._support.types import Array, Column, Mask, PathLike
from gwradius.constants import BUCHDAHL_COMPACTNESS, HEAVIEST_NEUTRON_STAR, SOLAR_MASS_KM
from gwradius.errors import GwradiusError
from gwradius.io.files import limits
from gwradius.io.files.containers import reading
from gwradius.io.files.names import SOLAR_MASS, Vocabulary
from gwradius.io.files.table import numbers, read_table
from gwradius.remnant.collapse import MAX_MASS_PRIOR, threshold_mass
from gwradius.remnant.formula import bns_variables
from gwradius.remnant.simulations import Simulations

MOST_RUNS = 100_000

_MASS = (0.1, HEAVIEST_NEUTRON_STAR, "Msun")
_COMPACTNESS = (0.01, BUCHDAHL_COMPACTNESS, "")
_RANGES = {
    "m_light": _MASS,
    "m_heavy": _MASS,
    "c_light": _COMPACTNESS,
    "c_heavy": _COMPACTNESS,
    "lambda_tilde": (0, 1e6, ""),
    "m_tov": (1, 4, "Msun"),
    "r16_km": (5, 30, "km"),
    "m_disk": (0, HEAVIEST_NEUTRON_STAR, "Msun"),
    "m_ejecta": (0, 1, "Msun"),
    "v_ejecta": (0, 1, "c"),
}
"""The lowest and the highest possible value of each column, and its unit."""

# Nedora's star 1 is the heavier.
_HEADINGS = Vocabulary(
    {
        "m_light": "m2 mass_light",
        "m_heavy": "m1 mass_heavy",
        "c_light": "c2 compactness_light",
        "c_heavy": "c1 compactness_heavy",
        "lambda_tilde": "lambda",
        "m_tov": "max_mass",
        "r16_km": "r16",
        "m_disk": "disk_mass",
        "m_ejecta": "mej ejecta_mass",
        "v_ejecta": "vej ejecta_speed",
        "eos": "",
        "training": "in_train56",
        "bibkey": "",
    },
    {**SOLAR_MASS, "km": "", "c": "", "": "dimensionless"},
    any_unit=True,
)
_REQUIRED = ("m_light", "m_heavy", "c_light", "m_disk")
_OUTCOMES = {"disk_mass": "m_disk", "ejecta_mass": "m_ejecta", "ejecta_speed": "v_ejecta"}

_FOUCARTS_TRAINING = ("Radice:2018pdn", "Kiuchi:2019lls")
_TRUTH = dict.fromkeys(("1", "1.0", "true", "yes"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "", "nan"), False
)


def read_simulations(path: PathLike) -> Simulations:
    """Read a text table of binary neutron-star runs.

    Our layout needs ``m_light``, ``m_heavy``, ``c_light`` and ``m_disk``. It may add
    ``c_heavy``, ``lambda_tilde``, ``eos``, ``m_tov``, ``r16_km``, ``m_ejecta``, ``v_ejecta`` and
    ``training``. Masses are in solar masses, and an empty cell is an unknown value.
    """
    table = read_table(path, known=_HEADINGS.knows)
    with reading(path):
        headings = _headings(table)
        size = len(table[headings["m_disk"]])
        limits.check(size, MOST_RUNS, "runs")
        found = {
            name: _checked(table, headings[name], name)
            if name in headings
            else np.full(size, np.nan)
            for name in _RANGES
        }
        # A row may list either star first; the masses tell.
        swapped = found["m_light"] > found["m_heavy"]
        for light, heavy in (("m_light", "m_heavy"), ("c_light", "c_heavy")):
            pair = found[light], found[heavy]
            found[light], found[heavy] = np.where(swapped, pair[::-1], pair)
        if not np.isfinite(found["m_disk"] + found["c_light"]).any():
            raise GwradiusError("No row has both a disk mass and the lighter star's compactness.")
        training = _training(table, headings, size)

    threshold, notes = _threshold(found)
    if lost := int(np.sum(np.isfinite(found["m_disk"]) & np.isnan(found["c_light"]))):
        notes.append(f"{lost} runs with a disk mass lack the lighter star's compactness: not used.")
    stars = (found[name] for name in ("m_light", "m_heavy", "c_light", "c_heavy", "lambda_tilde"))
    eos = _text(table[headings["eos"]]) if "eos" in headings else [""] * size
    return Simulations(
        bns_variables(*stars, threshold),  # type: ignore[call-arg]
        {quantity: found[name] for quantity, name in _OUTCOMES.items()},
        # SLy and SLy4 are one equation of state, so they must be left out together.
        np.array([{"sly4": "sly"}.get(label.lower(), label.lower()) for label in eos]),
        training,
        tuple(notes),
    )


def _headings(table: Mapping[str, Column]) -> dict[str, str]:
    headings = _HEADINGS.find(table)
    if missing := [name for name in _REQUIRED if name not in headings]:
        raise GwradiusError(
            f"It has no column {', '.join(missing)}; its columns are {', '.join(list(table)[:20])}."
            f" A simulation table needs {', '.join(_REQUIRED)}, or Nedora's M1, M2, C2, Mdisk."
        )
    return headings


def _checked(table: Mapping[str, Column], heading: str, name: str) -> Array:
    low, high, unit = _RANGES[name]
    stated = _HEADINGS.heading(heading)
    if stated and stated.unit not in ("", "1", unit):
        raise GwradiusError(f"Column {heading!r} must be in {unit or 'no unit'}. Convert it.")
    values = numbers(table, heading)
    refuse_rows(
        (values < low) | (values > high),
        lambda row: (
            f"of column {heading!r} holds {values[row]:g}, outside {low:g} to {high:.3g}. "
            "Use solar masses, km and c, and leave unknown values empty."
        ),
    )
    return values


def _text(column: Column) -> list[str]:
    return [str(cell).strip() for cell in column.tolist()]


def _training(table: Mapping[str, Column], headings: Mapping[str, str], size: int) -> Mask:
    """Give the marked runs; in Nedora's table those that Foucart fits on; otherwise all."""
    if "training" in headings:
        cells = [cell.lower() for cell in _text(table[headings["training"]])]
        if wrong := [cell for cell in cells if cell not in _TRUTH]:
            raise GwradiusError(
                f"Column {headings['training']!r} holds {wrong[0][:40]!r}. Use 1 and 0."
            )
        return np.array([_TRUTH[cell] for cell in cells])
    if "bibkey" in headings:
        marked = [key.startswith(_FOUCARTS_TRAINING) for key in _text(table[headings["bibkey"]])]
        if any(marked):
            return np.array(marked)
    return np.ones(size, dtype=bool)


def _threshold(found: Mapping[str, Array]) -> tuple[Array, list[str]]:
    """Give the threshold mass. What the table lacks is supplied as for a posterior sample."""
    light = SOLAR_MASS_KM * found["m_light"] / found["c_light"]
    heavy = SOLAR_MASS_KM * found["m_heavy"] / found["c_heavy"]
    stars = np.where(np.isnan(heavy), light, (light + heavy) / 2)
    middle = sum(MAX_MASS_PRIOR) / 2
    radius = np.where(np.isnan(found["r16_km"]), stars, found["r16_km"])
    lacking = np.isnan(found["m_tov"] + found["r16_km"]) & np.isfinite(found["m_disk"] + light)
    note = (
        f"{lacking.sum()} runs lack m_tov or r16_km: their threshold mass takes "
        f"M_TOV = {middle:g} Msun or the stars' mean radius."
    )
    threshold = threshold_mass(np.nan_to_num(found["m_tov"], nan=middle), radius)
    return threshold, [note] if lacking.any() else []
